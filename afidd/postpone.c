/* A project whose history cannot be written, or a fault whose stored files are damaged, is passed
 * over. Nothing about it is recorded in the store, so all goes on as usual once it is repaired. */
#include "daemon.h"

#include "store/fsck/damage.h"
#include "store/projects.h"

enum {
    RETRY_MS = 5000
};

void postpone_start(Daemon *daemon) {
    daemon->postponed = (Postponed){.blocked = table_new(g_free),
                                    .entries = table_new(NULL),
                                    .synced = table_new(NULL),
                                    .damaged = table_new(g_free)};
}

void postpone_project(Daemon *daemon, const char *root, const GError *why) {
    Postponed *postponed = &daemon->postponed;
    postponed->has_blocked = true;
    if (g_hash_table_contains(postponed->blocked, root))
        return;
    daemon_log("%s", why->message);
    g_hash_table_insert(postponed->blocked, g_strdup(root), g_strdup(why->message));
    postponed->retry = clock_now(CLOCK_MONOTONIC) + RETRY_MS * NS_PER_MS;
    daemon_advance_later(daemon, RETRY_MS);
}

void postpone_sync(Daemon *daemon, const GPtrArray *names) {
    FOR_EACH (const char, name, names)
        if (set_add(daemon->postponed.synced, name))
            spool_sync(daemon->storage.home, name);
}

void postpone_entries(Daemon *daemon, const GPtrArray *names) {
    FOR_EACH (const char, name, names)
        set_add(daemon->postponed.entries, name);
    postpone_sync(daemon, names);
}

void postpone_retry(Daemon *daemon) {
    g_hash_table_remove_all(daemon->postponed.blocked);
    g_hash_table_remove_all(daemon->postponed.entries);
    daemon->postponed.retry = 0;
}

void postpone_fault(Daemon *daemon, int64_t id, const char *damage) {
    Store *store = daemon->storage.store;
    daemon_log("%s", damage);
    damage_note(daemon->storage.home, DAMAGE_REMAINS, "a fault's stored files cannot be read");
    store_postpone(store, id);
    g_autoptr(Fault) fault = store_fault(store, id, store_pending(store));
    g_autoptr(Project) project =
        fault ? store_project(store, fault->project, store_pending(store)) : NULL;
    if (project)
        g_hash_table_replace(daemon->postponed.damaged, g_strdup(project->root),
                             g_strdup_printf("a fault has to wait for `afid fsck`: %s", damage));
}

void postpone_resume_faults(Daemon *daemon) {
    store_resume_all(daemon->storage.store);
    g_hash_table_remove_all(daemon->postponed.damaged);
}

const char *postpone_reason(const Daemon *daemon, const char *folder) {
    GHashTable *tables[] = {daemon->postponed.blocked, daemon->postponed.damaged};
    if (g_hash_table_size(tables[0]) + g_hash_table_size(tables[1]) == 0)
        return NULL;
    g_autoptr(Project) project =
        folder ? projects_find(daemon->storage.store, folder, store_pending(daemon->storage.store))
               : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        FOR_EACH_ENTRY (root, const char, reason, tables[i])
            if (!project || strcmp(project->root, root) == 0)
                return reason;
    return NULL;
}
