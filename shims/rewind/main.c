/* `afid-rewind PROGRAM [ARG...]`: a debugger's exec-wrapper in a replay.
 *
 * A debugger runs unwatched, and so would the program that it starts. This resets the case's
 * recorded values and connections to their beginning, and executes the program with the playback
 * library preloaded. */
#include "base/exec.h"
#include "base/sandbox_paths.h"
#include "monitor/eventlog/inject.h"
#include "monitor/eventlog/recorded.h"
#include "monitor/observer/launch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments) {
    static EventLog log;
    LogAddress address;
    if (count < 2 || !inject_read_address(getenv(INJECT_OUTER_VARIABLE), &address) ||
        !eventlog_attach(&log, &address) || !eventlog_has(&log, LOG_REPLAY)) {
        dprintf(STDERR_FILENO,
                "afid: afid-rewind is a helper of afid, and not meant to be run by hand\n");
        return 2;
    }
    unsetenv(INJECT_OUTER_VARIABLE);
    unsetenv(SANDBOX_REWIND_VARIABLE);
    recorded_rewind(&log);
    Launch launch = {launch_route(&log, arguments[1], NULL), arguments[1], arguments + 1, environ};
    void *memory = malloc(launch_memory_size(&launch));
    if (memory)
        execve(launch.path, launch.arguments, launch_prepare(&log, &launch, memory).variables);
    dprintf(STDERR_FILENO, "afid: cannot run %s: %s\n", arguments[1], strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}
