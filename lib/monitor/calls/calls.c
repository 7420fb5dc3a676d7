#include "monitor/calls/calls.h"

#include <seccomp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NUMBER = 1024
};

const SystemCall system_calls[] = {
    {"open", SYSCALL_OPEN, -1, 0, 1, ACTION_OPEN},
    {"openat", SYSCALL_OPEN, 0, 1, 2, ACTION_OPEN},
    {"openat2", SYSCALL_OPEN_HOW, 0, 1, 2, ACTION_OPEN},
    {"creat", SYSCALL_CREATE, -1, 0, -1, ACTION_OPEN},
    {"truncate", SYSCALL_EDIT, -1, 0, -1, ACTION_TRUNCATE},
    {"truncate64", SYSCALL_EDIT, -1, 0, -1, ACTION_TRUNCATE},
    {"utimes", SYSCALL_EDIT, -1, 0, -1, ACTION_MICROSECONDS},
    {"utimensat", SYSCALL_EDIT, 0, 1, 3, ACTION_TIMES},
    {"execve", SYSCALL_EXECUTE, -1, 0, -1, ACTION_IN_THREAD},
    {"execveat", SYSCALL_EXECUTE, 0, 1, 4, ACTION_IN_THREAD},
    {"stat", SYSCALL_PROBE, -1, 0, -1, ACTION_STAT},
    {"stat64", SYSCALL_PROBE, -1, 0, -1, ACTION_IN_THREAD},
    {"newfstatat", SYSCALL_PROBE, 0, 1, 3, ACTION_STAT},
    {"fstatat64", SYSCALL_PROBE, 0, 1, 3, ACTION_IN_THREAD},
    {"statx", SYSCALL_PROBE, 0, 1, 2, ACTION_STATX},
    {"access", SYSCALL_PROBE, -1, 0, -1, ACTION_ACCESS},
    {"faccessat", SYSCALL_PROBE, 0, 1, -1, ACTION_ACCESS},
    {"faccessat2", SYSCALL_PROBE, 0, 1, 3, ACTION_ACCESS},
    {"chdir", SYSCALL_PROBE, -1, 0, -1, ACTION_IN_THREAD},
    {"chmod", SYSCALL_PROBE, -1, 0, -1, ACTION_MODE},
    {"fchmodat", SYSCALL_PROBE, 0, 1, -1, ACTION_MODE},
    {"lstat", SYSCALL_PROBE_LINK, -1, 0, -1, ACTION_STAT},
    {"lstat64", SYSCALL_PROBE_LINK, -1, 0, -1, ACTION_IN_THREAD},
    {"readlink", SYSCALL_PROBE_LINK, -1, 0, -1, ACTION_READ_LINK},
    {"readlinkat", SYSCALL_PROBE_LINK, 0, 1, -1, ACTION_READ_LINK},
    {"mkdir", SYSCALL_MAKE, -1, 0, -1, ACTION_MAKE_FOLDER},
    {"mkdirat", SYSCALL_MAKE, 0, 1, -1, ACTION_MAKE_FOLDER},
    {"mknod", SYSCALL_MAKE, -1, 0, -1, ACTION_MAKE_NODE},
    {"mknodat", SYSCALL_MAKE, 0, 1, -1, ACTION_MAKE_NODE},
    {"symlink", SYSCALL_MAKE, -1, 1, -1, ACTION_SYMLINK},
    {"symlinkat", SYSCALL_MAKE, 1, 2, -1, ACTION_SYMLINK},
    {"unlink", SYSCALL_REMOVE, -1, 0, -1, ACTION_REMOVE},
    {"unlinkat", SYSCALL_REMOVE, 0, 1, 2, ACTION_REMOVE},
    {"rmdir", SYSCALL_REMOVE_FOLDER, -1, 0, -1, ACTION_REMOVE},
    {"rename", SYSCALL_RENAME, -1, 0, -1, ACTION_RENAME},
    {"renameat", SYSCALL_RENAME, 0, 1, -1, ACTION_RENAME},
    {"renameat2", SYSCALL_RENAME, 0, 1, 4, ACTION_RENAME},
    {"link", SYSCALL_LINK, -1, 0, -1, ACTION_LINK},
    {"linkat", SYSCALL_LINK, 0, 1, 4, ACTION_LINK},
    {"getdents64", SYSCALL_LIST, 0, -1, -1, ACTION_IN_THREAD},
    {"mmap", SYSCALL_MAP_CODE, 4, -1, 3, ACTION_IN_THREAD},
    {"mmap2", SYSCALL_MAP_CODE, 4, -1, 3, ACTION_IN_THREAD},
    {"ftruncate", SYSCALL_TRUNCATE_FD, 0, -1, -1, ACTION_IN_THREAD},
    {"ftruncate64", SYSCALL_TRUNCATE_FD, 0, -1, -1, ACTION_IN_THREAD},
    {"dup", SYSCALL_DUPLICATE, 0, -1, -1, ACTION_IN_THREAD},
    {"dup2", SYSCALL_DUPLICATE, 0, -1, -1, ACTION_IN_THREAD},
    {"dup3", SYSCALL_DUPLICATE, 0, -1, -1, ACTION_IN_THREAD},
    {"splice", SYSCALL_DUPLICATE, 0, -1, -1, ACTION_IN_THREAD},
    {"read", SYSCALL_READ, 0, -1, -1, ACTION_IN_THREAD},
    {"readv", SYSCALL_READ_VECTOR, 0, -1, -1, ACTION_IN_THREAD},
    {"write", SYSCALL_WRITE, 0, -1, -1, ACTION_IN_THREAD},
    {"writev", SYSCALL_WRITE_VECTOR, 0, -1, -1, ACTION_IN_THREAD},
    {"poll", SYSCALL_POLL, -1, -1, -1, ACTION_IN_THREAD},
    {"ppoll", SYSCALL_POLL, -1, -1, -1, ACTION_IN_THREAD},
    {"select", SYSCALL_POLL, -1, -1, -1, ACTION_IN_THREAD},
    {"_newselect", SYSCALL_POLL, -1, -1, -1, ACTION_IN_THREAD},
    {"pselect6", SYSCALL_POLL, -1, -1, -1, ACTION_IN_THREAD},
    {"epoll_wait", SYSCALL_POLL, -1, -1, -1, ACTION_IN_THREAD},
    {"epoll_pwait", SYSCALL_POLL, -1, -1, -1, ACTION_IN_THREAD},
    {"getrandom", SYSCALL_RANDOM, -1, -1, -1, ACTION_IN_THREAD},
    {"exit_group", SYSCALL_EXIT, -1, -1, -1, ACTION_IN_THREAD},
    {"statfs", SYSCALL_OTHER, -1, 0, -1, ACTION_IN_THREAD},
    {"statfs64", SYSCALL_OTHER, -1, 0, -1, ACTION_IN_THREAD},
    {"getxattr", SYSCALL_OTHER, -1, 0, -1, ACTION_IN_THREAD},
    {"listxattr", SYSCALL_OTHER, -1, 0, -1, ACTION_IN_THREAD},
    {"lgetxattr", SYSCALL_OTHER_LINK, -1, 0, -1, ACTION_IN_THREAD},
    {"llistxattr", SYSCALL_OTHER_LINK, -1, 0, -1, ACTION_IN_THREAD},
    {"inotify_add_watch", SYSCALL_OTHER, -1, 1, -1, ACTION_IN_THREAD},
    {"fchmod", SYSCALL_OTHER, 0, -1, -1, ACTION_MODE},
    {"chown", SYSCALL_OTHER, -1, 0, -1, ACTION_OWNER},
    {"chown32", SYSCALL_OTHER, -1, 0, -1, ACTION_OWNER},
    {"lchown", SYSCALL_OTHER_LINK, -1, 0, -1, ACTION_OWNER},
    {"lchown32", SYSCALL_OTHER_LINK, -1, 0, -1, ACTION_OWNER},
    {"fchown", SYSCALL_OTHER, 0, -1, -1, ACTION_OWNER},
    {"fchown32", SYSCALL_OTHER, 0, -1, -1, ACTION_OWNER},
    {"fchownat", SYSCALL_OTHER, 0, 1, 4, ACTION_OWNER},
    {"setxattr", SYSCALL_OTHER, -1, 0, -1, ACTION_SET_ATTRIBUTE},
    {"lsetxattr", SYSCALL_OTHER_LINK, -1, 0, -1, ACTION_SET_ATTRIBUTE},
    {"fsetxattr", SYSCALL_OTHER, 0, -1, -1, ACTION_SET_ATTRIBUTE},
    {"removexattr", SYSCALL_OTHER, -1, 0, -1, ACTION_REMOVE_ATTRIBUTE},
    {"lremovexattr", SYSCALL_OTHER_LINK, -1, 0, -1, ACTION_REMOVE_ATTRIBUTE},
    {"fremovexattr", SYSCALL_OTHER, 0, -1, -1, ACTION_REMOVE_ATTRIBUTE},
    {"utime", SYSCALL_OTHER, -1, 0, -1, ACTION_SECONDS},
    {"futimesat", SYSCALL_OTHER, 0, 1, -1, ACTION_MICROSECONDS},
    {"utimensat_time64", SYSCALL_OTHER, 0, 1, 3, ACTION_TIMES_WIDE},
    {"getcwd", SYSCALL_CONFINED, -1, -1, -1, ACTION_DIRECTORY},
    {"kill", SYSCALL_CONFINED, -1, -1, -1, ACTION_SIGNAL},
    {"tkill", SYSCALL_CONFINED, -1, -1, -1, ACTION_PROCESS},
    {"tgkill", SYSCALL_CONFINED, -1, -1, -1, ACTION_PROCESS},
    {"rt_sigqueueinfo", SYSCALL_CONFINED, -1, -1, -1, ACTION_PROCESS},
    {"rt_tgsigqueueinfo", SYSCALL_CONFINED, -1, -1, -1, ACTION_PROCESS},
    {"pidfd_open", SYSCALL_CONFINED, -1, -1, -1, ACTION_PROCESS},
    {"prlimit64", SYSCALL_CONFINED, -1, -1, -1, ACTION_PROCESS},
    {"sched_setaffinity", SYSCALL_CONFINED, -1, -1, -1, ACTION_PROCESS},
    {"sched_setattr", SYSCALL_CONFINED, -1, -1, -1, ACTION_PROCESS},
    {"sched_setparam", SYSCALL_CONFINED, -1, -1, -1, ACTION_PROCESS},
    {"sched_setscheduler", SYSCALL_CONFINED, -1, -1, -1, ACTION_PROCESS},
    {"setpriority", SYSCALL_CONFINED, -1, -1, 0, ACTION_PRIORITY},
    {"ioprio_set", SYSCALL_CONFINED, -1, -1, 1, ACTION_PRIORITY},
    {"fcntl", SYSCALL_CONFINED, -1, -1, -1, ACTION_SIGNAL_OWNER},
    {"fcntl64", SYSCALL_CONFINED, -1, -1, -1, ACTION_SIGNAL_OWNER},
    {"ioctl", SYSCALL_CONFINED, -1, -1, -1, ACTION_CONTROL},
    {"setsid", SYSCALL_CONFINED, -1, -1, -1, ACTION_GROUP},
    {"setpgid", SYSCALL_CONFINED, -1, -1, 1, ACTION_GROUP},
    {"socket", SYSCALL_CONFINED, -1, -1, -1, ACTION_SOCKET},
    {"socketpair", SYSCALL_CONFINED, -1, -1, -1, ACTION_SOCKET_PAIR},
    {"connect", SYSCALL_CONFINED, -1, -1, -1, ACTION_CONNECT},
    {"sendto", SYSCALL_CONFINED, -1, -1, 3, ACTION_FAST_OPEN},
    {"sendmmsg", SYSCALL_CONFINED, -1, -1, 3, ACTION_FAST_OPEN},
    {"sendmsg", SYSCALL_CONFINED, -1, -1, 2, ACTION_FAST_OPEN},
    {"io_uring_setup", SYSCALL_CONFINED, -1, -1, -1, ACTION_BYPASS},
    {"pidfd_send_signal", SYSCALL_CONFINED, -1, -1, -1, ACTION_UNAVAILABLE},
    {"socketcall", SYSCALL_CONFINED, -1, -1, -1, ACTION_BYPASS},
    {"name_to_handle_at", SYSCALL_CONFINED, -1, -1, -1, ACTION_UNAVAILABLE},
    {"fanotify_init", SYSCALL_CONFINED, -1, -1, -1, ACTION_UNAVAILABLE},
    {"add_key", SYSCALL_CONFINED, -1, -1, -1, ACTION_UNAVAILABLE},
    {"request_key", SYSCALL_CONFINED, -1, -1, -1, ACTION_UNAVAILABLE},
    {"keyctl", SYSCALL_CONFINED, -1, -1, -1, ACTION_UNAVAILABLE},
    {"bind", SYSCALL_CONFINED, -1, -1, -1, ACTION_BIND},
    {"listen", SYSCALL_CONFINED, -1, -1, -1, ACTION_LISTEN},
    {"chroot", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"ipc", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"shmget", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"shmat", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"shmctl", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"semget", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"semop", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"semtimedop", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"semtimedop_time64", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"semctl", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"msgget", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"msgsnd", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"msgrcv", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"msgctl", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"mq_open", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"mq_unlink", SYSCALL_CONFINED, -1, -1, -1, ACTION_END_REPLAY},
    {"accept", SYSCALL_SOCKET, -1, -1, -1, ACTION_ACCEPT},
    {"accept4", SYSCALL_SOCKET, -1, -1, 3, ACTION_ACCEPT},
    {"getsockname", SYSCALL_SOCKET, -1, -1, -1, ACTION_OWN_NAME},
    {"getpeername", SYSCALL_SOCKET, -1, -1, -1, ACTION_PEER_NAME},
    {"setsockopt", SYSCALL_SOCKET, -1, -1, -1, ACTION_SET_OPTION},
    {"getsockopt", SYSCALL_SOCKET, -1, -1, -1, ACTION_GET_OPTION},
    {"prctl", SYSCALL_STRICT_MODE, -1, -1, -1, ACTION_IN_THREAD},
    {"seccomp", SYSCALL_STRICT_MODE, -1, -1, -1, ACTION_IN_THREAD},
    {0},
};

const SystemCall *system_call_find(uint32_t architecture, int number) {
    static _Atomic(const SystemCall *) known[2][MAX_NUMBER];
    if (number < 0 || number >= MAX_NUMBER)
        return NULL;
    _Atomic(const SystemCall *) *slot = &known[architecture == seccomp_arch_native()][number];
    char *name = *slot ? NULL : seccomp_syscall_resolve_num_arch(architecture, number);
    for (const SystemCall *call = system_calls; name && call->name; call++)
        if (strcmp(call->name, name) == 0)
            *slot = call;
    free(name);
    return *slot;
}

const SystemCall *system_call_find_native(int number) {
    return system_call_find(seccomp_arch_native(), number);
}

SystemCall system_call_second(const SystemCall *call) {
    SystemCall second = *call;
    second.dir = call->dir < 0 ? -1 : 2;
    second.path = call->dir < 0 ? 1 : 3;
    return second;
}
