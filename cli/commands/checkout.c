#include "sharing.h"

#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

static char *describe_own(const Subject *subject, const BuildRow *build, GError **error) {
    g_autofree char *id = context_name(&subject->context, subject->fault);
    g_auto(Labour) labour = {0};
    g_autoptr(FaultJob) job =
        labour_begin(&labour, id, PROVE_BUDGET_S, error) ? labour_inquire(&labour, error) : NULL;
    g_autoptr(Draft) draft = job ? draft_new(job, error) : NULL;
    const Environment *environment = draft ? draft_environment(draft, error) : NULL;
    g_prefix_error(error, "the environment of fault %s cannot be told: ", id);
    return environment ? environment_dockerfile(environment, build->time) : NULL;
}

/* Beside the project's own, if it has one. */
static bool write_dockerfile(const char *folder, const char *text, GError **error) {
    g_autofree char *usual = g_build_filename(folder, "Dockerfile", NULL);
    g_autofree char *path = g_strconcat(
        usual, stamp_of_path(AT_FDCWD, usual, AT_SYMLINK_NOFOLLOW).mode ? ".afid" : NULL, NULL);
    g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return (fd >= 0 && file_write_all(fd, text, strlen(text))) ||
           FAIL_ERRNO(error, "cannot write %s", path);
}

static bool check_out(const Subject *subject, int64_t id, const char *folder, bool with_dockerfile,
                      GError **error) {
    g_autoptr(BuildRow) build =
        store_build(subject->context.store, id, store_pending(subject->context.store));
    g_autoptr(History) history = context_history(&subject->context, error);
    if (!build || !history || !folder_make_empty(folder, error))
        return FAIL(error, "its build is not in the store");
    g_autofree char *dockerfile =
        !with_dockerfile ? NULL
        : subject->crate
            ? environment_dockerfile(subject->crate->manifest->environment, build->time)
            : describe_own(subject, build, error);
    return !*error && history_checkout(history, build->revision, folder, error) &&
           (!dockerfile || write_dockerfile(folder, dockerfile, error));
}

static Exit run(char **arguments, GError **error) {
    gboolean buggy = FALSE;
    gboolean fixed = FALSE;
    gboolean dockerfile = FALSE;
    const GOptionEntry options[] = {
        CLI_FLAG("buggy", &buggy, "The last revision that fails"),
        CLI_FLAG("fixed", &fixed, "The first revision that passes"),
        CLI_FLAG("dockerfile", &dockerfile, "Add a Dockerfile with the packages that it needs"),
        {0}};
    g_auto(Subject) subject = {0};
    if (!cli_parse(&checkout_command, arguments, options, 2, error) || !arguments[1] ||
        (buggy == fixed && (buggy || !dockerfile)))
        return cli_misuse(&checkout_command, error);
    if (!subject_open(&subject, arguments[2] ? arguments[1] : NULL, error))
        return EXIT_TROUBLE;
    const Fault *fault = subject.fault;
    if (fixed && !fault_triple(fault)) {
        error_set(error, AFID_ERROR_FAILED, 0, "fault %" PRId64 " has no fix yet", fault->number);
        return EXIT_NO;
    }
    int64_t build = fixed ? fault_triple(fault)->fixed : fault_buggy_build(fault);
    return check_out(&subject, build ? build : fault->found_build,
                     arguments[2] ? arguments[2] : arguments[1], dockerfile, error)
               ? EXIT_DONE
               : EXIT_TROUBLE;
}

const Command checkout_command = {"checkout", "[ID|BUNDLE] --buggy|--fixed DIR [--dockerfile]",
                                  "write a fault's buggy or fixed sources into a new folder",
                                  "afid checkout 3 --buggy ../buggy", run};
