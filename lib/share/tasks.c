#include "share/tasks.h"

#include "analysis/tasks.h"
#include "share/export/export_parts.h"

#include <sys/eventfd.h>

enum {
    KEEPING_S = 10 /* for storing a minimized case after the task has had to stop */
};

char *leak_describe(const Leak *leak) {
    return g_strdup_printf("%s:%" PRId64 " has %s", leak->name, leak->line, leak->what);
}

char *export_describe_stand_ins(const Faults *faults, const Fault *fault, GError **error) {
    g_autoptr(GPtrArray) rows = store_cases(faults->store, fault->id, error);
    return rows->len ? case_describe_stand_ins(((const CaseRow *)rows->pdata[0])->body) : NULL;
}

GPtrArray *export_list_faults(const Faults *faults, GError **error) {
    g_autoptr(GPtrArray) ids = strings_new();
    g_autoptr(GPtrArray) listed = faults_list(faults, (FaultFilter){0}, error);
    FOR_EACH (const Fault, fault, listed)
        if (resolution_is_fix(fault->resolution))
            g_ptr_array_add(ids, faults_name(faults, fault));
    return *error ? NULL : g_steal_pointer(&ids);
}

static bool ensure_verified(FaultTask *task, const char *stand_ins, GError **error) {
    if (fault_task_is_verified(task, error) || *error)
        return !*error;
    g_autoptr(VerifyFailure) failure = fault_task_verify(task, error);
    if (!failure)
        return !*error;
    /* The reason of an unreproduced fault may already end with this very sentence. */
    bool adds =
        stand_ins && !failure->blames_stand_in && !g_str_has_suffix(failure->reason, stand_ins);
    error_set(error, AFID_ERROR_NO_RESULT, 0, "fault %" PRId64 " is not verified: %s%s%s",
              task->fault->number, failure->reason, adds ? "; " : "", adds ? stand_ins : "");
    return false;
}

static bool ensure_isolated(FaultTask *task, GError **error) {
    g_autoptr(Proof) proof = faults_proof(task->faults, task->fault, error);
    if (!proof || proof->isolation)
        return !*error;
    g_autoptr(FaultJob) job = fault_task_job(task, error);
    g_autoptr(StoreUpdate) update = job ? isolate_fix(job, fault_triple(task->fault)) : NULL;
    if (job)
        error_pass(error, fault_job_error(job));
    return !*error && fault_task_submit(task, update, error);
}

/* `smallest` was found on rebuilt code and without live files, so minimize_fault first checks that
 * it also fails when it is run as the fault's cases are. Returns its size, or -1. */
static int64_t keep_smallest(FaultTask *task, const Case *smallest) {
    /* Takes back the cancellation that stopped the task. A second one stops this step too. */
    if (effort_is_cancelled(task->effort))
        eventfd_read(task->effort.cancel_fd, &(eventfd_t){0});
    FaultTask extra_time = *task;
    extra_time.deadline = clock_now(CLOCK_MONOTONIC) + KEEPING_S * NS_PER_S;
    g_autoptr(GError) error = NULL;
    g_autoptr(FaultJob) job = fault_task_job(&extra_time, &error);
    g_autoptr(Minimum) minimum = job ? minimize_fault(job, smallest, &error) : NULL;
    if (minimum && minimum->update && fault_task_submit(task, minimum->update, &error))
        return minimum->size_after;
    g_debug("fault %" PRId64 " keeps no minimized case: %s", task->fault->number,
            error ? error->message : "none is smaller than the stored ones");
    return -1;
}

ExportResult *task_export(FaultTask *task, const ExportOptions *options, int64_t *kept_size,
                          GError **error) {
    *kept_size = -1;
    if (task->fault->mined)
        return export_mined(task->faults, task->fault, options, error);
    if (options->anonymizes && !task_require_steady(task, "anonymized", error))
        return NULL;
    g_autofree char *stand_ins = export_describe_stand_ins(task->faults, task->fault, error);
    if (!ensure_verified(task, stand_ins, error) && error_is(*error, AFID_ERROR_NO_RESULT))
        return NULL;
    g_autoptr(FaultJob) job =
        !*error && ensure_isolated(task, error) ? fault_task_job(task, error) : NULL;
    g_autoptr(Case) smallest = NULL;
    ExportResult *result = job ? export_fault(job, options, &smallest, error) : NULL;
    if (result)
        return result;
    if (stand_ins && !effort_is_cancelled(task->effort))
        string_replace(&(*error)->message, g_strconcat((*error)->message, "; ", stand_ins, NULL));
    g_prefix_error(error, "no bundle can be made of fault %" PRId64 ": ", task->fault->number);
    if (smallest)
        *kept_size = keep_smallest(task, smallest);
    fault_task_classify_error(task, *error);
    return NULL;
}

char *task_dockerfile(const FaultTask *task, int64_t time, GError **error) {
    g_autoptr(FaultJob) job = fault_task_job(task, error);
    g_autoptr(Draft) draft = job ? draft_new(job, error) : NULL;
    if (!draft || !draft_run(draft, DRAFT_FOR_LOCAL_USE, error) || !draft_find_needs(draft, error))
        return NULL;
    return environment_dockerfile(draft->bundle->manifest->environment, time);
}

/* `draft` is the one whose checker that is, or NULL. Running it is slow, so that comes last. */
static Report *try_fix(BundleChecker *checker, Draft *draft, CandidateFix fix, GError **error) {
    g_autoptr(GPtrArray) skipped = strings_new();
    g_autoptr(Tree) tree = fix.patch ? candidate_of_patch(checker, checker->trees[SIDE_BUGGY],
                                                          fix.patch, draft ? NULL : skipped, error)
                                     : candidate_of_folder(checker, fix.folder, error);
    g_autoptr(Report) report = tree ? checker_prepare(checker, error) : NULL;
    if (report)
        strings_add_all(report->skipped, skipped);
    if (report && report->result == REPORT_PASS &&
        ((draft && !draft_run(draft, DRAFT_FOR_LOCAL_USE, error)) ||
         !checker_try(checker, tree, fix.patch, report, error)))
        return NULL;
    return g_steal_pointer(&report);
}

Report *task_try(const FaultTask *task, CandidateFix fix, GError **error) {
    g_autoptr(FaultJob) job = fault_task_job(task, error);
    g_autoptr(Draft) draft = job ? draft_new(job, error) : NULL;
    g_prefix_error(error, "nothing can be tried on fault %" PRId64 ": ", task->fault->number);
    return draft ? try_fix(draft->checker, draft, fix, error) : NULL;
}

Report *bundle_try(BundleChecker *checker, CandidateFix fix, GError **error) {
    return try_fix(checker, NULL, fix, error);
}
