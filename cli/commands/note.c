#include "cli.h"

enum {
    MAX_NOTE = 64 << 10
};

/* The text is no place for options, so that it may start with a dash. */
static Exit run(char **arguments, GError **error) {
    char *head[] = {arguments[0], arguments[1], NULL};
    if (!cli_parse(&note_command, head, (const GOptionEntry[]){{0}}, 1, error))
        return EXIT_TROUBLE;
    char **words = arguments[1] ? arguments + 2 : arguments + 1;
    g_autofree char *text = g_strjoinv(" ", words + (g_strcmp0(*words, "--") == 0));
    if (!head[1] || !*g_strstrip(text))
        error_set(error, AFID_ERROR_FAILED, 0, "usage: afid note %s", note_command.usage);
    else if (strlen(text) > MAX_NOTE)
        error_set(error, AFID_ERROR_FAILED, 0, "a note can have at most 64 KB");
    return *error ? EXIT_TROUBLE : ask_about_fault(head[1], UPDATE_NOTE, text, error);
}

const Command note_command = {"note", "ID TEXT", "add a note to a fault",
                              "afid note 3 'only with an empty last line'", run};
