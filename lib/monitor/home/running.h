/* Tells which wrapped commands are running now.
 *
 * Each wrapper locks one byte of a file, at the offset of its start time in nanoseconds. The kernel
 * drops the lock however the wrapper ends, and a reused process id cannot mislead. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Returns a descriptor that holds the lock until it is closed, or a negative errno. */
int running_announce(int home, int64_t started);

/* Whether a command that started at `first` or up to `span` nanoseconds later still runs. A span
 * of 0 has no end. */
bool running_any(int home, int64_t first, int64_t span);
