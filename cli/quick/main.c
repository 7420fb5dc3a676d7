/* `afid-cli`: gets afid's own commands from the wrapper. Loading libgit2, libcurl and libarchive
 * takes 15 ms, so it runs those that need none of them, and passes the rest on to `afid-full`. */
#include "cli.h"

#include "util/text.h"

#include <errno.h>
#include <unistd.h>

int main(int count, char **arguments) {
    static const Command *const commands[] = {&list_command,    &wait_command,   &status_command,
                                              &history_command, &daemon_command, NULL};
    const Command *command = cli_find(commands, count > 1 ? arguments[1] : NULL);
    if (command)
        return cli_run(command->run, arguments + 1);
    char path[PATH_MAX] = HOME_FULL_PROGRAM;
    if (home_helper(HOME_FULL_PROGRAM, path))
        execv(path, arguments);
    text_complain("cannot start %s: %s", path, g_strerror(errno));
    return EXIT_TROUBLE;
}
