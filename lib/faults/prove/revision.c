/* Replays on a revision of which no build has left the code. */
#include "faults/prove/fault_job.h"

/* The code of the case's last verdict up to that build, or else of its first. */
static Recipe *nearest_recipe(FaultJob *job, const CaseRow *row, int64_t build) {
    g_autoptr(GPtrArray) verdicts =
        store_case_verdicts(job->storage.store, row->id, store_pending(job->storage.store));
    const Verdict *nearest = NULL;
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->code->len > 0 && (!nearest || verdict->build <= build))
            nearest = verdict;
    job->build = nearest ? nearest->build : 0;
    return nearest ? fault_job_recipe(job, nearest->code) : NULL;
}

static Verdict *replay_case(FaultJob *job, const CaseRow *row, Tree *tree, int64_t build) {
    g_autoptr(GPtrArray) builders = builders_new();
    for (int i = 0; i < 2; i++) {
        Recipe *recipe = nearest_recipe(job, row, build);
        if (!recipe)
            return NULL;
        builders_add(builders, job, recipe, i == 0 ? WAY_CALLS : WAY_COMMAND);
    }
    g_ptr_array_set_size(job->cases, 0);
    g_ptr_array_add(job->cases, record_copy(&case_row_schema, row));
    g_autoptr(Finding) finding = fault_job_try(job, builders, tree, EXPECT_EITHER);
    if (finding->verdict)
        return g_steal_pointer(&finding->verdict);
    Verdict *verdict = verdict_new();
    verdict->result = RESULT_INCONCLUSIVE;
    verdict->detail = g_strconcat("the revision does not build: ", finding->complaint, NULL);
    return verdict;
}

Verdict *prove_replay(FaultJob *job, int64_t build) {
    g_autoptr(Tree) tree = fault_job_tree(job, build);
    g_autoptr(GPtrArray) rows =
        store_own_cases(job->storage.store, job->fault->id, store_pending(job->storage.store));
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
