/* `afid-enter`: the trampoline of the seccomp monitor (supervisor.h). It installs the filter and
 * executes a program.
 *
 *     afid-enter LOG-ADDRESS PROGRAM ARG0 [ARG...]
 *
 * Even if the filter fails, PROGRAM runs, with the process id, descriptors, signals and variables
 * that this was given. It is static, so that the developer's LD_PRELOAD does not run in it. */
#include "base/exec.h"
#include "base/str.h"
#include "base/sys.h"
#include "base/tools.h"
#include "monitor/calls/filter.h"
#include "monitor/calls/handover.h"
#include "monitor/eventlog/inject.h"
#include "monitor/observer/launch.h"
#include "monitor/supervisor/supervisor.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* `go run` passes its filter on to the program, of which only the source exists so far. */
static bool is_source_of_suite(const char *operand) {
    char main_file[PATH_MAX];
    (void)snprintf(main_file, sizeof main_file, "%s/main.go", operand);
    return path_is_named_like_test(operand) || program_has_failure_words(operand) ||
           program_has_failure_words(main_file);
}

/* Whether its stdout may be the only sign of failed tests, or have the seed of their order. The
 * status of a program that `go test` has built can be trusted. */
static bool may_print_results(const Launch *launch) {
    const char *operand = NULL; /* the last */
    size_t count = str_count(launch->arguments);
    for (size_t i = 1; i < count; i++) {
        if (str_ends_with(launch->arguments[i], "shuffle=on"))
            return true;
        operand = launch->arguments[i][0] != '-' ? launch->arguments[i] : operand;
    }
    if (tool_role(launch->path) != TOOL_NONE)
        return count > 2 && strcmp(launch->arguments[1], "run") == 0 && operand &&
               (count == 3 || str_ends_with(operand, ".go")) && is_source_of_suite(operand);
    return !str_ends_with(launch->path, ".test") &&
           (path_is_named_like_test(launch->path) ||
            (!operand && program_has_failure_words(launch->path)));
}

/* Stopping each write costs time, so stdout is recorded only where it is needed. */
static unsigned scope_of(const EventLog *log, const Launch *launch) {
    bool needs_stdout = eventlog_has(log, LOG_EXPECTS) || isatty(STDOUT_FILENO) ||
                        (!log->address.tool && may_print_results(launch));
    return FILTER_MONITOR | (needs_stdout ? FILTER_STDOUT : 0);
}

static bool enter_filter(const EventLog *log, const Launch *launch) {
    unsigned scope = scope_of(log, launch);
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
        !enter_filter(&log, &launch))
        launch_note_unwatched(&log, &launch, getpid(), START_DENIED, NULL);
    exec_command(launch.path, launch.arguments, environ);
}
