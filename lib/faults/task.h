/* Slow work on one fault for a front end, such as verifying, isolating or exporting it.
 *
 * Such work is a series of FaultJobs. A FaultTask gives them one time limit and one way to be
 * cancelled, and has the daemon store the result of each before the next starts:
 *
 *     task = fault_task_new(NULL, effort, error);
 *     fault_task_choose(task, "3", error);
 *     job = fault_task_job(task, error);     and compute a StoreUpdate with it
 *     fault_task_submit(task, update, error);
 *
 * Errors are as in faults.h. */
#pragma once

#include "faults/faults.h"
#include "faults/prove/prove.h"

typedef struct {
    Faults *faults;
    Fault *fault;     /* NULL until one is chosen. fault_task_submit replaces it */
    Effort effort;    /* for each fault */
    int64_t deadline; /* for the chosen fault, as a time of CLOCK_MONOTONIC */
} FaultTask;

/* Waits for the daemon's replays first, since they may change the fault. `folder` is as for
 * faults_open. From now until the process ends, the daemon deletes no blobs. */
FaultTask *fault_task_new(const char *folder, Effort effort, GError **error);
void fault_task_free(FaultTask *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FaultTask, fault_task_free)

/* Chooses the fault to work on. Each one after the first gets the full time limit again. */
bool fault_task_choose(FaultTask *task, const char *id, GError **error);

/* Returns a job that has the time that is left. */
FaultJob *fault_task_job(const FaultTask *task, GError **error);

/* Changes the code of a job's error to AFID_ERROR_NO_RESULT if time has run out, or the case has
 * turned out to be flaky. Nothing is broken then. Both leave a STORAGE_ERROR as it is. */
void fault_task_classify_error(const FaultTask *task, GError *error);
void error_make_no_result(GError *error);

/* Has the daemon store the update, and reads the fault again. */
bool fault_task_submit(FaultTask *task, const StoreUpdate *update, GError **error);

bool effort_is_cancelled(Effort effort);

/* Whether the fault's newest fix is verified. */
bool fault_task_is_verified(const FaultTask *task, GError **error);

/* Why a fault has no verified fix. */
typedef struct {
    char *reason;
    bool blames_stand_in; /* as in a Proof */
} VerifyFailure;
DECLARE_RECORD(VerifyFailure, verify_failure)

/* Verifies the fault's fix and stores the proof. If that refutes the fix and a later edit takes
 * its place, verifies that one. Returns NULL if a fix is verified, or if `error` is set. */
VerifyFailure *fault_task_verify(FaultTask *task, GError **error);
