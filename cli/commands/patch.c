/* `afid patch`: prints a fault's fix as a diff. */
#include "command.h"

#include "fault_argument.h"
#include "print/output.h"

static gboolean full;

static const GOptionEntry options[] = {
    CLI_FLAG("full", &full, "All that changed from the buggy to the fixed revision"),
    {0},
};

/* Source text must not send control codes to a terminal. Any other stdout gets the exact bytes. */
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
    g_auto(FaultArgument) argument = {0};
    if (!fault_argument_open(&argument, arguments[0], error))
        return EXIT_TROUBLE;
    g_autoptr(Fault) fault = faults_find(argument.faults, argument.id, error);
    g_autoptr(GString) patch =
        fault ? faults_patch(argument.faults, fault, full ? PATCH_FULL : PATCH_SMALLEST, error)
              : NULL;
    if (patch)
        print_patch(patch);
    return cli_exit_for(*error);
}

const Command patch_command = {
    .name = "patch",
    .usage = "[ID|BUNDLE] [--full]",
    .summary = "print a fault's fix, for `git apply`",
    .example = "afid patch 3 >fix.patch",
    .options = options,
    .max_arguments = 1,
    .run = run,
};
