/* The library that records a wrapped command. */
#include "library.h"

#include "access.h"
#include "monitor.h"
#include "tap.h"

#include <link.h>
#include <string.h>

/* The loader opened these before any wrapper was in place. */
static void note_loaded_code(void) {
    access_note_code(monitor_files(), "/proc/self/exe", NULL);
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        if (map->l_name && strchr(map->l_name, '/') &&
            strcmp(map->l_name, monitor.log.header->library) != 0)
            access_note_code(monitor_files(), map->l_name, map->l_name);
    access_expect_read(&monitor.log, &monitor.observer.input);
}

void library_start(void) {
    if (observer_in_call(&monitor.observer))
        return;
    note_loaded_code();
    tap_stdio();
}
