#include "intake.h"

#include "run/build/recipe.h"

Mask *intake_load_mask(const Daemon *daemon, int64_t project) {
    g_autoptr(BuildRow) last = store_last_wrapped_build(daemon->storage.store, project,
                                                        store_pending(daemon->storage.store));
    g_autoptr(Variables) set =
        recipe_read_variables(daemon->storage.home, last ? last->variables : NULL);
    Mask *mask = mask_new();
    mask_learn_fingerprints(mask, set->fingerprints);
    return mask;
}

bool intake_open(Intake *intake, char *root) {
    intake->store = intake->daemon->storage.store;
    intake->exact = tree_new();
    error_take_disk_trouble(); /* for intake_drop_base */
    intake->project = store_project_at(intake->store, root, store_pending(intake->store));
    if (!intake->project) {
        intake->project = project_new();
        intake->project->root = g_strdup(root);
        store_save_project(intake->store, intake->project, store_pending(intake->store));
    }
    intake->settings = settings_load(root);
    intake->mask = intake_load_mask(intake->daemon, intake->project->id);
    g_free(root);
    const char *blocked =
        g_hash_table_lookup(intake->daemon->postponed.blocked, intake->project->root);
    if (store_check(intake->store, intake->error) &&
        (!blocked || FAIL(intake->error, "%s", blocked)))
        intake->history = history_open(intake->daemon->storage.home_path, intake->project->id,
                                       HISTORY_WRITE, intake->error);
    return intake->history != NULL;
}

void intake_clear(Intake *intake) {
    if (intake->project && *intake->error)
        postpone_project(intake->daemon, intake->project->root, *intake->error);
    g_clear_pointer(&intake->ledger, ledger_free);
    g_clear_pointer(&intake->history, history_close);
    g_clear_pointer(&intake->exact, g_hash_table_unref);
    g_clear_pointer(&intake->settings, settings_free);
    g_clear_pointer(&intake->mask, mask_free);
    project_free(intake->project);
}

const TreeFile *intake_add_file(Intake *intake, Tree *tree, const char *path, GBytes *bytes,
                                int64_t mode) {
    g_autofree char *blob = bytes ? history_add_blob(intake->history, bytes, intake->error) : NULL;
    if (!blob)
        return NULL;
    tree_set(tree, path, blob, tree_mode(mode));
    return g_hash_table_lookup(tree, path);
}

char *intake_base(const Intake *intake) {
    g_autoptr(BuildRow) last =
        store_last_build(intake->store, intake->project->id, store_pending(intake->store));
    return last && !last->lost && !intake->has_damaged_base &&
                   history_has_revision(intake->history, last->revision)
               ? g_steal_pointer(&last->revision)
               : NULL;
}

bool intake_drop_base(Intake *intake) {
    if (intake->has_damaged_base || error_take_disk_trouble())
        return false;
    daemon_log("%s", (*intake->error)->message);
    g_clear_error(intake->error);
    intake->has_damaged_base = true;
    return true;
}

Ledger *intake_ledger(Intake *intake) {
    while (!intake->ledger && !*intake->error) {
        g_autofree char *base = intake_base(intake);
        intake->ledger = ledger_open(intake->daemon->storage.home, intake->project->id,
                                     intake->history, base, intake->error);
        if (!intake->ledger)
            intake_drop_base(intake);
    }
    return intake->ledger;
}
