/* `afid replay --rev`, for a revision whose code is not kept and has to be rebuilt. */
#include "faults/prove/fault_job.h"

/* Returns the case's last verdict up to that build that ran any code, or else its first. */
static const Verdict *nearest_verdict(const GPtrArray *verdicts, int64_t build) {
    const Verdict *nearest = NULL;
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->code->len > 0 && (!nearest || verdict->build <= build))
            nearest = verdict;
    return nearest;
}

/* Returns NULL if the case has never been replayed, and so has no recipe. */
static Verdict *replay_case(FaultJob *job, const CaseRow *row, Tree *tree, int64_t build) {
    g_autoptr(GPtrArray) verdicts = store_case_verdicts(job->storage.store, row->id, &job->error);
    const Verdict *nearest = nearest_verdict(verdicts, build);
    if (!nearest)
        return NULL;
    fault_job_use_build(job, nearest->build);
    fault_job_add_case(job, row);
    g_autoptr(Runner) runner = fault_job_runner(job);
    runner_add_recipe(runner, fault_job_recipe(job, nearest->code), BUILD_BY_CALLS);
    runner_add_recipe(runner, fault_job_recipe(job, nearest->code), BUILD_BY_COMMAND);
    g_autoptr(CheckResult) result = fault_job_check(job, runner, tree, RUN_UNTIL_SURE);
    if (!result->build_failure)
        return g_steal_pointer(&result->verdict);
    Verdict *verdict = verdict_new();
    verdict->result = RESULT_INCONCLUSIVE;
    verdict->detail = g_strconcat("the revision does not build: ", result->build_failure, NULL);
    return verdict;
}

Verdict *prove_replay(FaultJob *job, int64_t build) {
    job->check.needs_input_read = true;
    g_autoptr(Tree) tree = fault_job_tree(job, build);
    g_autoptr(GPtrArray) rows = store_own_cases(job->storage.store, job->fault->id, &job->error);
    g_autoptr(Verdict) worst = NULL;
    FOR_EACH (const CaseRow, row, rows) {
        g_autoptr(Verdict) verdict =
            !worst || worst->result == RESULT_PASS ? replay_case(job, row, tree, build) : NULL;
        if (verdict) {
            verdict_free(worst);
            worst = g_steal_pointer(&verdict);
        }
    }
    return fault_job_has_stopped(job) ? NULL : g_steal_pointer(&worst);
}
