#include "intake.h"

#include "recipe.h"

Mask *intake_load_mask(const Daemon *daemon, int64_t project) {
    g_autoptr(BuildRow) last = store_last_wrapped_build(daemon->court.store, project);
    g_autoptr(Variables) set =
        recipe_read_variables(daemon->court.home, last ? last->variables : NULL);
    Mask *mask = mask_new();
    mask_learn_fingerprints(mask, set->fingerprints);
    return mask;
}

bool intake_open(Intake *intake, char *root) {
    intake->store = intake->daemon->court.store;
    intake->exact = tree_new();
    intake->project = store_project_at(intake->store, root);
    if (!intake->project) {
        intake->project = project_new();
        intake->project->root = g_strdup(root);
        store_save_project(intake->store, intake->project);
    }
    intake->settings = settings_load(root);
    intake->mask = intake_load_mask(intake->daemon, intake->project->id);
    g_free(root);
    if (store_check(intake->store, intake->error))
        intake->history = history_open(intake->daemon->court.home_path, intake->project->id,
                                       HISTORY_WRITE, intake->error);
    return intake->history != NULL;
}

void intake_clear(Intake *intake) {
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
    tree_set(tree, path, blob,
             S_ISLNK(mode)    ? HISTORY_SYMLINK
             : mode & S_IXUSR ? HISTORY_EXECUTABLE
                              : HISTORY_FILE);
    return g_hash_table_lookup(tree, path);
}

char *intake_base(const Intake *intake) {
    g_autoptr(BuildRow) last = store_last_build(intake->store, intake->project->id);
    return last && !last->lost && history_has_revision(intake->history, last->revision)
               ? g_steal_pointer(&last->revision)
               : NULL;
}

Ledger *intake_ledger(Intake *intake) {
    g_autofree char *base = intake->ledger ? NULL : intake_base(intake);
    if (!intake->ledger && !*intake->error)
        intake->ledger = ledger_open(intake->daemon->court.home, intake->project->id,
                                     intake->history, base, intake->error);
    return intake->ledger;
}
