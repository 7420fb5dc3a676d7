#include "faults/task.h"

#include "store/blobs.h"

#include <poll.h>

DEFINE_RECORD(VerifyFailure, verify_failure, FIELD(VerifyFailure, reason, TEXT),
              FIELD(VerifyFailure, blames_stand_in, FLAG));

FaultTask *fault_task_new(const char *folder, Effort effort, GError **error) {
    int64_t start = clock_now(CLOCK_MONOTONIC);
    if (effort.report)
        effort.report("waiting for the daemon to catch up");
    /* Even a very short time limit leaves an idle daemon the time to answer. */
    Faults *faults = faults_wait(WAIT_FOR_REPLAYS, start + MAX(effort.time_limit, NS_PER_S), error)
                         ? faults_open(folder, error)
                         : NULL;
    if (!faults)
        return NULL;
    blobs_hold(faults->home.fd);
    FaultTask *task = g_new(FaultTask, 1);
    *task = (FaultTask){.faults = faults, .effort = effort, .deadline = start + effort.time_limit};
    return task;
}

void fault_task_free(FaultTask *task) {
    fault_free(task->fault);
    faults_free(task->faults);
    g_free(task);
}

/* Keeps the old fault if it fails, so that a message can still name it. */
static bool read_fault(FaultTask *task, const char *id, GError **error) {
    Fault *fault = faults_find(task->faults, id, error);
    if (fault) {
        fault_free(task->fault);
        task->fault = fault;
    }
    return fault != NULL;
}

bool fault_task_choose(FaultTask *task, const char *id, GError **error) {
    if (task->fault)
        task->deadline = clock_now(CLOCK_MONOTONIC) + task->effort.time_limit;
    return read_fault(task, id, error);
}

FaultJob *fault_task_job(const FaultTask *task, GError **error) {
    if (!fault_require_cases(task->fault, error))
        return NULL;
    Effort left = task->effort;
    left.time_limit = task->deadline - clock_now(CLOCK_MONOTONIC);
    return fault_job_new(task->faults->home.fd, task->faults->home.path, task->fault->id, left,
                         error);
}

void error_make_no_result(GError *error) {
    if (error_is_storage(error))
        return;
    error->domain = AFID_ERROR;
    error->code = AFID_ERROR_NO_RESULT;
}

void fault_task_classify_error(const FaultTask *task, GError *error) {
    if (clock_now(CLOCK_MONOTONIC) >= task->deadline || error_is(error, AFID_ERROR_FLAKY))
        error_make_no_result(error);
}

bool fault_task_submit(FaultTask *task, const StoreUpdate *update, GError **error) {
    g_autofree char *id = faults_name(task->faults, task->fault);
    return faults_update(task->faults, update, error) && read_fault(task, id, error);
}

bool effort_is_cancelled(Effort effort) {
    return poll(&(struct pollfd){effort.cancel_fd, POLLIN, 0}, 1, 0) > 0;
}

bool fault_task_is_verified(const FaultTask *task, GError **error) {
    g_autoptr(Proof) proof = faults_proof(task->faults, task->fault, error);
    return proof_stands(proof) && !proof_awaits_evidence(proof);
}

static char *why_no_fix(const Fault *fault) {
    const Triple *triple = fault_triple(fault);
    if (triple && triple->resolution == RESOLUTION_REVERTED)
        return g_strdup("it was not fixed, but reverted: the sources went back to older ones");
    if (triple)
        return g_strdup(triple->resolution == RESOLUTION_SUPPRESSED
                            ? "it passes only because a handler swallows its error"
                            : "it passes only because its tests changed");
    return g_strdup_printf("it has no fix: it is %s%s%s", state_names[fault->state],
                           fault->reason ? "; " : "", fault->reason ? fault->reason : "");
}

VerifyFailure *fault_task_verify(FaultTask *task, GError **error) {
    if (!fault_require_cases(task->fault, error))
        return NULL;
    g_autoptr(VerifyFailure) failure = verify_failure_new();
    const Triple *triple = fault_triple(task->fault);
    if (!triple || !resolution_is_fix(triple->resolution)) {
        failure->reason = why_no_fix(task->fault);
        return g_steal_pointer(&failure);
    }
    int64_t fixed = triple->fixed;
    g_autoptr(FaultJob) job = fault_task_job(task, error);
    if (!job)
        return NULL;
    g_autoptr(StoreUpdate) update = prove_verify(job, triple);
    if (fault_job_error(job)) {
        error_pass(error, fault_job_error(job));
        g_prefix_error(error, "fault %" PRId64 " was not verified: ", task->fault->number);
        return NULL;
    }
    const Proof *proof = update->proof;
    if (!fault_task_submit(task, update, error) || proof->status == PROOF_VERIFIED)
        return NULL;
    const Triple *next = fault_triple(task->fault);
    if (proof_ends_triple(proof) && next && next->fixed >= fixed && next->fixed > proof->fixed)
        return fault_task_verify(task, error);
    *failure = (VerifyFailure){g_strdup(proof->reason), proof->blames_stand_in};
    return g_steal_pointer(&failure);
}
