#include "command.h"

#include "print/progress.h"
#include "print/screen.h"
#include "util/log.h"

#include <locale.h>

static const Command *running;

gboolean cli_wants_json;
const GOptionEntry cli_json_options[] = {CLI_JSON, {0}};

const GOptionEntry *cli_options(const Command *command) {
    static const GOptionEntry none[] = {{0}};
    return command->options ? command->options : none;
}

bool cli_takes_value(const Command *command, const char *word) {
    const char *name = word + strspn(word, "-");
    for (const GOptionEntry *option = cli_options(command); name > word && option->long_name;
         option++)
        if (strcmp(name, option->long_name) == 0 ||
            (strlen(name) == 1 && *name == option->short_name))
            return option->arg != G_OPTION_ARG_NONE;
    return false;
}

/* Returns the option that a mistyped word was most likely meant to be, or NULL. */
static const char *meant_option(char **words, const GOptionEntry *options) {
    const char *meant = NULL;
    for (; *words && !meant; words++) {
        g_autofree char *word = g_strndup(*words, strcspn(*words, "="));
        const char *name = word + strspn(word, "-");
        for (const GOptionEntry *option = options; name > word && option->long_name; option++) {
            if (name == word + 2 && strcmp(name, option->long_name) == 0) {
                meant = NULL;
                break;
            }
            meant = str_likeness(name, option->long_name) ? option->long_name : meant;
        }
    }
    return meant;
}

/* Takes the options out of `words`. For --help, GLib prints the help and exits. */
static bool parse(const Command *command, char **words, GError **error) {
    g_autofree char *name = g_strconcat("afid ", command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(command->usage);
    g_autofree char *example = g_strconcat("Example:\n  ", command->example, NULL);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    g_option_context_add_main_entries(context, cli_options(command), NULL);
    int count = (int)g_strv_length(words);
    const char *meant = meant_option(words, cli_options(command));
    g_autoptr(GError) mistake = NULL;
    if (!g_option_context_parse(context, &count, &words, &mistake))
        return meant && mistake->code == G_OPTION_ERROR_UNKNOWN_OPTION
                   ? FAIL(error, "%s; did you mean --%s?", mistake->message, meant)
                   : FAIL(error, "%s; see `%s --help`", mistake->message, name);
    words[count] = NULL;
    return (guint)count - 1 <= command->max_arguments ||
           FAIL(error, "too many arguments; usage: %s %s", name, command->usage);
}

/* Returns the first word that is not to be parsed. */
static char **end_of_options(const Command *command, char **words) {
    char **word = words + 1;
    while (*word && (command->option_place == OPTIONS_ANYWHERE || strcmp(*word, "--") != 0)) {
        if (command->option_place == OPTIONS_FIRST && **word != '-')
            break;
        word += cli_takes_value(command, *word) && word[1] ? 2 : 1;
    }
    return word;
}

/* Copies the words up to `end`. GLib does not take "-j2", so that becomes two words, of which
 * `letters` owns the first. */
static void split_joined_numbers(const Command *command, char **words, char **end, char **copy,
                                 GPtrArray *letters) {
    for (char **word = words; word < end; word++) {
        g_autofree char *option = g_strndup(*word, 2);
        bool is_joined = strlen(*word) > 2 && g_ascii_isdigit((*word)[2]) &&
                         cli_takes_value(command, option) && !cli_takes_value(command, word[-1]);
        if (is_joined)
            g_ptr_array_add(letters, *copy++ = g_steal_pointer(&option));
        *copy++ = *word + (is_joined ? 2 : 0);
    }
}

Exit cli_run(const Command *command, char **words, GError **error) {
    running = command;
    char **rest = end_of_options(command, words);
    g_autofree char **arguments = g_new0(char *, 2 * g_strv_length(words) + 1);
    g_autoptr(GPtrArray) letters = strings_new();
    split_joined_numbers(command, words, rest, arguments, letters);
    if (!parse(command, arguments, error))
        return EXIT_TROUBLE;
    rest += command->option_place == OPTIONS_FIRST && g_strcmp0(*rest, "--") == 0;
    memcpy(arguments + g_strv_length(arguments), rest, (g_strv_length(rest) + 1) * sizeof *rest);
    return command->run(arguments + 1, error);
}

const Command *cli_find(const Command *const *commands, const char *name) {
    while (*commands && g_strcmp0((*commands)->name, name) != 0)
        commands++;
    return *commands;
}

Exit cli_usage_error(GError **error) {
    return FAIL_WITH(EXIT_TROUBLE, error, "usage: afid %s %s", running->name, running->usage);
}

bool cli_check_verb(const char *typed, const char *const *verbs, GError **error) {
    if (g_strv_contains(verbs, typed))
        return true;
    for (; *verbs; verbs++)
        if (str_likeness(typed, *verbs))
            return FAIL(error, "there is no `afid %s %s`; did you mean `afid %s %s`?",
                        running->name, typed, running->name, *verbs);
    cli_usage_error(error);
    return false;
}

Exit cli_exit_for(const GError *error) {
    return !error ? EXIT_DONE : error_is(error, AFID_ERROR_NO_RESULT) ? EXIT_NO : EXIT_TROUBLE;
}

int cli_main(Exit (*dispatch)(char **words, GError **error), char **words) {
    (void)setlocale(LC_CTYPE, "");
    log_start();
    g_autoptr(GError) error = NULL;
    Exit result = dispatch(words, &error);
    screen_release();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        error_set(&error, AFID_ERROR_FAILED, errno, "cannot write the output");
        result = EXIT_TROUBLE;
    }
    progress_clear();
    if (error)
        text_complain("%s", error->message);
    progress_die_if_interrupted();
    return (int)result;
}
