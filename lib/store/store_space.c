/* Tells which blobs the store still needs, and erases rows that are no longer wanted. */
#include "store/sql.h"

enum {
    PURGE_BUSY_TIMEOUT_MS = 200 /* the daemon tries again later, rather than wait for a reader */
};

extern const char store_pins_query[], store_project_erasure[];

static void add_content(const Content *content, void *hashes) {
    set_add(hashes, *content->slot);
}

/* Cases are read one at a time, as all of them together may be large. */
static void add_blobs_of_cases(Store *store, GHashTable *hashes, GError **error) {
    for (int64_t last = 0;;) {
        g_autoptr(CaseRow) row =
            sql_row(store, error, &case_row_schema,
                    "SELECT id, body FROM cases WHERE id > ? ORDER BY id", "i", last);
        if (!row)
            return;
        last = row->id;
        if (!row->body)
            continue;
        case_each_content(row->body, add_content, hashes);
        FOR_EACH (const Code, code, row->body->code)
            if (code->content)
                set_add(hashes, code->content);
    }
}

GHashTable *store_named_blobs(Store *store, GError **error) {
    GHashTable *hashes = table_new(NULL);
    add_blobs_of_cases(store, hashes, error);
    g_autoptr(GPtrArray) others =
        sql_texts(store, error,
                  "SELECT content FROM artifacts"
                  " UNION SELECT unstripped FROM artifacts WHERE unstripped <> ''"
                  " UNION SELECT content FROM edges WHERE kind = 'prebuilt'"
                  " UNION SELECT variables FROM calls UNION SELECT variables FROM builds"
                  " UNION SELECT mined ->> 'bundle' FROM faults WHERE mined IS NOT NULL"
                  " UNION SELECT mined ->> 'test_patch' FROM faults WHERE mined IS NOT NULL"
                  " UNION SELECT json_extract(isolation, '$.patch') FROM proofs",
                  "");
    FOR_EACH (const char, hash, others)
        set_add(hashes, hash);
    return hashes;
}

GPtrArray *store_expired_faults(Store *store, int64_t time, GError **error) {
    return sql_rows(store, error, &fault_schema,
                    "SELECT * FROM faults WHERE state = 'unreproduced' AND last_seen < ?"
                    " AND notes IS NULL AND triples IS NULL",
                    "i", time);
}

bool store_forget_ingested_before(Store *store, int64_t time, GError **error) {
    g_autofree char *name = g_strdup_printf("%020" PRId64, time);
    return sql_run(store, error, "DELETE FROM ingested WHERE name < ?", "s", name);
}

bool store_drop_pins(Store *store, Pins which, GError **error) {
    return sql_run(store, error, store_pins_query, "i", (int64_t)(which == PINS_OLD));
}

bool store_erase_run(Store *store, const CaseRow *row, GError **error) {
    sql_run(store, error,
            "UPDATE builds SET command = NULL WHERE project = ?1 AND wrapped IS NULL AND command ="
            " (SELECT json_extract(body, '$.argv') FROM cases WHERE id = ?2)",
            "ii", row->project, row->id);
    return sql_run(store, error, "DELETE FROM cases WHERE run = ? AND status = 'reserve'", "s",
                   row->run);
}

bool store_delete_project(Store *store, const Project *project, GError **error) {
    sql_run(store, error, "DELETE FROM generated WHERE " SQL_IS_BELOW("path", 1), "s",
            project->root);
    sql_script(store, "CREATE TEMP TABLE IF NOT EXISTS erased_project (id INTEGER)", error);
    sql_run(store, error, "INSERT INTO erased_project VALUES (?)", "i", project->id);
    return sql_script(store, store_project_erasure, error);
}

bool store_purge(Store *store, GError **error) {
    /* VACUUM needs disk space for a copy. If it fails, the file merely stays larger. */
    if (sql_number(
            store, error,
            "SELECT 4 * freelist_count > page_count FROM pragma_freelist_count, pragma_page_count",
            ""))
        sqlite3_exec(store->database, "VACUUM", NULL, NULL, NULL);
    sqlite3_busy_timeout(store->database, PURGE_BUSY_TIMEOUT_MS);
    bool is_held_back = sql_number(store, error, "PRAGMA wal_checkpoint(TRUNCATE)", "");
    sqlite3_busy_timeout(store->database, SQL_BUSY_TIMEOUT_MS);
    migrate_remove_old_copy(store, error);
    return !is_held_back && !*error;
}
