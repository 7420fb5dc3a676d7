/* `afid-full`: runs any of afid's own commands, prints the help, and explains a command line that
 * the wrapper did not understand. */
#include "full.h"

#include "commands/all.h"
#include "print/screen.h"
#include "share/mine/mine.h"

static void print_help(FILE *to) {
    (void)fputs("Usage: afid [OPTIONS] CMD [ARG...]\n"
                "       afid COMMAND [ARG...]\n\n"
                "Runs CMD as it is. A build is recorded, and a failing run becomes a test that is\n"
                "replayed after each build, until afid can name the edit that fixed it.\n\n"
                "    afid gcc -g -o prog prog.c\n"
                "    afid ./prog input.txt\n\n"
                "Options:\n",
                to);
    for (const WrapperOption *option = wrapper_options; option->name; option++)
        (void)fprintf(to, "  %-9s %-5s %s\n", option->name, option->value, option->summary);
    (void)fputs("\nCommands:\n", to);
    for (size_t i = 0; all_commands[i]; i++)
        (void)fprintf(to, "  %-10s%s\n", all_commands[i]->name, all_commands[i]->summary);
    (void)fputs(
        "\n`afid COMMAND --help` and `man afid` tell more. `afid hooks install shell` does away\n"
        "with the prefix.\n",
        to);
}

static void explain_mistake(const char *word, GError **error) {
    const WrapperOption *meant = wrapper_options;
    while (meant->name && (strlen(meant->name) == 2 || !str_likeness(word, meant->name)))
        meant++;
    if (g_str_has_prefix(word, "--monitor"))
        error_set(error, AFID_ERROR_FAILED, 0,
                  "--monitor takes auto, preload or seccomp, and then a command to run");
    else if (g_str_has_prefix(word, "--expect"))
        error_set(error, AFID_ERROR_FAILED, 0, "--expect takes a file, and then a command to run");
    else if (strcmp(word, "--") == 0)
        error_set(error, AFID_ERROR_FAILED, 0, "a command to run must follow --");
    else if (meant->name)
        error_set(error, AFID_ERROR_FAILED, 0, "unknown option %s; did you mean %s?", word,
                  meant->name);
    else
        error_set(error, AFID_ERROR_FAILED, 0, "unknown option %s; see `afid --help`", word);
}

/* `topic` may be NULL. */
static Exit help(char *topic, GError **error) {
    const Command *command = cli_find(all_commands, topic);
    if (command)
        return cli_run(command, (char *[]){topic, "--help", NULL}, error);
    if (!topic || strcmp(topic, "help") == 0 || *topic == '-') {
        screen_hold();
        print_help(stdout);
        return EXIT_DONE;
    }
    for (size_t i = 0; all_commands[i]; i++)
        if (str_likeness(topic, all_commands[i]->name))
            error_set(error, AFID_ERROR_FAILED, 0,
                      "there is no command %s; did you mean `afid help %s`?", topic,
                      all_commands[i]->name);
    return FAIL_WITH(EXIT_TROUBLE, error, "there is no command %s; see `afid --help`", topic);
}

static Exit dispatch(char **arguments, GError **error) {
    while (g_strcmp0(*arguments, "--quiet") == 0)
        arguments++;
    const char *word = *arguments;
    if (!word) {
        print_help(stderr);
        return EXIT_TROUBLE;
    }
    const Command *command =
        strcmp(word, "deliver") == 0 ? &deliver_command : cli_find(all_commands, word);
    if (command)
        return cli_run(command, arguments, error);
    if (word_list_has("help --help -h ", word, strlen(word)))
        return help(arguments[1], error);
    if (strcmp(word, "--version") == 0)
        puts("afid " AFID_VERSION);
    else if (strcmp(word, "--complete") == 0)
        complete_print(arguments + 1);
    else if (strcmp(word, "--mine-worker") == 0)
        mine_work(error);
    else if (strcmp(word, "--write-manual") == 0 && arguments[1])
        manual_write(arguments[1], error);
    else
        explain_mistake(word, error);
    return *error ? EXIT_TROUBLE : EXIT_DONE;
}

int main(int count, char **arguments) {
    return cli_main(dispatch, arguments + (count > 0));
}
