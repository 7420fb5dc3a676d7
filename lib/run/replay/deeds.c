/* The calls that the redirect engine makes in a program's place. Their other arguments follow the
 * path, or the descriptor, in the same order in all forms of a call. */
#include "run/replay/engine_parts.h"

#include "base/proc.h"
#include "base/sys.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/limits.h>
#include <stdio.h>
#include <sys/xattr.h>
#include <unistd.h>

typedef struct {
    const Request *request;
    const char *path;
    const char *second;
    int nofollow; /* the walk has followed all that is to be, but for a handle */
    int flags;
} Task;

static uint64_t after(const Task *task, int distance) {
    const SystemCall *call = task->request->call;
    return request_argument(task->request, (call->path < 0 ? call->dir : call->path) + distance);
}

static long give(const Task *task, long result, uint64_t address, const void *bytes, size_t size) {
    return result < 0 || request_write(task->request, address, bytes, size) ? result : -EFAULT;
}

/* The umask is the whole daemon's, so the mode is set afterwards. */
static long set_new_mode(const Task *task, long result, const char *path, uint64_t mode) {
    mode &= ALLPERMS & ~proc_status_field(task->request->thread, "Umask", 8);
    if (result >= 0)
        chmod(path, (mode_t)mode | (stamp_of_path(AT_FDCWD, path, 0).mode & S_ISGID));
    return result;
}

static long open_file(const Task *task) {
    const Request *request = task->request;
    SyscallKind kind = request->call->kind;
    uint64_t how[3] = {0, after(task, kind == SYSCALL_CREATE ? 1 : 2), 0};
    if (kind == SYSCALL_OPEN_HOW &&
        (request_read(request, after(task, 1), how, sizeof how) < sizeof how || how[2]))
        return -ENOSYS;
    bool is_new = (task->flags & O_TMPFILE) == O_TMPFILE ||
                  !stamp_of_path(AT_FDCWD, task->path, task->nofollow).mode;
    int fd = sys_open(AT_FDCWD, task->path, task->flags | O_NONBLOCK);
    sys_call(SYS_fcntl, fd, F_SETFL, task->flags);
    return is_new ? set_new_mode(task, fd, proc_fd_path(0, fd).text, how[1]) : fd;
}

static long read_link(const Task *task) {
    char target[PATH_MAX];
    long size = sys_call(SYS_readlinkat, AT_FDCWD, task->path, target,
                         MIN(sizeof target, (uint32_t)after(task, 2)));
    return give(task, size, after(task, 1), target, (size_t)size);
}

static long set_times(const Task *task, SyscallAction action) {
    const Request *request = task->request;
    struct timespec times[2] = {0};
    if (action == ACTION_TIMES_WIDE)
        request_read(request, after(task, 1), times, sizeof times);
    for (size_t i = 0; i < 2 && action != ACTION_TIMES_WIDE; i++) {
        times[i].tv_sec =
            (time_t)request_word(request, after(task, 1), action == ACTION_SECONDS ? i : 2 * i);
        times[i].tv_nsec = action == ACTION_SECONDS
                               ? 0
                               : (long)request_word(request, after(task, 1), 2 * i + 1) *
                                     (action == ACTION_MICROSECONDS ? 1000 : 1);
    }
    return sys_call(SYS_utimensat, AT_FDCWD, task->path, after(task, 1) ? times : NULL,
                    task->nofollow);
}

static long change_attribute(const Task *task, SyscallAction action) {
    char name[XATTR_NAME_MAX + 1];
    if (!request_string(task->request, after(task, 1), name, sizeof name))
        return -ERANGE;
    if (action == ACTION_REMOVE_ATTRIBUTE)
        return sys_call(task->nofollow ? SYS_lremovexattr : SYS_removexattr, task->path, name);
    size_t size = after(task, 3);
    g_autofree char *value = size <= XATTR_SIZE_MAX ? g_malloc0(size + 1) : NULL;
    if (!value || request_read(task->request, after(task, 2), value, size) < size)
        return value ? -EFAULT : -E2BIG;
    return sys_call(task->nofollow ? SYS_lsetxattr : SYS_setxattr, task->path, name, value, size,
                    after(task, 4));
}

