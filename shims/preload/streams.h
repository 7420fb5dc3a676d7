/* Taps stdin and stderr inside the process, after the real call. Nothing is relayed. */
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

/* `count` is the call's result: how many bytes of the buffers were filled or sent. */
void streams_note_read(int fd, const struct iovec *buffers, ssize_t count);
void streams_note_write(int fd, const struct iovec *buffers, ssize_t count);

/* Bytes were taken from `fd` without passing through this process's memory. */
void streams_note_bypass(int fd, ssize_t count);

/* stdio calls read and write inside libc, where no wrapper can stand. This hooks it there. */
void streams_tap_stdio(void);
