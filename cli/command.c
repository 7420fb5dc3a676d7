#include "cli.h"

#include "text.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

bool cli_parse(const Command *command, char **arguments, const GOptionEntry *options, guint most,
               GError **error) {
    g_autofree char *name = g_strconcat("afid ", command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(command->usage);
    g_option_context_set_summary(context, command->summary);
    g_option_context_add_main_entries(context, options, NULL);
    int count = (int)g_strv_length(arguments);
    g_autoptr(GError) mistake = NULL;
    if (!g_option_context_parse(context, &count, &arguments, &mistake))
        return FAIL(error, "%s; see `%s --help`", mistake->message, name);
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

int cli_run(Exit (*run)(char **arguments, GError **error), char **arguments) {
    (void)setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    Exit result = run(arguments, &error);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        error_set(&error, AFID_ERROR_FAILED, errno, "cannot write the output");
        result = EXIT_TROUBLE;
    }
    labour_pause();
    if (error)
        text_complain("%s", error->message);
    labour_yield_to_signal();
    return (int)result;
}
