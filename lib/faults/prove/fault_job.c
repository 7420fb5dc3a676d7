#include "faults/prove/fault_job.h"

FaultJob *fault_job_new(int home, const char *home_path, int64_t fault, Effort effort,
                        GError **error) {
    Store *store = store_open(home_path, STORE_READ, error);
    if (!store)
        return NULL;
    g_autoptr(FaultJob) job = g_new0(FaultJob, 1);
    *job = (FaultJob){.storage = {home, home_path, store},
                      .site = {home, home_path, store, .revised = table_new(NULL), .cancel_fd = -1},
                      .fault = store_fault(store, fault, store_pending(store)),
                      .cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_row_free)};
    job->project =
        job->fault ? store_project(store, job->fault->project, store_pending(store)) : NULL;
    if (!store_check(store, error) || !job->project) {
        error_set(error, AFID_ERROR_DAMAGED, 0, "the fault is no longer in the store");
        return NULL;
    }
    job->site.settings = settings_load(job->project->root);
    job->site.history = history_open(home_path, job->project->id, HISTORY_READ, error);
    if (!job->site.history || !(job->budget = budget_start(effort, error)))
        return NULL;
    job->site.cancel_fd = job->budget->over_fd;
    g_autoptr(BuildRow) last = store_last_build(store, job->project->id, store_pending(store));
    g_hash_table_unref(fault_job_tree(job, last ? last->id : 0));
    return g_steal_pointer(&job);
}

void fault_job_free(FaultJob *job) {
    g_ptr_array_unref(job->cases);
    fault_free(job->fault);
    project_free(job->project);
    g_hash_table_unref(job->site.revised);
    g_clear_pointer(&job->site.history, history_close);
    if (job->site.settings)
        settings_free((Settings *)job->site.settings);
    store_close(job->storage.store);
    g_clear_pointer(&job->budget, budget_free);
    g_clear_error(&job->error);
    g_free(job);
}

bool fault_job_has_stopped(FaultJob *job) {
    budget_remains(job->budget, &job->error);
    return !store_check(job->storage.store, &job->error) || job->error;
}

const char *fault_job_interruption(const FaultJob *job) {
    return job->error ? job->error->message : NULL;
}

Tree *fault_job_tree(FaultJob *job, int64_t build) {
    g_autoptr(BuildRow) row =
        store_build(job->storage.store, build, store_pending(job->storage.store));
    Tree *tree = row ? history_tree(job->site.history, row->revision, &job->error) : NULL;
    if (!tree) {
        error_set(&job->error, AFID_ERROR_FAILED, 0, "a build is missing from the store");
        return tree_new();
    }
    FOR_EACH_ENTRY (path, void, file, tree)
        set_add(job->site.revised, path);
    return tree;
}

Recipe *fault_job_recipe(const FaultJob *job, const GArray *artifacts) {
    return recipe_new(job->storage.store, job->project->root, artifacts);
}
