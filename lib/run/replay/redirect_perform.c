/* Makes a file call in the program's place, on the real path, for the redirect engine.
 *
 * In all forms of a call, such as chmod, fchmod and fchmodat, the other arguments follow the path
 * or descriptor in the same order. So one case serves all forms. */
#include "run/replay/engine_parts.h"

#include "base/proc.h"
#include "base/sys.h"

#include <linux/capability.h>
#include <linux/limits.h>
#include <sys/xattr.h>

typedef struct {
    const Request *request;
    const char *path;
    const char *second;
    /* AT_SYMLINK_NOFOLLOW, as the walk has resolved the path; 0 for a link in /proc. */
    int nofollow;
    int flags;
} Call;

/* The argument that comes `distance` places after the path or descriptor. */
static uint64_t argument_after(const Call *own, int distance) {
    const SystemCall *call = own->request->call;
    return request_argument(own->request, (call->path < 0 ? call->dir : call->path) + distance);
}

/* If the call succeeded, copies its result into the program's memory. */
static long copy_out(const Call *own, long result, uint64_t address, const void *bytes,
                     size_t size) {
    return result < 0 || request_write(own->request, address, bytes, size) ? result : -EFAULT;
}

/* The program's umask is applied by hand, because setting ours would affect all threads. */
static long set_new_mode(const Call *own, long result, const char *path, uint64_t mode) {
    mode &= ALLPERMS & ~proc_status_field(own->request->thread, "Umask", 8);
    if (result >= 0)
        chmod(path, (mode_t)mode | (stamp_of_path(AT_FDCWD, path, 0).mode & S_ISGID));
    return result;
}

static long open_file(const Call *own) {
    const Request *request = own->request;
    SyscallKind kind = request->call->kind;
    uint64_t how[3] = {0, argument_after(own, kind == SYSCALL_CREATE ? 1 : 2), 0};
    if (kind == SYSCALL_OPEN_HOW &&
        (request_read(request, argument_after(own, 1), how, sizeof how) < sizeof how || how[2]))
        return -ENOSYS;
    bool is_new = (own->flags & O_TMPFILE) == O_TMPFILE ||
                  !stamp_of_path(AT_FDCWD, own->path, own->nofollow).mode;
    int fd = sys_open(AT_FDCWD, own->path, own->flags | O_NONBLOCK);
    sys_call(SYS_fcntl, fd, F_SETFL, own->flags);
    return is_new ? set_new_mode(own, fd, proc_fd_path(0, fd).text, how[1]) : fd;
}

static long read_link(const Call *own) {
    char target[PATH_MAX];
    long size = sys_call(SYS_readlinkat, AT_FDCWD, own->path, target,
                         MIN(sizeof target, (uint32_t)argument_after(own, 2)));
    return copy_out(own, size, argument_after(own, 1), target, (size_t)size);
}

static long set_times(const Call *own, SyscallAction action) {
    const Request *request = own->request;
    struct timespec times[2] = {0};
    if (action == ACTION_TIMES_WIDE)
        request_read(request, argument_after(own, 1), times, sizeof times);
    for (size_t i = 0; i < 2 && action != ACTION_TIMES_WIDE; i++) {
        times[i].tv_sec = (time_t)request_word(request, argument_after(own, 1),
                                               action == ACTION_SECONDS ? i : 2 * i);
        times[i].tv_nsec = action == ACTION_SECONDS
                               ? 0
                               : (long)request_word(request, argument_after(own, 1), 2 * i + 1) *
                                     (action == ACTION_MICROSECONDS ? 1000 : 1);
    }
    return sys_call(SYS_utimensat, AT_FDCWD, own->path, argument_after(own, 1) ? times : NULL,
                    own->nofollow);
}

static long change_attribute(const Call *own, SyscallAction action) {
    char name[XATTR_NAME_MAX + 1];
    if (!request_string(own->request, argument_after(own, 1), name, sizeof name))
        return -ERANGE;
    if (action == ACTION_REMOVE_ATTRIBUTE)
        return sys_call(own->nofollow ? SYS_lremovexattr : SYS_removexattr, own->path, name);
    size_t size = argument_after(own, 3);
    g_autofree char *value = size <= XATTR_SIZE_MAX ? g_malloc0(size + 1) : NULL;
    if (!value || request_read(own->request, argument_after(own, 2), value, size) < size)
        return value ? -EFAULT : -E2BIG;
    return sys_call(own->nofollow ? SYS_lsetxattr : SYS_setxattr, own->path, name, value, size,
                    argument_after(own, 4));
}

