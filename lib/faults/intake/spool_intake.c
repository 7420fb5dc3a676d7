/* Goes through the spool in order, and stores each entry in a transaction of its own. */
#include "faults/intake/held_builds.h"
#include "faults/intake/project_writer.h"

#include "base/proc.h"
#include "monitor/home/passes.h"
#include "store/fsck/damage.h"

Intake *intake_new(FaultLife *life) {
    Intake *intake = g_new0(Intake, 1);
    *intake =
        (Intake){.life = life,
                 .loose_histories = g_hash_table_new(NULL, NULL),
                 .blocked = table_new(g_free),
                 .held_builds = g_ptr_array_new_with_free_func((GDestroyNotify)held_build_free),
                 .unreadable = table_new(NULL),
                 .postponed = table_new(NULL),
                 .synced = table_new(NULL)};
    return intake;
}

/* The wrapper leaves syncing to the daemon, so an entry that stays in the spool needs it here. */
static void sync_entries(Intake *intake, const GPtrArray *names) {
    FOR_EACH (const char, name, names)
        if (set_add(intake->synced, name))
            spool_sync(intake->life->storage.home, name);
}

static void add_contents(Intake *intake, const SpoolReader *reader, const char *name,
                         GError **error) {
    const Entry *entry = reader->entry;
    if (entry->build)
        intake_add_build(intake, reader, error);
    if (entry->commit)
        fix_commits_add(intake->life, entry->cwd, entry->commit, error);
    if (entry->fallback)
        intake_add_case(intake, reader, name, entry->fallback, CASE_RESERVE, error);
    FOR_EACH (Case, test_case, entry->cases)
        intake_add_case(intake, reader, name, test_case, CASE_PENDING, error);
    g_autofree char **words = strings_as_vector(entry->argv);
    const Case *first = entry->cases->len > 0 ? entry->cases->pdata[0] : NULL;
    const char *expected = first && first->expected_name ? first->expected_name : "";
    store_note_command(intake->life->storage.store, name,
                       (int64_t)passes_command_key(entry->cwd, words, expected), error);
    if (entry->fallback)
        cases_settle_reserve(intake->life, name, entry->started, error);
}

/* The command may have run outside its project, so the folder of its code is looked at too. */
static bool follow_moves(FaultLife *life, const Entry *entry, GError **error) {
    const Case *test_case = entry->cases->len > 0 ? entry->cases->pdata[0] : NULL;
    const char *file = test_case ? ((const Code *)test_case->code->pdata[0])->path : NULL;
    for (guint i = 0; !file && entry->build && i < entry->build->files->len; i++) {
        const BuildFile *read = entry->build->files->pdata[i];
        file =
            read->compiled && !read->generated && !path_is_binary(read->path) ? read->path : NULL;
    }
    g_autofree char *folder = file ? g_path_get_dirname(file) : NULL;
    return moves_follow(life, entry->cwd, error) && (!folder || moves_follow(life, folder, error));
}

/* `names` are the entries that the reader stands for: one, or all those of a held build. */
static bool store_entries(Intake *intake, const SpoolReader *reader, const GPtrArray *names,
                          GError **error) {
    FaultLife *life = intake->life;
    if (!follow_moves(life, reader->entry, error))
        return false;
    life_begin(life, error);
    FOR_EACH (const char, name, names)
        store_note_ingested(life->storage.store, name, error);
    intake->met_blocked = false;
    add_contents(intake, reader, names->pdata[0], error);
    if (life_commit_with_blobs(life, error)) {
        FOR_EACH (const char, name, names) {
            spool_remove(life->storage.home, name);
            g_hash_table_remove(intake->synced, name);
        }
        intake->has_stored_entry = true;
    } else if (intake->met_blocked) {
        g_clear_error(error);
        set_add_all(intake->postponed, names);
        sync_entries(intake, names);
    }
    return !*error;
}

static bool store_held_build(Intake *intake, HeldBuild *build, GError **error) {
    bool is_done = store_entries(intake, build->join->reader, build->join->names, error);
    g_ptr_array_remove(intake->held_builds, build);
    return is_done;
}

/* Returns NULL without an error if the entry itself is at fault, and is passed over from now on. */
static SpoolReader *open_entry(Intake *intake, const char *name, GError **error) {
    SpoolReader *reader = recovery_open_entry(intake->life->storage.home, name, error);
    if (error_blames_data(*error)) {
        g_message("spool entry %s: %s", name, (*error)->message);
        set_add(intake->unreadable, name);
        g_clear_error(error);
    }
    return reader;
}

