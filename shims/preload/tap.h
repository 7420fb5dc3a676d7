/* Finds out what a descriptor is, and passes its reads and writes on to streams.h, sockets.h or
 * values.h. Call these after the real call, once the monitor has been started. */
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

/* `count` is the call's result. */
void tap_read(int fd, const struct iovec *buffers, ssize_t count);
void tap_write(int fd, const struct iovec *buffers, ssize_t count);

/* `copy` has been made a duplicate of `original`, or has been closed if that is -1. */
void tap_duplicate(int original, int copy);

/* Notes that the kernel moved bytes from one descriptor to another, as with splice. */
void tap_bypass(int from, int to, ssize_t count);
