/* Wraps the calls that ask about a path, such as stat, access and realpath. */
#include "base/sys.h"
#include "interpose.h"
#include "monitor.h"
#include "monitor/observer/access.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define WRAP_PROBE(type, name, parameters, arguments, dir, flags, found)                           \
    WRAP(type, name, parameters) {                                                                 \
        type result = CALL_REAL(name, arguments);                                                  \
        access_note_probe(monitor_files(), (PathAt){dir, path}, flags, result, found);             \
        return result;                                                                             \
    }

/* The forms with a version are what programs built against glibc before 2.33 call. */
#define WRAP_STATS(stat_, lstat, fstatat, xstat, lxstat, fxstatat)                                 \
    WRAP_PROBE(int, stat_, (const char *path, struct stat *st), (path, st), AT_FDCWD, 0, st)       \
    WRAP_PROBE(int, lstat, (const char *path, struct stat *st), (path, st), AT_FDCWD,              \
               AT_SYMLINK_NOFOLLOW, st)                                                            \
    WRAP_PROBE(int, fstatat, (int dir, const char *path, struct stat *st, int flags),              \
               (dir, path, st, flags), dir, flags, st)                                             \
    REPLACE(int, fxstatat, (int version, int dir, const char *path, struct stat *st, int flags)) { \
        (void)version;                                                                             \
        int result = REAL(fstatat)(dir, path, st, flags);                                          \
        access_note_probe(monitor_files(), (PathAt){dir, path}, flags, result, st);                \
        return result;                                                                             \
    }                                                                                              \
    REPLACE(int, xstat, (int version, const char *path, struct stat *st)) {                        \
        return wrap_##fxstatat(version, AT_FDCWD, path, st, 0);                                    \
    }                                                                                              \
    REPLACE(int, lxstat, (int version, const char *path, struct stat *st)) {                       \
        return wrap_##fxstatat(version, AT_FDCWD, path, st, AT_SYMLINK_NOFOLLOW);                  \
    }

WRAP_STATS(stat, lstat, fstatat, __xstat, __lxstat, __fxstatat)
WRAP_STATS(stat64, lstat64, fstatat64, __xstat64, __lxstat64, __fxstatat64)

WRAP_PROBE(int, statx, (int dir, const char *path, int flags, unsigned mask, struct statx *st),
           (dir, path, flags, mask, st), dir, flags, NULL)
WRAP_PROBE(int, access, (const char *path, int mode), (path, mode), AT_FDCWD, 0, NULL)
WRAP_PROBE(int, eaccess, (const char *path, int mode), (path, mode), AT_FDCWD, 0, NULL)
WRAP_PROBE(int, euidaccess, (const char *path, int mode), (path, mode), AT_FDCWD, 0, NULL)
WRAP_PROBE(int, faccessat, (int dir, const char *path, int mode, int flags),
           (dir, path, mode, flags), dir, flags, NULL)
WRAP_PROBE(ssize_t, readlink, (const char *path, char *target, size_t size), (path, target, size),
           AT_FDCWD, AT_SYMLINK_NOFOLLOW, NULL)
WRAP_PROBE(ssize_t, readlinkat, (int dir, const char *path, char *target, size_t size),
           (dir, path, target, size), dir, AT_SYMLINK_NOFOLLOW, NULL)
WRAP_PROBE(ssize_t, __readlink_chk, (const char *path, char *target, size_t size, size_t capacity),
           (path, target, size, capacity), AT_FDCWD, AT_SYMLINK_NOFOLLOW, NULL)

/* chdir and chmod are noted before the call, because afterwards the path or the mode means
 * something else. */
static void note_as_it_is(int dir, const char *path) {
    int saved_errno = errno;
    struct stat st;
    int result = sys_stat(dir, path, &st, 0);
    errno = -result;
    access_note_probe(monitor_files(), (PathAt){dir, path}, 0, result, &st);
    errno = saved_errno;
}

WRAP(int, chdir, (const char *path)) {
    note_as_it_is(AT_FDCWD, path);
    int result = REAL(chdir)(path);
    monitor_note_directory_change();
    return result;
}

WRAP(int, chmod, (const char *path, mode_t mode)) {
    note_as_it_is(AT_FDCWD, path);
    return REAL(chmod)(path, mode);
}

WRAP(int, fchmodat, (int dir, const char *path, mode_t mode, int flags)) {
    note_as_it_is(dir, path);
    return REAL(fchmodat)(dir, path, mode, flags);
}

static char *note_resolved(const char *path, char *resolved) {
    access_note_probe(monitor_files(), (PathAt){AT_FDCWD, path}, 0, resolved ? 0 : -1, NULL);
    return resolved;
}

WRAP(char *, __realpath_chk, (const char *path, char *resolved, size_t capacity)) {
    return note_resolved(path, REAL(__realpath_chk)(path, resolved, capacity));
}

WRAP(char *, realpath, (const char *path, char *resolved)) {
    return note_resolved(path, REAL(realpath)(path, resolved));
}

WRAP(char *, canonicalize_file_name, (const char *path)) {
    return note_resolved(path, REAL(canonicalize_file_name)(path));
}
