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
} Witness;

void witness_start(Witness *witness);

/* Whether it has this signal too. Each is reported once. */
bool witness_saw(const Witness *witness, int signal);

/* Has it continue the wrapper once `child` runs again, until it is asked something else. */
void witness_wake_us_with(const Witness *witness, pid_t child);

/* It takes a while to die, in which the wrapper can do other things. */
void witness_stop(const Witness *witness);
void witness_reap(const Witness *witness);
