/* The table of the system calls that a seccomp filter can stop. The seccomp monitor and replays
 * both build their filters from it, and look up in it how to answer a call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What a call does. The order matters, because code tests for ranges of these. */
typedef enum {
    SYSCALL_PROBE,
    SYSCALL_PROBE_LINK, /* does not follow a final symlink */
    SYSCALL_OPEN,
    SYSCALL_OPEN_HOW, /* openat2: its `flags` argument is a pointer to the flags */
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

/* How a replay answers the call. The values from ACTION_OPEN to ACTION_TIMES_WIDE name an operation
 * that the redirect engine performs in the program's place. */
typedef enum {
    ACTION_IN_THREAD, /* the thread makes the call itself, with the real path */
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
    ACTION_PROCESS,      /* the first argument is a process, a thread or 0 */
    ACTION_PRIORITY,     /* the second argument is a process, if the first equals `flags` */
    ACTION_SIGNAL_OWNER, /* fcntl */
    ACTION_CONTROL,      /* ioctl */
    ACTION_GROUP,        /* makes a process group, or joins the one in `flags` */
    ACTION_SOCKET_PAIR,
    ACTION_FAST_OPEN, /* a send that connects, by its `flags` */
    /* The call fails, and the program is expected to do without it. */
    ACTION_UNAVAILABLE,
    /* The call cannot be confined, so the replay ends. */
    ACTION_END_REPLAY,
    ACTION_FIRST_NETWORK,
    ACTION_SOCKET = ACTION_FIRST_NETWORK,
    ACTION_CONNECT,
    ACTION_BIND,
    ACTION_LISTEN,
    ACTION_BYPASS, /* io_uring and socketcall, which could hide network calls */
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
    int dir; /* these three are indices of arguments, or -1 for none */
    int path;
    int flags; /* of open, rename or mmap, or the AT_ ones */
    SyscallAction action;
} SystemCall;

/* Ends with a NULL name. */
extern const SystemCall system_calls[];

/* Looks a call up by the architecture and number in a notification. Returns NULL if it is not in
 * the table. */
const SystemCall *system_call_find(uint32_t architecture, int number);
const SystemCall *system_call_find_native(int number);

static inline bool system_call_is_for_network(const SystemCall *call) {
    return call->action >= ACTION_FIRST_NETWORK;
}

/* Returns the call with `dir` and `path` set to its second path, as of a rename or a link. */
SystemCall system_call_second(const SystemCall *call);
