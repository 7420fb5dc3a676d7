/* What the library knows of this process: its event log, and whether it has joined that yet.
 *
 * Nothing here starts the monitor, so it is for the code that monitor_start itself calls or
 * installs. Wrappers use monitor.h. */
#pragma once

#include "monitor/observer/observer.h"
#include "thread_label.h"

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

/* Bit n is set when the library has no more use for this thread's readings of source n. */
extern PER_THREAD uint32_t clocks_unwatched;

/* Whether the process has joined an event log, and the command has not ended yet. */
static inline bool state_is_on(void) {
    return monitor.state == MONITOR_ON && !eventlog_has(&monitor.log, LOG_CLOSED);
}

/* Returns the observer for streams, sockets, clocks and random bytes. It is NULL if the monitor is
 * off, and within a build tool, of which only the files matter. */
static inline Observer *state_program(void) {
    return state_is_on() && !observer_in_tool(&monitor.observer) ? &monitor.observer : NULL;
}

/* Whether this is a fork of the program, such as the child of a death test. */
bool state_is_in_fork(void);
