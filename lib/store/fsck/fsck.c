/* Runs the checks in their order: the store, the spool, blobs, histories, caches, the copy. */
#include "store/fsck/checker.h"

#include "monitor/home/home.h"
#include "store/blobs.h"

static void report_rows(void *checker, const char *what, bool is_repaired) {
    checker_report(checker, is_repaired ? DAMAGE_REPAIRED : DAMAGE_REMAINS, "%s", what);
}

/* Whether a history has a higher id than any project ever had, which means that the store has lost
 * projects. While a spool entry waits, the daemon may be in the middle of adding one. */
static bool has_unknown_history(const Checker *checker, Store *store) {
    g_autoptr(GPtrArray) entries = spool_list(checker->home);
    g_autoptr(GPtrArray) names = folder_names(checker->home, HOME_HISTORIES);
    int64_t highest = store_highest_project(store, checker->error) + (entries->len > 0);
    FOR_EACH (const char, name, names)
        if (!*checker->error && g_ascii_strtoll(name, NULL, 10) > highest)
            return true;
    return false;
}

static Store *open_for_checking(const Checker *checker, GError **error) {
    g_autoptr(Store) store = store_open_home(checker->home_path, STORE_READ, error);
    if (!store || !store_is_intact(store, error))
        return NULL;
    if (has_unknown_history(checker, store))
        checker_report(checker, DAMAGE_REMAINS, "a history belongs to no project");
    if (store_changes_file_is_damaged(checker->home_path))
        checker_report(checker, DAMAGE_REMAINS, HOME_STORE_CHANGES " is damaged");
    return g_steal_pointer(&store);
}

static Store *open_for_repairs(const Checker *checker, GError **error) {
    bool lacked_count = store_changes_file_is_damaged(checker->home_path);
    g_autoptr(Store) store =
        recovery_open_store(checker->home, checker->home_path, CHECK_ALL_PAGES, error);
    if (!store)
        return NULL;
    if (lacked_count)
        checker_report(checker, DAMAGE_REPAIRED, HOME_STORE_CHANGES " was damaged");
    if (!has_unknown_history(checker, store))
        return g_steal_pointer(&store);
    g_clear_pointer(&store, store_close);
    return recovery_restore_store(checker->home, checker->home_path, error)
               ? store_open_home(checker->home_path, STORE_WRITE, error)
               : NULL;
}

static void check_spool_entry(const Checker *checker, const char *name) {
    g_autoptr(GError) error = NULL;
    g_autoptr(SpoolReader) reader =
        (checker->repairs ? recovery_open_entry : spool_open)(checker->home, name, &error);
    SpoolDamage damage = reader ? spool_examine(reader) : (SpoolDamage){0};
    g_autofree char *path = g_build_filename(HOME_SPOOL, name, NULL);
    /* The entry is gone if the daemon has stored it meanwhile, or the repair has set it aside. */
    if ((damage.restorable + damage.lost > 0 || (error && !error_is(error, AFID_ERROR_NEWER))) &&
        stamp_of_path(checker->home, path, 0).mode)
        checker_report(checker, DAMAGE_REMAINS, "%s: %s", path,
                       error ? error->message : "copies of its files are damaged");
}

static void check_contents(const Checker *checker, const FsckCache *caches, GError **error) {
    if (checker->repairs)
        store_begin(checker->store, error);
    store_examine(checker->store, checker->repairs ? STORE_WRITE : STORE_READ, report_rows,
                  (void *)checker, error);
    g_autoptr(GPtrArray) entries = spool_list(checker->home);
    FOR_EACH (const char, name, entries)
        if (!store_was_ingested(checker->store, name, error) && !*error)
            check_spool_entry(checker, name);
    check_blobs(checker);
    g_autoptr(GPtrArray) projects = store_projects(checker->store, error);
    FOR_EACH (const Project, project, projects)
        check_history(checker, project);
    check_caches(checker, caches);
    if (checker->repairs) {
        blobs_sync(checker->home, error);
        store_commit(checker->store, error);
    }
}

static void check_copy(const Checker *checker, GError **error) {
    bool is_damaged = store_copy_is_damaged(checker->home, checker->home_path);
    bool is_saved =
        checker->repairs && store_save_copy(checker->home, checker->home_path, NULL, error);
    if (is_damaged)
        checker_report(checker, is_saved ? DAMAGE_REPAIRED : DAMAGE_REMAINS,
                       "the copy of the store is damaged");
}

/* Reports and removes the damage log. If damage remains, it begins a new log, which keeps the
 * daemon from deleting anything. */
static void take_over_log(int home, GPtrArray *damages) {
    damage_take_log(home, damages);
    FOR_EACH (const Damage, damage, damages)
        if (damage->outcome == DAMAGE_REMAINS)
            damage_note(home, DAMAGE_REMAINS, "`afid fsck` could not repair everything");
}

GPtrArray *fsck_run(int home, const char *home_path, StoreAccess access, const FsckCache *caches,
                    GError **error) {
    g_autoptr(GPtrArray) damages = g_ptr_array_new_with_free_func((GDestroyNotify)damage_free);
    g_autoptr(GError) trouble = NULL;
    Checker checker = {home, home_path, NULL, access == STORE_WRITE, damages, &trouble};
    g_autoptr(Store) store = checker.store =
        (checker.repairs ? open_for_repairs : open_for_checking)(&checker, &trouble);
    if (store && !trouble)
        check_contents(&checker, caches, &trouble);
    if (!trouble)
        check_copy(&checker, &trouble);
    if (error_is(trouble, AFID_ERROR_NEWER)) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return NULL;
    }
    if (trouble)
        checker_report(&checker, DAMAGE_REMAINS, "%s", trouble->message);
    if (checker.repairs)
        take_over_log(home, damages);
    return g_steal_pointer(&damages);
}
