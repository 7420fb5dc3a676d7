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

static Store *connect_to(const char *path, StoreAccess access) {
    Store *store = g_new0(Store, 1);
    *store = (Store){.statements = table_new(finalize),
                     .postponed = g_hash_table_new(NULL, NULL),
                     .changes_file = -1};
    int flags = SQLITE_OPEN_READWRITE | (access == STORE_WRITE ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(path, &store->database, flags, NULL) != SQLITE_OK)
        error_set(&store->failure, AFID_ERROR_FAILED, sqlite3_system_errno(store->database),
                  "cannot open %s", path);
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
    g_autoptr(Store) store = connect_to(is_blank && !creates ? ":memory:" : path, access);
    int64_t version = sql_number(store, "PRAGMA user_version", "");
    if (version > STORE_VERSION)
        error_set(&store->failure, AFID_ERROR_NEWER, 0,
                  "%s has format version %" PRId64 ", and this afid reads up to %d; upgrade afid",
                  path, version, STORE_VERSION);
    /* This also has SQLite compare the file's size with its header. */
    sql_number(store, "SELECT count(*) FROM sqlite_master", "");
    if (store->is_corrupt || (version == 0 && presence == STORE_MUST_EXIST && !store->failure)) {
        error_set(error, AFID_ERROR_DAMAGED, 0, "%s is %s; run `afid fsck`", path,
                  store->is_corrupt ? "damaged" : "missing or empty");
        return NULL;
    }
    if (version == 0 && !writes && !store->failure) {
        store_close(store);
        store = connect_to(":memory:", access);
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
    if (writes) {
        changes_prepare(store);
        sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    } else {
        sql_script(store, "PRAGMA query_only = ON; BEGIN");
    }
    return store_check(store, error) ? g_steal_pointer(&store) : NULL;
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

bool store_check(Store *store, GError **error) {
    g_autoptr(GError) failure = g_steal_pointer(&store->failure);
    if (failure)
        error_set(error, failure->code == AFID_ERROR_NEWER ? AFID_ERROR_NEWER : AFID_ERROR_FAILED,
                  0, "%s", failure->message);
    return !failure;
}

void store_begin(Store *store) {
    sql_script(store, "BEGIN IMMEDIATE");
    store->rows_at_begin = sqlite3_total_changes(store->database);
}

bool store_commit(Store *store, GError **error) {
    bool has_changed = sqlite3_total_changes(store->database) != store->rows_at_begin;
    if (!*error && has_changed)
        changes_set(store, store_changes(store) + 1);
    if (!*error)
        sql_script(store, "COMMIT");
    if (store_check(store, error) && !*error) {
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

void store_note_ingested(Store *store, const char *name) {
    sql_number(store, "INSERT OR IGNORE INTO ingested VALUES (?)", "s", name);
}

bool store_was_ingested(Store *store, const char *name) {
    return sql_number(store, "SELECT 1 FROM ingested WHERE name = ?", "s", name);
}
