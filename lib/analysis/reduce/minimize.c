#include "analysis/reduce/minimize.h"

#include "analysis/reduce/reducer.h"

DEFINE_RECORD(Minimum, minimum, FIELD(Minimum, size_before, NUMBER),
              FIELD(Minimum, size_after, NUMBER), FIELD(Minimum, variables_before, NUMBER),
              FIELD(Minimum, variables_after, NUMBER), FIELD(Minimum, replays, NUMBER),
              FIELD(Minimum, shortfall, TEXT),
              FIELD_OF(Minimum, update, RECORD, &store_update_schema));

static int64_t count_variables(const Case *run) {
    return run->variables->len + run->withheld->len;
}

static bool is_smaller(const Variant *variant, const Case *other) {
    return case_data_size(variant->run) < case_data_size(other) ||
           count_variables(variant->run) < count_variables(other) ||
           variant->run->argv->len < other->argv->len;
}

static StoreUpdate *store_update_of(const Pinned *pins, const Variant *best) {
    const CaseRow *source = pins->buggy.row;
    StoreUpdate *update = store_update_new();
    update->kind = UPDATE_MINIMIZED;
    update->fault = source->fault;
    CaseRow *row = update->minimized = case_row_new();
    row->origin = source->origin ? source->origin : source->id;
    row->found_build = pins->buggy.verdict->build;
    row->body = record_copy(&case_schema, best->run);
    /* What runs it without a build runs the code that it was made on. */
    g_autoptr(Trial) trial = trial_new(pins->buggy.plan->storage,
                                       record_copy(&case_row_schema, source), row->found_build);
    g_autoptr(GHashTable) code =
        trial_code_as_of(trial, row->found_build, pins->buggy.verdict->code);
    FOR_EACH (Code, own, row->body->code) {
        const Code *now = g_hash_table_lookup(code, own->path);
        own->artifact = now ? now->artifact : own->artifact;
        if (now)
            string_replace(&own->content, g_strdup(now->content));
    }
    g_ptr_array_add(update->verdicts, record_copy(&verdict_schema, pins->buggy.verdict));
    if (pins->fixed.verdict)
        g_ptr_array_add(update->verdicts, record_copy(&verdict_schema, pins->fixed.verdict));
    return update;
}

Minimum *minimize_fault(FaultJob *job, const Case *found, GError **error) {
    g_autoptr(RebuildPlan) plan = rebuild_plan_new(job, PLAN_OF_PRESENT, error);
    const CaseRow *row = plan ? plan->cases->pdata[0] : NULL;
    g_auto(Pinned) pins = {0};
    g_auto(Reducer) reducer = {0};
    if (!row || !pinned_set(&pins, plan, row, &reducer, error) ||
        !reducer_start(&reducer, variant_new(found ? found : row->body, plan->storage->home),
                       error))
        return NULL;
    if ((!found && !reducer_steadily(&reducer, reducer_shrink, NULL, error)) ||
        !variant_store(reducer.best, error))
        return NULL;
    g_autoptr(CaseRow) origin =
        store_case(plan->storage->store, row->origin, store_pending(plan->storage->store));
    Case *first = origin ? origin->body : row->body;
    Minimum *minimum = minimum_new();
    *minimum = (Minimum){case_data_size(first),
                         case_data_size(reducer.best->run),
                         count_variables(first),
                         count_variables(reducer.best->run),
                         reducer.replays,
                         reducer.error ? g_strdup(reducer.error->message) : NULL,
                         is_smaller(reducer.best, row->body) ? store_update_of(&pins, reducer.best)
                                                             : NULL};
    return minimum;
}
