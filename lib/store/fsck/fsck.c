#include "store/fsck/fsck_parts.h"

#include "monitor/home/home.h"
#include "store/blobs.h"
#include "util/files.h"

void audit_report(const Audit *audit, DamageOutcome outcome, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Damage *damage = damage_new();
    *damage =
        (Damage){g_strdup_vprintf(format, arguments), audit->repairs ? outcome : DAMAGE_REMAINS};
    va_end(arguments);
    g_ptr_array_add(audit->damages, damage);
}

static void report_rows(void *audit, const char *what, bool is_repaired) {
    audit_report(audit, is_repaired ? DAMAGE_REPAIRED : DAMAGE_REMAINS, "%s", what);
}

/* Not one that is left from forgetting a project, or from taking in a project's first entry. */
static bool has_unknown_history(const Audit *audit, Store *store) {
    g_autoptr(GPtrArray) entries = spool_list(audit->home);
    g_autoptr(GPtrArray) names = folder_names(audit->home, HOME_HISTORIES);
    int64_t highest = store_highest_project(store, store_pending(store)) + (entries->len > 0);
    FOR_EACH (const char, name, names)
        if (g_ascii_strtoll(name, NULL, 10) > highest)
            return true;
    return false;
}

static Store *open_for_checking(const Audit *audit, GError **error) {
    g_autoptr(Store) store = store_open_home(audit->home_path, STORE_READ, error);
    if (!store || !store_is_intact(store, error))
        return NULL;
    if (has_unknown_history(audit, store))
        audit_report(audit, DAMAGE_REMAINS, "a history belongs to no project");
    if (store_changes_file_is_damaged(audit->home_path))
        audit_report(audit, DAMAGE_REMAINS, HOME_STORE_CHANGES " is damaged");
    return g_steal_pointer(&store);
}

static Store *open_for_repairs(const Audit *audit, GError **error) {
    bool lacked_count = store_changes_file_is_damaged(audit->home_path);
    g_autoptr(Store) store =
        recovery_open_store(audit->home, audit->home_path, CHECK_ALL_PAGES, error);
    if (!store)
        return NULL;
    if (lacked_count)
        audit_report(audit, DAMAGE_REPAIRED, HOME_STORE_CHANGES " was damaged");
    if (!has_unknown_history(audit, store))
        return g_steal_pointer(&store);
    g_clear_pointer(&store, store_close);
    return recovery_restore_store(audit->home, audit->home_path, error)
               ? store_open_home(audit->home_path, STORE_WRITE, error)
               : NULL;
}

static void audit_entry(const Audit *audit, const char *name) {
    g_autoptr(GError) error = NULL;
    g_autoptr(SpoolReader) reader =
        (audit->repairs ? recovery_open_entry : spool_open)(audit->home, name, &error);
    SpoolDamage damage = reader ? spool_examine(reader) : (SpoolDamage){0};
    g_autofree char *path = g_build_filename(HOME_SPOOL, name, NULL);
    /* It may have been taken in meanwhile, or set aside. */
    if ((damage.restorable + damage.lost > 0 || (error && error->code != AFID_ERROR_NEWER)) &&
        stamp_of_path(audit->home, path, 0).mode)
        audit_report(audit, DAMAGE_REMAINS, "%s: %s", path,
                     error ? error->message : "copies of its files are damaged");
}

static void audit_files(const Audit *audit, const FsckCache *caches, GError **error) {
    if (audit->repairs)
        store_begin(audit->store, store_pending(audit->store));
    store_examine(audit->store, audit->repairs ? STORE_WRITE : STORE_READ, report_rows,
                  (void *)audit, store_pending(audit->store));
    g_autoptr(GPtrArray) entries = spool_list(audit->home);
    FOR_EACH (const char, name, entries)
        if (!store_was_ingested(audit->store, name, store_pending(audit->store)))
            audit_entry(audit, name);
    audit_blobs(audit);
    g_autoptr(GPtrArray) projects = store_projects(audit->store, store_pending(audit->store));
    FOR_EACH (const Project, project, projects)
        audit_history(audit, project);
    audit_caches(audit, caches);
    if (audit->repairs)
        blobs_sync(audit->home, error);
    (audit->repairs ? store_commit : store_check)(audit->store, error);
}

static void audit_copy(const Audit *audit, GError **error) {
    bool is_damaged = store_copy_is_damaged(audit->home, audit->home_path);
    bool is_saved = audit->repairs && store_save_copy(audit->home, audit->home_path, NULL, error);
    if (is_damaged)
        audit_report(audit, is_saved ? DAMAGE_REPAIRED : DAMAGE_REMAINS,
                     "the copy of the store is damaged");
}

static void settle_log(int home, GPtrArray *damages) {
    damage_take_log(home, damages);
    FOR_EACH (const Damage, damage, damages)
        if (damage->outcome == DAMAGE_REMAINS)
            damage_note(home, DAMAGE_REMAINS, "`afid fsck` could not repair everything");
}

GPtrArray *fsck_run(int home, const char *home_path, StoreAccess access, const FsckCache *caches,
                    GError **error) {
    g_autoptr(GPtrArray) damages = g_ptr_array_new_with_free_func((GDestroyNotify)damage_free);
    g_autoptr(GError) trouble = NULL;
    Audit audit = {home, home_path, NULL, access == STORE_WRITE, damages};
    g_autoptr(Store) store = audit.store =
        (audit.repairs ? open_for_repairs : open_for_checking)(&audit, &trouble);
    if (store)
        audit_files(&audit, caches, &trouble);
    if (!trouble)
        audit_copy(&audit, &trouble);
    if (trouble && trouble->code == AFID_ERROR_NEWER) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return NULL;
    }
    if (trouble)
        audit_report(&audit, DAMAGE_REMAINS, "%s", trouble->message);
    if (audit.repairs)
        settle_log(home, damages);
    return g_steal_pointer(&damages);
}
