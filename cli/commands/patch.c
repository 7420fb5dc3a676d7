#include "sharing.h"

#include <inttypes.h>
#include <stdio.h>

/* Source text must not get to drive a terminal. Anywhere else, the bytes are exact. */
static void print_patch(GString *patch) {
    if (!screen_get()->is_terminal) {
        (void)fwrite(patch->str, 1, patch->len, stdout);
        return;
    }
    for (char *at = patch->str; at < patch->str + patch->len; at++)
        if (g_ascii_iscntrl(*at) && !strchr("\n\t\r", *at ? *at : '?'))
            *at = '?';
    screen_hold();
    g_auto(GStrv) lines = g_strsplit(patch->str, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        output_put(output_style_of_patch_line(*line), *line);
        putchar('\n');
    }
}

static Exit run(char **arguments, GError **error) {
    gboolean full = FALSE;
    const GOptionEntry options[] = {
        CLI_FLAG("full", &full, "All that changed from the buggy to the fixed revision"), {0}};
    g_auto(Subject) subject = {0};
    if (!cli_parse(&patch_command, arguments, options, 1, error) ||
        !subject_open(&subject, arguments[1], error))
        return EXIT_TROUBLE;
    const Fault *fault = subject.fault;
    const Triple *triple = fault_triple(fault);
    if (!triple) {
        error_set(error, AFID_ERROR_FAILED, 0, "fault %" PRId64 " has no fix yet: it is %s",
                  fault->number, state_names[fault->state]);
        return EXIT_NO;
    }
    g_autoptr(GString) patch = fault_patch(&subject.context, fault, full, error);
    if (patch)
        print_patch(patch);
    return patch ? EXIT_DONE : EXIT_TROUBLE;
}

const Command patch_command = {"patch", "[ID|BUNDLE] [--full]",
                               "print a fault's fix, for `git apply`", "afid patch 3 >fix.patch",
                               run};
