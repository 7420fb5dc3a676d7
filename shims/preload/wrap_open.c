/* Wraps the calls that open and close files. libc's calls to itself pass no wrapper, so each
 * variant needs its own. */
#include "base/str.h"
#include "interpose.h"
#include "monitor.h"
#include "monitor/observer/access.h"
#include "monitor/observer/change.h"
#include "tap.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define RETURN_OPENED(dir, flags, call)                                                            \
    Change change = change_begin_open(monitor_files(), (PathAt){dir, path}, flags);                \
    int fd = call;                                                                                 \
    sys_guard_note_descriptor(-1, fd);                                                             \
    change_end_open(monitor_files(), &change, flags, fd);                                          \
    return fd

#define TAKE_MODE()                                                                                \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(rest, mode_t) : 0;                        \
    va_end(rest)

#define WRAP_OPENS(open, openat, open_2, openat_2, creat)                                          \
    WRAP(int, open, (const char *path, int flags, ...)) {                                          \
        TAKE_MODE();                                                                               \
        RETURN_OPENED(AT_FDCWD, flags, REAL(open)(path, flags, mode));                             \
    }                                                                                              \
    WRAP(int, openat, (int dir, const char *path, int flags, ...)) {                               \
        TAKE_MODE();                                                                               \
        RETURN_OPENED(dir, flags, REAL(openat)(dir, path, flags, mode));                           \
    }                                                                                              \
    WRAP(int, open_2, (const char *path, int flags)) {                                             \
        RETURN_OPENED(AT_FDCWD, flags, REAL(open_2)(path, flags));                                 \
    }                                                                                              \
    WRAP(int, openat_2, (int dir, const char *path, int flags)) {                                  \
        RETURN_OPENED(dir, flags, REAL(openat_2)(dir, path, flags));                               \
    }                                                                                              \
    WRAP(int, creat, (const char *path, mode_t mode)) {                                            \
        RETURN_OPENED(AT_FDCWD, O_WRONLY | O_CREAT | O_TRUNC, REAL(creat)(path, mode));            \
    }

WRAP_OPENS(open, openat, __open_2, __openat_2, creat)
WRAP_OPENS(open64, openat64, __open64_2, __openat64_2, creat64)

static int flags_of_mode(const char *mode) {
    int access = strchr(mode, '+') ? O_RDWR : mode[0] == 'r' ? O_RDONLY : O_WRONLY;
    int creation = mode[0] == 'w' ? O_CREAT | O_TRUNC : mode[0] == 'a' ? O_CREAT | O_APPEND : 0;
    return access | creation | (strchr(mode, 'x') ? O_EXCL : 0);
}

#define RETURN_STREAM(call)                                                                        \
    int flags = flags_of_mode(mode);                                                               \
    Change change = change_begin_open(monitor_files(), (PathAt){AT_FDCWD, path}, flags);           \
    FILE *opened = call;                                                                           \
    int fd = opened ? opened->_fileno : -1;                                                        \
    sys_guard_note_descriptor(-1, fd);                                                             \
    change_end_open(monitor_files(), &change, flags, fd);                                          \
    return opened

#define WRAP_STREAM_OPENS(fopen, freopen)                                                          \
    WRAP(FILE *, fopen, (const char *path, const char *mode)) {                                    \
        RETURN_STREAM(REAL(fopen)(path, mode));                                                    \
    }                                                                                              \
    WRAP(FILE *, freopen, (const char *path, const char *mode, FILE *stream)) {                    \
        RETURN_STREAM(REAL(freopen)(path, mode, stream));                                          \
    }

WRAP_STREAM_OPENS(fopen, freopen)
WRAP_STREAM_OPENS(fopen64, freopen64)

WRAP(FILE *, setmntent, (const char *path, const char *mode)) {
    RETURN_STREAM(REAL(setmntent)(path, mode));
}

/* A shared memory object is a file of this folder. */
#define SHARED_MEMORY_PATH(name)                                                                   \
    char path[sizeof "/dev/shm/" + NAME_MAX];                                                      \
    StrBuffer buffer = str_buffer(path, sizeof path);                                              \
    str_add(&buffer, "/dev/shm/");                                                                 \
    str_add(&buffer, (name) + strspn(name, "/"))

WRAP(int, shm_open, (const char *name, int flags, mode_t mode)) {
    SHARED_MEMORY_PATH(name);
    RETURN_OPENED(AT_FDCWD, flags, REAL(shm_open)(name, flags, mode));
}

WRAP(int, shm_unlink, (const char *name)) {
    SHARED_MEMORY_PATH(name);
    Change change = change_begin_remove(monitor_files(), (PathAt){AT_FDCWD, path});
    int result = REAL(shm_unlink)(name);
    change_end(&change, result);
    return result;
}

#define WRAP_TEMPORARY(name, parameters, arguments)                                                \
    WRAP(int, name, parameters) {                                                                  \
        int fd = CALL_REAL(name, arguments);                                                       \
        change_note_new_file(monitor_files(), path, fd);                                           \
        return fd;                                                                                 \
    }

WRAP_TEMPORARY(mkstemp, (char *path), (path))
WRAP_TEMPORARY(mkstemp64, (char *path), (path))
WRAP_TEMPORARY(mkostemp, (char *path, int flags), (path, flags))
WRAP_TEMPORARY(mkostemp64, (char *path, int flags), (path, flags))
WRAP_TEMPORARY(mkstemps, (char *path, int suffix), (path, suffix))
WRAP_TEMPORARY(mkstemps64, (char *path, int suffix), (path, suffix))
WRAP_TEMPORARY(mkostemps, (char *path, int suffix, int flags), (path, suffix, flags))
WRAP_TEMPORARY(mkostemps64, (char *path, int suffix, int flags), (path, suffix, flags))

WRAP(int, close, (int fd)) {
    access_note_close(monitor_files(), fd);
    tap_duplicate(-1, fd);
    return REAL(close)(fd);
}

WRAP(int, fclose, (FILE * stream)) {
    access_note_close(monitor_files(), stream->_fileno);
    tap_duplicate(-1, stream->_fileno);
    return REAL(fclose)(stream);
}

/* dlopen searches the run path of its caller, which it knows by the return address. So this must
 * end in a tail call, and the library is always built with optimisation. A library that is found by
 * searching is not noted until the confirming replay. */
WRAP(void *, dlopen, (const char *path, int flags)) {
    if (path && strchr(path, '/'))
        access_note_code(monitor_files(), path, path);
    return REAL(dlopen)(path, flags);
}
