#include "inquiry.h"

Inquiry *inquiry_new(int home, const char *home_path, int64_t fault, Effort effort,
                     GError **error) {
    Store *store = store_open(home_path, STORE_READ, error);
    if (!store)
        return NULL;
    g_autoptr(Inquiry) inquiry = g_new0(Inquiry, 1);
    *inquiry =
        (Inquiry){.court = {home, home_path, store},
                  .site = {home, home_path, store, .revised = table_new(NULL), .cancel_fd = -1},
                  .fault = store_fault(store, fault),
                  .cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_row_free)};
    inquiry->project = inquiry->fault ? store_project(store, inquiry->fault->project) : NULL;
    if (!store_check(store, error) || !inquiry->project) {
        error_set(error, AFID_ERROR_DAMAGED, 0, "the fault is no longer in the store");
        return NULL;
    }
    inquiry->site.settings = settings_load(inquiry->project->root);
    inquiry->site.history = history_open(home_path, inquiry->project->id, HISTORY_READ, error);
    if (!inquiry->site.history || !(inquiry->allowance = allowance_start(effort, error)))
        return NULL;
    inquiry->site.cancel_fd = inquiry->allowance->over_fd;
    g_autoptr(BuildRow) last = store_last_build(store, inquiry->project->id);
    g_hash_table_unref(inquiry_tree(inquiry, last ? last->id : 0));
    return g_steal_pointer(&inquiry);
}

void inquiry_free(Inquiry *inquiry) {
    g_ptr_array_unref(inquiry->cases);
    fault_free(inquiry->fault);
    project_free(inquiry->project);
    g_hash_table_unref(inquiry->site.revised);
    g_clear_pointer(&inquiry->site.history, history_close);
    if (inquiry->site.settings)
        settings_free((Settings *)inquiry->site.settings);
    store_close(inquiry->court.store);
    g_clear_pointer(&inquiry->allowance, allowance_free);
    g_clear_error(&inquiry->error);
    g_free(inquiry);
}

bool inquiry_has_stopped(Inquiry *inquiry) {
    allowance_remains(inquiry->allowance, &inquiry->error);
    return !store_check(inquiry->court.store, &inquiry->error) || inquiry->error;
}

const char *inquiry_interruption(const Inquiry *inquiry) {
    return inquiry->error ? inquiry->error->message : NULL;
}

Tree *inquiry_tree(Inquiry *inquiry, int64_t build) {
    g_autoptr(BuildRow) row = store_build(inquiry->court.store, build);
    Tree *tree = row ? history_tree(inquiry->site.history, row->revision, &inquiry->error) : NULL;
    if (!tree) {
        error_set(&inquiry->error, AFID_ERROR_FAILED, 0, "a build is missing from the store");
        return tree_new();
    }
    FOR_EACH_ENTRY (path, void, file, tree)
        set_add(inquiry->site.revised, path);
    return tree;
}

Recipe *inquiry_recipe(const Inquiry *inquiry, const GArray *artifacts) {
    return recipe_new(inquiry->court.store, inquiry->project->root, artifacts);
}
