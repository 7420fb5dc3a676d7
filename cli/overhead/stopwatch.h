/* Runs one command below `afid-stopwatch`: stopwatch_prepare, then attach counters to its process,
 * then stopwatch_run. */
#pragma once

#include "overhead/feed.h"
#include "overhead/perf/sampler.h"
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

/* Serves the feed and the sampler meanwhile; each may be NULL. */
bool stopwatch_run(Stopwatch *watch, Feed *feed, Sampler *sampler, StopwatchReport *report,
                   GError **error);

/* What a finished command has left running lives on. */
void stopwatch_clear(Stopwatch *watch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stopwatch, stopwatch_clear)
