#include "overhead/hush.h"

#include "monitor/eventlog/run_folder.h"
#include "monitor/home/home.h"
#include "monitor/home/running.h"
#include "store/store.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* NULL if there is no such file. */
static char *version_at(const char *place) {
    Stamp stamp = stamp_of_path(AT_FDCWD, place, 0);
    return stamp.mode ? stamp_version(&stamp) : NULL;
}

static void add_watched_places(GHashTable *versions, Store *store) {
    g_autoptr(GPtrArray) wanted = store_wanted_places(store, store_pending(store));
    FOR_EACH (const Artifact, code, wanted) {
        g_autoptr(Artifact) known = store_artifact_at(store, code->place, store_pending(store));
        if (known && known->kind != CODE_SCRIPT)
            g_hash_table_insert(versions, g_strdup(code->place), version_at(code->place));
    }
}

static bool leave_mark(int home, const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    mkdirat(home, folder, 0700);
    g_auto(Fd) fd = openat(home, path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return fd >= 0;
}

bool hush_begin(Hush *hush, int home, const char *home_path, GError **error) {
    g_autoptr(Store) store = store_open(home_path, STORE_READ, error);
    if (!store)
        return false;
    int64_t now = clock_now(CLOCK_REALTIME);
    *hush = (Hush){table_new(g_free), home, running_announce(home, now),
                   g_strdup_printf(RUNS_FOLDER "/%020" G_GINT64_FORMAT "-%d", now, getpid())};
    if (!leave_mark(home, hush->stash, RUN_BUILD_MARK))
        return FAIL_ERRNO(error, "cannot write to %s", home_path);
    add_watched_places(hush->versions, store);
    return store_check(store, error);
}

static void drop_marks_but(int home, GHashTable *current) {
    g_autoptr(GPtrArray) names = folder_names(home, HOME_MEASURED);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(HOME_MEASURED, name, NULL);
        if (!g_hash_table_contains(current, name))
            unlinkat(home, path, 0);
    }
}

void hush_end(Hush *hush, GPtrArray *rebuilt) {
    if (!hush->versions)
        return;
    g_autoptr(GHashTable) current = table_new(NULL);
    FOR_EACH_ENTRY (place, const char, before, hush->versions) {
        g_autofree char *version = version_at(place);
        if (version && set_add(current, version) && g_strcmp0(version, before) != 0 &&
            leave_mark(hush->home, HOME_MEASURED, version))
            g_ptr_array_add(rebuilt, g_strdup(place));
    }
    drop_marks_but(hush->home, current);
    tree_remove(hush->home, hush->stash);
    fd_clear(&hush->lock);
    g_clear_pointer(&hush->stash, g_free);
    g_clear_pointer(&hush->versions, g_hash_table_unref);
}
