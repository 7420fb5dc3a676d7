/* Runs one command below `afid-stopwatch`: stopwatch_prepare, then attach counters to its process,
 * then stopwatch_run. */
#pragma once

#include "overhead/perf/sampler.h"
#include "overhead/repeated_stdin.h"
#include "overhead/stopwatch_protocol.h"

typedef struct {
    char *const *arguments; /* the first is looked up in PATH */
    char *const *variables;
    int streams[3];
    int cancel_fd; /* once readable, the command and all below it are ended */
} StopwatchJob;

typedef struct {
    int helper; /* 0 until it is prepared */
    int socket;
    int cancel_fd;
    int command; /* the process that waits to become the command */
} Stopwatch;

bool stopwatch_prepare(Stopwatch *watch, const StopwatchJob *job, GError **error);

/* Passes stdin on and collects samples while the command runs. Either of those may be NULL. */
bool stopwatch_run(Stopwatch *watch, RepeatedStdin *input, Sampler *sampler,
                   StopwatchReport *report, GError **error);

/* Does not end processes that a finished command has left running. */
void stopwatch_clear(Stopwatch *watch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stopwatch, stopwatch_clear)
