/* Verifies a fix by rebuilding both of its sides. docs/proofs.md states the rules for users.
 *
 * The work is done in a FaultJob, which lib/analysis and lib/share use too. A job reads the store
 * and writes nothing, so both the daemon and the commands can make one. What it finds is a
 * StoreUpdate, for the daemon to store. A job blocks, and may run in any thread. */
#pragma once

#include "faults/store_update.h"
#include "run/build/build_cache.h"
#include "run/replay/replay_cache.h"
#include "util/budget.h"

enum {
    PROVE_BUDGET_S = 1800
};

typedef struct FaultJob FaultJob;

FaultJob *fault_job_new(int home, const char *home_path, int64_t fault, Effort effort,
                        GError **error);
void fault_job_free(FaultJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FaultJob, fault_job_free)

/* Has the job share its builds and replays with others. The caches must outlive the job. */
void fault_job_use_caches(FaultJob *job, BuildCache *builds, ReplayCache *replays);

/* Returns why the job stopped short, or NULL: it was cancelled, time ran out, or an error came.
 * If it is a STORAGE_ERROR, what the job has found must not be stored. */
const GError *fault_job_error(const FaultJob *job);

/* `triple` is a fix of the job's fault. The update always has a proof. */
StoreUpdate *prove_verify(FaultJob *job, const Triple *triple);

/* old_tests.c: decides the case's RESOLUTION_UNDECIDED verdict on that build, and any others that
 * the same runs can. If the job is stopped, the update makes it a pass that fixes nothing. */
StoreUpdate *prove_undecided(FaultJob *job, int64_t case_id, int64_t build);

/* Rebuilds that build's revision, and returns the verdict of the first confirmed case that does not
 * pass on it, or else a pass. Returns NULL if the fault has no such case, or the job was stopped.
 */
Verdict *prove_replay(FaultJob *job, int64_t build);
