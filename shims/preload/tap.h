/* Passes this process's reads and writes on to streams.h and sockets.h, after the real call. */
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

/* `count` is the call's result. */
void tap_read(int fd, const struct iovec *buffers, ssize_t count);
void tap_write(int fd, const struct iovec *buffers, ssize_t count);

/* `copy` has been made a duplicate of `original`, or has been closed if that is -1. */
void tap_duplicate(int original, int copy);

/* The kernel moved bytes from one descriptor to another. */
void tap_bypass(int from, int to, ssize_t count);
