/* The witness: an idle process in the command's process group, with all signals blocked.
 *
 * A signal to the group reaches the command by itself, and one to the wrapper has to be passed on.
 * The kernel does not say which of the two it was, but only the first kind reaches the witness. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t pid; /* not positive: there is none, and no signal seems meant for the group */
    int socket;
} GroupSignals;

void group_signals_start(GroupSignals *group_signals);

/* Whether it has this signal too. Each is reported once. */
bool group_signals_take(const GroupSignals *group_signals, int signal);

/* Has it continue the wrapper once `child` runs again, until it is asked something else. */
void group_signals_follow_child(const GroupSignals *group_signals, pid_t child);

/* It takes a while to die, in which the wrapper can do other things. */
void group_signals_stop(const GroupSignals *group_signals);
void group_signals_reap(const GroupSignals *group_signals);
