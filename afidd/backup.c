/* Copies the store in a thread, soon after it has changed. A large store is copied less often, so
 * that copying takes no more than a small share of the time. */
#include "daemon.h"

#include "project/quota.h"

enum {
    DELAY_MS = 1000, /* the replays that follow a change come first */
    REST_FACTOR = 100,
    MAX_REST_S = 600,
};

void backup_start(Daemon *daemon) {
    daemon->backup.changes = store_copy_changes(daemon->storage.home_path);
}

static bool is_outdated(const Daemon *daemon) {
    return store_changes(daemon->storage.store, store_pending(daemon->storage.store)) !=
           daemon->backup.changes;
}

static void report(Daemon *daemon, const GError *error) {
    daemon_log("the store is not copied: %s", error->message);
    if (error->code == AFID_ERROR_DAMAGED)
        lifetime_recover_store(daemon);
}

/* After a failure, the next change of the store brings the next attempt. */
static gboolean on_done(gpointer data) {
    Backup *backup = data;
    Daemon *daemon = g_thread_join(g_steal_pointer(&backup->thread));
    int64_t now = clock_now(CLOCK_MONOTONIC);
    backup->earliest = now + MIN(REST_FACTOR * (now - backup->started), MAX_REST_S * NS_PER_S);
    if (backup->error)
        report(daemon, backup->error);
    g_clear_error(&backup->error);
    daemon->space.has_changed = true;
    daemon_advance(daemon);
    return G_SOURCE_REMOVE;
}

static gpointer work(gpointer data) {
    Daemon *daemon = data;
    Backup *backup = &daemon->backup;
    store_save_copy(daemon->storage.home, daemon->storage.home_path, &backup->cancelled,
                    &backup->error);
    g_idle_add(on_done, backup);
    return daemon;
}

bool backup_has_work(const Daemon *daemon) {
    return daemon->backup.thread ||
           (is_outdated(daemon) && !quota_is_exhausted(daemon->storage.home));
}

void backup_review(Daemon *daemon) {
    Backup *backup = &daemon->backup;
    if (backup->thread || !backup_has_work(daemon))
        return;
    int64_t now = clock_now(CLOCK_MONOTONIC);
    backup->due = backup->due ? backup->due : MAX(now + DELAY_MS * NS_PER_MS, backup->earliest);
    bool is_awaited =
        server_has_waiter(daemon, WAIT_FOR_PACKING) && !daemon->prover && daemon->running->len == 0;
    if (now < backup->due && !is_awaited) {
        daemon_advance_later(daemon, (unsigned)((backup->due - now) / NS_PER_MS) + 1);
        return;
    }
    *backup = (Backup){
        .changes = store_changes(daemon->storage.store, store_pending(daemon->storage.store)),
        .started = now};
    backup->thread = g_thread_new("backup", work, daemon);
}

void backup_stop(Daemon *daemon) {
    Backup *backup = &daemon->backup;
    if (!backup->thread)
        return;
    backup->cancelled = true;
    g_thread_join(g_steal_pointer(&backup->thread));
    g_idle_remove_by_data(backup);
    g_clear_error(&backup->error);
    backup_start(daemon);
}

bool backup_now(Daemon *daemon, GError **error) {
    backup_stop(daemon);
    int64_t changes = store_changes(daemon->storage.store, store_pending(daemon->storage.store));
    if (changes != store_copy_changes(daemon->storage.home_path) &&
        !store_save_copy(daemon->storage.home, daemon->storage.home_path, NULL, error))
        return false;
    daemon->backup = (Backup){.changes = changes, .earliest = daemon->backup.earliest};
    return true;
}
