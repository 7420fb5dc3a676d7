/* Runs the jobs that rebuild revisions, one at a time for each Prover: it decides passes by their
 * old tests, verifies fixes, and then isolates them. */
#pragma once

#include "faults/prove/prove.h"
#include "job.h"

typedef enum {
    PROVER_DECIDES,
    PROVER_VERIFIES,
    PROVER_ISOLATES,
} ProverTask;

typedef struct {
    Job job;
    bool is_running;
    int64_t fault;
    ProverTask task;
    Triple triple; /* to decide a pass, only its case and its fixed build */
    StoreUpdate *result;

    /* These stay while further faults wait that the same build has fixed. Both may be NULL. */
    BuildCache *cache;
    ReplayCache *replays;
} Prover;

/* Does nothing if it is running, or no triple waits. */
void prover_start(Prover *prover, Worker *worker, GError **error);
/* The same for an undecided verdict. */
void prover_start_deciding(Prover *prover, Worker *worker, GError **error);
/* The triple or the verdict goes on waiting. */
void prover_stop(Prover *prover);
