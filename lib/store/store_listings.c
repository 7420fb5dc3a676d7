/* The tables `fixes` and `listings`, which follow from the faults. A listing names the faults that
 * share a fix with its own, so it goes out of date with those too. */
#include "store/sql.h"

static void outdate_fixed_by(Store *store, int64_t build, GError **error) {
    sql_number(store, error,
               "UPDATE listings SET version = 0, text = NULL WHERE version > 0 AND fault IN"
               " (SELECT fault FROM fixes WHERE build = ?)",
               "i", build);
}

/* `builds` lists those to stay, with a comma on either side of each. */
static void drop_other_fixes(Store *store, int64_t fault, const char *builds, GError **error) {
    for (int64_t build; (build = sql_number(store, error,
                                            "SELECT build FROM fixes WHERE fault = ?"
                                            " AND NOT instr(?, ',' || build || ',')",
                                            "is", fault, builds));) {
        outdate_fixed_by(store, build, error);
        sql_number(store, error, "DELETE FROM fixes WHERE fault = ? AND build = ?", "ii", fault,
                   build);
    }
}

void listings_note_fault(Store *store, const Fault *fault, GError **error) {
    sql_number(store, error, "INSERT OR REPLACE INTO listings VALUES (?, 0, NULL)", "i", fault->id);
    g_autoptr(GString) builds = g_string_new(",");
    FOR_EACH (const Triple, triple, fault->triples) {
        if (!fault->number || !resolution_is_fix(triple->resolution))
            continue;
        g_string_append_printf(builds, "%" G_GINT64_FORMAT ",", triple->fixed);
        if (sql_number(store, error, "INSERT OR IGNORE INTO fixes VALUES (?, ?, ?) RETURNING 1",
                       "iii", triple->fixed, fault->number, fault->id))
            outdate_fixed_by(store, triple->fixed, error);
    }
    drop_other_fixes(store, fault->id, builds->str, error);
}

void listings_drop_fault(Store *store, int64_t fault, GError **error) {
    drop_other_fixes(store, fault, "", error);
    sql_number(store, error, "DELETE FROM listings WHERE fault = ?", "i", fault);
}

GPtrArray *store_faults_fixed_by(Store *store, int64_t build, int64_t most, GError **error) {
    return sql_rows(store, error, &fault_schema,
                    "SELECT fault AS id, number FROM fixes WHERE build = ? ORDER BY number LIMIT ?",
                    "ii", build, most);
}

int64_t store_unlisted_fault(Store *store, int64_t version, GError **error) {
    return sql_number(store, error, "SELECT fault FROM listings WHERE version < ?", "i", version);
}

void store_save_listing(Store *store, int64_t fault, int64_t version, const char *text,
                        GError **error) {
    sql_number(store, error, "INSERT OR REPLACE INTO listings VALUES (?, ?, ?)", "iir", fault,
               version, text);
}

void store_each_listing(Store *store, int64_t project, bool with_dismissed, int64_t version,
                        StoreVisit visit, void *context, GError **error) {
    sql_each(store, error, visit, context,
             "SELECT id, text FROM faults LEFT JOIN listings ON fault = id AND version = ?"
             " WHERE project = ? AND number > 0 AND (? OR state <> 'dismissed') ORDER BY number",
             "iii", version, project, (int64_t)with_dismissed);
}
