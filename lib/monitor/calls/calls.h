/* What is known of each system call that a filter can stop. The seccomp monitor and replays build
 * their filters from this one table, and answer them by it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TOUCH_PROBE,
    TOUCH_PROBE_LINK, /* does not follow a final symlink */
    TOUCH_OPEN,
    TOUCH_OPEN_HOW, /* `flags` points at them */
    TOUCH_CREATE,
    TOUCH_EDIT, /* changes size or times, by path */
    TOUCH_EXECUTE,
    TOUCH_MAKE, /* a folder, symlink or FIFO */
    TOUCH_REMOVE,
    TOUCH_REMOVE_FOLDER,
    TOUCH_RENAME,
    TOUCH_LINK,
    TOUCH_LIST,
    /* The rest name no path. `dir` is the descriptor that they act on. */
    TOUCH_MAP_CODE,
    TOUCH_CUT,
    TOUCH_DUPLICATE,
    TOUCH_READ,
    TOUCH_READ_VECTOR,
    TOUCH_WRITE,
    TOUCH_WRITE_VECTOR,
    TOUCH_POLL,
    TOUCH_RANDOM,
    TOUCH_EXIT,
    /* Only the redirect engine stops these. */
    TOUCH_OTHER,      /* on a path, or else on the descriptor */
    TOUCH_OTHER_LINK, /* does not follow a final symlink */
    TOUCH_FENCED,
    /* Only a replay with network input stops these. */
    TOUCH_SOCKET,
    TOUCH_STRICT_MODE, /* stopped only if it asks for seccomp's strict mode */
} Touch;

/* What the redirect engine does about a call. */
typedef enum {
    DEED_IN_THREAD, /* has the thread make it, with the real path */
    DEED_OPEN,
    DEED_STAT,
    DEED_STATX,
    DEED_ACCESS,
    DEED_READ_LINK,
    DEED_FIRST_CHANGE,
    DEED_MAKE_FOLDER = DEED_FIRST_CHANGE,
    DEED_MAKE_NODE,
    DEED_SYMLINK,
    DEED_REMOVE,
    DEED_RENAME,
    DEED_LINK,
    DEED_TRUNCATE,
    DEED_MODE,
    DEED_OWNER,
    DEED_SET_ATTRIBUTE,
    DEED_REMOVE_ATTRIBUTE,
    DEED_SECONDS, /* these four set a file's times */
    DEED_MICROSECONDS,
    DEED_TIMES,
    DEED_TIMES_WIDE,
    /* With TOUCH_FENCED: */
    DEED_DIRECTORY,
    DEED_SIGNAL,       /* the first argument is a target, as for kill */
    DEED_PROCESS,      /* it is a process or a thread, or 0 */
    DEED_PRIORITY,     /* the second one is, if the first equals `flags` */
    DEED_SIGNAL_OWNER, /* fcntl */
    DEED_CONTROL,      /* ioctl */
    DEED_GROUP,        /* makes a process group, or joins the one in `flags` */
    DEED_SOCKET_PAIR,
    DEED_FAST_OPEN, /* a send that connects, by its `flags` */
    DEED_DO_WITHOUT,
    DEED_GIVE_UP,
    DEED_FIRST_NETWORK,
    DEED_SOCKET = DEED_FIRST_NETWORK,
    DEED_CONNECT,
    DEED_BIND,
    DEED_LISTEN,
    DEED_BYPASS, /* another way to make such calls */
    /* With TOUCH_SOCKET: */
    DEED_ACCEPT,
    DEED_OWN_NAME,
    DEED_PEER_NAME,
    DEED_SET_OPTION,
    DEED_GET_OPTION,
} Deed;

typedef struct {
    const char *name;
    Touch touch;
    int dir; /* the indices of its arguments; -1: it has no such one */
    int path;
    int flags; /* of open, rename or mmap, or the AT_ ones */
    Deed deed;
} SystemCall;

/* Ends with a NULL name. */
extern const SystemCall system_calls[];

/* By the architecture and number in a notification; NULL if it is not in the table. */
const SystemCall *system_call_find(uint32_t architecture, int number);
const SystemCall *system_call_find_native(int number);

static inline bool system_call_is_for_network(const SystemCall *call) {
    return call->deed >= DEED_FIRST_NETWORK;
}

/* The same call with `dir` and `path` set to its second path, as of a rename or a link. */
SystemCall system_call_second(const SystemCall *call);
