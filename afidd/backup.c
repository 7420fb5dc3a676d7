#include "backup.h"

#include "project/quota.h"

enum {
    DELAY_S = 1,       /* so that the replays which follow a change come first */
    REST_FACTOR = 100, /* the pause after a copy, in multiples of the time that it took */
    MAX_REST_S = 600,
};

void backup_init(Backup *backup, Worker *worker) {
    *backup = (Backup){.worker = worker, .changes = store_copy_changes(worker->home_path)};
}

/* After a failure, the next attempt comes with the next change of the store. */
static gboolean on_done(gpointer data) {
    Backup *backup = data;
    g_thread_join(g_steal_pointer(&backup->thread));
    int64_t now = clock_now(CLOCK_MONOTONIC);
    backup->earliest = now + MIN(REST_FACTOR * (now - backup->started), MAX_REST_S * NS_PER_S);
    g_autoptr(GError) error = g_steal_pointer(&backup->error);
    if (error)
        g_message("the store is not copied: %s", error->message);
    if (error_is(error, AFID_ERROR_DAMAGED))
        worker_leave_to_recover(backup->worker);
    backup->worker->must_measure = true;
    worker_wake(backup->worker, 0);
    return G_SOURCE_REMOVE;
}

static gpointer run(gpointer data) {
    Backup *backup = data;
    store_save_copy(backup->worker->home, backup->worker->home_path, &backup->is_cancelled,
                    &backup->error);
    g_idle_add(on_done, backup);
    return NULL;
}

bool backup_has_work(const Backup *backup, GError **error) {
    return backup->thread || (store_changes(backup->worker->store, error) != backup->changes &&
                              !*error && !quota_is_exhausted(backup->worker->home));
}

void backup_start(Backup *backup, bool at_once, GError **error) {
    if (backup->thread || !backup_has_work(backup, error))
        return;
    int64_t now = clock_now(CLOCK_MONOTONIC);
    backup->due = backup->due ? backup->due : MAX(now + DELAY_S * NS_PER_S, backup->earliest);
    if (now < backup->due && !at_once) {
        worker_wake(backup->worker, backup->due - now);
        return;
    }
    int64_t changes = store_changes(backup->worker->store, error);
    if (*error)
        return;
    *backup = (Backup){.worker = backup->worker, .changes = changes, .started = now};
    backup->thread = g_thread_new("backup", run, backup);
}

void backup_stop(Backup *backup) {
    if (!backup->thread)
        return;
    backup->is_cancelled = true;
    g_thread_join(backup->thread);
    g_idle_remove_by_data(backup);
    g_clear_error(&backup->error);
    backup_init(backup, backup->worker);
}

bool backup_now(Backup *backup) {
    const Worker *worker = backup->worker;
    backup_stop(backup);
    g_autoptr(GError) error = NULL;
    int64_t changes = store_changes(worker->store, &error);
    if (!error && changes != store_copy_changes(worker->home_path))
        store_save_copy(worker->home, worker->home_path, NULL, &error);
    if (error)
        return false;
    backup->changes = changes;
    backup->due = 0;
    return true;
}
