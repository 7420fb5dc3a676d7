#include "packer.h"

#include "job.h"

#include "project/quota.h"
#include "store/fsck/damage.h"

void packer_add_all(Packer *packer, GError **error) {
    g_autoptr(GPtrArray) projects = store_projects(packer->worker->store, error);
    FOR_EACH (const Project, project, projects)
        g_hash_table_add(packer->worker->intake->loose_histories, GSIZE_TO_POINTER(project->id));
    string_replace(&packer->trouble, NULL);
}

/* Takes `why`. A history that is not packed is still whole, so no other work is held up. */
static void give_up(Packer *packer, char *why) {
    g_message("%s", why);
    string_replace(&packer->trouble, why);
}

static void on_packed(GPid pid G_GNUC_UNUSED, int status, gpointer data) {
    Packer *packer = data;
    packer->pid = 0;
    quota_recount(packer->worker->home);
    if (status != 0)
        give_up(packer,
                g_strdup_printf("git cannot pack a history; see %s/daemon.log, and run `afid fsck`",
                                packer->worker->home_path));
    worker_wake(packer->worker, 0);
}

static void pack(Packer *packer, const Project *project) {
    g_autoptr(GError) error = NULL;
    g_autoptr(History) history =
        history_open(packer->worker->home_path, project->id, HISTORY_WRITE, &error);
    packer->pid = history ? history_start_packing(history, job_set_up_child, &error) : 0;
    if (packer->pid)
        packer->watch = g_child_watch_add(packer->pid, on_packed, packer);
    else
        give_up(packer, g_strdup(error->message));
}

void packer_start(Packer *packer, GError **error) {
    GHashTable *due = packer->worker->intake->loose_histories;
    /* Packing deletes files, which `afid fsck` may yet need. */
    if (packer_has_work(packer) && damage_is_unexplained(packer->worker->home))
        g_hash_table_remove_all(due);
    GHashTableIter at;
    g_hash_table_iter_init(&at, due);
    for (gpointer id; !packer->pid && g_hash_table_iter_next(&at, &id, NULL);) {
        g_autoptr(Project) project =
            store_project(packer->worker->store, (int64_t)GPOINTER_TO_SIZE(id), error);
        if (*error)
            return;
        g_hash_table_iter_remove(&at);
        if (project) /* or else it has been forgotten */
            pack(packer, project);
    }
}

bool packer_has_work(const Packer *packer) {
    return packer->pid || g_hash_table_size(packer->worker->intake->loose_histories) > 0;
}

void packer_stop(Packer *packer) {
    if (!packer->pid)
        return;
    g_source_remove(packer->watch);
    job_kill_child(packer->pid);
    packer->pid = 0;
}
