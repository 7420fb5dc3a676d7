/* Tells a signal to the whole process group from one to the wrapper alone.
 *
 * The first kind reaches the command by itself, and the second has to be passed on. The kernel does
 * not say which it was. So an idle helper process, named `signal-witness`, stays in the group with
 * all signals blocked: only the first kind becomes pending there. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t pid; /* of the helper. If it is not positive, no signal counts as the group's */
    int socket;
} GroupSignals;

void group_signals_start(GroupSignals *group_signals);

/* Whether the signal went to the group. Each signal is reported once. */
bool group_signals_take(const GroupSignals *group_signals, int signal);

/* For as long as the wrapper is stopped: has the helper continue it once `child` runs again. The
 * next request ends that, as does one with a `child` of 0. */
void group_signals_follow_child(const GroupSignals *group_signals, pid_t child);

/* Killing and reaping are separate, so that the wrapper can do other work while the helper dies. */
void group_signals_stop(const GroupSignals *group_signals);
void group_signals_reap(const GroupSignals *group_signals);
