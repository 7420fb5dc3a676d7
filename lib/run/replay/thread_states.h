/* What the threads of a replay are doing at this moment, as /proc shows it. The virtual network
 * needs to know when the program is idle. */
#pragma once

#include <stdbool.h>

/* Each flag is set if any thread is in that state. */
typedef struct {
    bool is_running;
    bool is_stopped; /* as at a breakpoint */
    bool sleeps;     /* for a length of time */
    bool polls;      /* waits for descriptors, or in accept */
} ThreadStates;

/* Reads the states of all descendants of afid-init. */
ThreadStates thread_states_read(int init);

int process_of_thread(int thread);
