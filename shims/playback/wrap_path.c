/* Wraps the calls on files that involve a process id in /proc (pids.h) or a file's times
 * (clocks.h). */
#include "wrap_path.h"

#include "clocks.h"
#include "interpose.h"
#include "monitor.h"
#include "pids.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/time.h>
#include <utime.h>

#define WRAP_PATH(type, name, parameters, arguments)                                               \
    WRAP(type, name, parameters) {                                                                 \
        if (!pids_path_size(path))                                                                 \
            return CALL_REAL(name, arguments);                                                     \
        path = REAL_PATH(path);                                                                    \
        return CALL_REAL(name, arguments);                                                         \
    }

/* The mode of open is passed like any other argument, whether it is there or not. */
#define WRAP_OPENS(open, openat, open_2, openat_2, fopen)                                          \
    WRAP_PATH(int, open, (const char *path, int flags, mode_t mode), (path, flags, mode))          \
    WRAP_PATH(int, openat, (int dir, const char *path, int flags, mode_t mode),                    \
              (dir, path, flags, mode))                                                            \
    WRAP_PATH(int, open_2, (const char *path, int flags), (path, flags))                           \
    WRAP_PATH(int, openat_2, (int dir, const char *path, int flags), (dir, path, flags))           \
    WRAP_PATH(void *, fopen, (const char *path, const char *mode), (path, mode))

WRAP_OPENS(open, openat, __open_2, __openat_2, fopen)
WRAP_OPENS(open64, openat64, __open64_2, __openat64_2, fopen64)
WRAP_PATH(void *, opendir, (const char *path), (path))
WRAP_PATH(int, access, (const char *path, int mode), (path, mode))
WRAP_PATH(int, faccessat, (int dir, const char *path, int mode, int flags),
          (dir, path, mode, flags))
WRAP_PATH(ssize_t, readlink, (const char *path, char *target, size_t size), (path, target, size))
WRAP_PATH(ssize_t, __readlink_chk, (const char *path, char *target, size_t size, size_t capacity),
          (path, target, size, capacity))
WRAP_PATH(ssize_t, readlinkat, (int dir, const char *path, char *target, size_t size),
          (dir, path, target, size))

static int adjust_stat(struct stat *st, int result) {
    if (result == 0) {
        monitor_ensure_started();
        st->st_atim = clocks_seen_file_time(st->st_atim);
        st->st_mtim = clocks_seen_file_time(st->st_mtim);
        st->st_ctim = clocks_seen_file_time(st->st_ctim);
    }
    return result;
}

/* The forms with a version are what programs built against glibc before 2.33 call. */
#define WRAP_STATS(stat_, lstat, fstat, fstatat, xstat, lxstat, fxstat, fxstatat)                  \
    WRAP(int, stat_, (const char *path, struct stat *st)) {                                        \
        return adjust_stat(st, REAL(stat_)(REAL_PATH(path), st));                                  \
    }                                                                                              \
    WRAP(int, lstat, (const char *path, struct stat *st)) {                                        \
        return adjust_stat(st, REAL(lstat)(REAL_PATH(path), st));                                  \
    }                                                                                              \
    WRAP(int, fstat, (int fd, struct stat *st)) {                                                  \
        return adjust_stat(st, REAL(fstat)(fd, st));                                               \
    }                                                                                              \
    WRAP(int, fstatat, (int dir, const char *path, struct stat *st, int flags)) {                  \
        return adjust_stat(st, REAL(fstatat)(dir, REAL_PATH(path), st, flags));                    \
    }                                                                                              \
    REPLACE(int, xstat, (UNUSED int version, const char *path, struct stat *st)) {                 \
        return wrap_##stat_(path, st);                                                             \
    }                                                                                              \
    REPLACE(int, lxstat, (UNUSED int version, const char *path, struct stat *st)) {                \
        return wrap_##lstat(path, st);                                                             \
    }                                                                                              \
    REPLACE(int, fxstat, (UNUSED int version, int fd, struct stat *st)) {                          \
        return wrap_##fstat(fd, st);                                                               \
    }                                                                                              \
    REPLACE(int, fxstatat,                                                                         \
            (UNUSED int version, int dir, const char *path, struct stat *st, int flags)) {         \
        return wrap_##fstatat(dir, path, st, flags);                                               \
    }
#define UNUSED __attribute__((unused))

WRAP_STATS(stat, lstat, fstat, fstatat, __xstat, __lxstat, __fxstat, __fxstatat)
WRAP_STATS(stat64, lstat64, fstat64, fstatat64, __xstat64, __lxstat64, __fxstat64, __fxstatat64)

void path_adjust_statx(struct statx *st) {
    struct statx_timestamp *times[] = {&st->stx_atime, &st->stx_btime, &st->stx_ctime,
                                       &st->stx_mtime};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        struct timespec seen =
            clocks_seen_file_time((struct timespec){times[i]->tv_sec, times[i]->tv_nsec});
        times[i]->tv_sec = seen.tv_sec;
        times[i]->tv_nsec = (unsigned)seen.tv_nsec;
    }
}

WRAP(int, statx, (int dir, const char *path, int flags, unsigned mask, struct statx *st)) {
    int result = REAL(statx)(dir, REAL_PATH(path), flags, mask, st);
    if (result == 0)
        path_adjust_statx(st);
    return result;
}

#define REAL_TIMES(times)                                                                          \
    ((times) ? (struct timespec[]){clocks_real_file_time((times)[0]),                              \
                                   clocks_real_file_time((times)[1])}                              \
             : NULL)

WRAP(int, utimensat, (int dir, const char *path, const struct timespec *times, int flags)) {
    monitor_ensure_started();
    return REAL(utimensat)(dir, path, REAL_TIMES(times), flags);
}

WRAP(int, futimens, (int fd, const struct timespec *times)) {
    monitor_ensure_started();
    return REAL(futimens)(fd, REAL_TIMES(times));
}

static struct timespec widen(struct timeval time) {
    return (struct timespec){time.tv_sec, time.tv_usec * NS_PER_US};
}

/* The older calls go through utimensat, because they cannot hold the offset's nanoseconds. */
#define WIDE(times) ((times) ? (struct timespec[]){widen((times)[0]), widen((times)[1])} : NULL)

REPLACE(int, utimes, (const char *path, const struct timeval *times)) {
    return wrap_utimensat(AT_FDCWD, path, WIDE(times), 0);
}

REPLACE(int, lutimes, (const char *path, const struct timeval *times)) {
    return wrap_utimensat(AT_FDCWD, path, WIDE(times), AT_SYMLINK_NOFOLLOW);
}

REPLACE(int, futimes, (int fd, const struct timeval *times)) {
    return wrap_futimens(fd, WIDE(times));
}

REPLACE(int, utime, (const char *path, const struct utimbuf *times)) {
    return wrap_utimes(path,
                       times ? (struct timeval[]){{times->actime, 0}, {times->modtime, 0}} : NULL);
}
