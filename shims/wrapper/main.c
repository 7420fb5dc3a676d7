/* `afid`: runs a command under the monitor, or hands over to afid's own commands.
 *
 * Every wrapped command pays for this program's start, so it links libc alone. */
#include "options.h"
#include "watch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMAND_LINE_PROGRAM "afid-cli"

static int run_own_command(char **arguments) {
    char path[PATH_MAX] = COMMAND_LINE_PROGRAM;
    if (home_helper(COMMAND_LINE_PROGRAM, path))
        execv(path, arguments);
    dprintf(STDERR_FILENO, "afid: cannot start %s: %s\n", path, strerror(errno));
    return 2;
}

static bool is_disabled(void) {
    const char *value = getenv("AFID_DISABLE");
    return value && *value && strcmp(value, "0") != 0;
}

/* Defined only where the preload library is in this very process. */
extern bool afid_is_monitored(void) __attribute__((weak, visibility("default")));

/* Inside another wrapped command, as in `afid make CC="afid gcc"`, the outer one sees it all. */
static bool is_monitored(void) {
    return afid_is_monitored && afid_is_monitored();
}

int main(int count, char **arguments) {
    (void)count;
    Options options = options_parse(arguments);
    if (!options.command)
        return run_own_command(arguments);

    static Watch watch;
    watch.command = options.command;
    watch.notices = !options.quiet && isatty(STDERR_FILENO);
    if (program_find(options.command[0], getenv("PATH"), watch.program, sizeof watch.program))
        watch.kind = program_kind(AT_FDCWD, watch.program);
    if (is_disabled() || watch.kind == PROGRAM_MISSING || is_monitored())
        child_exec(options.command, environ);

    Child child;
    child_prepare(&child);
    int error = 0;
    if (!watch_begin(&watch) ||
        (error = child_start(&child, options.command, watch.variables, watch_note_start, &watch))) {
        if (error)
            dprintf(STDERR_FILENO, "afid: this command is not recorded: %s\n", strerror(error));
        child_restore_signals(&child);
        child_exec(options.command, environ);
    }
    watch_release_descriptors(&watch);
    child_wait(&child);
    watch_end(&watch, &child);
    child_end_alike(&child);
}
