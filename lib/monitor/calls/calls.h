/* What is known of each system call that a filter can stop. The seccomp monitor and replays build
 * their filters from this one table, and answer them by it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SYSCALL_PROBE,
    SYSCALL_PROBE_LINK, /* does not follow a final symlink */
    SYSCALL_OPEN,
    SYSCALL_OPEN_HOW, /* `flags` points at them */
    SYSCALL_CREATE,
    SYSCALL_EDIT, /* changes size or times, by path */
    SYSCALL_EXECUTE,
    SYSCALL_MAKE, /* a folder, symlink or FIFO */
    SYSCALL_REMOVE,
    SYSCALL_REMOVE_FOLDER,
    SYSCALL_RENAME,
    SYSCALL_LINK,
    SYSCALL_LIST,
    /* The rest name no path. `dir` is the descriptor that they act on. */
    SYSCALL_MAP_CODE,
    SYSCALL_TRUNCATE_FD,
    SYSCALL_DUPLICATE,
    SYSCALL_READ,
    SYSCALL_READ_VECTOR,
    SYSCALL_WRITE,
    SYSCALL_WRITE_VECTOR,
    SYSCALL_POLL,
    SYSCALL_RANDOM,
    SYSCALL_EXIT,
    /* Only the redirect engine stops these. */
    SYSCALL_OTHER,      /* on a path, or else on the descriptor */
    SYSCALL_OTHER_LINK, /* does not follow a final symlink */
    SYSCALL_CONFINED,
    /* Only a replay with network input stops these. */
    SYSCALL_SOCKET,
    SYSCALL_STRICT_MODE, /* stopped only if it asks for seccomp's strict mode */
} SyscallKind;

/* What the redirect engine does about a call. */
typedef enum {
    ACTION_IN_THREAD, /* has the thread make it, with the real path */
    ACTION_OPEN,
    ACTION_STAT,
    ACTION_STATX,
    ACTION_ACCESS,
    ACTION_READ_LINK,
    ACTION_FIRST_CHANGE,
    ACTION_MAKE_FOLDER = ACTION_FIRST_CHANGE,
    ACTION_MAKE_NODE,
    ACTION_SYMLINK,
    ACTION_REMOVE,
    ACTION_RENAME,
    ACTION_LINK,
    ACTION_TRUNCATE,
    ACTION_MODE,
    ACTION_OWNER,
    ACTION_SET_ATTRIBUTE,
    ACTION_REMOVE_ATTRIBUTE,
    ACTION_SECONDS, /* these four set a file's times */
    ACTION_MICROSECONDS,
    ACTION_TIMES,
    ACTION_TIMES_WIDE,
    /* With SYSCALL_CONFINED: */
    ACTION_DIRECTORY,
    ACTION_SIGNAL,       /* the first argument is a target, as for kill */
    ACTION_PROCESS,      /* it is a process or a thread, or 0 */
    ACTION_PRIORITY,     /* the second one is, if the first equals `flags` */
    ACTION_SIGNAL_OWNER, /* fcntl */
    ACTION_CONTROL,      /* ioctl */
    ACTION_GROUP,        /* makes a process group, or joins the one in `flags` */
    ACTION_SOCKET_PAIR,
    ACTION_FAST_OPEN, /* a send that connects, by its `flags` */
    ACTION_UNAVAILABLE,
    ACTION_END_REPLAY,
    ACTION_FIRST_NETWORK,
    ACTION_SOCKET = ACTION_FIRST_NETWORK,
    ACTION_CONNECT,
    ACTION_BIND,
    ACTION_LISTEN,
    ACTION_BYPASS, /* another way to make such calls */
    /* With SYSCALL_SOCKET: */
    ACTION_ACCEPT,
    ACTION_OWN_NAME,
    ACTION_PEER_NAME,
    ACTION_SET_OPTION,
    ACTION_GET_OPTION,
} SyscallAction;

typedef struct {
    const char *name;
    SyscallKind kind;
    int dir; /* the indices of its arguments; -1: it has no such one */
    int path;
    int flags; /* of open, rename or mmap, or the AT_ ones */
    SyscallAction action;
} SystemCall;

/* Ends with a NULL name. */
extern const SystemCall system_calls[];

/* By the architecture and number in a notification; NULL if it is not in the table. */
const SystemCall *system_call_find(uint32_t architecture, int number);
const SystemCall *system_call_find_native(int number);

static inline bool system_call_is_for_network(const SystemCall *call) {
    return call->action >= ACTION_FIRST_NETWORK;
}

/* The same call with `dir` and `path` set to its second path, as of a rename or a link. */
SystemCall system_call_second(const SystemCall *call);
