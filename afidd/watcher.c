/* inotify: on the spool, and on the folders of the code that cases run. Events are only hints; stat
 * decides what has changed. */
#include "intake.h"

#include "base/paths.h"
#include "monitor/eventlog/run_folder.h"
#include "monitor/home/home.h"
#include "monitor/home/passes.h"
#include "monitor/home/running.h"
#include "project/quota.h"
#include "project/workspace.h"
#include "store/blobs.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sys/inotify.h>
#include <unistd.h>

enum {
    SPOOL_WATCH = 1, /* the first that inotify gives out */
    QUIET_MS = 300,  /* for a linker or an editor to finish */
    POLL_MS = 1000,  /* without inotify, or with no watches left */
};

static gboolean on_quiet(gpointer data) {
    Daemon *daemon = data;
    daemon->watcher.quiet = 0;
    daemon->code_changed = true;
    lifetime_check_program(daemon);
    if (faccessat(daemon->storage.home, HOME_SPOOL, F_OK, 0) < 0)
        g_main_loop_quit(daemon->loop);
    if (g_main_loop_is_running(daemon->loop))
        daemon_advance(daemon);
    return G_SOURCE_REMOVE;
}

static void look_again(Daemon *daemon, unsigned milliseconds) {
    if (daemon->watcher.quiet)
        g_source_remove(daemon->watcher.quiet);
    daemon->watcher.quiet = g_timeout_add(milliseconds, on_quiet, daemon);
}

static gboolean on_events(int fd, GIOCondition condition, gpointer data) {
    (void)condition;
    Daemon *daemon = data;
    _Alignas(struct inotify_event) char events[1 << 14];
    bool spooled = false;
    ssize_t size = read(fd, events, sizeof events);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (struct inotify_event *)(events + at);
        at += (ssize_t)(sizeof *event + event->len);
        if (event->wd == SPOOL_WATCH && (event->mask & (IN_DELETE_SELF | IN_IGNORED)))
            g_main_loop_quit(daemon->loop); /* AFID_HOME is being deleted */
        spooled |= event->wd <= SPOOL_WATCH;
        if (event->wd != SPOOL_WATCH &&
            (event->len == 0 || event->wd == daemon->watcher.passes_watch ||
             g_hash_table_contains(daemon->watcher.code_names, event->name)))
            look_again(daemon, QUIET_MS);
    }
    if (spooled && g_main_loop_is_running(daemon->loop))
        daemon_advance(daemon);
    return G_SOURCE_CONTINUE;
}

void watcher_start(Daemon *daemon) {
    daemon->watcher.code_names = table_new(NULL);
    g_autofree char *spool = g_build_filename(daemon->storage.home_path, HOME_SPOOL, NULL);
    daemon->watcher.inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (inotify_add_watch(daemon->watcher.inotify, spool, IN_MOVED_TO | IN_DELETE_SELF) ==
        SPOOL_WATCH)
        g_unix_fd_add(daemon->watcher.inotify, G_IO_IN, on_events, daemon);
    else
        fd_clear(&daemon->watcher.inotify);
    inotify_add_watch(daemon->watcher.inotify, "/proc/self/exe", IN_ATTRIB | IN_MOVE_SELF);
}

void watcher_watch_passes(Daemon *daemon, bool is_wanted) {
    g_autofree char *passes = g_build_filename(daemon->storage.home_path, PASSES_FOLDER, NULL);
    if (is_wanted && daemon->watcher.passes_watch <= 0) {
        daemon->watcher.passes_watch =
            inotify_add_watch(daemon->watcher.inotify, passes, IN_CLOSE_WRITE);
    } else if (!is_wanted && daemon->watcher.passes_watch > 0) {
        inotify_rm_watch(daemon->watcher.inotify, daemon->watcher.passes_watch);
        daemon->watcher.passes_watch = 0;
    }
}

