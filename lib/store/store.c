#include "store/sql.h"

#include "monitor/home/home.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

enum {
    STORE_VERSION = 1
};

extern const char store_schema[];

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

static void is_postponed(sqlite3_context *call, int count, sqlite3_value **values) {
    (void)count;
    sqlite3_result_int(call, g_hash_table_contains(sqlite3_user_data(call),
                                                   GSIZE_TO_POINTER(sqlite3_value_int64(*values))));
}

static Store *connect_to(const char *path, StoreAccess access, GError **error) {
    Store *store = g_new0(Store, 1);
    *store = (Store){.statements = table_new(finalize),
                     .postponed = g_hash_table_new(NULL, NULL),
                     .changes_file = -1};
    int flags = SQLITE_OPEN_READWRITE | (access == STORE_WRITE ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(path, &store->database, flags, NULL) != SQLITE_OK)
        error_set(error, AFID_ERROR_FAILED, sqlite3_system_errno(store->database), "cannot open %s",
                  path);
    sqlite3_busy_timeout(store->database, SQL_BUSY_TIMEOUT_MS);
    sqlite3_create_function(store->database, "is_postponed", 1, SQLITE_UTF8, store->postponed,
                            is_postponed, NULL, NULL);
    /* Closing would fold the log into the file, which must not happen to a damaged one. */
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return store;
}

Store *store_open_file(const char *path, StoreAccess access, StorePresence presence,
                       GError **error) {
    bool writes = access == STORE_WRITE;
    struct stat file;
    /* SQLite would delete the log of an empty file. */
    bool is_blank = stat(path, &file) < 0 ? errno == ENOENT : file.st_size == 0;
    bool creates = writes && presence == STORE_MAY_BE_NEW;
    g_autoptr(Store) store = connect_to(is_blank && !creates ? ":memory:" : path, access, error);
    int64_t version = sql_number(store, error, "PRAGMA user_version", "");
    if (version > STORE_VERSION)
        error_set(error, AFID_ERROR_NEWER, 0,
                  "%s has format version %" PRId64 ", and this afid reads up to %d; upgrade afid",
                  path, version, STORE_VERSION);
    /* This also has SQLite compare the file's size with its header. */
    sql_number(store, error, "SELECT count(*) FROM sqlite_master", "");
    if (store->is_corrupt || (version == 0 && presence == STORE_MUST_EXIST && !*error)) {
        g_clear_error(error);
        error_set(error, AFID_ERROR_DAMAGED, 0, "%s is %s; run `afid fsck`", path,
                  store->is_corrupt ? "damaged" : "missing or empty");
        return NULL;
    }
    if (version == 0 && !writes && !*error) {
        store_close(store);
        store = connect_to(":memory:", access, error);
    }
    if (writes)
        sql_script(
            store,
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON",
            error);
    if (version == 0) {
        sql_script(store, "BEGIN", error);
        sql_script(store, store_schema, error);
        sql_script(store, "COMMIT", error);
    }
    if (writes) {
        changes_prepare(store, error);
        sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    } else {
        sql_script(store, "PRAGMA query_only = ON; BEGIN", error);
    }
    return *error ? NULL : g_steal_pointer(&store);
}

Store *store_open(const char *home_path, StoreAccess access, GError **error) {
    g_autofree char *path = g_build_filename(home_path, HOME_STORE, NULL);
    return store_open_file(path, access, STORE_MAY_BE_NEW, error);
}

void store_close(Store *store) {
    g_hash_table_unref(store->statements);
    if (store->is_corrupt)
        sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(store->database);
    g_hash_table_unref(store->postponed);
    fd_clear(&store->changes_file);
    g_clear_error(&store->failure);
    g_free(store);
}

bool store_is_corrupt(const Store *store) {
    return store->is_corrupt;
}

GError **store_pending(Store *store) {
    return &store->failure;
}

bool store_check(Store *store, GError **error) {
    g_autoptr(GError) failure = g_steal_pointer(&store->failure);
    if (failure)
        error_set(error, failure->code == AFID_ERROR_NEWER ? AFID_ERROR_NEWER : AFID_ERROR_FAILED,
                  0, "%s", failure->message);
    return !failure;
}

void store_begin(Store *store, GError **error) {
    sql_script(store, "BEGIN IMMEDIATE", error);
    store->rows_at_begin = sqlite3_total_changes(store->database);
}

bool store_commit(Store *store, GError **error) {
    store_check(store, error);
    bool has_changed = sqlite3_total_changes(store->database) != store->rows_at_begin;
    if (has_changed)
        changes_set(store, store_changes(store, error) + 1, error);
    sql_script(store, "COMMIT", error);
    if (!*error) {
        if (has_changed)
            changes_write_file(store);
        return true;
    }
    store_roll_back(store);
    return false;
}

void store_roll_back(Store *store) {
    sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
}

void store_note_ingested(Store *store, const char *name, GError **error) {
    sql_number(store, error, "INSERT OR IGNORE INTO ingested VALUES (?)", "s", name);
}

bool store_was_ingested(Store *store, const char *name, GError **error) {
    return sql_number(store, error, "SELECT 1 FROM ingested WHERE name = ?", "s", name);
}
