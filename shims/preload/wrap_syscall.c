/* Notes the calls that are made through syscall(), as runtimes do where libc may be too old to have
 * a function. */
#include "base/sys.h"
#include "interpose.h"
#include "library.h"
#include "monitor.h"
#include "monitor/observer/access.h"
#include "monitor/observer/change.h"
#include "monitor/observer/sockets.h"
#include "tap.h"
#include "wrap_values.h"

static long open_at(long number, const long *argument, PathAt at, int flags) {
    Change change = change_begin_open(monitor_files(), at, flags);
    long fd = real_syscall(number, argument);
    change_end_open(monitor_files(), &change, flags, (int)fd);
    return fd;
}

static long rename_at(long number, const long *argument, PathAt from) {
    Move move = change_begin_move(monitor_files(), from,
                                  (PathAt){(int)argument[2], (char *)argument[3]}, 0);
    long result = real_syscall(number, argument);
    change_end_move(&move, result);
    return result;
}

long library_syscall(long number, long *argument) {
    PathAt at = {(int)argument[0], (char *)argument[1]};
#ifdef SYS_open
    if (number == SYS_open)
        return open_at(number, argument, (PathAt){AT_FDCWD, (char *)argument[0]}, (int)argument[1]);
#endif
    if (number == SYS_openat)
        return open_at(number, argument, at, (int)argument[2]);
    if (number == SYS_renameat2)
        return rename_at(number, argument, at);

    long result = real_syscall(number, argument);
    struct iovec buffer = {(void *)argument[1], (size_t)argument[2]};
    if (number == SYS_read || number == SYS_write)
        monitor_ensure_started();
    if (number == SYS_statx)
        access_note_probe(monitor_files(), at, (int)argument[2], result, NULL);
    else if (number == SYS_chdir || number == SYS_fchdir)
        monitor_note_directory_change();
    else if (number == SYS_read)
        tap_read(at.dir, &buffer, result);
    else if (number == SYS_write)
        tap_write(at.dir, &buffer, result);
    else if (number == SYS_accept4 && result >= 0 && monitor_program())
        sockets_note_accept(&monitor.observer, at.dir, (int)result);
    clocks_after_syscall(number, argument, result);
    random_after_syscall(number, argument, result);
    return result;
}