/* `is_last`: it is the last entry of a build system that has ended. */
static bool take_entry(Intake *intake, char *name, bool is_last, GError **error) {
    if (store_was_ingested(intake->life->storage.store, name, error)) {
        spool_remove(intake->life->storage.home, name);
        return true;
    }
    g_autoptr(SpoolReader) reader = *error ? NULL : open_entry(intake, name, error);
    if (!reader)
        return !*error;
    for (HeldBuild *earlier; (earlier = held_builds_find_earlier(intake, name, reader->entry));)
        if (!store_held_build(intake, earlier, error))
            return false;
    if (!reader->entry->system || !spool_system_of(name))
        return store_entries(intake, reader, &(GPtrArray){(gpointer *)&name, 1}, error);
    HeldBuild *build = held_builds_add(intake, name, reader->entry);
    return !is_last || store_held_build(intake, build, error);
}

/* Lists the spool. Adds each build system that has ended to `ended`, with the name of its last
 * entry. */
static GPtrArray *list_entries(int home, GHashTable *ended) {
    g_autoptr(GPtrArray) names = spool_list(home);
    g_autoptr(GHashTable) asked = table_new(NULL);
    FOR_EACH (const char, name, names) {
        const char *system = spool_system_of(name);
        if (system && set_add(asked, system) && !spool_system_runs(system))
            g_hash_table_insert(ended, g_strdup(system), NULL);
    }
    if (g_hash_table_size(ended) == 0)
        return g_steal_pointer(&names);
    /* A system may have added entries between the first listing and its end. */
    GPtrArray *all = spool_list(home);
    FOR_EACH (char, name, all)
        if (spool_system_of(name) && g_hash_table_contains(ended, spool_system_of(name)))
            g_hash_table_insert(ended, g_strdup(spool_system_of(name)), name);
    return all;
}

static bool is_passed_over(const Intake *intake, const char *name) {
    return g_hash_table_contains(intake->unreadable, name) ||
           g_hash_table_contains(intake->postponed, name);
}

bool intake_has_entries(const Intake *intake) {
    g_autoptr(GPtrArray) names = spool_list(intake->life->storage.home);
    FOR_EACH (const char, name, names)
        if (!is_passed_over(intake, name))
            return true;
    return false;
}

static void take_new_entries(Intake *intake, const GPtrArray *names, GHashTable *ended,
                             GError **error) {
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    g_autoptr(GHashTable) held = held_builds_names(intake);
    FOR_EACH (char, name, names)
        if (!is_passed_over(intake, name) && !g_hash_table_contains(held, name))
            g_ptr_array_add(fresh, name);
    FOR_EACH (char, name, fresh) {
        const char *system = spool_system_of(name);
        if (!take_entry(intake, name, system && g_hash_table_lookup(ended, system) == name, error))
            return;
    }
}

static void store_finished_builds(Intake *intake, GHashTable *ended, int client, GError **error) {
    int clients_system = client && intake->held_builds->len ? proc_find_build_system(client) : 0;
    for (guint i = 0; !*error && i < intake->held_builds->len;) {
        HeldBuild *build = intake->held_builds->pdata[i];
        if (g_hash_table_contains(ended, build->system) || held_build_has_stalled(intake, build) ||
            build->join->reader->entry->system->pid == clients_system)
            store_held_build(intake, build, error);
        else
            i++;
    }
}

bool intake_take_spool(Intake *intake, int client, GError **error) {
    if (client || clock_now(CLOCK_MONOTONIC) >= intake->retry_time) {
        g_hash_table_remove_all(intake->blocked);
        g_hash_table_remove_all(intake->postponed);
        intake->retry_time = 0;
    }
    g_autoptr(GHashTable) ended = table_new(NULL);
    g_autoptr(GPtrArray) names = list_entries(intake->life->storage.home, ended);
    take_new_entries(intake, names, ended, error);
    store_finished_builds(intake, ended, client, error);
    if (*error) {
        /* All entries wait now. The held ones are read from the spool again next time. */
        g_ptr_array_set_size(intake->held_builds, 0);
        sync_entries(intake, names);
    } else if (client) {
        FOR_EACH (const HeldBuild, build, intake->held_builds)
            sync_entries(intake, build->join->names);
    }
    return !*error;
}