static long make_symlink(const Call *own) {
    char target[PATH_MAX];
    return request_string(own->request, request_argument(own->request, 0), target, sizeof target)
               ? sys_call(SYS_symlinkat, target, AT_FDCWD, own->path)
               : -EFAULT;
}

static long perform(const Call *own, SyscallAction action) {
    union {
        struct stat basic;
        struct statx extended;
    } found = {0};
    const char *path = own->path;
    switch (action) {
    case ACTION_OPEN:
        return open_file(own);
    case ACTION_STAT:
        return copy_out(own, sys_stat(AT_FDCWD, path, &found.basic, own->nofollow),
                        argument_after(own, 1), &found, sizeof found.basic);
    case ACTION_STATX:
        return copy_out(
            own, sys_call(SYS_statx, AT_FDCWD, path, own->nofollow, argument_after(own, 2), &found),
            argument_after(own, 3), &found, sizeof found.extended);
    case ACTION_ACCESS:
        return sys_call(SYS_faccessat2, AT_FDCWD, path, argument_after(own, 1),
                        own->nofollow | AT_EACCESS);
    case ACTION_READ_LINK:
        return read_link(own);
    case ACTION_MAKE_FOLDER:
        return set_new_mode(own, sys_call(SYS_mkdirat, AT_FDCWD, path, 0700), path,
                            argument_after(own, 1));
    case ACTION_MAKE_NODE:
        return set_new_mode(own,
                            sys_call(SYS_mknodat, AT_FDCWD, path, argument_after(own, 1) & S_IFMT,
                                     argument_after(own, 2)),
                            path, argument_after(own, 1));
    case ACTION_SYMLINK:
        return make_symlink(own);
    case ACTION_REMOVE:
        return sys_call(SYS_unlinkat, AT_FDCWD, path,
                        own->request->call->kind == SYSCALL_REMOVE_FOLDER ? AT_REMOVEDIR
                                                                          : own->flags);
    case ACTION_RENAME:
        return sys_call(SYS_renameat2, AT_FDCWD, path, AT_FDCWD, own->second, own->flags);
    case ACTION_LINK:
        return sys_call(SYS_linkat, AT_FDCWD, path, AT_FDCWD, own->second,
                        own->nofollow ? 0 : AT_SYMLINK_FOLLOW);
    case ACTION_TRUNCATE:
        return sys_call(SYS_truncate, path, argument_after(own, 1));
    case ACTION_MODE:
        return sys_call(SYS_fchmodat, AT_FDCWD, path, argument_after(own, 1));
    case ACTION_OWNER:
        return sys_call(SYS_fchownat, AT_FDCWD, path, argument_after(own, 1),
                        argument_after(own, 2), own->nofollow);
    case ACTION_SET_ATTRIBUTE:
    case ACTION_REMOVE_ATTRIBUTE:
        return change_attribute(own, action);
    default:
        return set_times(own, action);
    }
}

/* If afid runs as root, this thread drops its capabilities for the call, because the program has
 * none. */
static void use_capabilities(bool all) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    sys_call(SYS_capget, &header, sets);
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        sets[i].effective = all ? sets[i].permitted : 0;
    if (sets[0].permitted || sets[1].permitted)
        sys_call(SYS_capset, &header, sets);
}

long redirect_perform(const Request *request, const CallPaths *paths) {
    SyscallAction action = request->call->action;
    /* The walk has resolved "." and ".." to real names, under which they could be removed. The
     * kernel would refuse that. */
    g_autofree char *name = g_path_get_basename(paths->given);
    if ((action == ACTION_REMOVE || action == ACTION_RENAME) &&
        (strcmp(name, ".") == 0 || strcmp(name, "..") == 0))
        return -EINVAL;
    Call own = {request, paths->first.real, paths->second.real,
                paths->first.zone == ZONE_NAMELESS ? 0 : AT_SYMLINK_NOFOLLOW,
                request_flags(request)};
    /* chmod and truncate have no form that stops at a symlink. */
    if ((action == ACTION_MODE || action == ACTION_TRUNCATE) &&
        S_ISLNK(stamp_of_path(AT_FDCWD, own.path, own.nofollow).mode))
        return -EOPNOTSUPP;
    use_capabilities(false);
    long result = perform(&own, action);
    use_capabilities(true);
    return result;
}
