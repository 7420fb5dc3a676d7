/* What the store still needs, and the erasing of the rest. */
#include "store/sql.h"

#include <inttypes.h>

enum {
    READER_PATIENCE_MS = 200
};

typedef struct {
    Store *store;
    GHashTable *hashes;
    GError **error;
} Census;

extern const char store_pins_query[], store_project_erasure[];

static void add_hash(void *hashes, int64_t unused, const char *hash) {
    (void)unused;
    if (hash)
        set_add(hashes, hash);
}

static void add_content(const Content *content, void *hashes) {
    set_add(hashes, *content->slot);
}

static void add_case(void *context, int64_t id, const char *unused) {
    (void)unused;
    const Census *census = context;
    g_autoptr(CaseRow) row = store_case(census->store, id, census->error);
    if (!row || !row->body)
        return;
    case_each_content(row->body, add_content, census->hashes);
    FOR_EACH (const Code, code, row->body->code)
        add_hash(census->hashes, 0, code->content);
}

GHashTable *store_named_blobs(Store *store, GError **error) {
    GHashTable *hashes = table_new(NULL);
    sql_each(store, error, add_case, &(Census){store, hashes, error}, "SELECT id, NULL FROM cases",
             "");
    sql_each(store, error, add_hash, hashes,
             "SELECT 0, content FROM artifacts"
             " UNION SELECT 0, content FROM edges WHERE kind = 'prebuilt'"
             " UNION SELECT 0, variables FROM calls UNION SELECT 0, variables FROM builds"
             " UNION SELECT 0, json_extract(isolation, '$.patch') FROM proofs",
             "");
    return hashes;
}

GPtrArray *store_expired_faults(Store *store, int64_t time, GError **error) {
    return sql_rows(store, error, &fault_schema,
                    "SELECT * FROM faults WHERE state = 'unreproduced' AND last_seen < ?"
                    " AND notes IS NULL AND triples IS NULL",
                    "i", time);
}

void store_forget_ingested_before(Store *store, int64_t time, GError **error) {
    g_autofree char *name = g_strdup_printf("%020" PRId64, time);
    sql_number(store, error, "DELETE FROM ingested WHERE name < ?", "s", name);
}

void store_drop_pins(Store *store, Pins which, GError **error) {
    sql_number(store, error, store_pins_query, "i", (int64_t)(which == PINS_OLD));
}

void store_erase_run(Store *store, const CaseRow *row, GError **error) {
    sql_number(
        store, error,
        "UPDATE builds SET command = NULL WHERE project = ?1 AND wrapped IS NULL AND command ="
        " (SELECT json_extract(body, '$.argv') FROM cases WHERE id = ?2)",
        "ii", row->project, row->id);
    sql_number(store, error, "DELETE FROM cases WHERE run = ? AND status = 'reserve'", "s",
               row->run);
}

void store_delete_project(Store *store, const Project *project, GError **error) {
    sql_number(store, error, "DELETE FROM generated WHERE " SQL_IS_BELOW("path", 1), "s",
               project->root);
    sql_script(store, "CREATE TEMP TABLE IF NOT EXISTS doomed (id INTEGER)", error);
    sql_number(store, error, "INSERT INTO doomed VALUES (?)", "i", project->id);
    sql_script(store, store_project_erasure, error);
}

bool store_purge(Store *store, GError **error) {
    migrate_remove_old_copy(store, error);
    /* It needs room for a copy, and failing for lack of that does no harm. */
    if (sql_number(
            store, error,
            "SELECT 4 * freelist_count > page_count FROM pragma_freelist_count, pragma_page_count",
            ""))
        sqlite3_exec(store->database, "VACUUM", NULL, NULL, NULL);
    sqlite3_busy_timeout(store->database, READER_PATIENCE_MS);
    bool is_held_back = sql_number(store, error, "PRAGMA wal_checkpoint(TRUNCATE)", "");
    sqlite3_busy_timeout(store->database, SQL_BUSY_TIMEOUT_MS);
    return !is_held_back;
}
