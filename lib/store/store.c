#include "sql.h"

#include "home.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    STORE_VERSION = 1
};

extern const char store_schema[];

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

static Store *connect_to(const char *path, int flags) {
    Store *store = g_new0(Store, 1);
    store->statements = table_new(finalize);
    if (sqlite3_open_v2(path, &store->database, flags, NULL) != SQLITE_OK)
        error_set(&store->failure, AFID_ERROR_FAILED, sqlite3_system_errno(store->database),
                  "cannot open %s", path);
    sqlite3_busy_timeout(store->database, SQL_BUSY_TIMEOUT_MS);
    return store;
}

Store *store_open(const char *home_path, StoreAccess access, GError **error) {
    g_autofree char *path = g_build_filename(home_path, HOME_STORE, NULL);
    bool writes = access == STORE_WRITE;
    bool is_missing = faccessat(AT_FDCWD, path, F_OK, 0) < 0 && errno == ENOENT;
    g_autoptr(Store) store = connect_to(is_missing && !writes ? ":memory:" : path,
                                        SQLITE_OPEN_READWRITE | (writes ? SQLITE_OPEN_CREATE : 0));
    int64_t version = sql_number(store, "PRAGMA user_version", "");
    if (version > STORE_VERSION)
        error_set(&store->failure, AFID_ERROR_NEWER, 0,
                  "%s has format version %" PRId64 ", and this afid reads up to %d; upgrade afid",
                  path, version, STORE_VERSION);
    if (version == 0 && !writes && !store->failure) {
        store_close(store);
        store = connect_to(":memory:", SQLITE_OPEN_READWRITE);
    }
    if (writes)
        sql_script(
            store,
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
    if (version == 0) {
        sql_script(store, "BEGIN");
        sql_script(store, store_schema);
        sql_script(store, "COMMIT");
    }
    if (!writes) {
        sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        sql_script(store, "PRAGMA query_only = ON; BEGIN");
    }
    return store_check(store, error) ? g_steal_pointer(&store) : NULL;
}

void store_close(Store *store) {
    g_hash_table_unref(store->statements);
    sqlite3_close(store->database);
    g_clear_error(&store->failure);
    g_free(store);
}

bool store_check(Store *store, GError **error) {
    g_autoptr(GError) failure = g_steal_pointer(&store->failure);
    if (failure)
        error_set(error, failure->code == AFID_ERROR_NEWER ? AFID_ERROR_NEWER : AFID_ERROR_FAILED,
                  0, "%s", failure->message);
    return !failure;
}

void store_begin(Store *store) {
    sql_script(store, "BEGIN IMMEDIATE");
}

bool store_commit(Store *store, GError **error) {
    if (!*error)
        sql_script(store, "COMMIT");
    if (store_check(store, error) && !*error)
        return true;
    sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

void store_note_ingested(Store *store, const char *name) {
    sql_number(store, "INSERT OR IGNORE INTO ingested VALUES (?)", "s", name);
}

bool store_was_ingested(Store *store, const char *name) {
    return sql_number(store, "SELECT 1 FROM ingested WHERE name = ?", "s", name);
}
