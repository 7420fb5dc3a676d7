/* `afidd`: the daemon of one AFID_HOME. It ingests the spool, replays cases and watches code. */
#include "daemon.h"

#include "faults/control/control.h"
#include "monitor/home/home.h"
#include "store/blobs.h"
#include "store/fsck/damage.h"
#include "util/files.h"
#include "util/log.h"
#include "util/sync.h"
#include "util/text.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

enum {
    NUMBERING_MS = 250,
    AFTER_TROUBLE_MS = 5000,
};

void daemon_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *printable = text_printable_format(format, arguments);
    va_end(arguments);
    g_autofree char *time = text_time(clock_now(CLOCK_REALTIME));
    (void)fprintf(stderr, "%s %s\n", time, printable);
}

static gboolean on_later(gpointer data) {
    ((Daemon *)data)->later = 0;
    daemon_advance(data);
    return G_SOURCE_REMOVE;
}

void daemon_advance_later(Daemon *daemon, unsigned milliseconds) {
    GSource *pending = daemon->later ? g_main_context_find_source_by_id(NULL, daemon->later) : NULL;
    if (pending && g_source_get_ready_time(pending) <=
                       g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND)
        return;
    if (pending)
        g_source_destroy(pending);
    daemon->later = g_timeout_add(milliseconds, on_later, daemon);
}

void daemon_note_damage(Daemon *daemon) {
    g_autofree char *damage = error_take_damage();
    if (damage)
        damage_note(daemon->storage.home, DAMAGE_REMAINS, damage);
    if (store_is_corrupt(daemon->storage.store))
        lifetime_recover_store(daemon);
}

void daemon_meet_trouble(Daemon *daemon, const GError *error) {
    daemon_log("%s", error->message);
    daemon_note_damage(daemon);
    string_replace(&daemon->trouble, g_strdup(error->message));
    server_release_waiters(daemon);
    daemon_advance_later(daemon, AFTER_TROUBLE_MS);
}

bool daemon_commit_with_blobs(Daemon *daemon, GError **error) {
    if (!*error)
        blobs_sync(daemon->storage.home, error);
    return store_commit(daemon->storage.store, error);
}

void daemon_advance(Daemon *daemon) {
    Store *store = daemon->storage.store;
    g_autoptr(GError) error = NULL;
    ingest_spool(daemon);
    space_check(daemon);
    watcher_check(daemon);
    store_begin(store, store_pending(store));
    watcher_watch_passes(daemon, obsolete_check(daemon));
    if (states_give_numbers(daemon))
        daemon_advance_later(daemon, NUMBERING_MS);
    if (store_commit(store, &error)) {
        scheduler_start_trials(daemon);
        idle_start_work(daemon);
        backup_review(daemon);
    }
    daemon_note_damage(daemon);
    if (!store_check(store, &error) || error)
        daemon_meet_trouble(daemon, error);
    server_release_waiters(daemon);
    lifetime_review(daemon);
}

static gboolean on_signal(gpointer loop) {
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

static bool serve(Daemon *daemon, GError **error) {
    int home = daemon->storage.home;
    /* AFID_HOME itself is new then. */
    if (mkdirat(home, HOME_SCRATCH, 0700) == 0)
        sync_path(home, "..");
    space_clear_scratch(daemon, true);
    g_autoptr(Store) store = daemon->storage.store =
        recovery_open_store(home, daemon->storage.home_path,
                            damage_is_unexplained(home) ? CHECK_ALL_PAGES : CHECK_HEADER, error);
    if (!store)
        return false;
    postpone_start(daemon);
    backup_start(daemon);
    unlinkat(home, HOME_ASLEEP, 0);
    watcher_start(daemon);
    g_unix_signal_add(SIGTERM, on_signal, daemon->loop);
    g_unix_signal_add(SIGINT, on_signal, daemon->loop);
    if (!server_start(daemon, error))
        return false;
    daemon_advance_later(daemon, 0);
    g_main_loop_run(daemon->loop);
    packer_stop(daemon);
    courier_stop(daemon);
    prover_stop(daemon);
    scheduler_stop(daemon);
    backup_stop(daemon);
    /* Without a spool, AFID_HOME is being deleted. */
    if (faccessat(home, HOME_SPOOL, W_OK, 0) == 0)
        backup_now(daemon, NULL);
    return true;
}

int main(int count, char **arguments) {
    umask(077);
    log_start();
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    char named[HOME_PATH_MAX];
    int cause = home_find(named);
    int home = cause ? -cause : home_open(named);
    if (home < 0) {
        daemon_log("cannot use AFID_HOME: %s", g_strerror(-home));
        return 2;
    }
    bool stays = count > 1 && strcmp(arguments[1], CONTROL_STAY) == 0;
    int lock = control_lock(home);
    if (lock < 0)
        return stays ? EX_TEMPFAIL : 0; /* another daemon was faster */
    static Daemon daemon;
    daemon = (Daemon){.storage = {home, path_resolve(named), NULL},
                      .loop = g_main_loop_new(NULL, FALSE),
                      .skipped = table_new(NULL),
                      .gatherings = g_ptr_array_new(),
                      .packer.due = g_hash_table_new(NULL, NULL),
                      .space.has_changed = true,
                      .lifetime.stays = stays,
                      .code_changed = true,
                      .last_busy = clock_now(CLOCK_MONOTONIC),
                      .waiters = g_ptr_array_new(),
                      .running = g_ptr_array_new()};
    g_autoptr(GError) error = NULL;
    if (serve(&daemon, &error))
        return lifetime_end(&daemon, lock);
    daemon_log("%s", error->message);
    return 2;
}
