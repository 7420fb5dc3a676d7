/* Shrinks a fault's case on the code that afid has kept, and makes the update that stores the
 * result. */
#include "analysis/analysis.h"

#include "analysis/reduce/reducer.h"

DEFINE_RECORD(Minimum, minimum, FIELD(Minimum, size_before, NUMBER),
              FIELD(Minimum, size_after, NUMBER), FIELD(Minimum, variables_before, NUMBER),
              FIELD(Minimum, variables_after, NUMBER), FIELD(Minimum, replays, NUMBER),
              FIELD(Minimum, shortfall, TEXT),
              FIELD_OF(Minimum, update, RECORD, &store_update_schema));

static bool is_smaller(const Variant *variant, const Case *other) {
    return case_data_size(variant->test_case) < case_data_size(other) ||
           case_count_variables(variant->test_case) < case_count_variables(other) ||
           variant->test_case->argv->len < other->argv->len;
}

/* The new case takes over the verdicts of the one that it was made from. */
static StoreUpdate *store_update_of(const RebuildPlan *plan, const Verdict *failure,
                                    const Reducer *reducer, GError **error) {
    const CaseRow *source = plan->cases->pdata[0];
    StoreUpdate *update = store_update_new();
    update->kind = UPDATE_MINIMIZED;
    update->fault = source->fault;
    CaseRow *row = update->minimized = case_row_new();
    row->origin = source->origin ? source->origin : source->id;
    row->found_build = failure->build;
    row->body = record_copy(&case_schema, reducer->best->test_case);
    /* The case names the code on which it was made, for whoever runs it without choosing a build.
     */
    g_autoptr(GHashTable) code = runner_code_for(reducer->runners[0], source->body);
    FOR_EACH (Code, own, row->body->code) {
        const Code *now = g_hash_table_lookup(code, own->path);
        own->artifact = now ? now->artifact : own->artifact;
        if (now)
            string_replace(&own->content, g_strdup(now->content));
    }
    g_ptr_array_add(update->verdicts, record_copy(&verdict_schema, failure));
    Verdict *pass = reducer->runners[1] ? store_verdict_on(plan->storage->store, source->id,
                                                           plan->triple.fixed, error)
                                        : NULL;
    if (pass)
        g_ptr_array_add(update->verdicts, pass);
    return update;
}

Minimum *minimize_fault(FaultJob *job, const Case *found, GError **error) {
    g_autoptr(RebuildPlan) plan = rebuild_plan_new(job, PLAN_OF_PRESENT, error);
    const CaseRow *row = plan ? plan->cases->pdata[0] : NULL;

    g_auto(Reducer) reducer = {0};
    g_autoptr(Verdict) failure = row ? reducer_use_stored_code(&reducer, plan, row, error) : NULL;
    if (!failure ||
        !reducer_start(&reducer, variant_new(found ? found : row->body, plan->storage->home),
                       error))
        return NULL;
    if ((!found && !reducer_search_and_confirm(&reducer, reducer_shrink, NULL, error)) ||
        !variant_store(reducer.best, error))
        return NULL;
    g_autoptr(CaseRow) origin = store_case(plan->storage->store, row->origin, error);
    Case *first = origin ? origin->body : row->body;
    g_autoptr(Minimum) minimum = minimum_new();
    *minimum = (Minimum){case_data_size(first),
                         case_data_size(reducer.best->test_case),
                         case_count_variables(first),
                         case_count_variables(reducer.best->test_case),
                         reducer.replays,
                         reducer.error ? g_strdup(reducer.error->message) : NULL,
                         is_smaller(reducer.best, row->body)
                             ? store_update_of(plan, failure, &reducer, error)
                             : NULL};
    return *error ? NULL : g_steal_pointer(&minimum);
}
