/* The work of `afid locate`: gathers the evidence on a failure, and has its suspect lines ranked.
 */
#include "analysis/analysis.h"

#include "analysis/locate/evidence.h"
#include "store/history/hunks.h"

enum {
    MAX_BLAMING_S = 120
};

DEFINE_RECORD(Location, location, FIELD_OF(Location, ranking, RECORD, &ranking_schema),
              FIELD(Location, obstacle, TEXT), FIELD(Location, shortfall, TEXT),
              FIELD(Location, knows_changes, FLAG));

static GHashTable *spectra_new(void) {
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

static void evidence_clear(Evidence *evidence) {
    failure_free(evidence->failure);
    g_clear_pointer(&evidence->hunks, g_ptr_array_unref);
    g_clear_pointer(&evidence->coverage, coverage_map_free);
    g_hash_table_unref(evidence->failing);
    g_hash_table_unref(evidence->passing);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evidence, evidence_clear)

/* Prefers a case that is not minimized, because cutting a whole input gives more passing runs. */
static const CaseRow *whole_case(const RebuildPlan *plan, GError **error) {
    FOR_EACH (const CaseRow, row, plan->cases) {
        g_autoptr(Verdict) verdict =
            store_verdict_on(plan->storage->store, row->id, plan->triple.buggy, error);
        if (!row->origin && verdict && verdict->result == RESULT_FAIL)
            return row;
    }
    return plan->cases->pdata[0];
}

/* Finds what changed since the case last passed, in the sources that the failing code was built
 * from. */
static void find_changes(Evidence *evidence, const FaultJob *job, const Recipe *recipe,
                         GError **error) {
    const RebuildPlan *plan = evidence->plan;
    g_autoptr(Budget) share = budget_share(plan->budget, 2, MAX_BLAMING_S * NS_PER_S, error);
    g_autoptr(Tree) passing = share ? blame_last_passing_tree(job, share, error) : NULL;
    if (!passing)
        return;
    g_autoptr(Tree) before = tree_copy(plan->buggy);
    FOR_EACH (const char, path, recipe->sources)
        tree_take(before, passing, path);
    g_autoptr(GError) lost = NULL;
    evidence->hunks = hunks_between(plan->context->history, before, plan->buggy, &lost);
    error_pass_storage(error, lost);
}

Location *locate_fault(FaultJob *job, GError **error) {
    g_autoptr(RebuildPlan) plan = rebuild_plan_new(job, PLAN_OF_PRESENT, error);
    const CaseRow *row = plan ? whole_case(plan, error) : NULL;
    if (!row || *error)
        return NULL;
    g_auto(Reducer) reducer = {0};
    g_autoptr(Verdict) failure = reducer_use_stored_code(&reducer, plan, row, error);
    g_autoptr(Recipe) recipe =
        failure ? recorded_recipe(plan->storage, plan->project->root, failure->code, error) : NULL;
    if (!recipe || *error)
        return NULL;
    g_clear_pointer(&reducer.runners[1], runner_unref);
    if (!reducer_start(&reducer, variant_new(row->body, plan->storage->home), error))
        return NULL;
    g_auto(Evidence) evidence = {plan,
                                 record_copy(&failure_schema, reducer.best->test_case->failure),
                                 .failing = spectra_new(), .passing = spectra_new()};
    g_autoptr(Location) location = location_new();
    location->obstacle = evidence_gather(&evidence, &reducer, row, recipe, error);
    if (*error)
        return NULL;
    find_changes(&evidence, job, recipe, error);
    g_autoptr(GError) stop = NULL;
    if (!budget_remains(plan->budget, &stop))
        location->shortfall = g_strdup(stop->message);
    g_autoptr(BuildRow) build = store_build(plan->storage->store, plan->triple.buggy, error);
    if (!build)
        return FAIL_WITH(NULL, error, "the failing build is not in the store");
    location->knows_changes = evidence.hunks != NULL;
    location->ranking = evidence_rank(&evidence, error);
    location->ranking->revision = g_strdup(build->revision);
    return *error ? NULL : g_steal_pointer(&location);
}
