/* stdio calls read and write inside libc, where no wrapper can stand. */
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

/* `count` is the result of the read or write. */
typedef void StdioListener(int fd, const struct iovec *buffer, ssize_t count);

/* From now on, calls these after each read and each write that stdio makes. */
void stdio_tap_start(StdioListener *after_read, StdioListener *after_write);
