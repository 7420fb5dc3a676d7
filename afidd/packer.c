/* Packs one history at a time, in a process of its own and at idle priority. */
#include "daemon.h"

#include "project/quota.h"
#include "store/fsck/damage.h"

#include <sys/wait.h>
#include <unistd.h>

void packer_consider(Daemon *daemon, int64_t project, History *history) {
    if (history_is_loose(history))
        g_hash_table_add(daemon->packer.due, GSIZE_TO_POINTER(project));
}

void packer_consider_all(Daemon *daemon) {
    g_autoptr(GPtrArray) projects =
        store_projects(daemon->storage.store, store_pending(daemon->storage.store));
    FOR_EACH (const Project, project, projects)
        g_hash_table_add(daemon->packer.due, GSIZE_TO_POINTER(project->id));
    string_replace(&daemon->packer.trouble, NULL);
}

/* Takes `why`. A history that is not packed is still whole, so nothing else is held up. */
static void give_up(Packer *packer, char *why) {
    daemon_log("%s", why);
    string_replace(&packer->trouble, why);
}

static void on_packed(GPid pid, int status, gpointer data) {
    (void)pid;
    Daemon *daemon = data;
    daemon->packer.pid = 0;
    quota_recount(daemon->storage.home);
    if (status != 0)
        give_up(&daemon->packer,
                g_strdup_printf("git cannot pack a history; see %s/daemon.log, and run `afid fsck`",
                                daemon->storage.home_path));
    daemon_advance(daemon);
}

void packer_start(Daemon *daemon) {
    Packer *packer = &daemon->packer;
    if (packer_has_work(daemon) && damage_is_unexplained(daemon->storage.home))
        g_hash_table_remove_all(packer->due);
    GHashTableIter at;
    g_hash_table_iter_init(&at, packer->due);
    for (gpointer project; !packer->pid && g_hash_table_iter_next(&at, &project, NULL);) {
        g_hash_table_iter_remove(&at);
        g_autoptr(GError) error = NULL;
        g_autoptr(History) history = history_open(
            daemon->storage.home_path, (int64_t)GPOINTER_TO_SIZE(project), HISTORY_WRITE, &error);
        packer->pid = history ? history_start_packing(history, idle_step_back, &error) : 0;
        if (packer->pid)
            packer->watch = g_child_watch_add(packer->pid, on_packed, daemon);
        else
            give_up(packer, g_strdup(error->message));
    }
}

bool packer_has_work(const Daemon *daemon) {
    return daemon->packer.pid || g_hash_table_size(daemon->packer.due) > 0;
}

void packer_stop(Daemon *daemon) {
    Packer *packer = &daemon->packer;
    if (!packer->pid)
        return;
    g_source_remove(packer->watch);
    if (kill(-packer->pid, SIGKILL) == 0)
        waitpid(packer->pid, NULL, 0);
    packer->pid = 0;
}
