#include "space.h"

#include "monitor/home/home.h"
#include "project/quota.h"
#include "store/blobs.h"
#include "store/fsck/damage.h"
#include "util/sync.h"

enum {
    REST_FACTOR = 20, /* the pause after measuring, in multiples of the time that it took */
    DAY_S = 24 * 3600,
    PURGE_AGAIN_S = 5,
};

/* A scratch root is named after the process that uses it, which may be `afid replay`. */
void space_clear_scratch(int home, ScratchScope scope) {
    FOR_EACH_IN_FOLDER (name, home, HOME_SCRATCH) {
        g_autofree char *path = g_build_filename(HOME_SCRATCH, name, NULL);
        int owner = (int)g_ascii_strtoll(name, NULL, 10);
        if (owner > 0 ? kill(owner, 0) < 0 : scope == SCRATCH_ALL_UNUSED)
            tree_remove(home, path);
    }
}

/* The time of the last recovery of the store, if its damaged files are still kept; or 0. */
static int64_t last_recovery(int home) {
    int64_t last = 0;
    FOR_EACH_IN_FOLDER (name, home, HOME_DAMAGED)
        last = MAX(last, recovery_time_of(name));
    return last;
}

/* Removes the caches, and what is left of deleted rows. Blobs from before the time `since` stay,
 * because a store that was recovered then may have lost the rows that name them. */
static void sweep(Space *space, int64_t since, GError **error) {
    Worker *worker = space->worker;
    /* The sweep goes as far as it can, even if the caller has met an error already. */
    g_autoptr(GError) failure = NULL;
    backup_stop(space->backup);
    space_clear_scratch(worker->home, SCRATCH_OF_DEAD_PROCESSES);
    g_autoptr(GHashTable) named = store_named_blobs(worker->store, &failure);
    if (!failure)
        blobs_sweep(worker->home, named, since);
    quota_drop_sources(worker->home);
    g_autofree char *built = g_build_filename(worker->home_path, HOME_BUILT, NULL);
    replay_discard(worker->home_path, built);
    space->must_purge = !store_purge(worker->store, &failure);
    quota_recount(worker->home);
    worker->must_measure = true;
    error_pass(error, failure);
}

void space_erase(Space *space, GError **error) {
    int home = space->worker->home;
    g_auto(Fd) damaged = openat(home, HOME_DAMAGED, O_PATH | O_DIRECTORY | O_CLOEXEC);
    FOR_EACH_IN_FOLDER (name, damaged, ".")
        if (recovery_time_of(name))
            folder_empty(damaged, name);
    if (!backup_now(space->backup))
        store_remove_copy(home, error);
    sweep(space, INT64_MIN, error);
    /* A power cut must not bring back what the developer is told is gone. */
    if (!sync_file_system(home))
        error_set(error, AFID_ERROR_FAILED, errno, "cannot sync AFID_HOME");
}

/* Only the store says which files are needed, so it is checked before any is deleted. */
static bool may_delete(Worker *worker, GError **error) {
    g_autoptr(GError) trouble = NULL;
    if (!damage_is_unexplained(worker->home) && store_is_intact(worker->store, &trouble))
        return true;
    worker_note_damage(worker, trouble);
    if (!error_is(trouble, AFID_ERROR_DAMAGED))
        error_pass(error, trouble);
    return FAIL(error, "%s", DAMAGE_BARS_GC);
}

