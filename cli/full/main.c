/* `afid-full`: all of afid's own commands. */
#include "cli.h"

#include <stdio.h>

static const Command *const commands[] = {
    &list_command,   &show_command,     &patch_command,   &checkout_command,
    &replay_command, &debug_command,    &verify_command,  &isolate_command,
    &blame_command,  &note_command,     &reject_command,  &dismiss_command,
    &forget_command, &export_command,   &try_command,     &login_command,
    &push_command,   &search_command,   &pull_command,    &history_command,
    &status_command, &wait_command,     &daemon_command,  &doctor_command,
    &gc_command,     &overhead_command, &deliver_command, NULL,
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
    for (size_t i = 0; commands[i] != &deliver_command; i++)
        (void)fprintf(to, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    (void)fputs("\n`afid COMMAND --help` tells more.\n", to);
}

static Exit dispatch(char **arguments, GError **error) {
    while (g_strcmp0(*arguments, "--quiet") == 0)
        arguments++;
    const char *word = *arguments;
    bool asks_help = word && g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, word);
    const Command *command = cli_find(commands, asks_help ? arguments[1] : word);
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
    return cli_run(dispatch, arguments + (count > 0));
}
