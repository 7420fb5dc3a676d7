/* Sets a reducer up for a fault of the store. */
#include "analysis/reduce/reducer.h"

Verdict *reducer_use_stored_code(Reducer *reducer, const RebuildPlan *plan, const CaseRow *row,
                                 GError **error) {
    Store *store = plan->storage->store;
    g_autoptr(Verdict) failure = store_verdict_on(store, row->id, plan->triple.buggy, error);
    g_autoptr(Verdict) pass = rebuild_plan_has_fix(plan)
                                  ? store_verdict_on(store, row->id, plan->triple.fixed, error)
                                  : NULL;
    if (!failure)
        return FAIL_WITH(NULL, error, "its case was not replayed on the buggy revision");
    reducer->runners[0] = rebuild_plan_stored_runner(plan, row, failure, error);
    reducer->runners[1] = pass ? rebuild_plan_stored_runner(plan, row, pass, error) : NULL;
    reducer->budget = plan->budget;
    reducer->check = (FixCheck){plan->fault->signature, plan->project->root,
                                plan->project->former_roots, .history = plan->context->history,
                                .by_chance = plan->proof && plan->proof->by_chance};
    reducer->is_test = plan->is_test;
    return *error ? NULL : g_steal_pointer(&failure);
}

bool fault_is_steady(const Fault *fault, GError **error) {
    const Steadiness *steadiness = fault->steadiness;
    if (steadiness_is_flaky(steadiness))
        return FAIL(error,
                    "it is flaky: it failed in %" PRId64 " of %" PRId64
                    " replays%s, so a pass tells nothing",
                    steadiness->failures, steadiness->runs,
                    steadiness->schedule ? " with its threads disturbed" : "");
    return steadiness || FAIL(error, "it is unreproduced: %s",
                              fault->reason ? fault->reason : "no replay has confirmed it");
}
