/* `afid-replay`: runs `afid replay` for `afid-cli`. Hooks and scripts wait for that command. It
 * needs libgit2, but not libcurl or libarchive, and so starts 15 ms sooner than in `afid-full`. */
#include "commands/all.h"

static Exit dispatch(char **words, GError **error) {
    return cli_run(&replay_command, words, error);
}

int main(int count, char **arguments) {
    return count > 1 ? cli_main(dispatch, arguments + 1) : EXIT_TROUBLE;
}
