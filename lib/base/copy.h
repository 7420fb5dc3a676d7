/* Copies between files within the kernel. Safe in a signal handler. */
#pragma once

#include <stdint.h>

/* Copies up to `length` bytes, from `offset` in `from` to the current position of `to`. The
 * position of `from` does not move. Returns the number of bytes copied, or a negative errno. */
int64_t copy_range(int from, int64_t offset, int64_t length, int to);

typedef struct {
    int64_t start;
    int64_t end;
} Extent;

/* Returns the first data at or after `offset`, up to the next hole or to `size`. If there is none,
 * both ends are `size`. */
Extent file_next_extent(int fd, int64_t offset, int64_t size);

/* Like copy_range from offset 0 into an empty file, but holes stay holes. */
int64_t copy_sparse(int from, int64_t length, int to);
