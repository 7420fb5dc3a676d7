/* Keeps a recent copy of the store in HOME_STORE_COPY, and recovers a damaged store from it. */
#include "store/store_repair.h"

#include "monitor/home/home.h"
#include "store/sql.h"
#include "util/sync.h"

#define NEW_STORE "store.new" /* the name of a copy or a recovered store until it is whole */

enum {
    CANCEL_CHECK_STEPS = 1000 /* how often SQLite asks whether copying is cancelled */
};

/* Returns store_changes of the store in that file, or -1 if it is damaged, which is no error. */
static int64_t changes_if_sound(const char *home_path, const char *name, CheckDepth depth,
                                GError **error) {
    g_autofree char *path = g_build_filename(home_path, name, NULL);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Store) store = store_open_file(path, STORE_READ, STORE_MUST_EXIST, &trouble);
    if (store && check_file(store, depth, &trouble))
        return store_changes(store, error);
    if (!error_is(trouble, AFID_ERROR_DAMAGED))
        error_pass(error, trouble);
    return -1;
}

int64_t store_copy_changes(const char *home_path) {
    g_autofree char *path = g_build_filename(home_path, HOME_STORE_COPY, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Store) copy = store_open_file(path, STORE_READ, STORE_MUST_EXIST, &error);
    int64_t count = copy ? store_changes(copy, &error) : -1;
    return error ? -1 : count;
}

bool store_copy_is_damaged(int home, const char *home_path) {
    g_autoptr(GError) error = NULL;
    return faccessat(home, HOME_STORE_COPY, F_OK, 0) == 0 &&
           changes_if_sound(home_path, HOME_STORE_COPY, DEPTH_TEXT, &error) < 0 && !error;
}

static int is_cancelled(void *flag) {
    return flag && *(atomic_bool *)flag;
}

/* VACUUM leaves out deleted rows, and so nothing that was erased is in the copy. */
static bool write_copy(const char *home_path, atomic_bool *cancelled, GError **error) {
    g_autoptr(Store) store = store_open_home(home_path, STORE_READ, error);
    if (!store)
        return false;
    g_autofree char *path = g_build_filename(home_path, NEW_STORE, NULL);
    sqlite3_progress_handler(store->database, CANCEL_CHECK_STEPS, is_cancelled, cancelled);
    store_is_intact(store, error);
    sql_script(store, "COMMIT; PRAGMA query_only = OFF; PRAGMA synchronous = OFF", error);
    return sql_run(store, error, "VACUUM INTO ?", "r", path);
}

bool store_save_copy(int home, const char *home_path, atomic_bool *cancelled, GError **error) {
    sql_remove_files(home, NEW_STORE);
    bool is_saved = write_copy(home_path, cancelled, error) &&
                    (sync_rename(home, NEW_STORE, HOME_STORE_COPY) ||
                     FAIL_ERRNO(error, "cannot write " HOME_STORE_COPY));
    sql_remove_files(home, NEW_STORE);
    return is_saved;
}

bool store_remove_copy(int home, GError **error) {
    sql_remove_files(home, NEW_STORE);
    return ((unlinkat(home, HOME_STORE_COPY, 0) == 0 || errno == ENOENT) && sync_path(home, ".")) ||
           FAIL_ERRNO(error, "cannot remove " HOME_STORE_COPY);
}

/* A new project must not get the history of one that the store no longer knows. */
static void reserve_project_ids(Store *store, int home, GError **error) {
    int64_t highest = 0;
    FOR_EACH_IN_FOLDER (name, home, HOME_HISTORIES)
        highest = MAX(highest, g_ascii_strtoll(name, NULL, 10));
    sql_script(store,
               "INSERT INTO sqlite_sequence SELECT 'projects', 0"
               " WHERE 'projects' NOT IN (SELECT name FROM sqlite_sequence)",
               error);
    sql_run(store, error, "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = 'projects'",
            "i", highest);
}

/* Makes a recovered store usable. It may lack some of the `known` changes that there have been. */
static bool make_usable(int home, const char *path, int64_t known, GError **error) {
    g_autoptr(Store) store = store_open_file(path, STORE_WRITE, STORE_MAY_BE_NEW, error);
    if (!store)
        return false;
    store_begin(store, error);
    check_clear_damaged_text(store, error);
    reserve_project_ids(store, home, error);
    /* A lost change may have been the developer rejecting or dismissing a fault that waits here. */
    if (store_changes(store, error) != known)
        sql_script(store,
                   "UPDATE uploads SET state = 'held', reason = 'the store has lost changes"
                   " since it was queued' WHERE state = 'waiting'",
                   error);
    changes_set(store, MAX(store_changes(store, error), known), error);
    return store_commit(store, error) &&
           sql_script(store, "PRAGMA wal_checkpoint(TRUNCATE)", error);
}

static bool make_new_store(int home, const char *home_path, bool from_copy, int64_t known,
                           GError **error) {
    g_autofree char *path = g_build_filename(home_path, NEW_STORE, NULL);
    sql_remove_files(home, NEW_STORE);
    g_auto(Fd) copy = from_copy ? openat(home, HOME_STORE_COPY, O_RDONLY | O_CLOEXEC) : -1;
    return (!from_copy || file_copy(copy, home, NEW_STORE, 0600, error)) &&
           make_usable(home, path, known, error);
}

static bool replace_store(int home, const char *damaged_folder, GError **error) {
    for (const char *const *suffix = sql_file_suffixes; *suffix; suffix++) {
        g_autofree char *name = g_strconcat(HOME_STORE, *suffix, NULL);
        g_autofree char *kept = g_build_filename(damaged_folder, name, NULL);
        if (renameat(home, name, home, kept) < 0 && errno != ENOENT)
            return FAIL_ERRNO(error, "cannot move %s away", name);
    }
    /* The old write-ahead log must be gone from the disk first, or SQLite might apply it to the new
     * file after a power cut. */
    return (sync_path(home, damaged_folder) && sync_path(home, ".") &&
            sync_rename(home, NEW_STORE, HOME_STORE)) ||
           FAIL_ERRNO(error, "cannot write " HOME_STORE);
}

bool store_plan_recovery(int home, const char *home_path, StoreRecovery *plan, GError **error) {
    int64_t copied = changes_if_sound(home_path, HOME_STORE_COPY, DEPTH_TEXT, error);
    /* A store with a few damaged values is better than none. */
    int64_t own =
        changes_if_sound(home_path, HOME_STORE, copied < 0 ? DEPTH_STRUCTURE : DEPTH_TEXT, error);
    *plan = (StoreRecovery){.source = own >= 0 && own >= copied ? RECOVER_IN_PLACE
                                      : copied >= 0             ? RECOVER_FROM_COPY
                                                                : RECOVER_FROM_NOTHING,
                            .known = changes_read_file(home_path),
                            .copy_time = stamp_of_path(home, HOME_STORE_COPY, 0).mtime};
    plan->is_complete =
        plan->source == RECOVER_FROM_COPY && plan->known >= 0 && copied >= plan->known;
    return !*error;
}

bool store_recover(int home, const char *home_path, const StoreRecovery *plan,
                   const char *damaged_folder, GError **error) {
    g_autofree char *path = g_build_filename(home_path, HOME_STORE, NULL);
    if (plan->source == RECOVER_IN_PLACE)
        return make_usable(home, path, plan->known, error);
    return make_new_store(home, home_path, plan->source == RECOVER_FROM_COPY, plan->known, error) &&
           replace_store(home, damaged_folder, error);
}
