/* Copies between files within the kernel. Safe in a signal handler. */
#pragma once

#include <stdint.h>

/* Copies up to `length` bytes, from `offset` in `from` to the current position of `to`. The
 * position of `from` does not move. Returns the number of bytes copied, or a negative errno. */
int64_t copy_range(int from, int64_t offset, int64_t length, int to);
