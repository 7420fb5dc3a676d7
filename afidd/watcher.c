#include "watcher.h"

#include "faults/control/control.h"
#include "monitor/eventlog/run_folder.h"
#include "monitor/home/home.h"
#include "monitor/home/passes.h"
#include "monitor/home/running.h"
#include "project/workspace.h"

#include <glib-unix.h>
#include <sys/inotify.h>

enum {
    SPOOL_WATCH = 1, /* the first watch that inotify gives out */
    SETTLE_MS = 300, /* for a linker or an editor to finish */
    POLL_MS = 1000,
};

static bool program_was_replaced(void) {
    char path[PATH_MAX] = "";
    Stamp own = stamp_of_path(AT_FDCWD, "/proc/self/exe", 0);
    Stamp installed = home_helper(CONTROL_DAEMON, path) ? stamp_of_path(AT_FDCWD, path, 0) : own;
    return !stamp_same_file(&own, &installed);
}

static gboolean on_timer(gpointer data) {
    Watcher *watcher = data;
    Worker *worker = watcher->worker;
    watcher->timer = 0;
    worker->life->has_unwatched_code = true;
    if (program_was_replaced())
        worker_leave(worker, LEAVING_UPGRADED);
    if (faccessat(worker->home, HOME_SPOOL, F_OK, 0) < 0)
        worker_leave(worker, LEAVING_STOPPED);
    worker_wake(worker, 0);
    return G_SOURCE_REMOVE;
}

static void look_again(Watcher *watcher, unsigned milliseconds) {
    g_clear_handle_id(&watcher->timer, g_source_remove);
    watcher->timer = g_timeout_add(milliseconds, on_timer, watcher);
}

static gboolean on_events(int fd, GIOCondition condition G_GNUC_UNUSED, gpointer data) {
    Watcher *watcher = data;
    _Alignas(struct inotify_event) char events[1 << 14];
    ssize_t size = read(fd, events, sizeof events);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (struct inotify_event *)(events + at);
        at += (ssize_t)(sizeof *event + event->len);
        if (event->wd == SPOOL_WATCH && (event->mask & (IN_DELETE_SELF | IN_IGNORED)))
            worker_leave(watcher->worker, LEAVING_STOPPED); /* AFID_HOME is being deleted */
        if (event->wd == SPOOL_WATCH || (event->mask & IN_Q_OVERFLOW))
            worker_wake(watcher->worker, 0);
        if (event->wd != SPOOL_WATCH && (event->len == 0 || event->wd == watcher->passes_watch ||
                                         g_hash_table_contains(watcher->code_names, event->name)))
            look_again(watcher, SETTLE_MS);
    }
    return G_SOURCE_CONTINUE;
}

void watcher_init(Watcher *watcher, Worker *worker) {
    *watcher = (Watcher){.worker = worker,
                         .inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
                         .code_names = table_new(NULL)};
    g_autofree char *spool = g_build_filename(worker->home_path, HOME_SPOOL, NULL);
    if (inotify_add_watch(watcher->inotify, spool, IN_MOVED_TO | IN_DELETE_SELF) == SPOOL_WATCH)
        g_unix_fd_add(watcher->inotify, G_IO_IN, on_events, watcher);
    else
        fd_clear(&watcher->inotify);
    inotify_add_watch(watcher->inotify, "/proc/self/exe", IN_ATTRIB | IN_MOVE_SELF);
}

void watcher_watch_passes(Watcher *watcher, bool is_wanted) {
    g_autofree char *passes = g_build_filename(watcher->worker->home_path, PASSES_FOLDER, NULL);
    if (is_wanted && watcher->passes_watch <= 0) {
        watcher->passes_watch = inotify_add_watch(watcher->inotify, passes, IN_CLOSE_WRITE);
    } else if (!is_wanted && watcher->passes_watch > 0) {
        inotify_rm_watch(watcher->inotify, watcher->passes_watch);
        watcher->passes_watch = 0;
    }
}

