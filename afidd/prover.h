/* Verifies fixes by rebuilding, and then isolates them: one triple at a time, as a job. */
#pragma once

#include "job.h"

typedef struct {
    Job job;
    bool is_running;
    int64_t fault;
    Triple triple;
    bool is_verified; /* so it is being isolated */
    StoreUpdate *result;
    GError *error; /* why there is no result */
} Prover;

/* Does nothing if it is running, or no triple waits. */
void prover_start(Prover *prover, Worker *worker, GError **error);
/* The triple goes on waiting. */
void prover_stop(Prover *prover);
