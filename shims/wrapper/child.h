/* Runs the developer's command as a child with the wrapper's descriptors, terminal and process
 * group. The wrapper passes signals on to it, and stops and exits as it does, so that other
 * processes see no difference. */
#pragma once

#include "group_signals.h"

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    int status;        /* as from wait */
    uint64_t received; /* bit n - 1: signal n came from outside while the command ran */
    int signals;       /* readable when child_poll has something to do */
    sigset_t mask;     /* the wrapper's original mask, which the command gets */
    sigset_t early;    /* arrived before the command existed, so it has not had them */
    struct sigaction on_child;
    GroupSignals group_signals;
    bool had_terminal; /* it had its own foreground group when it stopped */
} Child;

typedef enum {
    CHILD_RUNS,
    CHILD_STOPPED,
    CHILD_ENDED,
} ChildState;

/* Blocks all signals. From here on, the wrapper only passes them on. */
void child_prepare(Child *child);

/* Undoes child_prepare, in a process that is about to execute the command. */
void child_restore_signals(const Child *child);

/* Runs in the child of vfork, so in the wrapper's memory. It must end in exec or _exit. */
typedef void (*ChildBody)(void *context);

/* Returns 0 or an errno. */
int child_start(Child *child, ChildBody body, void *context);

/* Passes on the signals that have arrived, and returns the child's state. Does not block. */
ChildState child_poll(Child *child);

/* Stops the wrapper with the signal that stopped the command, and returns once it is continued. */
void child_mirror_stop(Child *child);

/* Ends the wrapper with the command's exit status or signal. */
_Noreturn void child_mirror_exit(const Child *child);
