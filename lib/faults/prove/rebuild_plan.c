#include "faults/prove/rebuild_plan.h"

#include "faults/evidence/recall.h"
#include "faults/prove/stored_fix.h"
#include "project/vcs.h"

/* The sources of these may leave in a bundle. So a program counts only if git tracks each source
 * that the fault's own program does not have. */
static GPtrArray *tracked_programs(const StoredFix *fix, const GPtrArray *places) {
    FaultJob *job = fix->job;
    GPtrArray *programs = strings_new();
    if (places->len == 0)
        return programs;
    g_autoptr(GHashTable) tracked = vcs_tracked_files(job->project->root);
    g_autoptr(GPtrArray) all =
        store_code_as_of(job->storage.store, job->project->id, fix->triple.fixed, &job->error);
    FOR_EACH (const Artifact, artifact, all) {
        g_autoptr(GHashTable) sources = table_new(NULL);
        bool is_wanted = strings_contain(places, artifact->place);
        if (is_wanted)
            stored_sources_add(job->storage.store, artifact->id, sources, &job->error);
        FOR_EACH_ENTRY (path, void, value, sources)
            is_wanted &=
                g_hash_table_contains(tracked, path) || recipe_has_source(fix->fixed_recipe, path);
        if (is_wanted)
            g_ptr_array_add(programs, g_strdup(artifact->place));
    }
    return programs;
}

static void take_fix(RebuildPlan *plan, FaultJob *job, const Triple *triple, RebuildPlanKind kind) {
    g_auto(StoredFix) fix = {0};
    if (!stored_fix_open(&fix, job, triple))
        return;
    plan->triple = *triple;
    plan->proof = store_proof(job->storage.store, triple, &job->error);
    plan->mode = proof_build_mode(plan->proof);
    if (plan->proof && kind == PLAN_WITH_TEST_PROGRAMS) {
        g_autoptr(GPtrArray) tracked = tracked_programs(&fix, plan->proof->test_programs);
        plan->test_programs = stored_fix_add_test_programs(&fix, tracked);
        const Case *own = ((const CaseRow *)job->cases->pdata[0])->body;
        g_ptr_array_extend_and_steal(
            plan->test_programs, recall_test_commands(job->storage.home, job->project->root, own));
    }
    plan->recipes = stored_fix_recipes(&fix, plan->mode);
    plan->tests = stored_fix_tests(&fix);
}

static void take_failure(RebuildPlan *plan, FaultJob *job) {
    Store *store = job->storage.store;
    int64_t build = job->fault->failing_build;
    fault_job_use_build(job, build);
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GPtrArray) rows = store_cases(store, job->fault->id, &job->error);
    FOR_EACH (const CaseRow, row, rows) {
        g_autoptr(Verdict) verdict = store_verdict_on(store, row->id, build, &job->error);
        if (!verdict || verdict->result != RESULT_FAIL || verdict->stale)
            continue;
        g_array_append_vals(code, verdict->code->data, verdict->code->len);
        fault_job_add_case(job, row);
    }
    if (job->cases->len == 0) {
        error_set(&job->error, AFID_ERROR_FAILED, 0, "it has never failed in the sandbox");
        return;
    }
    plan->triple = (Triple){.buggy = build, .fixed = build};
    plan->recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
    g_ptr_array_add(plan->recipes, fault_job_recipe(job, code));
    Verdict failures = {.build = build, .code = code};
    plan->tests = fault_job_tests(job, job->cases->pdata[0], &failures, &failures);
}

static void put_minimized_first(const RebuildPlan *plan, FaultJob *job) {
    FOR_EACH (const CaseRow, row, job->cases) {
        g_autoptr(Verdict) verdict = row->origin ? store_verdict_on(job->storage.store, row->id,
                                                                    plan->triple.buggy, &job->error)
                                                 : NULL;
        if (verdict && verdict->result == RESULT_FAIL) {
            g_ptr_array_insert(job->cases, 0, g_ptr_array_steal_index(job->cases, row_index));
            g_ptr_array_insert(job->checked, 0, g_ptr_array_steal_index(job->checked, row_index));
            return;
        }
    }
}

RebuildPlan *rebuild_plan_new(FaultJob *job, RebuildPlanKind kind, GError **error) {
    g_autoptr(RebuildPlan) plan = g_new0(RebuildPlan, 1);
    *plan = (RebuildPlan){.storage = &job->storage,
                          .context = &job->context,
                          .budget = job->budget,
                          .project = job->project,
                          .fault = job->fault,
                          .cases = job->cases};
    const Triple *triple = fault_triple(job->fault);
    if (triple && resolution_is_fix(triple->resolution) &&
        (kind != PLAN_OF_PRESENT || job->fault->failing_build < triple->fixed))
        take_fix(plan, job, triple, kind);
    else
        take_failure(plan, job);
    put_minimized_first(plan, job);
    plan->buggy = fault_job_tree(job, plan->triple.buggy);
    plan->fixed = fault_job_tree(job, plan->triple.fixed);
    plan->is_test = !job->error && fault_job_runs_test(job, job->cases->pdata[0]);
    if (!fault_job_has_stopped(job))
        return g_steal_pointer(&plan);
    error_pass(error, job->error);
    return NULL;
}

void rebuild_plan_free(RebuildPlan *plan) {
    proof_free(plan->proof);
    g_clear_pointer(&plan->buggy, g_hash_table_unref);
    g_clear_pointer(&plan->fixed, g_hash_table_unref);
    g_clear_pointer(&plan->recipes, g_ptr_array_unref);
    g_clear_pointer(&plan->test_programs, g_ptr_array_unref);
    g_clear_pointer(&plan->tests, test_code_free);
    g_free(plan);
}

Runner *rebuild_plan_stored_runner(const RebuildPlan *plan, const CaseRow *row,
                                   const Verdict *verdict, GError **error) {
    return stored_runner_of(plan->storage->store, plan->context, row, verdict,
                            verdict->build == plan->triple.buggy ? plan->buggy : plan->fixed,
                            error);
}
