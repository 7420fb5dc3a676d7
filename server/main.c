/* `afid-server`: the fault repository, and the commands that look after it. */
#include "commands.h"

#include "site/site.h"
#include "util/log.h"

#include <locale.h>

static const Command *const commands[] = {
    &serve_command, &token_add_command, &token_list_command, &token_revoke_command,
    &erase_command, &migrate_command,   &backup_command,
};

static void print_help(FILE *to) {
    (void)fputs("Usage: afid-server COMMAND --data DIR [OPTION...]\n\n"
                "Keeps the faults that `afid push` sends, and serves them to researchers.\n\n"
                "Commands:\n",
                to);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        (void)fprintf(to, "  %-14s%s\n", commands[i]->name, commands[i]->summary);
    (void)fputs("\n`afid-server COMMAND --help` tells more.\n", to);
}

static bool find_command(Invocation *invocation, char **arguments) {
    g_autofree char *both = g_strjoin(" ", arguments[0], arguments[1], NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        bool has_two_words = strchr(commands[i]->name, ' ') != NULL;
        if (strcmp(commands[i]->name, has_two_words ? both : arguments[0]) == 0)
            *invocation = (Invocation){commands[i], .arguments = arguments + has_two_words};
    }
    return invocation->command ||
           FAIL(&invocation->error, "unknown command \"%s\"; see `afid-server --help`",
                strcmp(arguments[0], "token") == 0 ? both : arguments[0]);
}

static Exit dispatch(Invocation *invocation, char **arguments) {
    const char *word = *arguments;
    if (!word || g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, word)) {
        print_help(word ? stdout : stderr);
        return word ? EXIT_DONE : EXIT_TROUBLE;
    }
    if (strcmp(word, "--version") == 0) {
        puts("afid-server " AFID_VERSION);
        return EXIT_DONE;
    }
    return find_command(invocation, arguments) ? invocation->command->run(invocation)
                                               : EXIT_TROUBLE;
}

int main(int count, char **arguments) {
    (void)setlocale(LC_CTYPE, "");
    umask(077);
    log_start();
    Invocation invocation = {0};
    Exit result = dispatch(&invocation, arguments + (count > 0));
    if (fflush(stdout) != 0 || ferror(stdout)) {
        error_set(&invocation.error, AFID_ERROR_FAILED, errno, "cannot write the output");
        result = EXIT_TROUBLE;
    }
    if (invocation.error)
        log_failure(invocation.error->message);
    g_clear_error(&invocation.error);
    g_free(invocation.location.data);
    g_free(invocation.location.database);
    g_free(invocation.location.blobs);
    return (int)result;
}
