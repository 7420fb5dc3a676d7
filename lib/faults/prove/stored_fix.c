#include "faults/prove/stored_fix.h"

static void add_if_fixed(StoredFix *fix, const CaseRow *row) {
    FaultJob *job = fix->job;
    g_autoptr(Verdict) pass =
        store_verdict_on(job->storage.store, row->id, fix->triple.fixed, &job->error);
    if (!pass || pass->result != RESULT_PASS || pass->stale ||
        (fix->triple.resolution == RESOLUTION_UNDECIDED ? pass->resolution != RESOLUTION_UNDECIDED
                                                        : !resolution_is_fix(pass->resolution)))
        return;
    g_array_append_vals(fix->code, pass->code->data, pass->code->len);
    fault_job_add_case(job, row)->fix_succeeds = pass->resolution == RESOLUTION_FIXED;
    g_ptr_array_add(fix->passes, g_steal_pointer(&pass));
}

static void add_cases(StoredFix *fix) {
    FaultJob *job = fix->job;
    g_autoptr(GPtrArray) rows = store_cases(job->storage.store, job->fault->id, &job->error);
    FOR_EACH (const CaseRow, row, rows)
        if (row->id == fix->triple.case_id)
            add_if_fixed(fix, row);
    if (job->cases->len == 0 || job->error)
        return;
    /* The cases of another program, or of a second build folder, have another recipe. */
    const char *program = case_program(((const CaseRow *)job->cases->pdata[0])->body);
    FOR_EACH (const CaseRow, row, rows)
        if (row->id != fix->triple.case_id && strcmp(case_program(row->body), program) == 0)
            add_if_fixed(fix, row);
}

bool stored_fix_open(StoredFix *fix, FaultJob *job, const Triple *triple) {
    *fix =
        (StoredFix){.job = job,
                    .triple = *triple,
                    .buggy = fault_job_tree(job, triple->buggy),
                    .fixed = fault_job_tree(job, triple->fixed),
                    .failure = store_verdict_on(job->storage.store, triple->case_id, triple->buggy,
                                                &job->error),
                    .passes = g_ptr_array_new_with_free_func((GDestroyNotify)verdict_free),
                    .code = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                    .later_failures = failing_tests_on_fix(job->storage.store, triple, &job->error),
                    .edited_programs = strings_new()};
    fault_job_use_build(job, triple->fixed);
    if (fix->failure)
        add_cases(fix);
    if (!fix->failure || fix->passes->len == 0)
        return FAIL(&job->error, "the fault no longer has that fix");
    fix->buggy_recipe = fault_job_recipe(job, fix->failure->code);
    fix->fixed_recipe = fault_job_recipe(job, fix->code);
    /* Under the sanitizer, another test's report could hide that of this fault's tests. */
    if (failure_is_crash(job->fault->failure) && builder_can_sanitize(fix->fixed_recipe))
        fault_job_stop_sharing(job);
    return !fault_job_has_stopped(job);
}

void stored_fix_clear(StoredFix *fix) {
    if (!fix->job)
        return;
    g_hash_table_unref(fix->buggy);
    g_hash_table_unref(fix->fixed);
    g_clear_pointer(&fix->with_old_tests, g_hash_table_unref);
    verdict_free(fix->failure);
    g_ptr_array_unref(fix->passes);
    g_array_unref(fix->code);
    g_ptr_array_unref(fix->later_failures);
    g_ptr_array_unref(fix->edited_programs);
    recipe_free(fix->buggy_recipe);
    recipe_free(fix->fixed_recipe);
}

bool stored_fix_was_moot(const StoredFix *fix, int64_t build) {
    Triple earlier = fix->triple;
    earlier.fixed = build;
    g_autoptr(Proof) proof = store_proof(fix->job->storage.store, &earlier, &fix->job->error);
    return proof && proof->status == PROOF_MOOT;
}

GHashTable *stored_fix_fed_leaves(const StoredFix *fix) {
    GHashTable *fed = table_new(NULL);
    g_autoptr(GPtrArray) changes = tree_changes(fix->buggy, fix->fixed);
    recipe_find_fed_leaves(fix->fixed_recipe, changes, fed);
    return fed;
}

GPtrArray *stored_fix_recipes(const StoredFix *fix, BuildMode mode) {
    GPtrArray *recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
    g_ptr_array_add(recipes, record_copy(&recipe_schema, fix->fixed_recipe));
    if (!fix->buggy_recipe->obstacle &&
        !recipe_has_same_calls(fix->fixed_recipe, fix->buggy_recipe))
        g_ptr_array_add(recipes, record_copy(&recipe_schema, fix->buggy_recipe));
    g_autoptr(GHashTable) remade = stored_fix_fed_leaves(fix);
    recipe_take_leaves(recipes->pdata[0], fix->buggy_recipe, remade);
    for (guint i = 0; mode == BUILD_BY_COMMAND && i < recipes->len; i++)
        recipe_withhold(recipes->pdata[i], remade);
    return recipes;
}

Runner *stored_fix_runner(const StoredFix *fix, BuildMode mode) {
    Runner *runner = fault_job_runner(fix->job);
    g_autoptr(GPtrArray) recipes = stored_fix_recipes(fix, mode);
    while (recipes->len > 0)
        runner_add_recipe(runner, g_ptr_array_steal_index(recipes, 0), mode);
    return runner;
}

TestCode *stored_fix_tests(const StoredFix *fix) {
    Verdict passes = {.build = fix->triple.fixed, .code = fix->code};
    return fault_job_tests(fix->job, fix->job->cases->pdata[0], fix->failure, &passes);
}

StoreUpdate *stored_fix_update(const StoredFix *fix) {
    StoreUpdate *update = store_update_new();
    update->kind = UPDATE_PROOF;
    update->fault = fix->job->fault->id;
    update->later_failures = fix->later_failures->len;
    update->basis = record_copy(&triple_schema, &fix->triple);
    return update;
}
