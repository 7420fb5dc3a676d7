#include "analysis/tasks.h"

#include "analysis/reduce/reducer.h"

Isolation *task_isolate(FaultTask *task, char **shortfall, GError **error) {
    int64_t number = task->fault->number;
    g_autoptr(VerifyFailure) failure =
        fault_task_is_verified(task, error) || *error ? NULL : fault_task_verify(task, error);
    if (*error || !fault_task_is_verified(task, error)) {
        error_set(error, AFID_ERROR_NO_RESULT, 0, "fault %" PRId64 " cannot be isolated: %s",
                  number, failure ? failure->reason : "its fix has just changed");
        return NULL;
    }
    g_autoptr(FaultJob) job = fault_task_job(task, error);
    g_autoptr(StoreUpdate) update = job ? isolate_fix(job, fault_triple(task->fault)) : NULL;
    if (!job)
        return NULL;
    const GError *stop = fault_job_error(job);
    const Isolation *isolation = update->proof ? update->proof->isolation : NULL;
    if (!isolation || error_is_storage(stop)) {
        error_pass(error, stop);
        return FAIL_WITH(NULL, error, "the fix of fault %" PRId64 " has just changed", number);
    }
    /* A search that has dropped no hunk so far is not stored, so that the daemon tries again. */
    if ((isolation->complete || isolation->kept < isolation->hunks) &&
        !fault_task_submit(task, update, error))
        return NULL;
    if (!isolation->complete)
        *shortfall = g_strdup(stop ? stop->message : "the fix has no hunks");
    return g_steal_pointer(&update->proof->isolation);
}

Blame *task_blame(FaultTask *task, char **shortfall, GError **error) {
    g_autoptr(FaultJob) job = fault_task_job(task, error);
    if (!job)
        return NULL;
    g_autoptr(Blame) blame = blame_fault(job, error);
    const GError *stop = fault_job_error(job);
    if (!blame && !stop)
        error_make_no_result(*error);
    if (!blame || error_pass_storage(error, stop))
        return NULL;
    *shortfall = stop ? g_strdup(stop->message) : NULL;
    StoreUpdate update = {
        .kind = UPDATE_INTRODUCED, .fault = task->fault->id, .text = blame->introduced};
    return *shortfall || fault_task_submit(task, &update, error) ? g_steal_pointer(&blame) : NULL;
}

static void name_fault(const FaultTask *task, const char *participle, GError **error) {
    g_prefix_error(error, "fault %" PRId64 " cannot be %s: ", task->fault->number, participle);
}

bool task_require_steady(const FaultTask *task, const char *participle, GError **error) {
    if (fault_is_steady(task->fault, error))
        return true;
    name_fault(task, participle, error);
    error_make_no_result(*error);
    return false;
}

static FaultJob *steady_job(const FaultTask *task, const char *participle, GError **error) {
    return task_require_steady(task, participle, error) ? fault_task_job(task, error) : NULL;
}

Minimum *task_minimize(FaultTask *task, GError **error) {
    g_autoptr(FaultJob) job = steady_job(task, "minimized", error);
    g_autoptr(Minimum) minimum = job ? minimize_fault(job, NULL, error) : NULL;
    if (job && !minimum) {
        name_fault(task, "minimized", error);
        fault_task_classify_error(task, *error);
    }
    if (!minimum || (minimum->update && !fault_task_submit(task, minimum->update, error)))
        return NULL;
    return g_steal_pointer(&minimum);
}

Location *task_locate(FaultTask *task, GError **error) {
    g_autoptr(FaultJob) job = steady_job(task, "located", error);
    g_autoptr(Location) location = job ? locate_fault(job, error) : NULL;
    if (job && !location) {
        name_fault(task, "located", error);
        fault_task_classify_error(task, *error);
    }
    /* The ranking of a search that stopped short must not replace an earlier one. */
    if (!location || (location->shortfall && task->fault->ranking))
        return g_steal_pointer(&location);
    StoreUpdate update = {
        .kind = UPDATE_RANKING, .fault = task->fault->id, .ranking = location->ranking};
    return fault_task_submit(task, &update, error) ? g_steal_pointer(&location) : NULL;
}

bool task_write_test(const FaultTask *task, const char *folder, GPtrArray *warnings,
                     GError **error) {
    static const char participle[] = "made a standalone test";
    g_autoptr(FaultJob) job = steady_job(task, participle, error);
    if (!job)
        return false;
    bool is_written = standalone_write_test(job, folder, warnings, error);
    name_fault(task, participle, error);
    return is_written;
}
