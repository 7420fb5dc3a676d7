#include "faults/prove/fault_job.h"

static void add_case(Claim *claim, const CaseRow *row) {
    FaultJob *job = claim->job;
    g_autoptr(Verdict) pass = store_verdict_on(job->storage.store, row->id, claim->triple.fixed,
                                               store_pending(job->storage.store));
    if (!pass || pass->result != RESULT_PASS || pass->stale || !resolution_is_fix(pass->resolution))
        return;
    /* Those of another program, or of a second build folder, have another recipe. */
    if (row->id != claim->triple.case_id) {
        g_autoptr(CaseRow) first = store_case(job->storage.store, claim->triple.case_id,
                                              store_pending(job->storage.store));
        if (strcmp(case_program(first->body), case_program(row->body)) != 0)
            return;
    }
    int index = row->id == claim->triple.case_id ? 0 : -1;
    g_array_append_vals(claim->code, pass->code->data, pass->code->len);
    g_ptr_array_insert(job->cases, index, record_copy(&case_row_schema, row));
    g_ptr_array_insert(claim->passes, index, g_steal_pointer(&pass));
}

bool claim_open(Claim *claim, FaultJob *job, const Triple *triple) {
    Store *store = job->storage.store;
    *claim = (Claim){
        .job = job,
        .triple = *triple,
        .buggy = fault_job_tree(job, triple->buggy),
        .fixed = fault_job_tree(job, triple->fixed),
        .failure = store_verdict_on(store, triple->case_id, triple->buggy, store_pending(store)),
        .passes = g_ptr_array_new_with_free_func((GDestroyNotify)verdict_free),
        .code = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    job->build = triple->fixed;
    g_ptr_array_set_size(job->cases, 0);
    g_autoptr(GPtrArray) rows = claim->failure
                                    ? store_cases(store, job->fault->id, store_pending(store))
                                    : g_ptr_array_new();
    FOR_EACH (const CaseRow, row, rows)
        add_case(claim, row);
    if (claim->passes->len == 0 ||
        ((const Verdict *)claim->passes->pdata[0])->case_id != triple->case_id)
        error_set(&job->error, AFID_ERROR_FAILED, 0, "the fault no longer has that fix");
    return !fault_job_has_stopped(job);
}

void claim_clear(Claim *claim) {
    if (!claim->job)
        return;
    g_hash_table_unref(claim->buggy);
    g_hash_table_unref(claim->fixed);
    verdict_free(claim->failure);
    g_ptr_array_unref(claim->passes);
    g_array_unref(claim->code);
}

bool claim_was_moot(const Claim *claim, int64_t build) {
    Triple earlier = claim->triple;
    earlier.fixed = build;
    g_autoptr(Proof) proof =
        store_proof(claim->job->storage.store, &earlier, store_pending(claim->job->storage.store));
    return proof && proof->status == PROOF_MOOT;
}

GHashTable *claim_changed_leaves(const Claim *claim) {
    GHashTable *changed = table_new(NULL);
    g_autoptr(Recipe) before = fault_job_recipe(claim->job, claim->failure->code);
    g_autoptr(Recipe) now = fault_job_recipe(claim->job, claim->code);
    recipe_take_leaves(now, before, changed);
    return changed;
}

GHashTable *claim_fed_leaves(const Claim *claim) {
    GHashTable *fed = table_new(NULL);
    g_autoptr(Recipe) recipe = fault_job_recipe(claim->job, claim->code);
    g_autoptr(GPtrArray) changes = tree_changes(claim->buggy, claim->fixed);
    recipe_find_fed_leaves(recipe, changes, fed);
    return fed;
}

GPtrArray *claim_recipes(const Claim *claim, Way way) {
    const FaultJob *job = claim->job;
    GPtrArray *recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
    g_autoptr(Recipe) before = fault_job_recipe(job, claim->failure->code);
    Recipe *now = fault_job_recipe(job, claim->code);
    g_autoptr(GHashTable) remade = claim_fed_leaves(claim);
    recipe_take_leaves(now, before, remade);
    if (way == WAY_COMMAND) {
        recipe_withhold(now, remade);
        recipe_withhold(before, remade);
    }
    g_ptr_array_add(recipes, now);
    if (!before->obstacle && !recipe_has_same_calls(now, before))
        g_ptr_array_add(recipes, g_steal_pointer(&before));
    return recipes;
}

Builders *claim_builders(const Claim *claim, Way way) {
    Builders *builders = builders_new();
    g_autoptr(GPtrArray) recipes = claim_recipes(claim, way);
    FOR_EACH (Recipe, recipe, recipes)
        builders_add(builders, claim->job, recipe_ref(recipe), way);
    return builders;
}

GHashTable *fault_job_tests(const FaultJob *job, const GArray *code) {
    g_autoptr(Trial) trial =
        trial_new(&job->storage, record_copy(&case_row_schema, job->cases->pdata[0]), job->build);
    return trial ? test_sources_find(trial, job->site.history, code) : table_new(NULL);
}

GPtrArray *claim_edited_tests(const Claim *claim) {
    GPtrArray *edited = strings_new();
    g_autoptr(GHashTable) tests = fault_job_tests(claim->job, claim->code);
    FOR_EACH_ENTRY (path, void, value, tests)
        if (tree_differs_at(claim->buggy, claim->fixed, path))
            g_ptr_array_add(edited, g_strdup(path));
    return edited;
}

StoreUpdate *claim_update(const Claim *claim) {
    StoreUpdate *update = store_update_new();
    update->kind = UPDATE_PROOF;
    update->fault = claim->job->fault->id;
    update->basis = record_copy(&triple_schema, &claim->triple);
    return update;
}