/* Those of wrappers that were killed. */
static void clear_dead_stashes(int home) {
    g_autoptr(GPtrArray) runs = folder_names(home, RUNS_FOLDER);
    FOR_EACH (const char, run, runs) {
        g_autofree char *stash = g_build_filename(RUNS_FOLDER, run, NULL);
        if (!running_any(home, g_ascii_strtoll(run, NULL, 10), 1))
            tree_remove(home, stash);
    }
}

bool watcher_sees_build(const Daemon *daemon, int64_t since) {
    int home = daemon->storage.home;
    g_autoptr(GPtrArray) runs = folder_names(home, RUNS_FOLDER);
    FOR_EACH (const char, run, runs) {
        g_autofree char *mark = g_build_filename(RUNS_FOLDER, run, RUN_BUILD_MARK, NULL);
        int64_t started = g_ascii_strtoll(run, NULL, 10);
        if (started >= since && faccessat(home, mark, F_OK, 0) == 0 &&
            running_any(home, started, 1))
            return true;
    }
    return false;
}

/* A wrapped build is changing code now, and its entry will say so exactly. */
static bool is_building(const Daemon *daemon) {
    bool building = watcher_sees_build(daemon, 0);
    return building || ingest_has_work(daemon);
}

static Code *changed_code(Daemon *daemon, const Settings *settings, const char *place,
                          GError **error) {
    g_autoptr(Artifact) known =
        store_artifact_at(daemon->storage.store, place, store_pending(daemon->storage.store));
    Stamp stamp = stamp_of_path(AT_FDCWD, place, 0);
    g_autofree char *version = stamp_version(&stamp);
    if (known && known->kind == CODE_SCRIPT && known->content && stamp.mode == 0) {
        Code *deleted = code_new();
        *deleted = (Code){.path = g_strdup(place), .kind = CODE_SCRIPT};
        return deleted;
    }
    /* A script that a replay looked for has been written. */
    if (!known && path_is_script(place)) {
        known = artifact_new();
        known->kind = CODE_SCRIPT;
    }
    /* An editor empties a file before it writes it, but a new script may be meant to be empty. */
    if (!known || !S_ISREG(stamp.mode) || (stamp.size == 0 && known->content) ||
        g_strcmp0(version, known->version) == 0)
        return NULL;
    g_autofree char *measured = g_build_filename(HOME_MEASURED, version, NULL);
    if (faccessat(daemon->storage.home, measured, F_OK, 0) == 0 ||
        (known->kind == CODE_SCRIPT && settings_excludes(settings, place)))
        return NULL;
    g_autoptr(GBytes) bytes = file_read_steady(AT_FDCWD, place, &stamp);
    g_autoptr(Mask) mask =
        known->kind != CODE_SCRIPT ? intake_load_mask(daemon, known->project) : NULL;
    if (mask)
        mask_bytes(mask, MASK_INPUT, &bytes);
    g_autofree char *hash = bytes ? blobs_put(daemon->storage.home, bytes, error) : NULL;
    /* A linker makes its output executable when it is done. */
    if (!hash || g_strcmp0(hash, known->content) == 0 ||
        (known->kind == CODE_BINARY && (known->mode & ~stamp.mode & S_IXUSR)))
        return NULL;
    Code *code = code_new();
    *code = (Code){.path = g_strdup(place),
                   .kind = known->kind,
                   .mode = stamp.mode & ACCESSPERMS,
                   .content = g_steal_pointer(&hash),
                   .version = stamp_version(&stamp),
                   .modified = stamp.mtime};
    return code;
}

