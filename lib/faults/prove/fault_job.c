#include "faults/prove/fault_job.h"

static void find_programs(FaultJob *job) {
    g_autoptr(GPtrArray) artifacts =
        store_code_as_of(job->storage.store, job->project->id, G_MAXINT64, &job->error);
    FOR_EACH (const Artifact, artifact, artifacts)
        set_add(job->context.programs, artifact->place);
}

static void checked_case_free(CheckedCase *checked) {
    failure_free(checked->shared);
    g_free(checked);
}

FaultJob *fault_job_new(int home, const char *home_path, int64_t fault, Effort effort,
                        GError **error) {
    Store *store = store_open(home_path, STORE_READ, error);
    if (!store)
        return NULL;
    g_autoptr(FaultJob) job = g_new0(FaultJob, 1);
    *job = (FaultJob){
        .storage = {home, home_path, store},
        .context = {home, home_path, .versioned = table_new(NULL), .programs = table_new(NULL)},
        .fault = store_fault(store, fault, error),
        .cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_row_free),
        .checked = g_ptr_array_new_with_free_func((GDestroyNotify)checked_case_free)};
    job->project = job->fault ? store_project(store, job->fault->project, error) : NULL;
    if (!job->project) {
        error_set(error, AFID_ERROR_GONE, 0, "the fault is no longer in the store");
        return NULL;
    }
    job->context.root = job->project->root;
    job->context.settings = job->settings = settings_load(job->project->root);
    job->context.history = history_open(home_path, job->project->id, HISTORY_READ, error);
    if (!job->context.history || !(job->context.budget = job->budget = budget_start(effort, error)))
        return NULL;
    job->check = (FixCheck){.signature = job->fault->signature,
                            .root = job->project->root,
                            .former_roots = job->project->former_roots,
                            .history = job->context.history};
    /* Reading the newest revision adds its paths to `versioned`. */
    g_autoptr(BuildRow) last = store_last_build(store, job->project->id, &job->error);
    g_hash_table_unref(fault_job_tree(job, last ? last->id : 0));
    find_programs(job);
    return g_steal_pointer(&job);
}

void fault_job_free(FaultJob *job) {
    g_ptr_array_unref(job->cases);
    g_ptr_array_unref(job->checked);
    fault_free(job->fault);
    project_free(job->project);
    g_hash_table_unref(job->context.versioned);
    g_hash_table_unref(job->context.programs);
    g_clear_pointer(&job->context.history, history_close);
    g_clear_pointer(&job->settings, settings_free);
    store_close(job->storage.store);
    g_clear_pointer(&job->budget, budget_free);
    g_clear_error(&job->error);
    g_free(job);
}

void fault_job_use_caches(FaultJob *job, BuildCache *builds, ReplayCache *replays) {
    job->context.cache = builds;
    job->context.replays = replays;
    replay_cache_rewind(replays);
}

bool fault_job_has_stopped(FaultJob *job) {
    return !budget_remains(job->context.budget, &job->error) || job->error;
}

const GError *fault_job_error(const FaultJob *job) {
    return job->error;
}

void fault_job_use_build(FaultJob *job, int64_t build) {
    job->build = build;
    g_ptr_array_set_size(job->cases, 0);
    g_ptr_array_set_size(job->checked, 0);
}

CheckedCase *fault_job_add_case(FaultJob *job, const CaseRow *row) {
    CaseRow *own = record_copy(&case_row_schema, row);
    CheckedCase *checked = g_new0(CheckedCase, 1);
    *checked = (CheckedCase){.test_case = own->body, .id = own->id};
    if (own->steadiness)
        checked->steadiness = *own->steadiness;
    g_ptr_array_add(job->cases, own);
    g_ptr_array_add(job->checked, checked);
    fault_job_select_tests(job, job->cases->len - 1);
    checked->is_test = fault_job_runs_test(job, own);
    return checked;
}

bool fault_job_runs_test(FaultJob *job, const CaseRow *row) {
    if (!row->body)
        return FAIL_DAMAGED(&job->error, "the case cannot be read");
    g_autoptr(Runner) runner = fault_job_runner(job);
    g_autoptr(GHashTable) code = runner_code_for(runner, row->body);
    return stored_program_is_test(job->storage.store, job->settings, row->body, code, &job->error);
}

Tree *fault_job_tree(FaultJob *job, int64_t build) {
    g_autoptr(BuildRow) row = store_build(job->storage.store, build, &job->error);
    Tree *tree = row ? history_tree(job->context.history, row->revision, &job->error) : NULL;
    if (!tree) {
        error_set(&job->error, AFID_ERROR_FAILED, 0, "a build is missing from the store");
        return tree_new();
    }
    set_add_keys(job->context.versioned, tree);
    return tree;
}

Recipe *fault_job_recipe(FaultJob *job, const GArray *artifacts) {
    return recorded_recipe(&job->storage, job->project->root, artifacts, &job->error);
}

TestCode *fault_job_tests(FaultJob *job, const CaseRow *row, const Verdict *before,
                          const Verdict *now) {
    History *history = job->context.history;
    g_autoptr(Trial) trial =
        trial_new(&job->storage, record_copy(&case_row_schema, row), job->build, &job->error);
    return trial ? test_sources_find(trial, history, before, now, &job->error)
                 : test_code_new(history);
}

Runner *fault_job_runner(FaultJob *job) {
    Runner *runner = runner_new(&job->context);
    runner_use_code(
        runner, stored_code(job->storage.store, job->project->id, job->build, NULL, &job->error),
        NULL, true);
    return runner;
}

CheckResult *fault_job_check(FaultJob *job, Runner *runner, Tree *tree, RunGoal goal) {
    int64_t builds = runner->builds;
    CheckResult *result =
        fix_check_tree(&job->check, job->checked, runner, tree, goal, &job->error);
    job->rebuilds += runner->builds - builds;
    return result ? result : check_result_unbuilt(job->error->message);
}