static long make_symlink(const Task *task) {
    char target[PATH_MAX];
    return request_string(task->request, request_argument(task->request, 0), target, sizeof target)
               ? sys_call(SYS_symlinkat, target, AT_FDCWD, task->path)
               : -EFAULT;
}

static long perform(const Task *task, SyscallAction action) {
    union {
        struct stat plain;
        struct statx extended;
    } found = {0};
    const char *path = task->path;
    switch (action) {
    case ACTION_OPEN:
        return open_file(task);
    case ACTION_STAT:
        return give(task, sys_stat(AT_FDCWD, path, &found.plain, task->nofollow), after(task, 1),
                    &found, sizeof found.plain);
    case ACTION_STATX:
        return give(task,
                    sys_call(SYS_statx, AT_FDCWD, path, task->nofollow, after(task, 2), &found),
                    after(task, 3), &found, sizeof found.extended);
    case ACTION_ACCESS:
        return sys_call(SYS_faccessat2, AT_FDCWD, path, after(task, 1),
                        task->nofollow | AT_EACCESS);
    case ACTION_READ_LINK:
        return read_link(task);
    case ACTION_MAKE_FOLDER:
        return set_new_mode(task, sys_call(SYS_mkdirat, AT_FDCWD, path, 0700), path,
                            after(task, 1));
    case ACTION_MAKE_NODE:
        return set_new_mode(
            task, sys_call(SYS_mknodat, AT_FDCWD, path, after(task, 1) & S_IFMT, after(task, 2)),
            path, after(task, 1));
    case ACTION_SYMLINK:
        return make_symlink(task);
    case ACTION_REMOVE:
        return sys_call(SYS_unlinkat, AT_FDCWD, path,
                        task->request->call->kind == SYSCALL_REMOVE_FOLDER ? AT_REMOVEDIR
                                                                           : task->flags);
    case ACTION_RENAME:
        return sys_call(SYS_renameat2, AT_FDCWD, path, AT_FDCWD, task->second, task->flags);
    case ACTION_LINK:
        return sys_call(SYS_linkat, AT_FDCWD, path, AT_FDCWD, task->second,
                        task->nofollow ? 0 : AT_SYMLINK_FOLLOW);
    case ACTION_TRUNCATE:
        return sys_call(SYS_truncate, path, after(task, 1));
    case ACTION_MODE:
        return sys_call(SYS_fchmodat, AT_FDCWD, path, after(task, 1));
    case ACTION_OWNER:
        return sys_call(SYS_fchownat, AT_FDCWD, path, after(task, 1), after(task, 2),
                        task->nofollow);
    case ACTION_SET_ATTRIBUTE:
    case ACTION_REMOVE_ATTRIBUTE:
        return change_attribute(task, action);
    default:
        return set_times(task, action);
    }
}

/* Capabilities belong to the thread. The program has none, so neither may its stand-in. */
static void use_capabilities(bool all) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    sys_call(SYS_capget, &header, sets);
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        sets[i].effective = all ? sets[i].permitted : 0;
    if (sets[0].permitted || sets[1].permitted)
        sys_call(SYS_capset, &header, sets);
}

long deed_perform(const Request *request, const Places *places) {
    SyscallAction action = request->call->action;
    /* The walk has made a proper name of these, under which they could be removed. */
    g_autofree char *name = g_path_get_basename(places->given);
    if ((action == ACTION_REMOVE || action == ACTION_RENAME) &&
        (strcmp(name, ".") == 0 || strcmp(name, "..") == 0))
        return -EINVAL;
    Task task = {request, places->first.real, places->second.real,
                 places->first.zone == ZONE_NAMELESS ? 0 : AT_SYMLINK_NOFOLLOW,
                 request_flags(request)};
    /* chmod and truncate have no form that stops at a symlink. */
    if ((action == ACTION_MODE || action == ACTION_TRUNCATE) &&
        S_ISLNK(stamp_of_path(AT_FDCWD, task.path, task.nofollow).mode))
        return -EOPNOTSUPP;
    use_capabilities(false);
    long result = perform(&task, action);
    use_capabilities(true);
    return result;
}