static GPtrArray *find_expired_damage(int home, int64_t limit) {
    GPtrArray *paths = strings_new();
    FOR_EACH_IN_FOLDER (name, home, HOME_DAMAGED) {
        g_autofree char *path = g_build_filename(HOME_DAMAGED, name, NULL);
        if (stamp_of_path(home, path, 0).ctime < limit)
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}

/* Deletes the unreproduced faults and damaged files that are too old. Returns whether there were
 * any. */
static bool expire(Worker *worker, const Settings *settings, GError **error) {
    int64_t now = clock_now(CLOCK_REALTIME);
    int64_t limit = settings->keeps_all ? 0 : now - settings->keep_unreproduced;
    g_autoptr(GPtrArray) faults = store_expired_faults(worker->store, limit, error);
    g_autoptr(GPtrArray) damaged = find_expired_damage(worker->home, limit);
    bool deletes = faults->len + damaged->len > 0;
    if (*error || (deletes && !may_delete(worker, NULL)))
        return false;
    life_begin(worker->life, error);
    FOR_EACH (const Fault, fault, faults) {
        life_explain(fault, "it is unreproduced, and has expired");
        forget_fault(worker->life, fault, error);
    }
    /* In trouble, an entry that was stored long ago may still be in the spool. */
    if (!worker->trouble)
        store_forget_ingested_before(worker->store, now - DAY_S * NS_PER_S, error);
    FOR_EACH (const char, path, damaged)
        tree_remove(worker->home, path);
    if (!life_commit(worker->life, error))
        return false;
    if (damaged->len > 0 && last_recovery(worker->home) == 0)
        forget_orphaned_histories(worker->life, error);
    return deletes;
}

static void drop_pins(Space *space, Pins which, GError **error) {
    Worker *worker = space->worker;
    life_begin(worker->life, error);
    store_drop_pins(worker->store, which, error);
    if (life_commit(worker->life, error))
        sweep(space, last_recovery(worker->home), error);
}

static void free_space(Space *space, const Settings *settings, GError **error) {
    int home = space->worker->home;
    drop_pins(space, PINS_OLD, error);
    DiskUsage usage = quota_usage(home);
    if (usage.used + usage.refused > settings->quota / 4 * 3)
        drop_pins(space, PINS_OF_NO_CASE, error);
    space->floor = quota_usage(home).used;
    space->refused = usage.refused;
    /* Packing needs no write to the store, so it may help even if that has just failed. */
    g_autoptr(GError) failure = NULL;
    packer_add_all(space->packer, *error ? &failure : error);
}

void space_collect(Space *space, GError **error) {
    g_autoptr(Settings) settings = settings_load(NULL);
    if (!may_delete(space->worker, error))
        return;
    expire(space->worker, settings, error);
    free_space(space, settings, error);
}

/* True once half of the room between the floor and the quota is used, or a command could not be
 * recorded for lack of room. */
static bool is_getting_full(const Space *space, const Settings *settings, DiskUsage usage) {
    int64_t floor = MAX(space->floor, settings->quota / 2);
    return usage.used - floor > MAX((settings->quota - floor) / 2, settings->quota / 64) ||
           (usage.refused && usage.refused != space->refused);
}

static void measure(Space *space, GError **error) {
    Worker *worker = space->worker;
    g_autoptr(Settings) settings = settings_load(NULL);
    int64_t now = clock_now(CLOCK_MONOTONIC);
    if (now < space->next_measure && !is_getting_full(space, settings, quota_usage(worker->home))) {
        worker_wake(worker, space->next_measure - now);
        return;
    }
    if (expire(worker, settings, error))
        sweep(space, last_recovery(worker->home), error);
    DiskUsage usage = quota_recount(worker->home);
    space->next_measure = now + MAX(REST_FACTOR * (clock_now(CLOCK_MONOTONIC) - now), NS_PER_S);
    space->floor = MIN(space->floor, usage.used);
    if (is_getting_full(space, settings, usage) && may_delete(worker, NULL))
        free_space(space, settings, error);
    worker->must_measure = false;
}

void space_check(Space *space) {
    g_autoptr(GError) error = NULL;
    if (space->must_purge)
        space->must_purge = !store_purge(space->worker->store, &error);
    if (space->worker->must_measure)
        measure(space, &error);
    if (space->must_purge)
        worker_wake(space->worker, PURGE_AGAIN_S * NS_PER_S);
    if (error)
        g_message("%s", error->message);
}