static void check_project(Daemon *daemon, int64_t id, GHashTable *places) {
    Store *store = daemon->storage.store;
    g_autoptr(GPtrArray) changed = g_ptr_array_new_with_free_func((GDestroyNotify)code_free);
    g_autoptr(Project) project = store_project(store, id, store_pending(store));
    if (!project)
        return;
    g_autoptr(Settings) settings = settings_load(project->root);
    g_autofree char *shortage = quota_shortage(
        daemon->storage.home, settings, (DiskUsage){quota_usage(daemon->storage.home).used, 0});
    if (shortage)
        return;
    g_autoptr(GError) error = NULL;
    FOR_EACH_ENTRY (place, void, value, places) {
        Code *code = changed_code(daemon, settings, place, &error);
        if (code)
            g_ptr_array_add(changed, code);
    }
    /* A project that is gone may only have been moved. */
    if ((changed->len == 0 && !error) || !g_file_test(project->root, G_FILE_TEST_IS_DIR))
        return;
    /* Asked after looking, so that no build can have begun in between. */
    if (is_building(daemon)) {
        daemon->code_changed = true;
        look_again(daemon, QUIET_MS);
        return;
    }
    g_auto(Intake) intake = {.daemon = daemon, .error = &error};
    store_begin(store, store_pending(store));
    if (!error && intake_open(&intake, g_strdup(project->root)))
        intake_unseen_code(&intake, changed, NULL, clock_now(CLOCK_REALTIME));
    daemon->space.has_changed = true;
    daemon->last_busy = clock_now(CLOCK_MONOTONIC);
    if (daemon_commit_with_blobs(daemon, &error))
        return;
    daemon->code_changed = true;
    postpone_project(daemon, project->root, error);
}

/* Of a folder that is gone, the nearest one above tells when it is back. */
static void watch_folder(Watcher *watcher, const char *folder) {
    enum {
        EVENTS = IN_CLOSE_WRITE | IN_MOVE | IN_DELETE | IN_CREATE | IN_ATTRIB | IN_MOVE_SELF
    };
    if (inotify_add_watch(watcher->inotify, folder, EVENTS | IN_MASK_ADD) >= 0)
        return;
    watcher->is_blind |= errno == ENOSPC || errno == ENOMEM;
    g_autofree char *parent = errno == ENOENT ? g_path_get_dirname(folder) : NULL;
    if (!parent || workspace_is_wide(parent))
        return;
    set_add(watcher->code_names, path_name(folder));
    watch_folder(watcher, parent);
}

/* By project: the set of its places. */
static GHashTable *watch_places(Daemon *daemon) {
    GHashTable *projects =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) folders = table_new(NULL);
    g_autoptr(GPtrArray) wanted =
        store_wanted_places(daemon->storage.store, store_pending(daemon->storage.store));
    daemon->watcher.is_blind = false;
    daemon->watcher.has_places = wanted->len > 0;
    FOR_EACH (const Artifact, code, wanted) {
        GHashTable *places = g_hash_table_lookup(projects, GSIZE_TO_POINTER(code->project));
        if (!places)
            g_hash_table_insert(projects, GSIZE_TO_POINTER(code->project),
                                places = table_new(NULL));
        g_autofree char *folder = g_path_get_dirname(code->place);
        set_add(places, code->place);
        set_add(daemon->watcher.code_names, strrchr(code->place, '/') + 1);
        if (set_add(folders, folder))
            watch_folder(&daemon->watcher, folder);
    }
    return projects;
}

void watcher_check(Daemon *daemon) {
    g_autoptr(GHashTable) projects =
        daemon->places_changed || daemon->code_changed ? watch_places(daemon) : NULL;
    daemon->places_changed = false;
    if ((daemon->watcher.inotify < 0 || daemon->watcher.is_blind) && !daemon->watcher.quiet)
        look_again(daemon, POLL_MS);
    if (!daemon->code_changed)
        return;
    daemon->code_changed = false;
    clear_dead_stashes(daemon->storage.home);
    GHashTableIter at;
    g_hash_table_iter_init(&at, projects);
    for (gpointer id, places; g_hash_table_iter_next(&at, &id, &places);)
        check_project(daemon, (int64_t)GPOINTER_TO_SIZE(id), places);
}
