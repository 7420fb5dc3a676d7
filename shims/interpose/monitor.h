/* Starts the monitor in this process, and tells each wrapper whether to record its call.
 *
 * The library's constructor starts it. But the constructor of another library may run earlier and
 * call a wrapper, so each function here starts the monitor first if that is still to be done.
 *
 * Wrappers run in signal handlers, after vfork and before constructors. So nothing in the library
 * allocates, locks or keeps a descriptor, and errno stays as the real call left it. */
#pragma once

#include "state.h"
#include "sys_guard.h"

/* Joins the event log that the environment names, if any. Only the first call has an effect. */
void monitor_start(void);

static inline void monitor_ensure_started(void) {
    if (monitor.state == MONITOR_UNSTARTED)
        monitor_start();
}

static inline bool monitor_is_on(void) {
    monitor_ensure_started();
    return state_is_on();
}

/* Returns the observer for calls on files, or NULL if they are not to be recorded. */
static inline Observer *monitor_files(void) {
    return monitor_is_on() && !own_filter_is_installed() ? &monitor.observer : NULL;
}

/* Returns the observer for all other calls, or NULL: see state_program. */
static inline Observer *monitor_program(void) {
    monitor_ensure_started();
    return state_program();
}

static inline void monitor_note_directory_change(void) {
    if (monitor_is_on())
        directory_note_change(&monitor.log);
}
