/* `afid-cli`: gets afid's own commands from the wrapper. Loading libgit2, libcurl and libarchive
 * takes 15 ms, so it runs those that need none of them, and passes the rest on to the program
 * that commands/all.def names. */
#include "commands/all.h"
#include "monitor/home/home.h"

static const Command *const commands[] = {
#define IN_cli(name) &name##_command,
#define IN_replay(name)
#define IN_full(name)
#define COMMAND(name, program) IN_##program(name)
#include "commands/all.def"
#undef COMMAND
    NULL,
};

static const struct {
    const char *command;
    const char *program;
} programs[] = {
#define COMMAND(name, program) {#name, "afid-" #program},
#include "commands/all.def"
};

/* `afid-full` also has the help, and the answer to a word that is no command. */
static const char *program_of(const char *command) {
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
        if (g_strcmp0(programs[i].command, command) == 0)
            return programs[i].program;
    return HOME_FULL_PROGRAM;
}

static Exit dispatch(char **words, GError **error) {
    return cli_run(cli_find(commands, words[0]), words, error);
}

int main(int count, char **arguments) {
    if (count > 1 && cli_find(commands, arguments[1]))
        return cli_main(dispatch, arguments + 1);
    const char *program = program_of(count > 1 ? arguments[1] : NULL);
    char path[PATH_MAX];
    g_strlcpy(path, program, sizeof path);
    if (home_helper(program, path))
        execv(path, arguments);
    text_complain("cannot start %s: %s", path, g_strerror(errno));
    return EXIT_TROUBLE;
}
