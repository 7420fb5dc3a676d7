/* This process's part in the monitoring of a command.
 *
 * The library's wrappers run in signal handlers, after vfork and before constructors. So nothing
 * in it allocates, locks or keeps a descriptor, and errno stays as the real call left it. */
#pragma once

#include "monitor/observer/observer.h"
#include "own_filter.h"

typedef enum {
    MONITOR_UNSTARTED,
    MONITOR_STARTING,
    MONITOR_OFF,
    MONITOR_ON,
} MonitorState;

typedef struct {
    MonitorState state;
    EventLog log;
    Observer observer;
} Monitor;

extern Monitor monitor;

void monitor_start(void);

static inline bool monitor_is_on(void) {
    if (monitor.state == MONITOR_UNSTARTED)
        monitor_start();
    return monitor.state == MONITOR_ON && !eventlog_has(&monitor.log, LOG_CLOSED);
}

/* The observer of files, or NULL. */
static inline Observer *monitor_files(void) {
    return monitor_is_on() && !own_filter_is_installed() ? &monitor.observer : NULL;
}

/* The observer of all else. It is NULL within a build tool, of which only the files matter. */
static inline Observer *monitor_program(void) {
    return monitor_is_on() && !observer_in_tool(&monitor.observer) ? &monitor.observer : NULL;
}

static inline void monitor_note_move(void) {
    if (monitor_is_on())
        directory_note_move(&monitor.log);
}

/* Whether this is a fork of the program, such as the child of a death test. */
bool monitor_is_in_fork(void);
