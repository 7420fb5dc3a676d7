/* Brings a store of an older format version up to the present one.
 *
 * migrations/N.sql turns version N - 1 into version N, and an empty file has version 0. So a new
 * store is made by the same steps that upgrade an old one. To change the schema, add the next file,
 * embed it in lib/CMakeLists.txt, and list it below. A step that has been released never changes.
 *
 * The writer migrates the file itself. A reader must not write and cannot wait for a writer, so it
 * migrates a copy in memory. No query therefore has to know about older versions. */
#include "store/sql.h"

#include "monitor/home/home.h"

/* The store as it was before its last migration. It lies beside the store. */
#define OLD_COPY "store.pre-upgrade"

extern const char store_step_1[], store_step_2[];
static const char *const steps[] = {store_step_1, store_step_2};

enum {
    STORE_VERSION = G_N_ELEMENTS(steps)
};

int64_t migrate_read_version(Store *store, const char *path, GError **error) {
    int64_t version = sql_number(store, error, "PRAGMA user_version", "");
    store->is_corrupt |= version < 0;
    if (version > STORE_VERSION)
        error_set(error, AFID_ERROR_NEWER, 0,
                  "%s has format version %" PRId64 ", and this afid reads up to %d; upgrade afid",
                  path, version, STORE_VERSION);
    return version;
}

/* A step that fails is rolled back when the caller closes the store. */
static bool run_steps(Store *store, int64_t version, GError **error) {
    for (; version < STORE_VERSION; version++) {
        g_autofree char *script =
            g_strdup_printf("BEGIN IMMEDIATE; %s; PRAGMA user_version = %" PRId64 "; COMMIT",
                            steps[version], version + 1);
        sql_script(store, script, error);
    }
    return !*error;
}

/* Copies page by page, which also works for a damaged store. */
static bool copy_pages(const Store *from, sqlite3 *to, GError **error) {
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from->database, "main");
    int result = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(to);
    sqlite3_backup_finish(backup);
    return result == SQLITE_DONE || FAIL(error, "cannot copy it first: %s", sqlite3_errstr(result));
}

static char *old_copy_path(const Store *store) {
    g_autofree char *folder = g_path_get_dirname(sqlite3_db_filename(store->database, "main"));
    return g_build_filename(folder, OLD_COPY, NULL);
}

bool migrate_remove_old_copy(const Store *store, GError **error) {
    g_autofree char *path = old_copy_path(store);
    return sql_remove_files(AT_FDCWD, path) || FAIL_ERRNO(error, "cannot remove %s", path);
}

/* SQLite syncs the copy and its folder. */
static bool save_old_copy(const Store *store, GError **error) {
    if (!migrate_remove_old_copy(store, error))
        return false;
    g_autofree char *path = old_copy_path(store);
    sqlite3 *copy = NULL;
    bool is_saved = sqlite3_open(path, &copy) == SQLITE_OK
                        ? copy_pages(store, copy, error)
                        : FAIL(error, "cannot make %s: %s", path, sqlite3_errmsg(copy));
    sqlite3_close(copy);
    return is_saved;
}

bool migrate_in_place(Store *store, int64_t version, GError **error) {
    if (*error || version == 0 || version == STORE_VERSION)
        return run_steps(store, version, error);
    g_debug("the store has format version %" PRId64 ", and is upgraded to %d", version,
            STORE_VERSION);
    if (save_old_copy(store, error) && run_steps(store, version, error))
        return true;
    /* An older afid may go on with this store, and its `afid forget` would not erase the copy. */
    migrate_remove_old_copy(store, error);
    g_prefix_error(error, "cannot upgrade " HOME_STORE " from format version %" PRId64 ": ",
                   version);
    return false;
}

bool migrate_in_memory(Store **store, int64_t version, GError **error) {
    if (*error || version == STORE_VERSION)
        return !*error;
    g_autoptr(Store) file = *store;
    *store = sql_connect(":memory:", STORE_WRITE, error);
    return !*error && (version == 0 || copy_pages(file, (*store)->database, error)) &&
           run_steps(*store, version, error);
}
