/* `afid note`: adds a note to a fault. Its text may start with a dash. */
#include "command.h"

#include "faults/faults.h"

static Exit run(char **arguments, GError **error) {
    if (!arguments[0])
        return cli_usage_error(error);
    char **words = arguments + 1;
    g_autofree char *text = g_strjoinv(" ", words + (g_strcmp0(*words, "--") == 0));
    if (!*g_strstrip(text))
        return cli_usage_error(error);
    g_autoptr(Faults) faults = faults_open(NULL, error);
    return faults && faults_note(faults, arguments[0], text, error) ? EXIT_DONE : EXIT_TROUBLE;
}

const Command note_command = {
    .name = "note",
    .usage = "ID TEXT",
    .summary = "add a note to a fault",
    .example = "afid note 3 'only with an empty last line'",
    .option_place = OPTIONS_FIRST,
    .run = run,
};
