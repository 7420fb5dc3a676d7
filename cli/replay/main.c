/* `afid-replay`: runs `afid replay` for `afid-cli`. Hooks and scripts wait for that command. It
 * needs libgit2, but not libcurl or libarchive, and so starts 15 ms sooner than in `afid-full`. */
#include "commands/all.h"

static const Command *const commands[] = {
#define IN_cli(name)
#define IN_replay(name) &name##_command,
#define IN_full(name)
#define COMMAND(name, program) IN_##program(name)
#include "commands/all.def"
#undef COMMAND
    NULL,
};

static Exit dispatch(char **words, GError **error) {
    return cli_run(cli_find(commands, words[0]), words, error);
}

int main(int count, char **arguments) {
    return count > 1 && cli_find(commands, arguments[1]) ? cli_main(dispatch, arguments + 1)
                                                         : EXIT_TROUBLE;
}
