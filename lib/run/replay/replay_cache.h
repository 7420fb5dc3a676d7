/* Keeps the outcomes of a suite's replays, so that the faults of that suite can share them. If one
 * edit fixes 50 tests, the jobs that verify them all ask for the same runs.
 *
 * A job never gets one outcome twice. The Nth time that it asks for a run, it gets the Nth replay
 * that was made of it, so repeats that look for a flaky result are real ones.
 *
 * An outcome is known by its case, code and options. It knows nothing of live files, so a cache
 * should live only for one batch of jobs. Only one thread may use a cache at a time. */
#pragma once

#include "run/replay/replay.h"

ReplayCache *replay_cache_new(void);
void replay_cache_free(ReplayCache *cache);

/* Call this before each job. */
void replay_cache_rewind(ReplayCache *cache);

/* Returns the monotonic time, plus the time that it took to make each outcome that was used again.
 * Whoever repeats a run for some time goes by this, or each job would add repeats. `cache` may be
 * NULL. */
int64_t replay_cache_clock(const ReplayCache *cache);

typedef struct Attempt Attempt;
typedef ReplayOutcome *(*ReplayFunction)(const ReplayRequest *request, Attempt attempt,
                                         GError **error);

/* Returns a copy of the job's next outcome for the request, which `run` makes if there is none. */
ReplayOutcome *replay_cache_run(const ReplayRequest *request, Attempt attempt, ReplayFunction run,
                                GError **error);
