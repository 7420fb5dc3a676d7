/* Observes the reads and writes of stdio. It makes them inside libc, where no wrapper sees them. */
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

/* `count` is the result of the read or write. */
typedef void StdioListener(int fd, const struct iovec *buffer, ssize_t count);

/* From now on, calls these after each read and each write that stdio makes. */
void stdio_tap_start(StdioListener *after_read, StdioListener *after_write);
