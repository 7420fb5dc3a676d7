/* Wraps the calls that make, move, truncate and remove files. */
#include "interpose.h"
#include "monitor.h"
#include "monitor/observer/change.h"

#include <fcntl.h>

#define WRAP_CHANGE(name, parameters, arguments, begin, dir)                                       \
    WRAP(int, name, parameters) {                                                                  \
        Change change = begin(monitor_files(), (PathAt){dir, path});                               \
        int result = CALL_REAL(name, arguments);                                                   \
        change_end(&change, result);                                                               \
        return result;                                                                             \
    }

WRAP_CHANGE(unlink, (const char *path), (path), change_begin_remove, AT_FDCWD)
WRAP_CHANGE(remove, (const char *path), (path), change_begin_remove, AT_FDCWD)
WRAP_CHANGE(rmdir, (const char *path), (path), change_begin_remove, AT_FDCWD)
WRAP_CHANGE(unlinkat, (int dir, const char *path, int flags), (dir, path, flags),
            change_begin_remove, dir)
WRAP_CHANGE(truncate, (const char *path, off_t size), (path, size), change_begin_edit, AT_FDCWD)
WRAP_CHANGE(truncate64, (const char *path, off_t size), (path, size), change_begin_edit, AT_FDCWD)
WRAP_CHANGE(utime, (const char *path, const void *times), (path, times), change_begin_edit,
            AT_FDCWD)
WRAP_CHANGE(utimes, (const char *path, const void *times), (path, times), change_begin_edit,
            AT_FDCWD)
WRAP_CHANGE(utimensat, (int dir, const char *path, const void *times, int flags),
            (dir, path, times, flags), change_begin_edit, dir)

WRAP(int, ftruncate, (int fd, off_t size)) {
    change_save_open_file(monitor_files(), fd);
    return REAL(ftruncate)(fd, size);
}

WRAP(int, ftruncate64, (int fd, off_t size)) {
    change_save_open_file(monitor_files(), fd);
    return REAL(ftruncate64)(fd, size);
}

#define WRAP_MOVE(name, parameters, arguments, from_dir, to_dir, how)                              \
    WRAP(int, name, parameters) {                                                                  \
        Move move = change_begin_move(monitor_files(), (PathAt){from_dir, from},                   \
                                      (PathAt){to_dir, to}, how);                                  \
        int result = CALL_REAL(name, arguments);                                                   \
        change_end_move(&move, result);                                                            \
        return result;                                                                             \
    }

WRAP_MOVE(rename, (const char *from, const char *to), (from, to), AT_FDCWD, AT_FDCWD, 0)
WRAP_MOVE(renameat, (int from_dir, const char *from, int to_dir, const char *to),
          (from_dir, from, to_dir, to), from_dir, to_dir, 0)
WRAP_MOVE(renameat2, (int from_dir, const char *from, int to_dir, const char *to, unsigned flags),
          (from_dir, from, to_dir, to, flags), from_dir, to_dir, 0)
WRAP_MOVE(link, (const char *from, const char *to), (from, to), AT_FDCWD, AT_FDCWD, EVENT_HARD_LINK)
WRAP_MOVE(linkat, (int from_dir, const char *from, int to_dir, const char *to, int flags),
          (from_dir, from, to_dir, to, flags), from_dir, to_dir, EVENT_HARD_LINK)

#define WRAP_MAKE(name, parameters, arguments, dir)                                                \
    WRAP(int, name, parameters) {                                                                  \
        int result = CALL_REAL(name, arguments);                                                   \
        change_note_made(monitor_files(), (PathAt){dir, path}, result);                            \
        return result;                                                                             \
    }

WRAP_MAKE(mkdir, (const char *path, mode_t mode), (path, mode), AT_FDCWD)
WRAP_MAKE(mkdirat, (int dir, const char *path, mode_t mode), (dir, path, mode), dir)
WRAP_MAKE(mkfifo, (const char *path, mode_t mode), (path, mode), AT_FDCWD)
WRAP_MAKE(symlink, (const char *target, const char *path), (target, path), AT_FDCWD)
WRAP_MAKE(symlinkat, (const char *target, int dir, const char *path), (target, dir, path), dir)

WRAP(char *, mkdtemp, (char *path)) {
    char *made = REAL(mkdtemp)(path);
    if (made)
        change_note_made(monitor_files(), (PathAt){AT_FDCWD, made}, 0);
    return made;
}
