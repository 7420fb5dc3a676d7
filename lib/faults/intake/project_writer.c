#include "faults/intake/project_writer.h"

#include "faults/prove/recorded_recipe.h"
#include "store/fsck/damage.h"

enum {
    RETRY_S = 5
};

Mask *intake_load_mask(const Storage *storage, int64_t project, GError **error) {
    g_autoptr(BuildRow) last = store_last_wrapped_build(storage->store, project, error);
    g_autoptr(Variables) set =
        recipe_read_variables(storage->home, last ? last->variables : NULL, error);
    Mask *mask = mask_new();
    mask_learn_fingerprints(mask, set->fingerprints);
    return mask;
}

static void note_damage(int home, const GError *error) {
    if (error_is_damaged_storage(error))
        damage_note(home, DAMAGE_REMAINS, error->message);
}

void intake_block(Intake *intake, const char *root, const GError *why) {
    intake->met_blocked = true;
    if (g_hash_table_contains(intake->blocked, root))
        return;
    g_message("%s", why->message);
    note_damage(intake->life->storage.home, why);
    g_hash_table_insert(intake->blocked, g_strdup(root), g_strdup(why->message));
    intake->retry_time = clock_now(CLOCK_MONOTONIC) + RETRY_S * NS_PER_S;
}

ProjectWriter project_writer(Intake *intake, const SpoolReader *reader, GError **error) {
    const Storage *storage = &intake->life->storage;
    return (ProjectWriter){.intake = intake,
                           .home = storage->home,
                           .store = storage->store,
                           .reader = reader,
                           .error = error};
}

bool writer_open(ProjectWriter *writer, const char *root) {
    const Storage *storage = &writer->intake->life->storage;
    writer->project = store_project_at(writer->store, root, writer->error);
    if (*writer->error)
        return false;
    if (!writer->project) {
        g_debug("%s is a new project", root);
        writer->project = project_new();
        writer->project->root = g_strdup(root);
        store_save_project(writer->store, writer->project, writer->error);
    }
    writer->exact = tree_new();
    writer->settings = settings_load(root);
    writer->mask = intake_load_mask(storage, writer->project->id, writer->error);
    const char *blocked = g_hash_table_lookup(writer->intake->blocked, root);
    if (blocked)
        error_set(writer->error, AFID_ERROR_FAILED, 0, "%s", blocked);
    if (*writer->error)
        return false;
    writer->history =
        history_open(storage->home_path, writer->project->id, HISTORY_WRITE, writer->error);
    return writer->history != NULL;
}

void writer_clear(ProjectWriter *writer) {
    if (writer->project && *writer->error)
        intake_block(writer->intake, writer->project->root, *writer->error);
    g_clear_pointer(&writer->stat_cache, stat_cache_free);
    g_clear_pointer(&writer->history, history_close);
    g_clear_pointer(&writer->exact, g_hash_table_unref);
    g_clear_pointer(&writer->settings, settings_free);
    g_clear_pointer(&writer->mask, mask_free);
    project_free(writer->project);
}

const TreeFile *writer_add_file(ProjectWriter *writer, Tree *tree, const char *path, GBytes *bytes,
                                int64_t mode) {
    g_autofree char *blob = bytes ? history_add_blob(writer->history, bytes, writer->error) : NULL;
    if (!blob)
        return NULL;
    tree_set(tree, path, blob, tree_mode(mode));
    return g_hash_table_lookup(tree, path);
}

char *writer_base(ProjectWriter *writer) {
    g_autoptr(BuildRow) last = store_last_build(writer->store, writer->project->id, writer->error);
    if (!last || last->lost || writer->has_damaged_base)
        return NULL;
    if (history_has_revision(writer->history, last->revision, writer->error))
        return g_steal_pointer(&last->revision);
    if (*writer->error)
        writer_drop_base(writer);
    return NULL;
}

bool writer_drop_base(ProjectWriter *writer) {
    if (writer->has_damaged_base ||
        g_error_matches(*writer->error, STORAGE_ERROR, STORAGE_ERROR_UNAVAILABLE))
        return false;
    note_damage(writer->home, *writer->error);
    g_message("%s", (*writer->error)->message);
    g_clear_error(writer->error);
    writer->has_damaged_base = true;
    return true;
}

StatCache *writer_stat_cache(ProjectWriter *writer) {
    while (!writer->stat_cache) {
        g_autofree char *base = writer_base(writer);
        if (*writer->error)
            break;
        writer->stat_cache = stat_cache_open(writer->home, writer->project->id, writer->history,
                                             base, writer->error);
        if (!writer->stat_cache)
            writer_drop_base(writer);
    }
    return writer->stat_cache;
}
