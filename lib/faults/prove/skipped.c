/* Finds the first revision that passes, among the builds between a triple's two sides. Those got no
 * verdict because they failed, were stale, had other flags or did not link the program. The fix may
 * have come with any of them, so their revisions are rebuilt and bisected. */
#include "faults/prove/stored_fix.h"

#include "project/vcs.h"
#include "util/search/search.h"

typedef struct {
    StoredFix *fix;
    Runner *runner;
    GPtrArray *builds; /* BuildRow: the fixed one, and then older and older ones */
    GPtrArray *skipped;
    int64_t last_failure; /* the newest of those builds that is found to fail */
} Narrowing;

/* Whether the verdict shows that the fix came after its build. */
static bool is_before_fix(const StoredFix *fix, const Verdict *verdict) {
    if (verdict->resolution == RESOLUTION_TEST_CHANGED && !verdict->stale)
        return true;
    if (verdict->settled)
        return !stored_fix_was_moot(fix, verdict->build);
    return !verdict->stale && verdict->result != RESULT_PASS &&
           verdict->result != RESULT_INCONCLUSIVE;
}

static GPtrArray *find_builds(const StoredFix *fix) {
    FaultJob *job = fix->job;
    Store *store = job->storage.store;
    int64_t after = fix->triple.buggy;
    g_autoptr(GPtrArray) verdicts = store_fault_verdicts(store, job->fault->id, &job->error);
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->build < fix->triple.fixed && is_before_fix(fix, verdict))
            after = MAX(after, verdict->build);
    GPtrArray *builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_row_free);
    g_autoptr(GPtrArray) all = store_builds(store, job->project->id, &job->error);
    const BuildRow *fixed = NULL;
    for (guint i = all->len; i-- > 0;) {
        const BuildRow *build = all->pdata[i];
        fixed = build->id == fix->triple.fixed ? build : fixed;
        if (!fixed || build->id <= after)
            continue;
        bool is_candidate =
            build == fixed ||
            (strcmp(build->revision, fixed->revision) != 0 &&
             store_first_build_of(store, job->project->id, build->revision, &job->error) ==
                 build->id &&
             g_strcmp0(build->branch, fixed->branch) == 0 &&
             vcs_continues(job->project->root, (Checkout){build->branch, build->head},
                           (Checkout){fixed->branch, fixed->head}));
        if (is_candidate)
            g_ptr_array_add(builds, record_copy(&build_row_schema, build));
    }
    return builds;
}

static Answer passes_already(guint index, void *context) {
    Narrowing *narrowing = context;
    FaultJob *job = narrowing->fix->job;
    const BuildRow *build = narrowing->builds->pdata[index];
    budget_report(job->budget, "rebuilding %.10s, which got no verdict", build->revision);
    g_autoptr(Tree) tree = fault_job_tree(job, build->id);
    g_autoptr(CheckResult) result = fault_job_check(job, narrowing->runner, tree, RUN_EXPECT_PASS);
    if (fault_job_has_stopped(job))
        return ANSWER_STOP;
    if (result->build_failure) {
        g_ptr_array_add(narrowing->skipped, g_strdup(build->revision));
        return ANSWER_UNKNOWN;
    }
    if (check_result_is(result, RESULT_FAIL) &&
        result->verdict->case_id == narrowing->fix->triple.case_id)
        narrowing->last_failure = MAX(narrowing->last_failure, build->id);
    return check_result_is(result, RESULT_PASS) &&
                   result->verdict->resolution == narrowing->fix->triple.resolution
               ? ANSWER_YES
               : ANSWER_NO;
}

/* Stores the verdict for another build, as if that had made the code which the verdict names. */
static void move_verdict(Verdict *verdict, int64_t build, StoreUpdate *update) {
    verdict->build = build;
    verdict->settled = true;
    string_replace(&verdict->detail, g_strdup("rebuilt by afid"));
    g_ptr_array_add(update->verdicts, record_copy(&verdict_schema, verdict));
}

void stored_fix_narrow(StoredFix *fix, BuildMode mode, StoreUpdate *update) {
    g_autoptr(GPtrArray) builds = find_builds(fix);
    if (builds->len < 2)
        return;
    g_autoptr(Runner) runner = stored_fix_runner(fix, mode);
    Narrowing narrowing = {fix, runner, builds, update->proof->skipped, 0};
    Boundary boundary = search_boundary(builds->len, passes_already, &narrowing);
    if (fault_job_has_stopped(fix->job))
        return;
    if (narrowing.last_failure) {
        fix->triple.buggy = narrowing.last_failure;
        move_verdict(fix->failure, fix->triple.buggy, update);
        g_hash_table_unref(fix->buggy);
        fix->buggy = fault_job_tree(fix->job, fix->triple.buggy);
    }
    if (boundary.last_yes > 0) {
        fix->triple.fixed = ((const BuildRow *)builds->pdata[boundary.last_yes])->id;
        FOR_EACH (Verdict, pass, fix->passes)
            move_verdict(pass, fix->triple.fixed, update);
        g_hash_table_unref(fix->fixed);
        fix->fixed = fault_job_tree(fix->job, fix->triple.fixed);
    }
}
