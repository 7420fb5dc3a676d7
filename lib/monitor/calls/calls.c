#include "monitor/calls/calls.h"

#include <seccomp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NUMBER = 1024
};

const SystemCall system_calls[] = {
    {"open", TOUCH_OPEN, -1, 0, 1, DEED_OPEN},
    {"openat", TOUCH_OPEN, 0, 1, 2, DEED_OPEN},
    {"openat2", TOUCH_OPEN_HOW, 0, 1, 2, DEED_OPEN},
    {"creat", TOUCH_CREATE, -1, 0, -1, DEED_OPEN},
    {"truncate", TOUCH_EDIT, -1, 0, -1, DEED_TRUNCATE},
    {"truncate64", TOUCH_EDIT, -1, 0, -1, DEED_TRUNCATE},
    {"utimes", TOUCH_EDIT, -1, 0, -1, DEED_MICROSECONDS},
    {"utimensat", TOUCH_EDIT, 0, 1, 3, DEED_TIMES},
    {"execve", TOUCH_EXECUTE, -1, 0, -1, DEED_IN_THREAD},
    {"execveat", TOUCH_EXECUTE, 0, 1, 4, DEED_IN_THREAD},
    {"stat", TOUCH_PROBE, -1, 0, -1, DEED_STAT},
    {"stat64", TOUCH_PROBE, -1, 0, -1, DEED_IN_THREAD},
    {"newfstatat", TOUCH_PROBE, 0, 1, 3, DEED_STAT},
    {"fstatat64", TOUCH_PROBE, 0, 1, 3, DEED_IN_THREAD},
    {"statx", TOUCH_PROBE, 0, 1, 2, DEED_STATX},
    {"access", TOUCH_PROBE, -1, 0, -1, DEED_ACCESS},
    {"faccessat", TOUCH_PROBE, 0, 1, -1, DEED_ACCESS},
    {"faccessat2", TOUCH_PROBE, 0, 1, 3, DEED_ACCESS},
    {"chdir", TOUCH_PROBE, -1, 0, -1, DEED_IN_THREAD},
    {"chmod", TOUCH_PROBE, -1, 0, -1, DEED_MODE},
    {"fchmodat", TOUCH_PROBE, 0, 1, -1, DEED_MODE},
    {"lstat", TOUCH_PROBE_LINK, -1, 0, -1, DEED_STAT},
    {"lstat64", TOUCH_PROBE_LINK, -1, 0, -1, DEED_IN_THREAD},
    {"readlink", TOUCH_PROBE_LINK, -1, 0, -1, DEED_READ_LINK},
    {"readlinkat", TOUCH_PROBE_LINK, 0, 1, -1, DEED_READ_LINK},
    {"mkdir", TOUCH_MAKE, -1, 0, -1, DEED_MAKE_FOLDER},
    {"mkdirat", TOUCH_MAKE, 0, 1, -1, DEED_MAKE_FOLDER},
    {"mknod", TOUCH_MAKE, -1, 0, -1, DEED_MAKE_NODE},
    {"mknodat", TOUCH_MAKE, 0, 1, -1, DEED_MAKE_NODE},
    {"symlink", TOUCH_MAKE, -1, 1, -1, DEED_SYMLINK},
    {"symlinkat", TOUCH_MAKE, 1, 2, -1, DEED_SYMLINK},
    {"unlink", TOUCH_REMOVE, -1, 0, -1, DEED_REMOVE},
    {"unlinkat", TOUCH_REMOVE, 0, 1, 2, DEED_REMOVE},
    {"rmdir", TOUCH_REMOVE_FOLDER, -1, 0, -1, DEED_REMOVE},
    {"rename", TOUCH_RENAME, -1, 0, -1, DEED_RENAME},
    {"renameat", TOUCH_RENAME, 0, 1, -1, DEED_RENAME},
    {"renameat2", TOUCH_RENAME, 0, 1, 4, DEED_RENAME},
    {"link", TOUCH_LINK, -1, 0, -1, DEED_LINK},
    {"linkat", TOUCH_LINK, 0, 1, 4, DEED_LINK},
    {"getdents64", TOUCH_LIST, 0, -1, -1, DEED_IN_THREAD},
    {"mmap", TOUCH_MAP_CODE, 4, -1, 3, DEED_IN_THREAD},
    {"mmap2", TOUCH_MAP_CODE, 4, -1, 3, DEED_IN_THREAD},
    {"ftruncate", TOUCH_CUT, 0, -1, -1, DEED_IN_THREAD},
    {"ftruncate64", TOUCH_CUT, 0, -1, -1, DEED_IN_THREAD},
    {"dup", TOUCH_DUPLICATE, 0, -1, -1, DEED_IN_THREAD},
    {"dup2", TOUCH_DUPLICATE, 0, -1, -1, DEED_IN_THREAD},
    {"dup3", TOUCH_DUPLICATE, 0, -1, -1, DEED_IN_THREAD},
    {"splice", TOUCH_DUPLICATE, 0, -1, -1, DEED_IN_THREAD},
    {"read", TOUCH_READ, 0, -1, -1, DEED_IN_THREAD},
    {"readv", TOUCH_READ_VECTOR, 0, -1, -1, DEED_IN_THREAD},
    {"write", TOUCH_WRITE, 0, -1, -1, DEED_IN_THREAD},
    {"writev", TOUCH_WRITE_VECTOR, 0, -1, -1, DEED_IN_THREAD},
    {"poll", TOUCH_POLL, -1, -1, -1, DEED_IN_THREAD},
    {"ppoll", TOUCH_POLL, -1, -1, -1, DEED_IN_THREAD},
    {"select", TOUCH_POLL, -1, -1, -1, DEED_IN_THREAD},
    {"_newselect", TOUCH_POLL, -1, -1, -1, DEED_IN_THREAD},
    {"pselect6", TOUCH_POLL, -1, -1, -1, DEED_IN_THREAD},
    {"epoll_wait", TOUCH_POLL, -1, -1, -1, DEED_IN_THREAD},
    {"epoll_pwait", TOUCH_POLL, -1, -1, -1, DEED_IN_THREAD},
    {"getrandom", TOUCH_RANDOM, -1, -1, -1, DEED_IN_THREAD},
    {"exit_group", TOUCH_EXIT, -1, -1, -1, DEED_IN_THREAD},
    {"statfs", TOUCH_OTHER, -1, 0, -1, DEED_IN_THREAD},
    {"statfs64", TOUCH_OTHER, -1, 0, -1, DEED_IN_THREAD},
    {"getxattr", TOUCH_OTHER, -1, 0, -1, DEED_IN_THREAD},
    {"listxattr", TOUCH_OTHER, -1, 0, -1, DEED_IN_THREAD},
    {"lgetxattr", TOUCH_OTHER_LINK, -1, 0, -1, DEED_IN_THREAD},
    {"llistxattr", TOUCH_OTHER_LINK, -1, 0, -1, DEED_IN_THREAD},
    {"inotify_add_watch", TOUCH_OTHER, -1, 1, -1, DEED_IN_THREAD},
    {"fchmod", TOUCH_OTHER, 0, -1, -1, DEED_MODE},
    {"chown", TOUCH_OTHER, -1, 0, -1, DEED_OWNER},
    {"chown32", TOUCH_OTHER, -1, 0, -1, DEED_OWNER},
    {"lchown", TOUCH_OTHER_LINK, -1, 0, -1, DEED_OWNER},
    {"lchown32", TOUCH_OTHER_LINK, -1, 0, -1, DEED_OWNER},
    {"fchown", TOUCH_OTHER, 0, -1, -1, DEED_OWNER},
    {"fchown32", TOUCH_OTHER, 0, -1, -1, DEED_OWNER},
    {"fchownat", TOUCH_OTHER, 0, 1, 4, DEED_OWNER},
    {"setxattr", TOUCH_OTHER, -1, 0, -1, DEED_SET_ATTRIBUTE},
    {"lsetxattr", TOUCH_OTHER_LINK, -1, 0, -1, DEED_SET_ATTRIBUTE},
    {"fsetxattr", TOUCH_OTHER, 0, -1, -1, DEED_SET_ATTRIBUTE},
    {"removexattr", TOUCH_OTHER, -1, 0, -1, DEED_REMOVE_ATTRIBUTE},
    {"lremovexattr", TOUCH_OTHER_LINK, -1, 0, -1, DEED_REMOVE_ATTRIBUTE},
    {"fremovexattr", TOUCH_OTHER, 0, -1, -1, DEED_REMOVE_ATTRIBUTE},
    {"utime", TOUCH_OTHER, -1, 0, -1, DEED_SECONDS},
    {"futimesat", TOUCH_OTHER, 0, 1, -1, DEED_MICROSECONDS},
    {"utimensat_time64", TOUCH_OTHER, 0, 1, 3, DEED_TIMES_WIDE},
    {"getcwd", TOUCH_FENCED, -1, -1, -1, DEED_DIRECTORY},
    {"kill", TOUCH_FENCED, -1, -1, -1, DEED_SIGNAL},
    {"tkill", TOUCH_FENCED, -1, -1, -1, DEED_PROCESS},
    {"tgkill", TOUCH_FENCED, -1, -1, -1, DEED_PROCESS},
    {"rt_sigqueueinfo", TOUCH_FENCED, -1, -1, -1, DEED_PROCESS},
    {"rt_tgsigqueueinfo", TOUCH_FENCED, -1, -1, -1, DEED_PROCESS},
    {"pidfd_open", TOUCH_FENCED, -1, -1, -1, DEED_PROCESS},
    {"prlimit64", TOUCH_FENCED, -1, -1, -1, DEED_PROCESS},
    {"sched_setaffinity", TOUCH_FENCED, -1, -1, -1, DEED_PROCESS},
    {"sched_setattr", TOUCH_FENCED, -1, -1, -1, DEED_PROCESS},
    {"sched_setparam", TOUCH_FENCED, -1, -1, -1, DEED_PROCESS},
    {"sched_setscheduler", TOUCH_FENCED, -1, -1, -1, DEED_PROCESS},
    {"setpriority", TOUCH_FENCED, -1, -1, 0, DEED_PRIORITY},
    {"ioprio_set", TOUCH_FENCED, -1, -1, 1, DEED_PRIORITY},
    {"fcntl", TOUCH_FENCED, -1, -1, -1, DEED_SIGNAL_OWNER},
    {"fcntl64", TOUCH_FENCED, -1, -1, -1, DEED_SIGNAL_OWNER},
    {"ioctl", TOUCH_FENCED, -1, -1, -1, DEED_CONTROL},
    {"setsid", TOUCH_FENCED, -1, -1, -1, DEED_GROUP},
    {"setpgid", TOUCH_FENCED, -1, -1, 1, DEED_GROUP},
    {"socket", TOUCH_FENCED, -1, -1, -1, DEED_SOCKET},
    {"socketpair", TOUCH_FENCED, -1, -1, -1, DEED_SOCKET_PAIR},
    {"connect", TOUCH_FENCED, -1, -1, -1, DEED_CONNECT},
    {"sendto", TOUCH_FENCED, -1, -1, 3, DEED_FAST_OPEN},
    {"sendmmsg", TOUCH_FENCED, -1, -1, 3, DEED_FAST_OPEN},
    {"sendmsg", TOUCH_FENCED, -1, -1, 2, DEED_FAST_OPEN},
    {"io_uring_setup", TOUCH_FENCED, -1, -1, -1, DEED_BYPASS},
    {"pidfd_send_signal", TOUCH_FENCED, -1, -1, -1, DEED_DO_WITHOUT},
    {"socketcall", TOUCH_FENCED, -1, -1, -1, DEED_BYPASS},
    {"name_to_handle_at", TOUCH_FENCED, -1, -1, -1, DEED_DO_WITHOUT},
    {"fanotify_init", TOUCH_FENCED, -1, -1, -1, DEED_DO_WITHOUT},
    {"add_key", TOUCH_FENCED, -1, -1, -1, DEED_DO_WITHOUT},
    {"request_key", TOUCH_FENCED, -1, -1, -1, DEED_DO_WITHOUT},
    {"keyctl", TOUCH_FENCED, -1, -1, -1, DEED_DO_WITHOUT},
    {"bind", TOUCH_FENCED, -1, -1, -1, DEED_BIND},
    {"listen", TOUCH_FENCED, -1, -1, -1, DEED_LISTEN},
    {"chroot", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"ipc", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"shmget", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"shmat", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"shmctl", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"semget", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"semop", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"semtimedop", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"semtimedop_time64", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"semctl", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"msgget", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"msgsnd", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"msgrcv", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"msgctl", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"mq_open", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"mq_unlink", TOUCH_FENCED, -1, -1, -1, DEED_GIVE_UP},
    {"accept", TOUCH_SOCKET, -1, -1, -1, DEED_ACCEPT},
    {"accept4", TOUCH_SOCKET, -1, -1, 3, DEED_ACCEPT},
    {"getsockname", TOUCH_SOCKET, -1, -1, -1, DEED_OWN_NAME},
    {"getpeername", TOUCH_SOCKET, -1, -1, -1, DEED_PEER_NAME},
    {"setsockopt", TOUCH_SOCKET, -1, -1, -1, DEED_SET_OPTION},
    {"getsockopt", TOUCH_SOCKET, -1, -1, -1, DEED_GET_OPTION},
    {"prctl", TOUCH_STRICT_MODE, -1, -1, -1, DEED_IN_THREAD},
    {"seccomp", TOUCH_STRICT_MODE, -1, -1, -1, DEED_IN_THREAD},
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
