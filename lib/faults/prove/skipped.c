/* A build gets no verdict if it failed, was stale, had other flags or did not link the program. The
 * fix may have come with one of those. */
#include "faults/prove/fault_job.h"

#include "project/vcs.h"
#include "util/search/search.h"

typedef struct {
    Claim *claim;
    Builders *builders;
    GPtrArray *builds; /* BuildRow: the fixed one, and then older and older ones */
    GPtrArray *skipped;
    int64_t last_failure; /* build */
} Narrowing;

static bool is_ruled_on(const Claim *claim, const Verdict *verdict) {
    if (verdict->settled)
        return !claim_was_moot(claim, verdict->build);
    return !verdict->stale && verdict->result != RESULT_PASS &&
           verdict->result != RESULT_INCONCLUSIVE;
}

static GPtrArray *find_builds(const Claim *claim) {
    const FaultJob *job = claim->job;
    Store *store = job->storage.store;
    int64_t after = claim->triple.buggy;
    g_autoptr(GPtrArray) verdicts =
        store_fault_verdicts(store, job->fault->id, store_pending(store));
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->build < claim->triple.fixed && is_ruled_on(claim, verdict))
            after = MAX(after, verdict->build);
    GPtrArray *builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_row_free);
    g_autoptr(GPtrArray) all = store_builds(store, job->project->id, store_pending(store));
    const BuildRow *fixed = NULL;
    for (guint i = all->len; i-- > 0;) {
        const BuildRow *build = all->pdata[i];
        fixed = build->id == claim->triple.fixed ? build : fixed;
        if (!fixed || build->id <= after)
            continue;
        bool is_candidate =
            build == fixed ||
            (strcmp(build->revision, fixed->revision) != 0 &&
             store_first_build_of(store, job->project->id, build->revision, store_pending(store)) ==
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
    FaultJob *job = narrowing->claim->job;
    const BuildRow *build = narrowing->builds->pdata[index];
    budget_report(job->budget, "rebuilding %.10s, which got no verdict", build->revision);
    g_autoptr(Tree) tree = fault_job_tree(job, build->id);
    g_autoptr(Finding) finding = fault_job_try(job, narrowing->builders, tree, EXPECT_PASS);
    if (fault_job_has_stopped(job))
        return ANSWER_STOP;
    if (finding->complaint) {
        g_ptr_array_add(narrowing->skipped, g_strdup(build->revision));
        return ANSWER_UNKNOWN;
    }
    if (finding_is(finding, RESULT_FAIL) &&
        finding->verdict->case_id == narrowing->claim->triple.case_id)
        narrowing->last_failure = MAX(narrowing->last_failure, build->id);
    return finding_is(finding, RESULT_PASS) &&
                   finding->verdict->resolution == narrowing->claim->triple.resolution
               ? ANSWER_YES
               : ANSWER_NO;
}

/* It is as if the code that the verdict names had been made by that build. */
static void move_verdict(Verdict *verdict, int64_t build, StoreUpdate *update) {
    verdict->build = build;
    verdict->settled = true;
    string_replace(&verdict->detail, g_strdup("rebuilt by afid"));
    g_ptr_array_add(update->verdicts, record_copy(&verdict_schema, verdict));
}

void claim_narrow(Claim *claim, Way way, StoreUpdate *update) {
    g_autoptr(GPtrArray) builds = find_builds(claim);
    if (builds->len < 2)
        return;
    g_autoptr(GPtrArray) builders = claim_builders(claim, way);
    Narrowing narrowing = {claim, builders, builds, update->proof->skipped, 0};
    Boundary boundary = search_boundary(builds->len, passes_already, &narrowing);
    if (fault_job_has_stopped(claim->job))
        return;
    if (narrowing.last_failure) {
        claim->triple.buggy = narrowing.last_failure;
        move_verdict(claim->failure, claim->triple.buggy, update);
        g_hash_table_unref(claim->buggy);
        claim->buggy = fault_job_tree(claim->job, claim->triple.buggy);
    }
    if (boundary.last_yes > 0) {
        claim->triple.fixed = ((const BuildRow *)builds->pdata[boundary.last_yes])->id;
        FOR_EACH (Verdict, pass, claim->passes)
            move_verdict(pass, claim->triple.fixed, update);
        g_hash_table_unref(claim->fixed);
        claim->fixed = fault_job_tree(claim->job, claim->triple.fixed);
    }
}
