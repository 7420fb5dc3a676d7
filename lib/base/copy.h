#pragma once

#include <stdint.h>

/* Copies up to `length` bytes from `offset` of `from`, whose position stays, to the position of
 * `to`. Returns how many there were, or a negative errno. Safe in a signal handler. */
int64_t copy_range(int from, int64_t offset, int64_t length, int to);
