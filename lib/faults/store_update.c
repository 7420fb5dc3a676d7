#include "faults/store_update.h"

static const char *const update_kind_names[] = {
    "proof",  "introduced",    "note",           "reject",    "dismiss", "forget",
    "upload", "move",          "forget-project", "minimized", "ranking", "decision",
    "accept", "accept-inputs", "mined",          NULL};

DEFINE_RECORD(StoreUpdate, store_update, FIELD_OF(StoreUpdate, kind, CHOICE, update_kind_names),
              FIELD(StoreUpdate, fault, NUMBER), FIELD(StoreUpdate, text, TEXT),
              FIELD(StoreUpdate, later_failures, NUMBER),
              FIELD_OF(StoreUpdate, basis, RECORD, &triple_schema),
              FIELD_OF(StoreUpdate, upload, RECORD, &upload_schema),
              FIELD_OF(StoreUpdate, minimized, RECORD, &case_row_schema),
              FIELD_OF(StoreUpdate, ranking, RECORD, &ranking_schema),
              FIELD_OF(StoreUpdate, mined, RECORDS, &fault_schema),
              FIELD_OF(StoreUpdate, proof, RECORD, &proof_schema),
              FIELD_OF(StoreUpdate, verdicts, RECORDS, &verdict_schema));

GPtrArray *failing_tests_on_fix(Store *store, const Triple *triple, GError **error) {
    g_autoptr(CaseRow) own = store_case(store, triple->case_id, error);
    GPtrArray *rows =
        own ? store_other_cases_found_on(store, own, triple->fixed, error) : g_ptr_array_new();
    for (guint i = rows->len; i-- > 0;) {
        const CaseRow *row = rows->pdata[i];
        if (!row->body || !case_is_among_tests(row->body))
            g_ptr_array_remove_index(rows, i);
    }
    return rows;
}
