#include "store/changed_faults.h"

#include "store/sql.h"

/* A temporary trigger belongs to its connection, and is not written to the store's file. */
#define TRIGGER(event, row)                                                                        \
    "CREATE TEMP TRIGGER fault_" event " AFTER " event " ON main.faults"                           \
    " BEGIN SELECT note_changed_fault(" row ".project, " row ".id); END;"

static void note_changed_fault(sqlite3_context *call, int count G_GNUC_UNUSED,
                               sqlite3_value **values) {
    ChangedFault change = {sqlite3_value_int64(values[0]), sqlite3_value_int64(values[1])};
    g_array_append_val(sqlite3_user_data(call), change);
}

bool changed_faults_track(Store *store, GArray *changed, GError **error) {
    sqlite3_create_function(store->database, "note_changed_fault", 2, SQLITE_UTF8, changed,
                            note_changed_fault, NULL, NULL);
    return sql_script(
        store, TRIGGER("INSERT", "new") TRIGGER("UPDATE", "new") TRIGGER("DELETE", "old"), error);
}

static int compare_faults(gconstpointer a, gconstpointer b) {
    int64_t first = ((const ChangedFault *)a)->fault;
    int64_t second = ((const ChangedFault *)b)->fault;
    return (first > second) - (first < second);
}

void changed_faults_drop_repeats(GArray *changed) {
    g_array_sort(changed, compare_faults);
    ChangedFault *faults = (ChangedFault *)changed->data;
    guint kept = 0;
    for (guint i = 0; i < changed->len; i++)
        if (kept == 0 || faults[i].fault != faults[kept - 1].fault)
            faults[kept++] = faults[i];
    g_array_set_size(changed, kept);
}
