#include "calls.h"

#include <seccomp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NUMBER = 1024
};

const SystemCall system_calls[] = {
    {"open", TOUCH_OPEN, -1, 0, 1},
    {"openat", TOUCH_OPEN, 0, 1, 2},
    {"openat2", TOUCH_OPEN_HOW, 0, 1, 2},
    {"creat", TOUCH_CREATE, -1, 0, -1},
    {"truncate", TOUCH_EDIT, -1, 0, -1},
    {"truncate64", TOUCH_EDIT, -1, 0, -1},
    {"utimes", TOUCH_EDIT, -1, 0, -1},
    {"utimensat", TOUCH_EDIT, 0, 1, -1},
    {"execve", TOUCH_EXECUTE, -1, 0, -1},
    {"execveat", TOUCH_EXECUTE, 0, 1, 4},
    {"stat", TOUCH_PROBE, -1, 0, -1},
    {"stat64", TOUCH_PROBE, -1, 0, -1},
    {"newfstatat", TOUCH_PROBE, 0, 1, 3},
    {"fstatat64", TOUCH_PROBE, 0, 1, 3},
    {"statx", TOUCH_PROBE, 0, 1, 2},
    {"access", TOUCH_PROBE, -1, 0, -1},
    {"faccessat", TOUCH_PROBE, 0, 1, -1},
    {"faccessat2", TOUCH_PROBE, 0, 1, 3},
    {"chdir", TOUCH_PROBE, -1, 0, -1},
    {"chmod", TOUCH_PROBE, -1, 0, -1},
    {"fchmodat", TOUCH_PROBE, 0, 1, -1},
    {"lstat", TOUCH_PROBE_LINK, -1, 0, -1},
    {"lstat64", TOUCH_PROBE_LINK, -1, 0, -1},
    {"readlink", TOUCH_PROBE_LINK, -1, 0, -1},
    {"readlinkat", TOUCH_PROBE_LINK, 0, 1, -1},
    {"mkdir", TOUCH_MAKE, -1, 0, -1},
    {"mkdirat", TOUCH_MAKE, 0, 1, -1},
    {"mknod", TOUCH_MAKE, -1, 0, -1},
    {"mknodat", TOUCH_MAKE, 0, 1, -1},
    {"symlink", TOUCH_MAKE, -1, 1, -1},
    {"symlinkat", TOUCH_MAKE, 1, 2, -1},
    {"unlink", TOUCH_REMOVE, -1, 0, -1},
    {"unlinkat", TOUCH_REMOVE, 0, 1, 2},
    {"rmdir", TOUCH_REMOVE_FOLDER, -1, 0, -1},
    {"rename", TOUCH_RENAME, -1, 0, -1},
    {"renameat", TOUCH_RENAME, 0, 1, -1},
    {"renameat2", TOUCH_RENAME, 0, 1, 4},
    {"link", TOUCH_LINK, -1, 0, -1},
    {"linkat", TOUCH_LINK, 0, 1, -1},
    {"getdents64", TOUCH_LIST, 0, -1, -1},
    {"mmap", TOUCH_MAP_CODE, 4, -1, 3},
    {"mmap2", TOUCH_MAP_CODE, 4, -1, 3},
    {"ftruncate", TOUCH_CUT, 0, -1, -1},
    {"ftruncate64", TOUCH_CUT, 0, -1, -1},
    {"dup", TOUCH_DUPLICATE, 0, -1, -1},
    {"dup2", TOUCH_DUPLICATE, 0, -1, -1},
    {"dup3", TOUCH_DUPLICATE, 0, -1, -1},
    {"splice", TOUCH_DUPLICATE, 0, -1, -1},
    {"read", TOUCH_READ, 0, -1, -1},
    {"readv", TOUCH_READ_VECTOR, 0, -1, -1},
    {"write", TOUCH_WRITE, 0, -1, -1},
    {"writev", TOUCH_WRITE_VECTOR, 0, -1, -1},
    {"poll", TOUCH_POLL, -1, -1, -1},
    {"ppoll", TOUCH_POLL, -1, -1, -1},
    {"select", TOUCH_POLL, -1, -1, -1},
    {"_newselect", TOUCH_POLL, -1, -1, -1},
    {"pselect6", TOUCH_POLL, -1, -1, -1},
    {"epoll_wait", TOUCH_POLL, -1, -1, -1},
    {"epoll_pwait", TOUCH_POLL, -1, -1, -1},
    {"exit_group", TOUCH_EXIT, -1, -1, -1},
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

SystemCall system_call_second(const SystemCall *call) {
    SystemCall second = *call;
    second.dir = call->dir < 0 ? -1 : 2;
    second.path = call->dir < 0 ? 1 : 3;
    return second;
}
