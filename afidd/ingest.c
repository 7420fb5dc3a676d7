#include "intake.h"

#include "base/paths.h"
#include "base/proc.h"
#include "gather.h"
#include "monitor/home/passes.h"
#include "store/fsck/damage.h"

enum {
    RETRY_MS = 5000,
    GATHERING_MS = 200, /* between looks at whether a build system has ended */
};

static void take_entry(Daemon *daemon, const SpoolReader *reader, const char *name,
                       GError **error) {
    const Entry *entry = reader->entry;
    g_auto(Intake) intake = {.daemon = daemon, .reader = reader, .error = error};
    if (entry->build)
        intake_build(&intake);
    if (entry->commit)
        commits_take(daemon, entry->cwd, entry->commit);
    if (entry->fallback)
        intake_case(daemon, reader, name, entry->fallback, CASE_RESERVE, error);
    FOR_EACH (Case, test_case, entry->cases)
        intake_case(daemon, reader, name, test_case, CASE_PENDING, error);
    g_autofree char **words = strings_as_vector(entry->argv);
    const Case *first = entry->cases->len > 0 ? entry->cases->pdata[0] : NULL;
    const char *expected = first && first->expected_name ? first->expected_name : "";
    store_note_command(daemon->storage.store, name,
                       (int64_t)passes_command_key(entry->cwd, words, expected),
                       store_pending(daemon->storage.store));
    if (entry->fallback)
        faults_settle_run(daemon, name, entry->started);
}

static bool follow_moves(Daemon *daemon, const Entry *entry, GError **error) {
    const Case *test_case = entry->cases->len > 0 ? entry->cases->pdata[0] : NULL;
    const char *file = test_case ? ((const Code *)test_case->code->pdata[0])->path : NULL;
    for (guint i = 0; !file && entry->build && i < entry->build->files->len; i++) {
        const BuildFile *read = entry->build->files->pdata[i];
        file =
            read->compiled && !read->generated && !path_is_binary(read->path) ? read->path : NULL;
    }
    g_autofree char *folder = file ? g_path_get_dirname(file) : NULL;
    return moves_follow(daemon, entry->cwd, error) &&
           (!folder || moves_follow(daemon, folder, error));
}

/* `names` are the entries that the reader stands for. */
static bool store_entries(Daemon *daemon, const SpoolReader *reader, const GPtrArray *names,
                          GError **error) {
    Store *store = daemon->storage.store;
    if (!follow_moves(daemon, reader->entry, error))
        return false;
    store_begin(store, store_pending(store));
    FOR_EACH (const char, name, names)
        store_note_ingested(store, name, store_pending(store));
    daemon->postponed.has_blocked = false;
    take_entry(daemon, reader, names->pdata[0], error);
    if (!daemon_commit_with_blobs(daemon, error)) {
        if (!daemon->postponed.has_blocked)
            return false;
        g_clear_error(error);
        postpone_entries(daemon, names);
        return true;
    }
    postpone_resume_faults(daemon);
    FOR_EACH (const char, name, names) {
        spool_remove(daemon->storage.home, name);
        g_hash_table_remove(daemon->postponed.synced, name);
    }
    daemon->last_busy = clock_now(CLOCK_MONOTONIC);
    daemon->places_changed = true; /* a build may have made their folders anew */
    daemon->space.has_changed = true;
    return true;
}

static bool release(Daemon *daemon, Gathering *gathering, GError **error) {
    g_ptr_array_remove(daemon->gatherings, gathering);
    bool is_done = store_entries(daemon, gathering->join->reader, gathering->join->names, error);
    gathering_free(gathering);
    return is_done;
}

/* `is_last`: of a build system that has ended. */
static bool ingest_entry(Daemon *daemon, char *name, bool is_last, GError **error) {
    if (store_was_ingested(daemon->storage.store, name, store_pending(daemon->storage.store))) {
        spool_remove(daemon->storage.home, name);
        return true;
    }
    g_autoptr(SpoolReader) reader = store_check(daemon->storage.store, error)
                                        ? recovery_open_entry(daemon->storage.home, name, error)
                                        : NULL;
    if (!reader)
        return false;
    for (Gathering *earlier; (earlier = gather_find_earlier(daemon, name, reader->entry));)
        if (!release(daemon, earlier, error))
            return false;
    if (!reader->entry->system || !spool_system_of(name))
        return store_entries(daemon, reader, &(GPtrArray){(gpointer *)&name, 1}, error);
    Gathering *gathering = gather_add(daemon, name, reader->entry);
    return !is_last || release(daemon, gathering, error);
}

