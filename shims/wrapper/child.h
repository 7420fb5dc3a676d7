/* Runs the developer's command as a child that has the wrapper's descriptors, terminal and
 * process group, and makes the wrapper stand in for it towards everybody else. */
#pragma once

#include "group_signals.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    int status;        /* as from wait */
    uint64_t received; /* bit n - 1: signal n came from outside while the command ran */
    int signals;       /* readable when child_poll has something to do */
    sigset_t mask;     /* what the wrapper was started with, and the command gets */
    sigset_t early;    /* came before the command was there, so it has not had them */
    struct sigaction on_child;
    GroupSignals group_signals;
    bool had_terminal; /* in a process group of its own, when it stopped */
} Child;

typedef enum {
    CHILD_RUNS,
    CHILD_STOPPED,
    CHILD_ENDED,
} ChildState;

/* Blocks all signals, for good: they are only passed on from here on. */
void child_prepare(Child *child);

/* Undoes child_prepare, for a process that is about to become the command. */
void child_restore_signals(const Child *child);

/* Runs in the child, on the wrapper's own memory, and ends in exec or _exit. */
typedef void (*ChildBody)(void *context);

/* Returns 0 or an errno. */
int child_start(Child *child, ChildBody body, void *context);

/* Passes on the signals that have come, and looks at the child. Does not block. */
ChildState child_poll(Child *child);

/* Stops the wrapper as the command stopped, and returns once it is continued. */
void child_mirror_stop(Child *child);

/* Ends the wrapper as the command ended. */
_Noreturn void child_mirror_exit(const Child *child);
