#include "cli.h"

#include "base/str.h"
#include "util/log.h"
#include "util/text.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

/* While this is set, parsing only shows the options. */
static struct {
    OptionVisit visit;
    void *context;
} inspector;

void cli_each_option(const Command *command, OptionVisit visit, void *context) {
    inspector.visit = visit;
    inspector.context = context;
    g_autoptr(GError) refusal = NULL;
    command->run((char *[]){(char *)command->name, NULL, NULL}, &refusal);
    inspector.visit = NULL;
}

/* The option that a word was most likely meant to be, or NULL. */
static const char *meant_option(char **arguments, const GOptionEntry *options) {
    const char *meant = NULL;
    for (; *arguments && !meant; arguments++) {
        g_autofree char *word = g_strndup(*arguments, strcspn(*arguments, "="));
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

bool cli_parse(const Command *command, char **arguments, const GOptionEntry *options, guint most,
               GError **error) {
    for (const GOptionEntry *option = options; inspector.visit && option->long_name; option++)
        inspector.visit(option, inspector.context);
    if (inspector.visit)
        return FAIL(error, "it is not to run");
    g_autofree char *name = g_strconcat("afid ", command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(command->usage);
    g_autofree char *example = g_strconcat("Example:\n  ", command->example, NULL);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    g_option_context_add_main_entries(context, options, NULL);
    int count = (int)g_strv_length(arguments);
    const char *meant = meant_option(arguments, options);
    g_autoptr(GError) mistake = NULL;
    if (!g_option_context_parse(context, &count, &arguments, &mistake))
        return meant && mistake->code == G_OPTION_ERROR_UNKNOWN_OPTION
                   ? FAIL(error, "%s; did you mean --%s?", mistake->message, meant)
                   : FAIL(error, "%s; see `%s --help`", mistake->message, name);
    arguments[count] = NULL;
    return (guint)count - 1 <= most ||
           FAIL(error, "too many arguments; usage: %s %s", name, command->usage);
}

const Command *cli_find(const Command *const *commands, const char *name) {
    while (*commands && g_strcmp0((*commands)->name, name) != 0)
        commands++;
    return *commands;
}

Exit cli_misuse(const Command *command, GError **error) {
    error_set(error, AFID_ERROR_FAILED, 0, "usage: afid %s %s", command->name, command->usage);
    return EXIT_TROUBLE;
}

bool cli_knows_verb(const Command *command, const char *typed, const char *const *verbs,
                    GError **error) {
    if (g_strv_contains(verbs, typed))
        return true;
    for (; *verbs; verbs++)
        if (str_likeness(typed, *verbs))
            return FAIL(error, "there is no `afid %s %s`; did you mean `afid %s %s`?",
                        command->name, typed, command->name, *verbs);
    cli_misuse(command, error);
    return false;
}

int cli_run(Exit (*run)(char **arguments, GError **error), char **arguments) {
    (void)setlocale(LC_CTYPE, "");
    log_start();
    g_autoptr(GError) error = NULL;
    Exit result = run(arguments, &error);
    screen_release();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        error_set(&error, AFID_ERROR_FAILED, errno, "cannot write the output");
        result = EXIT_TROUBLE;
    }
    progress_clear();
    if (error)
        text_complain("%s", error->message);
    progress_yield_to_signal();
    return (int)result;
}
