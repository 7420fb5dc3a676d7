/* afid's own commands.
 *
 * To add one, write commands/NAME.c, which defines `const Command NAME_command`, and add its row
 * to commands/all.def. The wrapper, --help, the man pages and completion all follow from those two.
 *
 * A command turns its arguments into calls of the library, above all of faults/faults.h, and prints
 * the results with print/. It holds no SQL, and no rule about faults. */
#pragma once

#include "util/util.h"

typedef enum {
    EXIT_DONE,
    EXIT_NO,      /* the answer is no, as when a fix is not verified. The error may say why */
    EXIT_TROUBLE, /* the command could not do its work. The error says why */
} Exit;

/* Which words may be options of the command. The others reach it unparsed. */
typedef enum {
    OPTIONS_ANYWHERE,
    OPTIONS_FIRST,         /* up to the first other word, or to a `--`, which is dropped */
    OPTIONS_BEFORE_DASHES, /* up to a `--`, which is kept */
} OptionPlace;

typedef struct {
    const char *name;
    /* The arguments without the options, such as "[ID] DIR". Completion offers faults for ID,
     * settings for KEY, files for BUNDLE, CMD, DIR and FILE, and a lower-case word as it is. */
    const char *usage;
    const char *summary;
    const char *example;
    const GOptionEntry *options; /* set static variables; end with an empty one. May be NULL */
    OptionPlace option_place;
    guint max_arguments; /* of the words that are parsed, and are no options */
    /* `arguments` are the words after the command's name, without its options, and then NULL. */
    Exit (*run)(char **arguments, GError **error);
} Command;

#define CLI_FLAG(name, variable, help)                                                             \
    { name, 0, 0, G_OPTION_ARG_NONE, variable, help, NULL }
/* The value may hold any bytes, which GLib allows only for a file name. */
#define CLI_TEXT(name, letter, variable, help, word)                                               \
    { name, letter, 0, G_OPTION_ARG_FILENAME, variable, help, word }
#define CLI_JSON CLI_FLAG("json", &cli_wants_json, "Print one JSON value")
#define CLI_YES(variable)                                                                          \
    { "yes", 'y', 0, G_OPTION_ARG_NONE, variable, "Do not ask", NULL }

extern gboolean cli_wants_json;
/* For a command whose only option is CLI_JSON. */
extern const GOptionEntry cli_json_options[];

/* For a command: sets the error to its usage, and returns EXIT_TROUBLE. */
Exit cli_usage_error(GError **error);
/* Fails unless `typed` is one of the command's `verbs`, which end with NULL. */
bool cli_check_verb(const char *typed, const char *const *verbs, GError **error);
/* EXIT_DONE for no error, EXIT_NO for AFID_ERROR_NO_RESULT, and EXIT_TROUBLE for any other. */
Exit cli_exit_for(const GError *error);

/* For main(): `commands` ends with NULL. Returns NULL if none has that name. */
const Command *cli_find(const Command *const *commands, const char *name);
/* Parses the options and runs the command. words[0] is its name. */
Exit cli_run(const Command *command, char **words, GError **error);
/* Calls `dispatch`, finishes the output, reports the error, and returns the exit status. */
int cli_main(Exit (*dispatch)(char **words, GError **error), char **words);

/* Returns the command's options, which end with an empty one. */
const GOptionEntry *cli_options(const Command *command);
/* Whether `word` is an option of the command that takes the next word as its value. */
bool cli_takes_value(const Command *command, const char *word);
