/* Room is made well before the quota is reached, so that capture need not pause for it.
 *
 * While damage is unexplained, nothing is deleted but what the developer has afid forget. */
#include "daemon.h"

#include "monitor/home/home.h"
#include "project/quota.h"
#include "store/blobs.h"
#include "store/fsck/damage.h"
#include "util/files.h"
#include "util/sync.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>

enum {
    REST_FACTOR = 20, /* measuring takes at most that share of the time */
    DAY_S = 24 * 3600,
    PURGE_AGAIN_MS = 5000,
};

/* Scratch roots are named after the process that uses them, which may be `afid replay`. */
void space_clear_scratch(const Daemon *daemon, bool is_starting) {
    g_autoptr(GPtrArray) names = folder_names(daemon->storage.home, HOME_SCRATCH);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(HOME_SCRATCH, name, NULL);
        int owner = (int)g_ascii_strtoll(name, NULL, 10);
        if (owner > 0 ? kill(owner, 0) < 0 : is_starting)
            tree_remove(daemon->storage.home, path);
    }
}

/* The time of the last recovery of the store whose leftovers are still kept, or 0. */
static int64_t last_recovery(int home) {
    int64_t last = 0;
    g_autoptr(GPtrArray) names = folder_names(home, HOME_DAMAGED);
    FOR_EACH (const char, name, names)
        last = MAX(last, recovery_time_of(name));
    return last;
}

/* Removes what is left of deleted rows, but for blobs from before the time `since`. */
static void sweep(Daemon *daemon, int64_t since, GError **error) {
    backup_stop(daemon);
    space_clear_scratch(daemon, false);
    Store *store = daemon->storage.store;
    g_autoptr(GHashTable) named = store_named_blobs(store, store_pending(store));
    if (store_check(store, error))
        blobs_sweep(daemon->storage.home, named, since);
    quota_drop_sources(daemon->storage.home);
    g_autofree char *built = g_build_filename(daemon->storage.home_path, HOME_BUILT, NULL);
    replay_discard(daemon->storage.home_path, built);
    daemon->space.must_purge = !store_purge(store, store_pending(store));
    store_check(store, error);
    quota_recount(daemon->storage.home);
    daemon->space.has_changed = true;
}

void space_erase(Daemon *daemon, GError **error) {
    int home = daemon->storage.home;
    g_auto(Fd) damaged = openat(home, HOME_DAMAGED, O_PATH | O_DIRECTORY | O_CLOEXEC);
    g_autoptr(GPtrArray) names = folder_names(damaged, ".");
    FOR_EACH (const char, name, names)
        if (recovery_time_of(name))
            folder_empty(damaged, name);
    if (!backup_now(daemon, NULL))
        store_remove_copy(home, error);
    sweep(daemon, INT64_MIN, error);
    /* A power cut must not bring back what the developer is told is gone. */
    if (!sync_file_system(home))
        error_set(error, AFID_ERROR_FAILED, errno, "cannot sync AFID_HOME");
}

/* Only the store says which files are needed, so it is read through first. */
static bool may_delete(Daemon *daemon, GError **error) {
    g_autoptr(GError) trouble = NULL;
    if (!damage_is_unexplained(daemon->storage.home) &&
        store_is_intact(daemon->storage.store, &trouble))
        return true;
    daemon_note_damage(daemon);
    return FAIL(error, "%s",
                trouble && trouble->code != AFID_ERROR_DAMAGED ? trouble->message : DAMAGE_BARS_GC);
}

static GPtrArray *find_expired_damage(int home, int64_t limit) {
    GPtrArray *paths = strings_new();
    g_autoptr(GPtrArray) names = folder_names(home, HOME_DAMAGED);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(HOME_DAMAGED, name, NULL);
        if (stamp_of_path(home, path, 0).ctime < limit)
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}

/* Returns whether anything has gone. */
static bool expire(Daemon *daemon, const Settings *settings, GError **error) {
    Store *store = daemon->storage.store;
    int home = daemon->storage.home;
    int64_t now = clock_now(CLOCK_REALTIME);
    int64_t limit = settings->keeps_all ? 0 : now - settings->keep_unreproduced;
    g_autoptr(GPtrArray) faults = store_expired_faults(store, limit, store_pending(store));
    g_autoptr(GPtrArray) damaged = find_expired_damage(home, limit);
    bool deletes = faults->len + damaged->len > 0;
    if (deletes && !may_delete(daemon, NULL))
        return false;
    store_begin(store, store_pending(store));
    FOR_EACH (const Fault, fault, faults)
        forget_fault(daemon, fault);
    if (!daemon->trouble)
        store_forget_ingested_before(store, now - DAY_S * NS_PER_S, store_pending(store));
    FOR_EACH (const char, path, damaged)
        tree_remove(home, path);
    if (!store_commit(store, error))
        return false;
    if (damaged->len > 0 && last_recovery(home) == 0)
        forget_histories(daemon, error);
    return deletes;
}

static void drop_pins(Daemon *daemon, Pins which, GError **error) {
    store_begin(daemon->storage.store, store_pending(daemon->storage.store));
    store_drop_pins(daemon->storage.store, which, store_pending(daemon->storage.store));
    if (store_commit(daemon->storage.store, error))
        sweep(daemon, last_recovery(daemon->storage.home), error);
}

static void make_room(Daemon *daemon, const Settings *settings, GError **error) {
    int home = daemon->storage.home;
    drop_pins(daemon, PINS_OLD, error);
    DiskUsage tally = quota_usage(home);
    if (tally.used + tally.refused > settings->quota / 4 * 3)
        drop_pins(daemon, PINS_OF_NO_CASE, error);
    daemon->space.floor = quota_usage(home).used;
    daemon->space.refused = tally.refused;
    packer_consider_all(daemon);
}

void space_collect(Daemon *daemon, GError **error) {
    g_autoptr(Settings) settings = settings_load(NULL);
    if (!may_delete(daemon, error))
        return;
    expire(daemon, settings, error);
    make_room(daemon, settings, error);
}

/* Half of the way from what could not be given back last time to the quota. */
static bool is_crowded(const Space *space, const Settings *settings, DiskUsage tally) {
    int64_t floor = MAX(space->floor, settings->quota / 2);
    return tally.used - floor > MAX((settings->quota - floor) / 2, settings->quota / 64) ||
           (tally.refused && tally.refused != space->refused);
}

void space_check(Daemon *daemon) {
    Space *space = &daemon->space;
    int home = daemon->storage.home;
    if (space->must_purge && (space->must_purge = !store_purge(
                                  daemon->storage.store, store_pending(daemon->storage.store))))
        daemon_advance_later(daemon, PURGE_AGAIN_MS);
    if (!space->has_changed)
        return;
    g_autoptr(Settings) settings = settings_load(NULL);
    int64_t now = clock_now(CLOCK_MONOTONIC);
    if (now < space->next_measure && !is_crowded(space, settings, quota_usage(home))) {
        daemon_advance_later(daemon, (unsigned)((space->next_measure - now) / NS_PER_MS) + 1);
        return;
    }
    g_autoptr(GError) error = NULL;
    if (expire(daemon, settings, &error))
        sweep(daemon, last_recovery(home), &error);
    DiskUsage tally = quota_recount(home);
    space->next_measure = now + MAX(REST_FACTOR * (clock_now(CLOCK_MONOTONIC) - now), NS_PER_S);
    space->floor = MIN(space->floor, tally.used);
    if (is_crowded(space, settings, tally) && may_delete(daemon, NULL))
        make_room(daemon, settings, &error);
    space->has_changed = false;
    if (error)
        daemon_log("%s", error->message);
}
