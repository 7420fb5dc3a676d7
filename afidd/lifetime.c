/* When the daemon leaves of its own accord, and how the next one gets started. */
#include "daemon.h"

#include "faults/control/control.h"
#include "monitor/home/home.h"
#include "store/fsck/damage.h"

#include <fcntl.h>
#include <sysexits.h>
#include <unistd.h>

static void leave(Daemon *daemon, Leaving why) {
    daemon->lifetime.leaving = why;
    g_main_loop_quit(daemon->loop);
}

/* Whatever has to be done later has a timer. */
static bool has_duties(const Daemon *daemon) {
    return daemon->later || daemon->trouble || daemon->waiters->len > 0 ||
           daemon->running->len > 0 || daemon->gatherings->len > 0 || daemon->prover ||
           packer_has_work(daemon) || daemon->courier.pid || daemon->backup.thread;
}

static gboolean on_timer(gpointer data) {
    ((Daemon *)data)->lifetime.timer = 0;
    lifetime_review(data);
    return G_SOURCE_REMOVE;
}

void lifetime_review(Daemon *daemon) {
    Lifetime *lifetime = &daemon->lifetime;
    g_clear_handle_id(&lifetime->timer, g_source_remove);
    if (lifetime->stays || has_duties(daemon))
        return;
    g_autoptr(Settings) settings = settings_load(NULL);
    int64_t idle = clock_now(CLOCK_MONOTONIC) - MAX(daemon->last_busy, lifetime->last_request);
    int64_t left = MAX(settings->idle_time, NS_PER_S) - idle;
    if (left <= 0)
        leave(daemon, LEAVING_IDLE);
    else
        lifetime->timer =
            g_timeout_add((guint)MIN(left / NS_PER_MS + 1, G_MAXINT), on_timer, daemon);
}

void lifetime_check_program(Daemon *daemon) {
    char path[PATH_MAX] = "";
    Stamp own = stamp_of_path(AT_FDCWD, "/proc/self/exe", 0);
    Stamp installed = home_helper(CONTROL_DAEMON, path) ? stamp_of_path(AT_FDCWD, path, 0) : own;
    if (!stamp_same_file(&own, &installed))
        leave(daemon, LEAVING_UPGRADED);
}

void lifetime_recover_store(Daemon *daemon) {
    damage_note(daemon->storage.home, DAMAGE_REMAINS, "the store is damaged");
    /* Without the note, the next daemon would not look for the damage. */
    if (damage_is_unexplained(daemon->storage.home))
        leave(daemon, LEAVING_TO_RECOVER);
}

int lifetime_end(const Daemon *daemon, int lock) {
    int home = daemon->storage.home;
    Leaving why = daemon->lifetime.leaving;
    /* Saved scripts go unseen from now on, and an upgrade may have cut work short. */
    if (why == LEAVING_UPGRADED || (why == LEAVING_IDLE && daemon->watcher.has_places))
        home_write_file(home, HOME_ASLEEP, "", 0);
    if (why == LEAVING_IDLE || (why == LEAVING_TO_RECOVER && !daemon->lifetime.stays)) {
        /* A recorder that has just seen the lock counts on its holder. */
        close(lock);
        if (why == LEAVING_TO_RECOVER || ingest_has_work(daemon))
            control_start_daemon(home, daemon->storage.home_path, NULL);
    }
    return why == LEAVING_UPGRADED || why == LEAVING_TO_RECOVER ? EX_TEMPFAIL : 0;
}
