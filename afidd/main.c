/* `afidd`: the daemon of one AFID_HOME, and the only process that writes its store and histories.
 *
 * The main thread handles signals and the socket (server.h). It never touches the store or runs
 * git, so it is always ready for a new client or for a request to stop.
 *
 * The worker thread owns the store, and makes all changes one after the other (worker.h). That can
 * take seconds, as for the first revision of a large tree. scheduler.h says what it does when.
 *
 * Replays, proofs and copying the store run in further threads, and packing and uploads in child
 * processes. They only read the store, and hand their results to the worker.
 *
 * Threads pass work to each other as sources of a GMainContext. The main thread has a context of
 * its own, and the worker runs GLib's default one. */
#include "daemon_log.h"
#include "requests.h"

#include "faults/control/control.h"
#include "monitor/home/home.h"
#include "store/fsck/damage.h"
#include "util/sync.h"

#include <glib-unix.h>
#include <malloc.h>
#include <sysexits.h>

enum {
    STOP_GRACE_MS = 1000, /* for the worker to finish what it is doing */
};

typedef struct {
    GMainLoop *loop; /* of the main thread */
    Scheduler *scheduler;
    atomic_bool worker_is_closing;
} Daemon;

/* Takes `source`. */
static void attach(Daemon *daemon, GSource *source, GSourceFunc callback) {
    g_source_set_callback(source, callback, daemon, NULL);
    g_source_attach(source, g_main_loop_get_context(daemon->loop));
    g_source_unref(source);
}

/* Exiting in the middle of a transaction is as safe as being killed there: the spool entry is still
 * in the spool, and the next daemon takes it in. */
static gboolean on_grace_over(gpointer data) {
    const Daemon *daemon = data;
    if (!daemon->worker_is_closing)
        _exit(0);
    return G_SOURCE_REMOVE;
}

static gboolean stop_worker(gpointer worker) {
    worker_leave(worker, LEAVING_STOPPED);
    return G_SOURCE_REMOVE;
}

static gboolean on_stop(gpointer data) {
    Daemon *daemon = data;
    g_idle_add_full(G_PRIORITY_HIGH, stop_worker, &daemon->scheduler->worker, NULL);
    attach(daemon, g_timeout_source_new(STOP_GRACE_MS), on_grace_over);
    return G_SOURCE_CONTINUE;
}

static void on_request(void *context, const Request *request) {
    Daemon *daemon = context;
    if (g_strcmp0(request->line, CONTROL_STOP) == 0)
        on_stop(daemon);
    else
        requests_queue(daemon->scheduler, request);
}

static gboolean on_worker_done(gpointer data) {
    g_main_loop_quit(((Daemon *)data)->loop);
    return G_SOURCE_REMOVE;
}

static gpointer run_worker(gpointer data) {
    Daemon *daemon = data;
    g_main_loop_run(daemon->scheduler->worker.loop);
    daemon->worker_is_closing = true;
    scheduler_close(daemon->scheduler);
    /* An idle source has a low priority, so the worker's last answers are sent first. */
    attach(daemon, g_idle_source_new(), on_worker_done);
    return NULL;
}

static bool serve(Daemon *daemon, int home, const char *home_path, bool stays, GError **error) {
    /* If there was no scratch folder, AFID_HOME itself is new and has yet to reach the disk. */
    if (mkdirat(home, HOME_SCRATCH, 0700) == 0)
        sync_path(home, "..");
    space_clear_scratch(home, SCRATCH_ALL_UNUSED);
    g_autoptr(Store) store = recovery_open_store(
        home, home_path, damage_is_unexplained(home) ? CHECK_ALL_PAGES : CHECK_HEADER, error);
    if (!store)
        return false;
    unlinkat(home, HOME_ASLEEP, 0);
    g_autoptr(GMainContext) context = g_main_context_new();
    daemon->loop = g_main_loop_new(context, FALSE);
    attach(daemon, g_unix_signal_source_new(SIGTERM), on_stop);
    attach(daemon, g_unix_signal_source_new(SIGINT), on_stop);
    Server *server = server_new(context, on_request, daemon);
    daemon->scheduler = scheduler_new(&(Storage){home, home_path, store}, server, stays, error);
    if (!daemon->scheduler || !server_listen(server, home, error))
        return false;
    GThread *worker = g_thread_new("worker", run_worker, daemon);
    g_main_loop_run(daemon->loop);
    g_thread_join(worker);
    return true;
}

/* Sees to it that another daemon is started when one is needed. Returns the exit status, by which a
 * service manager knows whether to start it. */
static int hand_over(const Scheduler *scheduler, int lock) {
    const Worker *worker = &scheduler->worker;
    Leaving why = worker->leaving;
    /* Saved scripts go unseen from now on, and an upgrade may have cut work short. This file makes
     * even a passing run start the next daemon. */
    if (why == LEAVING_UPGRADED || (why == LEAVING_IDLE && scheduler->watcher.has_places))
        home_write_file(worker->home, HOME_ASLEEP, "", 0);
    if (why == LEAVING_IDLE || (why == LEAVING_TO_RECOVER && !scheduler->stays)) {
        /* A recorder that has seen the lock starts no daemon, so look for its entry after this. */
        close(lock);
        if (why == LEAVING_TO_RECOVER || intake_has_entries(worker->intake))
            control_start_daemon(worker->home, worker->home_path, NULL);
    }
    return why == LEAVING_UPGRADED || why == LEAVING_TO_RECOVER ? EX_TEMPFAIL : 0;
}

int main(int count, char **arguments) {
    umask(077);
    /* malloc_trim cannot give back all free memory of the arenas that threads would get. */
    mallopt(M_ARENA_MAX, 1);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    char named[HOME_PATH_MAX];
    int cause = home_find(named);
    int home = cause ? -cause : home_open(named);
    daemon_log_start(home);
    if (home < 0) {
        g_message("cannot use AFID_HOME: %s", g_strerror(-home));
        return 2;
    }
    bool stays = count > 1 && strcmp(arguments[1], CONTROL_STAY) == 0;
    int lock = control_lock(home);
    if (lock < 0)
        return stays ? EX_TEMPFAIL : 0; /* another daemon was faster */
    static Daemon daemon;
    g_autofree char *home_path = path_resolve(named);
    g_autoptr(GError) error = NULL;
    if (serve(&daemon, home, home_path, stays, &error))
        return hand_over(daemon.scheduler, lock);
    g_message("%s", error->message);
    return 2;
}
