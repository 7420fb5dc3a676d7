#include "monitor/observer/launch.h"

#include "base/paths.h"
#include "base/program.h"
#include "base/str.h"
#include "base/sys.h"
#include "base/tools.h"
#include "monitor/eventlog/inject.h"
#include "monitor/observer/access.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    TRAMPOLINE_WORDS = 4 /* its own name, the log's address, the program's path, and a NULL */
};

Route launch_route(const EventLog *log, const char *path, const char *search) {
    ProgramKind kind = program_kind(AT_FDCWD, path);
    bool is_installed = kind != PROGRAM_DYNAMIC && program_is_installed(path, search);
    if (kind == PROGRAM_WRAPPER)
        return ROUTE_WRAPPER;
    /* The library may be out of reach, if the process has changed its root or its user. */
    if (sys_call(SYS_faccessat, AT_FDCWD, log->header->library, R_OK) < 0)
        return ROUTE_UNWATCHED;
    /* A debugger would show the monitor's frames and calls along with the program's. */
    if (tool_is_debugger(path) && program_is_installed(path, search))
        return ROUTE_UNWATCHED;
    /* A program that looks missing may still be there after a spawn's change of directory. */
    if (kind == PROGRAM_DYNAMIC || kind == PROGRAM_MISSING)
        return ROUTE_PRELOAD;
    bool is_wanted = !is_installed || log->address.tool || tool_role(path) != TOOL_NONE ||
                     tool_interpreter(path);
    return kind == PROGRAM_NO_PRELOAD && is_wanted && !eventlog_has(log, LOG_NO_FILTER)
               ? ROUTE_FILTER
               : ROUTE_UNWATCHED;
}

size_t launch_memory_size(const Launch *launch) {
    if (launch->route != ROUTE_FILTER)
        return inject_memory_size(launch->variables);
    return (str_count(launch->arguments) + TRAMPOLINE_WORDS) * sizeof(char *) + INJECT_ADDRESS_SIZE;
}

static char **trampoline_arguments(const EventLog *log, const Launch *launch, char **words) {
    size_t count = str_count(launch->arguments);
    char *address = (char *)(words + count + TRAMPOLINE_WORDS);
    inject_write_address(&log->address, address);
    char **next = words;
    *next++ = log->header->trampoline;
    *next++ = address;
    *next++ = (char *)launch->path;
    for (size_t i = 0; i < count; i++)
        *next++ = launch->arguments[i];
    *next = NULL;
    return words;
}

Launch launch_prepare(const EventLog *log, const Launch *launch, void *memory) {
    Launch prepared = *launch;
    if (launch->route == ROUTE_PRELOAD) {
        prepared.variables = inject_add(log, launch->variables, memory);
    } else if (launch->route == ROUTE_WRAPPER) {
        prepared.variables = inject_add_outer(log, launch->variables, memory);
    } else if (launch->route == ROUTE_OWN_FILTER) {
        /* A runtime that reads its variables from the initial stack still has the monitor's among
         * them. */
        if (environ_value(launch->variables, INJECT_ADDRESS_VARIABLE))
            prepared.variables = inject_remove(launch->variables, memory);
    } else if (launch->route == ROUTE_FILTER) {
        prepared.path = log->header->trampoline;
        prepared.arguments = trampoline_arguments(log, launch, memory);
    }
    return prepared;
}

EventId launch_note_unwatched(EventLog *log, const Launch *launch, int pid, unsigned flags,
                              const StartContext *context) {
    bool in_tool = log->address.tool != 0;
    Stamp stamp = stamp_of_path(AT_FDCWD, launch->path, 0);
    if (!in_tool && !path_is_system(launch->path))
        access_expect_read(log, &stamp);
    return eventlog_add_start(
        log, &(StartFacts){.pid = pid,
                           .executable = launch->path,
                           .given_path = launch->path,
                           .arguments = launch->arguments,
                           .variables = launch->variables,
                           .role = in_tool ? tool_role(launch->path) : TOOL_NONE,
                           .context = context,
                           .flags = flags | START_UNWATCHED | (in_tool ? START_IN_TOOL : 0)});
}
