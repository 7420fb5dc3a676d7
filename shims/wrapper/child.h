/* Runs the developer's command as a child that has the wrapper's descriptors, terminal and
 * process group, and makes the wrapper stand in for it towards everybody else. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    int status;        /* as from wait */
    uint64_t received; /* bit n - 1: signal n came from outside while the command ran */
    sigset_t mask;     /* what the wrapper was started with, and the command gets */
    struct sigaction on_child;
} Child;

/* Becomes the command, or ends with a shell's message and status. */
_Noreturn void child_exec(char **command, char **variables);

/* Blocks all signals, for good: they are only passed on from here on. */
void child_prepare(Child *child);

/* Undoes child_prepare, for a process that is about to become the command. */
void child_restore_signals(const Child *child);

/* `before_exec` runs in the child. Returns 0 or an errno. */
int child_start(Child *child, char **command, char **variables, void (*before_exec)(void *),
                void *context);

/* Passes signals on and stops when the command stops, until it has ended. */
void child_wait(Child *child);

/* Ends the wrapper as the command ended. */
_Noreturn void child_end_alike(const Child *child);
