/* What is known of each system call that a filter can stop. The seccomp monitor and replays build
 * their filters from this one table, and answer them by it. */
#pragma once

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
    TOUCH_EXIT,
} Touch;

typedef struct {
    const char *name;
    Touch touch;
    int dir; /* the indices of its arguments; -1: it has no such one */
    int path;
    int flags; /* of open, rename or mmap, or the AT_ ones */
} SystemCall;

/* Ends with a NULL name. */
extern const SystemCall system_calls[];

/* By the architecture and number in a notification; NULL if it is not in the table. */
const SystemCall *system_call_find(uint32_t architecture, int number);

/* The same call with `dir` and `path` set to its second path, as of a rename or a link. */
SystemCall system_call_second(const SystemCall *call);