/* Adds to `ended` each build system that has no more to publish, with the name of its last entry.
 */
static GPtrArray *list_entries(const Daemon *daemon, GHashTable *ended) {
    g_autoptr(GPtrArray) names = spool_list(daemon->storage.home);
    g_autoptr(GHashTable) asked = table_new(NULL);
    FOR_EACH (const char, name, names) {
        const char *system = spool_system_of(name);
        if (system && set_add(asked, system) && !spool_system_runs(system))
            g_hash_table_insert(ended, g_strdup(system), NULL);
    }
    if (g_hash_table_size(ended) == 0)
        return g_steal_pointer(&names);
    GPtrArray *all = spool_list(daemon->storage.home);
    FOR_EACH (char, name, all)
        if (spool_system_of(name) && g_hash_table_contains(ended, spool_system_of(name)))
            g_hash_table_insert(ended, g_strdup(spool_system_of(name)), name);
    return all;
}

static bool is_passed_over(const Daemon *daemon, const char *name) {
    return g_hash_table_contains(daemon->skipped, name) ||
           g_hash_table_contains(daemon->postponed.entries, name);
}

bool ingest_has_work(const Daemon *daemon) {
    g_autoptr(GPtrArray) names = spool_list(daemon->storage.home);
    FOR_EACH (const char, name, names)
        if (!is_passed_over(daemon, name))
            return true;
    return false;
}

static bool ingest_listed(Daemon *daemon, const GPtrArray *names, GHashTable *ended,
                          GError **error) {
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    g_autoptr(GHashTable) held = gather_names(daemon);
    FOR_EACH (char, name, names)
        if (!is_passed_over(daemon, name) && !g_hash_table_contains(held, name))
            g_ptr_array_add(fresh, name);
    FOR_EACH (char, name, fresh) {
        const char *system = spool_system_of(name);
        if (ingest_entry(daemon, name, system && g_hash_table_lookup(ended, system) == name, error))
            continue;
        if ((*error)->code == AFID_ERROR_FAILED)
            return false;
        daemon_log("spool entry %s: %s", name, (*error)->message);
        set_add(daemon->skipped, name);
        g_clear_error(error);
    }
    return true;
}

void ingest_for(Daemon *daemon, int pid) {
    g_autoptr(GHashTable) ended = table_new(NULL);
    g_autoptr(GPtrArray) names = list_entries(daemon, ended);
    g_autoptr(GError) error = NULL;
    string_replace(&daemon->trouble, NULL);
    int64_t pause = daemon->postponed.retry - clock_now(CLOCK_MONOTONIC);
    if (pid || pause <= 0)
        postpone_retry(daemon);
    else
        daemon_advance_later(daemon, (unsigned)(pause / NS_PER_MS) + 1);
    ingest_listed(daemon, names, ended, &error);
    int asking = pid && daemon->gatherings->len > 0 ? proc_find_build_system(pid) : 0;
    for (guint i = 0; !error && i < daemon->gatherings->len;) {
        Gathering *gathering = daemon->gatherings->pdata[i];
        if (g_hash_table_contains(ended, gathering->system) ||
            gather_has_stalled(daemon, gathering) ||
            gathering->join->reader->entry->system->pid == asking)
            release(daemon, gathering, &error);
        else
            i++;
    }
    /* Whoever has asked counts on all that has been recorded. */
    for (guint i = 0; pid && i < daemon->gatherings->len; i++)
        postpone_sync(daemon, ((const Gathering *)daemon->gatherings->pdata[i])->join->names);
    if (error) {
        /* The store or the spool itself fails, so the rest wait too. */
        daemon_log("the spool: %s", error->message);
        daemon->trouble = g_strdup(error->message);
        while (daemon->gatherings->len > 0)
            gathering_free(g_ptr_array_steal_index(daemon->gatherings, 0));
        postpone_sync(daemon, names);
    }
    if (error || daemon->gatherings->len > 0)
        daemon_advance_later(daemon, error ? RETRY_MS : GATHERING_MS);
}

void ingest_spool(Daemon *daemon) {
    ingest_for(daemon, 0);
}
