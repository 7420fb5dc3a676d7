/* The table `fixes`, which repeats the fixed builds of each fault's `triples`, so that the faults
 * that one build fixed can be looked up. */
#include "store/sql.h"

bool fixes_drop_fault(Store *store, int64_t fault, GError **error) {
    return sql_run(store, error, "DELETE FROM fixes WHERE fault = ?", "i", fault);
}

bool fixes_note_fault(Store *store, const Fault *fault, GError **error) {
    fixes_drop_fault(store, fault->id, error);
    FOR_EACH (const Triple, triple, fault->triples)
        if (fault->number && resolution_is_fix(triple->resolution))
            sql_run(store, error, "INSERT OR IGNORE INTO fixes VALUES (?, ?, ?)", "iii",
                    triple->fixed, fault->number, fault->id);
    return !*error;
}

GPtrArray *store_faults_fixed_by(Store *store, int64_t build, int64_t most, GError **error) {
    return sql_rows(store, error, &fault_schema,
                    "SELECT fault AS id, number FROM fixes WHERE build = ? ORDER BY number LIMIT ?",
                    "ii", build, most);
}