/* If the folder is gone, this watches the nearest one above it, to see when it comes back. */
static void watch_folder(Watcher *watcher, const char *folder) {
    enum {
        EVENTS = IN_CLOSE_WRITE | IN_MOVE | IN_DELETE | IN_CREATE | IN_ATTRIB | IN_MOVE_SELF
    };
    if (inotify_add_watch(watcher->inotify, folder, EVENTS | IN_MASK_ADD) >= 0)
        return;
    watcher->lacks_watches |= errno == ENOSPC || errno == ENOMEM;
    g_autofree char *parent = errno == ENOENT ? g_path_get_dirname(folder) : NULL;
    if (!parent || workspace_is_wide(parent))
        return;
    set_add(watcher->code_names, path_name(folder));
    watch_folder(watcher, parent);
}

/* Returns a table from the id of each project to the set of the places of its cases' code. */
static GHashTable *watch_places(Watcher *watcher, const GPtrArray *wanted) {
    GHashTable *projects =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) folders = table_new(NULL);
    watcher->lacks_watches = false;
    watcher->has_places = wanted->len > 0;
    FOR_EACH (const Artifact, code, wanted) {
        GHashTable *places = g_hash_table_lookup(projects, GSIZE_TO_POINTER(code->project));
        if (!places)
            g_hash_table_insert(projects, GSIZE_TO_POINTER(code->project),
                                places = table_new(NULL));
        g_autofree char *folder = g_path_get_dirname(code->place);
        set_add(places, code->place);
        set_add(watcher->code_names, path_name(code->place));
        if (set_add(folders, folder))
            watch_folder(watcher, folder);
    }
    return projects;
}

/* A wrapper that was killed has left its run's folder behind. */
static void remove_dead_runs(int home) {
    FOR_EACH_IN_FOLDER (run, home, RUNS_FOLDER) {
        g_autofree char *folder = g_build_filename(RUNS_FOLDER, run, NULL);
        if (!running_any(home, g_ascii_strtoll(run, NULL, 10), 1))
            tree_remove(home, folder);
    }
}

/* Returns whether that code has to be checked again. */
static bool check_code(Watcher *watcher, const Project *project, GHashTable *places) {
    Worker *worker = watcher->worker;
    CodeCheck result = intake_check_code(worker->intake, project, places);
    if (result == CODE_CHECK_BUILDING)
        look_again(watcher, SETTLE_MS);
    if (result == CODE_CHECK_STORED || result == CODE_CHECK_BLOCKED) {
        worker->must_measure = true;
        worker->last_busy = clock_now(CLOCK_MONOTONIC);
    }
    return result == CODE_CHECK_BUILDING || result == CODE_CHECK_BLOCKED;
}

static void check_projects(Watcher *watcher, GHashTable *projects, GError **error) {
    Worker *worker = watcher->worker;
    remove_dead_runs(worker->home);
    bool must_check_again = false;
    GHashTableIter at;
    g_hash_table_iter_init(&at, projects);
    for (gpointer id, places; g_hash_table_iter_next(&at, &id, &places);) {
        g_autoptr(Project) project =
            store_project(worker->store, (int64_t)GPOINTER_TO_SIZE(id), error);
        must_check_again |= project && check_code(watcher, project, places);
    }
    worker->life->has_unwatched_code = must_check_again || *error;
}

void watcher_check(Watcher *watcher, GError **error) {
    Worker *worker = watcher->worker;
    if (worker->must_rewatch || worker->life->has_unwatched_code) {
        g_autoptr(GPtrArray) wanted = store_wanted_places(worker->store, error);
        if (*error)
            return;
        worker->must_rewatch = false;
        g_autoptr(GHashTable) projects = watch_places(watcher, wanted);
        if (worker->life->has_unwatched_code)
            check_projects(watcher, projects, error);
    }
    if ((watcher->inotify < 0 || watcher->lacks_watches) && !watcher->timer)
        look_again(watcher, POLL_MS);
}
