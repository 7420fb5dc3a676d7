#include "fsck_parts.h"

const char *const aftermath_names[] = {"remains", "repaired", "lost", NULL};

DEFINE_RECORD(Damage, damage, FIELD(Damage, what, NAME),
              FIELD_OF(Damage, aftermath, CHOICE, aftermath_names));

void audit_report(const Audit *audit, Aftermath aftermath, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Damage *damage = damage_new();
    *damage =
        (Damage){g_strdup_vprintf(format, arguments), audit->repairs ? aftermath : DAMAGE_REMAINS};
    va_end(arguments);
    g_ptr_array_add(audit->damages, damage);
}

static void report_rows(void *audit, const char *what, bool is_repaired) {
    audit_report(audit, is_repaired ? DAMAGE_REPAIRED : DAMAGE_REMAINS, "%s", what);
}

static void audit_files(const Audit *audit, GError **error) {
    if (audit->repairs)
        store_begin(audit->store);
    audit_blobs(audit);
    g_autoptr(GPtrArray) projects = store_projects(audit->store);
    FOR_EACH (const Project, project, projects)
        audit_history(audit, project);
    (audit->repairs ? store_commit : store_check)(audit->store, error);
}

GPtrArray *fsck_run(int home, const char *home_path, StoreAccess access, GError **error) {
    g_autoptr(GPtrArray) damages = g_ptr_array_new_with_free_func((GDestroyNotify)damage_free);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Store) store = store_open(home_path, access, &trouble);
    Audit audit = {home, home_path, store, access == STORE_WRITE, damages};
    if (store && store_examine(store, access, report_rows, &audit))
        audit_files(&audit, &trouble);
    if (trouble && trouble->code == AFID_ERROR_NEWER) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return NULL;
    }
    if (trouble)
        audit_report(&audit, DAMAGE_REMAINS, "%s", trouble->message);
    return g_steal_pointer(&damages);
}
