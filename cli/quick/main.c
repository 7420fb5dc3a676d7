/* `afid-cli`: gets afid's own commands from the wrapper. Loading libgit2, libcurl and libarchive
 * takes 15 ms, so it runs those that need none of them, and passes the rest on to `afid-replay` or
 * `afid-full`. */
#include "commands/all.h"
#include "monitor/home/home.h"

static const Command *const commands[] = {
#define COMMAND(name)
#define QUICK_COMMAND(name) &name##_command,
#include "commands/all.def"
    NULL,
};

static Exit dispatch(char **words, GError **error) {
    return cli_run(cli_find(commands, words[0]), words, error);
}

int main(int count, char **arguments) {
    if (count > 1 && cli_find(commands, arguments[1]))
        return cli_main(dispatch, arguments + 1);
    const char *program =
        count > 1 && strcmp(arguments[1], "replay") == 0 ? "afid-replay" : HOME_FULL_PROGRAM;
    char path[PATH_MAX];
    g_strlcpy(path, program, sizeof path);
    if (home_helper(program, path))
        execv(path, arguments);
    text_complain("cannot start %s: %s", path, g_strerror(errno));
    return EXIT_TROUBLE;
}
