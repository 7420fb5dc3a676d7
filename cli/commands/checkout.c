/* `afid checkout`: writes the sources of a fault's buggy or fixed side into a folder. Those of a
 * bundle come with all that it takes to build and test them. */
#include "command.h"

#include "fault_argument.h"
#include "share/checkout/checkout.h"
#include "share/tasks.h"
#include "slow_command.h"

static gboolean buggy;
static gboolean fixed;
static gboolean with_dockerfile;

static const GOptionEntry options[] = {
    CLI_FLAG("buggy", &buggy, "The last revision that fails"),
    CLI_FLAG("fixed", &fixed, "The first revision that passes"),
    CLI_FLAG("dockerfile", &with_dockerfile, "Add a Dockerfile with the packages that it needs"),
    {0},
};

static char *make_dockerfile(const FaultArgument *argument, const Fault *fault, int64_t time,
                             GError **error) {
    if (argument->bundle)
        return environment_dockerfile(argument->bundle->manifest->environment, time);
    g_autofree char *id = faults_name(argument->faults, fault);
    g_autoptr(FaultTask) task = slow_command_begin(id, error);
    char *dockerfile = task ? task_dockerfile(task, time, error) : NULL;
    g_prefix_error(error, "the environment of fault %s cannot be told: ", id);
    return dockerfile;
}

/* Writes Dockerfile.afid if the project has a Dockerfile of its own. */
static bool write_dockerfile(const char *folder, const char *text, GError **error) {
    g_autofree char *usual = g_build_filename(folder, "Dockerfile", NULL);
    g_autofree char *path = g_strconcat(
        usual, stamp_of_path(AT_FDCWD, usual, AT_SYMLINK_NOFOLLOW).mode ? ".afid" : NULL, NULL);
    g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return (fd >= 0 && file_write_all(fd, text, strlen(text))) ||
           FAIL_ERRNO(error, "cannot write %s", path);
}

static bool write_bundle(Bundle *bundle, const char *folder, GError **error) {
    g_autoptr(GPtrArray) warnings = strings_new();
    if (!checkout_write(bundle, fixed ? SIDE_FIXED : SIDE_BUGGY, folder, warnings, error)) {
        g_prefix_error(error, "%s is incomplete: ", folder);
        return false;
    }
    FOR_EACH (const char, warning, warnings)
        text_complain("in %s/" CHECKOUT_FOLDER "/test.sh, %s", folder, warning);
    return true;
}

static Exit run(char **arguments, GError **error) {
    if (!arguments[0] || (buggy == fixed && (buggy || !with_dockerfile)))
        return cli_usage_error(error);
    const char *folder = arguments[1] ? arguments[1] : arguments[0];
    g_auto(FaultArgument) argument = {0};
    if (!fault_argument_open(&argument, arguments[1] ? arguments[0] : NULL, error))
        return EXIT_TROUBLE;
    g_autoptr(Fault) fault = faults_find(argument.faults, argument.id, error);
    g_autoptr(BuildRow) build =
        fault ? faults_build_of_side(argument.faults, fault, fixed, error) : NULL;
    g_autoptr(History) history = build ? faults_history(argument.faults, error) : NULL;
    if (!history || !folder_make_empty(folder, error))
        return cli_exit_for(*error);
    g_autofree char *dockerfile =
        with_dockerfile ? make_dockerfile(&argument, fault, build->time, error) : NULL;
    bool is_written =
        !*error && (argument.bundle ? write_bundle(argument.bundle, folder, error)
                                    : history_checkout(history, build->revision, folder, error));
    if (is_written && dockerfile)
        write_dockerfile(folder, dockerfile, error);
    return *error ? EXIT_TROUBLE : EXIT_DONE;
}

const Command checkout_command = {
    .name = "checkout",
    .usage = "[ID|BUNDLE] --buggy|--fixed DIR [--dockerfile]",
    .summary = "write a fault's buggy or fixed sources into a new folder",
    .example = "afid checkout 3 --buggy ../buggy",
    .options = options,
    .max_arguments = 2,
    .run = run,
};
