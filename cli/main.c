/* `afid-cli`: afid's own commands, which the wrapper hands over. */
#include "cli.h"

#include "text.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

static const Command *const commands[] = {
    &list_command,   &show_command,    &patch_command,   &checkout_command, &replay_command,
    &debug_command,  &verify_command,  &isolate_command, &blame_command,    &note_command,
    &reject_command, &dismiss_command, &forget_command,  &history_command,  &status_command,
    &wait_command,   &daemon_command,  &doctor_command,  &gc_command,       &overhead_command,
};

static void print_help(FILE *to) {
    (void)fputs("Usage: afid [OPTIONS] CMD [ARG...]\n"
                "       afid COMMAND [ARG...]\n\n"
                "Runs CMD as it is. A build is recorded, and a failing run becomes a test that is\n"
                "replayed after each build, until afid can name the edit that fixed it.\n\n"
                "    afid gcc -g -o prog prog.c\n"
                "    afid ./prog input.txt\n\n"
                "Options:\n"
                "  --quiet                   print no notices\n"
                "  --expect FILE             stdout that differs from FILE is a fault\n"
                "  --monitor NAME            auto (the default), preload or seccomp\n"
                "  --                        CMD follows, even if it has a command's name\n"
                "  --help, --version\n\n"
                "Commands:\n",
                to);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        (void)fprintf(to, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    (void)fputs("\n`afid COMMAND --help` tells more.\n", to);
}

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

static const Command *find_command(const char *name) {
    for (size_t i = 0; name && i < G_N_ELEMENTS(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}

static Exit dispatch(char **arguments, GError **error) {
    while (g_strcmp0(*arguments, "--quiet") == 0)
        arguments++;
    const char *word = *arguments;
    bool asks_help = word && g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, word);
    const Command *command = find_command(asks_help ? arguments[1] : word);
    if (command)
        return command->run(asks_help ? (char *[]){arguments[1], "--help", NULL} : arguments,
                            error);
    if (!word || asks_help) {
        print_help(word ? stdout : stderr);
        return word ? EXIT_DONE : EXIT_TROUBLE;
    }
    if (strcmp(word, "--version") == 0) {
        puts("afid " AFID_VERSION);
        return EXIT_DONE;
    }
    if (g_str_has_prefix(word, "--monitor"))
        error_set(error, AFID_ERROR_FAILED, 0,
                  "--monitor takes auto, preload or seccomp, and then a command to run");
    else if (g_str_has_prefix(word, "--expect"))
        error_set(error, AFID_ERROR_FAILED, 0, "--expect takes a file, and then a command to run");
    else if (strcmp(word, "--") == 0)
        error_set(error, AFID_ERROR_FAILED, 0, "a command to run must follow --");
    else
        error_set(error, AFID_ERROR_FAILED, 0, "unknown option %s; see `afid --help`", word);
    return EXIT_TROUBLE;
}

int main(int count, char **arguments) {
    (void)setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    Exit result = dispatch(arguments + (count > 0), &error);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        error_set(&error, AFID_ERROR_FAILED, errno, "cannot write the output");
        result = EXIT_TROUBLE;
    }
    if (error)
        text_complain("%s", error->message);
    labour_yield_to_signal();
    return (int)result;
}
