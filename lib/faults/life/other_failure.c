/* A case that fails in another way on a later build has met another fault. It is then copied, as if
 * the developer had run it on that build, and the copy is confirmed like any new case. */
#include "faults/life/life.h"

#include "lang/lang.h"

bool other_failure_is_new(Store *store, const Verdict *verdict, GError **error) {
    if (verdict->result != RESULT_CHANGED || verdict->stale)
        return false;
    g_autoptr(Verdict) last = store_verdict_before(store, verdict->case_id, verdict->build, error);
    return !last || last->result != RESULT_CHANGED || last->stale ||
           g_strcmp0(last->detail, verdict->detail) != 0;
}

static bool is_known(Store *store, const Trial *trial, GError **error) {
    const CaseRow *row = trial->row;
    g_autofree char *signature =
        failure_signature(trial->outcome->failure, case_program(row->body), row->body->argv);
    g_autoptr(Fault) fault = store_fault_with_signature(store, row->project, signature, error);
    g_autoptr(GPtrArray) cases = store_case_heads(store, fault ? fault->id : 0, error);
    FOR_EACH (const CaseRow, other, cases)
        if (g_strcmp0(other->key, row->key) == 0)
            return true;
    return false;
}

static void add_code(Case *test_case, GHashTable *added, const Code *code) {
    if (!code || !code->content || !set_add(added, code->path))
        return;
    Code *own = record_copy(&code_schema, code);
    if (g_strcmp0(own->place, own->path) == 0)
        string_replace(&own->place, NULL);
    g_ptr_array_add(test_case->code, own);
}

static Case *case_as_replayed(const Trial *trial) {
    Case *test_case = record_copy(&case_schema, trial->row->body);
    failure_free(test_case->failure);
    test_case->failure = record_copy(&failure_schema, trial->outcome->failure);
    test_case->naming = CASE_NAMING;
    g_ptr_array_set_size(test_case->code, 0);
    g_autoptr(GHashTable) added = table_new(NULL);
    FOR_EACH (const Code, code, trial->row->body->code)
        add_code(test_case, added, g_hash_table_lookup(trial->code, code->path));
    FOR_EACH (const Code, code, trial->outcome->code_used)
        add_code(test_case, added, code);
    return test_case;
}

void other_failure_add(FaultLife *life, const Trial *trial, const Verdict *verdict,
                       GError **error) {
    Store *store = life->storage.store;
    const CaseRow *original = trial->row;
    if (original->origin || !trial->outcome || !other_failure_is_new(store, verdict, error) ||
        is_known(store, trial, error))
        return;
    g_autoptr(CaseRow) row = case_row_new();
    row->body = case_as_replayed(trial);
    if (row->body->code->len == 0)
        return;
    row->project = original->project;
    row->tentative = true;
    row->key = g_strdup(original->key);
    row->size = original->size;
    row->command = original->command;
    row->found_build = row->seen_build = verdict->build;
    strings_add_all(row->places, original->places);
    /* The developer has not met it, so it has no occurrence yet. */
    g_autoptr(Fault) fault = cases_pending_fault(row, clock_now(CLOCK_REALTIME));
    store_save_fault(store, fault, error);
    row->fault = fault->id;
    store_save_case(store, row, error);
    life_explain(fault, "case %d is case %d, which fails in another way on build %d", (int)row->id,
                 (int)original->id, (int)verdict->build);
}
