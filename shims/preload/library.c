/* libafid-preload.so, which records a wrapped command from inside each of its processes. This file
 * defines its side of library.h, and the wrap_*.c files wrap libc. */
#include "library.h"

#include "monitor/observer/access.h"
#include "monitor/observer/values.h"
#include "state.h"
#include "stdio_tap.h"
#include "sys_guard.h"
#include "tap.h"

#include <link.h>
#include <string.h>

static PER_THREAD Readings readings[SOURCE_FIRST_RANDOM];

/* Notes the executable and its libraries, which the loader opened before any wrapper was in
 * place. */
static void note_loaded_code(void) {
    Observer *observer = state_is_on() && !own_filter_is_installed() ? &monitor.observer : NULL;
    access_note_code(observer, "/proc/self/exe", NULL);
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        if (map->l_name && strchr(map->l_name, '/') &&
            strcmp(map->l_name, monitor.log.header->library) != 0)
            access_note_code(observer, map->l_name, map->l_name);
    access_expect_read(&monitor.log, &monitor.observer.input);
}

void library_start(const char *executable, char *const *arguments) {
    (void)executable;
    (void)arguments;
    if (observer_in_tool(&monitor.observer))
        return;
    note_loaded_code();
    stdio_tap_start(tap_read, tap_write);
}

void library_forked(void) {
    memset(readings, 0, sizeof readings);
    clocks_unwatched = 0;
    monitor.observer.clock_bytes = 0;
    monitor.observer.random_bytes = 0;
}

int64_t library_clock(ValueSource source, int64_t time) {
    Observer *observer = state_program();
    if (observer ? !values_note_reading(observer, &readings[source], thread_label(), source, time)
                 : monitor.state > MONITOR_STARTING)
        clocks_unwatched |= 1U << source;
    return time;
}

void library_random(ValueSource source, const struct iovec *buffers, size_t size) {
    Observer *observer = state_program();
    if (observer)
        values_note(observer, thread_label(), source, buffers, size);
}

pid_t library_seen_pid(pid_t real) {
    return real;
}

pid_t library_real_pid(pid_t seen) {
    return seen;
}
