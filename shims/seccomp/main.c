/* `afid-enter`: the trampoline of the seccomp monitor (supervisor.h). It installs the filter and
 * executes a program.
 *
 *     afid-enter LOG-ADDRESS PROGRAM ARG0 [ARG...]
 *
 * Even if the filter fails, PROGRAM runs, with the process id, descriptors, signals and variables
 * that this was given. It is static, so that the developer's LD_PRELOAD does not run in it. */
#include "base/exec.h"
#include "base/sys.h"
#include "monitor/calls/filter.h"
#include "monitor/calls/handover.h"
#include "monitor/eventlog/inject.h"
#include "monitor/observer/launch.h"
#include "monitor/supervisor/supervisor.h"

#include <stdio.h>
#include <unistd.h>

/* Stopping each write costs time, so stdout is recorded only on a terminal or under --expect. */
static unsigned scope_of(const EventLog *log) {
    bool needs_stdout = eventlog_has(log, LOG_EXPECTS) || isatty(STDOUT_FILENO);
    return FILTER_MONITOR | (needs_stdout ? FILTER_STDOUT : 0);
}

static bool enter_filter(const EventLog *log) {
    unsigned scope = scope_of(log);
    struct sockaddr_un address = supervisor_address(&log->address);
    int supervisor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    char byte = 0;
    int keeper = connect(supervisor, (struct sockaddr *)&address, sizeof address) == 0
                     ? handover_receive(supervisor, &byte, 1)
                     : -1;
    bool holds_calls = false;
    int listener = keeper < 0 ? -1 : filter_install(scope, &holds_calls);
    if (listener >= 0) {
        handover_send(keeper, listener, &byte, 1);
        FilterInfo info = {log->address.process, log->address.tool, holds_calls};
        handover_send(supervisor, listener, &info, sizeof info);
        sys_close(listener);
    }
    sys_close(keeper);
    sys_close(supervisor);
    return listener >= 0;
}

int main(int count, char **arguments) {
    if (count < 3) {
        dprintf(STDERR_FILENO,
                "afid: afid-enter is a helper of afid, and not meant to be run by hand\n");
        return 2;
    }
    static EventLog log;
    LogAddress address;
    Launch launch = {ROUTE_UNWATCHED, arguments[2], arguments + 3, environ};
    if (inject_read_address(arguments[1], &address) && eventlog_attach(&log, &address) &&
        !enter_filter(&log))
        launch_note_unwatched(&log, &launch, getpid(), START_DENIED, NULL);
    exec_command(launch.path, launch.arguments, environ);
}
