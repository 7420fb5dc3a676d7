#include "cli.h"

#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

static bool make_empty_folder(const char *folder, GError **error) {
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, folder);
    if (names->len > 0)
        return FAIL(error, "%s is not empty; name a new folder", folder);
    return g_mkdir_with_parents(folder, 0777) == 0 || FAIL_ERRNO(error, "cannot make %s", folder);
}

static Exit run(char **arguments, GError **error) {
    gboolean buggy = FALSE;
    gboolean fixed = FALSE;
    const GOptionEntry options[] = {CLI_FLAG("buggy", &buggy, "The last revision that fails"),
                                    CLI_FLAG("fixed", &fixed, "The first revision that passes"),
                                    {0}};
    g_auto(Context) context = {0};
    if (!cli_parse(&checkout_command, arguments, options, 2, error))
        return EXIT_TROUBLE;
    if (buggy == fixed || !arguments[1]) {
        error_set(error, AFID_ERROR_FAILED, 0, "usage: afid checkout %s", checkout_command.usage);
        return EXIT_TROUBLE;
    }
    const char *folder = arguments[2] ? arguments[2] : arguments[1];
    g_autoptr(Fault) fault =
        context_open(&context, OPEN_PROJECT, error)
            ? context_fault(&context, arguments[2] ? arguments[1] : NULL, error)
            : NULL;
    if (!fault)
        return EXIT_TROUBLE;
    if (fixed && !fault_triple(fault)) {
        error_set(error, AFID_ERROR_FAILED, 0, "fault %" PRId64 " has no fix yet", fault->number);
        return EXIT_NO;
    }
    int64_t build = fixed ? fault_triple(fault)->fixed : fault_buggy_build(fault);
    g_autofree char *revision = context_revision(&context, build ? build : fault->found_build);
    g_autoptr(History) history = context_history(&context, error);
    return history && make_empty_folder(folder, error) &&
                   history_checkout(history, revision, folder, error)
               ? EXIT_DONE
               : EXIT_TROUBLE;
}

const Command checkout_command = {"checkout", "[ID] --buggy|--fixed DIR",
                                  "write a fault's buggy or fixed sources into a new folder", run};
