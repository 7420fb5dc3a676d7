/* This process's part in the monitoring of a command.
 *
 * The library's wrappers run in signal handlers, after vfork and before constructors. So nothing
 * in it allocates, locks or keeps a descriptor, and errno stays as the real call left it. */
#pragma once

#include "eventlog.h"
#include "tools.h"

typedef enum {
    MONITOR_UNSTARTED,
    MONITOR_OFF,
    MONITOR_ON,
} MonitorState;

typedef struct {
    MonitorState state;
    EventLog log;
    ToolRole role;
    /* The executable is neither the system's nor a build tool, or it is an interpreter. */
    bool may_run_project_code;
    Stamp input;              /* stdin at start */
    char toolchain[PATH_MAX]; /* where a build tool outside the system is installed, or "" */
} Monitor;

extern Monitor monitor;

void monitor_start(void);

static inline bool monitor_is_on(void) {
    if (monitor.state == MONITOR_UNSTARTED)
        monitor_start();
    return monitor.state == MONITOR_ON && !eventlog_has(&monitor.log, LOG_CLOSED);
}

/* In a replay, files and streams are watched from outside the process. */
static inline bool monitor_watches_files(void) {
    return monitor_is_on() && !eventlog_has(&monitor.log, LOG_REPLAY);
}

static inline bool monitor_in_call(void) {
    return monitor.log.address.call != 0;
}
