/* Wraps the calls that read, write and duplicate descriptors. */
#include "interpose.h"
#include "monitor.h"
#include "monitor/observer/descriptors.h"
#include "tap.h"

#include <fcntl.h>
#include <stdarg.h>

#define WRAP_TRANSFER(name, parameters, arguments, note, buffers)                                  \
    WRAP(ssize_t, name, parameters) {                                                              \
        ssize_t count = CALL_REAL(name, arguments);                                                \
        monitor_ensure_started();                                                                  \
        note(fd, buffers, count);                                                                  \
        return count;                                                                              \
    }
#define ONE_BUFFER (&(struct iovec){(void *)bytes, size})

WRAP_TRANSFER(read, (int fd, void *bytes, size_t size), (fd, bytes, size), tap_read, ONE_BUFFER)
WRAP_TRANSFER(__read_chk, (int fd, void *bytes, size_t size, size_t capacity),
              (fd, bytes, size, capacity), tap_read, ONE_BUFFER)
WRAP_TRANSFER(readv, (int fd, const struct iovec *buffers, int number), (fd, buffers, number),
              tap_read, number > 0 ? buffers : NULL)
WRAP_TRANSFER(write, (int fd, const void *bytes, size_t size), (fd, bytes, size), tap_write,
              ONE_BUFFER)
WRAP_TRANSFER(writev, (int fd, const struct iovec *buffers, int number), (fd, buffers, number),
              tap_write, buffers)

#define WRAP_BYPASS(name, parameters, arguments)                                                   \
    WRAP(ssize_t, name, parameters) {                                                              \
        ssize_t count = CALL_REAL(name, arguments);                                                \
        monitor_ensure_started();                                                                  \
        tap_bypass(from, to, count);                                                               \
        return count;                                                                              \
    }

WRAP_BYPASS(splice, (int from, void *from_at, int to, void *to_at, size_t size, unsigned flags),
            (from, from_at, to, to_at, size, flags))
WRAP_BYPASS(copy_file_range,
            (int from, void *from_at, int to, void *to_at, size_t size, unsigned flags),
            (from, from_at, to, to_at, size, flags))
WRAP_BYPASS(sendfile, (int to, int from, void *from_at, size_t size), (to, from, from_at, size))
WRAP_BYPASS(sendfile64, (int to, int from, void *from_at, size_t size), (to, from, from_at, size))

static int note_duplicate(int original, int copy) {
    tap_duplicate(original, copy);
    Descriptor descriptor = descriptor_get(original);
    if (descriptor.kind == DESCRIPTOR_INPUT)
        descriptor_set(copy, descriptor.kind, descriptor.event);
    else
        descriptor_set(copy, DESCRIPTOR_UNKNOWN, NULL);
    return copy;
}

WRAP(int, dup, (int fd)) {
    return note_duplicate(fd, REAL(dup)(fd));
}

WRAP(int, dup2, (int fd, int copy)) {
    return note_duplicate(fd, REAL(dup2)(fd, copy));
}

WRAP(int, dup3, (int fd, int copy, int flags)) {
    return note_duplicate(fd, REAL(dup3)(fd, copy, flags));
}

#define WRAP_FCNTL(name)                                                                           \
    WRAP(int, name, (int fd, int command, ...)) {                                                  \
        va_list rest;                                                                              \
        va_start(rest, command);                                                                   \
        int result = REAL(name)(fd, command, va_arg(rest, long));                                  \
        va_end(rest);                                                                              \
        bool duplicates = command == F_DUPFD || command == F_DUPFD_CLOEXEC;                        \
        return duplicates ? note_duplicate(fd, result) : result;                                   \
    }

WRAP_FCNTL(fcntl)
WRAP_FCNTL(fcntl64)
