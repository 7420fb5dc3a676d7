/* Opens the store, and runs its transactions. */
#include "store/sql.h"

#include "monitor/home/home.h"

static void prepare_writer(Store *store, int64_t version, GError **error) {
    sql_script(store,
               "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON",
               error);
    if (migrate_in_place(store, version, error))
        sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
}

Store *store_open_file(const char *path, StoreAccess access, StorePresence presence,
                       GError **error) {
    bool writes = access == STORE_WRITE;
    struct stat file;
    /* An empty file is not opened unless it may be made anew, as SQLite would delete its log. */
    bool is_blank = stat(path, &file) < 0 ? errno == ENOENT : file.st_size == 0;
    bool creates = writes && presence == STORE_MAY_BE_NEW;
    g_autoptr(Store) store = sql_connect(is_blank && !creates ? ":memory:" : path, access, error);
    /* A reader's transaction starts here, so that the version cannot change under it. */
    if (!writes)
        sql_script(store, "BEGIN", error);
    int64_t version = migrate_read_version(store, path, error);
    /* This also has SQLite compare the file's size with its header. */
    sql_number(store, error, "SELECT count(*) FROM sqlite_master", "");
    bool is_lost = version == 0 && presence == STORE_MUST_EXIST && !*error;
    if (!is_lost && !store->is_corrupt) {
        if (writes)
            prepare_writer(store, version, error);
        else if (migrate_in_memory(&store, version, error))
            sql_script(store, "PRAGMA query_only = ON", error);
    }
    if (is_lost || store->is_corrupt) {
        g_clear_error(error);
        error_set(error, AFID_ERROR_DAMAGED, 0, "%s is %s; run `afid fsck`", path,
                  store->is_corrupt ? "damaged" : "missing or empty");
    }
    return *error ? NULL : g_steal_pointer(&store);
}

Store *store_open(const char *home_path, StoreAccess access, GError **error) {
    g_autofree char *path = g_build_filename(home_path, HOME_STORE, NULL);
    return store_open_file(path, access, STORE_MAY_BE_NEW, error);
}

static bool has_entries(const char *home_path, const char *name) {
    g_autofree char *path = g_build_filename(home_path, name, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    return folder && g_dir_read_name(folder);
}

/* The copy, histories and blobs are written only once there is a store. */
static bool has_had_store(const char *home_path) {
    g_autofree char *copy = g_build_filename(home_path, HOME_STORE_COPY, NULL);
    return access(copy, F_OK) == 0 || has_entries(home_path, HOME_HISTORIES) ||
           has_entries(home_path, HOME_BLOBS);
}

Store *store_open_home(const char *home_path, StoreAccess access, GError **error) {
    g_autofree char *path = g_build_filename(home_path, HOME_STORE, NULL);
    /* The other files are read before the store is opened. A writer changes the store first, so one
     * that starts meanwhile cannot make the store look older than they are. */
    int64_t known = changes_read_file(home_path);
    StorePresence presence =
        known > 0 || has_had_store(home_path) ? STORE_MUST_EXIST : STORE_MAY_BE_NEW;
    g_autoptr(Store) store = store_open_file(path, access, presence, error);
    if (!store)
        return NULL;
    int64_t count = store_changes(store, error);
    if (store->is_corrupt || (count < known && !*error)) {
        g_clear_error(error);
        error_set(error, AFID_ERROR_DAMAGED, 0, "%s %s; run `afid fsck`", path,
                  store->is_corrupt ? "is damaged" : "has lost its latest changes");
        store->is_corrupt = true;
    }
    if (*error)
        return NULL;
    if (access == STORE_WRITE)
        changes_open_file(store, home_path);
    return g_steal_pointer(&store);
}

bool store_is_corrupt(const Store *store) {
    return store->is_corrupt;
}

bool store_begin(Store *store, GError **error) {
    sql_script(store, "BEGIN IMMEDIATE", error);
    store->rows_at_begin = sqlite3_total_changes(store->database);
    return !*error;
}

bool store_commit(Store *store, GError **error) {
    bool has_changed = sqlite3_total_changes(store->database) != store->rows_at_begin;
    if (has_changed)
        changes_set(store, store_changes(store, error) + 1, error);
    if (!sql_script(store, "COMMIT", error))
        store_roll_back(store);
    else if (has_changed)
        changes_write_file(store);
    return !*error;
}

void store_roll_back(Store *store) {
    sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
}

bool store_note_ingested(Store *store, const char *name, GError **error) {
    return sql_run(store, error, "INSERT OR IGNORE INTO ingested VALUES (?)", "s", name);
}

bool store_was_ingested(Store *store, const char *name, GError **error) {
    return sql_number(store, error, "SELECT 1 FROM ingested WHERE name = ?", "s", name);
}
