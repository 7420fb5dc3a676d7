/* Wraps the calls that close and duplicate descriptors, to keep the cache of sys_guard.h true. */
#include "interpose.h"
#include "sys_guard.h"

#include <stdio.h>

WRAP(int, close, (int fd)) {
    sys_guard_note_descriptor(-1, fd);
    return REAL(close)(fd);
}

WRAP(int, fclose, (FILE * stream)) {
    sys_guard_note_descriptor(-1, stream->_fileno);
    return REAL(fclose)(stream);
}

#define WRAP_DUPLICATE(name, parameters, arguments)                                                \
    WRAP(int, name, parameters) {                                                                  \
        int copy = CALL_REAL(name, arguments);                                                     \
        sys_guard_note_descriptor(fd, copy);                                                       \
        return copy;                                                                               \
    }

WRAP_DUPLICATE(dup, (int fd), (fd))
WRAP_DUPLICATE(dup2, (int fd, int number), (fd, number))
WRAP_DUPLICATE(dup3, (int fd, int number, int flags), (fd, number, flags))
