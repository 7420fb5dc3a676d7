/* What is learnt of a fault by rebuilding: whether its fix is one, which hunks that needs, and
 * which revision brought the fault in. docs/proofs.md states the rules for users.
 *
 * A job reads the store and writes nothing, so the daemon and the commands can both make one.
 * What it finds is a StoreUpdate, for the daemon to store. It blocks, and may run in any thread. */
#pragma once

#include "faults/store_update.h"
#include "store/store.h"
#include "util/budget.h"

enum {
    PROVE_BUDGET_S = 1800
};

typedef struct FaultJob FaultJob;

FaultJob *fault_job_new(int home, const char *home_path, int64_t fault, Effort effort,
                        GError **error);
void fault_job_free(FaultJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FaultJob, fault_job_free)

/* Why it stopped short: it was cancelled, time ran out, or afid met trouble. NULL if it did not. */
const char *fault_job_interruption(const FaultJob *job);

/* Both always give a proof. `triple` is a fix of the job's fault; for isolating, a verified
 * one. */
StoreUpdate *prove_verify(FaultJob *job, const Triple *triple);
StoreUpdate *prove_isolate(FaultJob *job, const Triple *triple);

/* Rebuilds that build's revision, and gives the verdict of the first confirmed case that does not
 * pass on it, or else a pass. NULL if the fault has no such case, or the job was stopped. */
Verdict *prove_replay(FaultJob *job, int64_t build);

typedef struct {
    char *introduced;   /* the oldest that is known to fail */
    char *before;       /* the newest before it that is known not to, or NULL */
    bool is_commit;     /* of the developer's repository, and not a revision of afid's */
    bool is_exact;      /* there is no other that it could be */
    GPtrArray *skipped; /* of those that tell nothing: the revision, a space, and why */
    int64_t rebuilds;
} Blame;
DECLARE_RECORD(Blame, blame)

Blame *prove_blame(FaultJob *job, GError **error);

/* The Tree of Blame.before, as far as that is found in the time; or NULL. It leaves the job as
 * it was. */
GHashTable *prove_last_passing(const FaultJob *job, const Budget *budget);
