#include "inquiry.h"

static void add_case(Claim *claim, const CaseRow *row) {
    Inquiry *inquiry = claim->inquiry;
    g_autoptr(Verdict) pass = store_verdict_on(inquiry->court.store, row->id, claim->triple.fixed);
    if (!pass || pass->result != RESULT_PASS || pass->stale || !resolution_is_fix(pass->resolution))
        return;
    /* Those of another program, or of a second build folder, have another recipe. */
    if (row->id != claim->triple.test) {
        g_autoptr(CaseRow) first = store_case(inquiry->court.store, claim->triple.test);
        if (strcmp(case_program(first->body), case_program(row->body)) != 0)
            return;
    }
    int index = row->id == claim->triple.test ? 0 : -1;
    g_array_append_vals(claim->code, pass->code->data, pass->code->len);
    g_ptr_array_insert(inquiry->cases, index, record_copy(&case_row_schema, row));
    g_ptr_array_insert(claim->passes, index, g_steal_pointer(&pass));
}

bool claim_open(Claim *claim, Inquiry *inquiry, const Triple *triple) {
    Store *store = inquiry->court.store;
    *claim = (Claim){.inquiry = inquiry,
                     .triple = *triple,
                     .buggy = inquiry_tree(inquiry, triple->buggy),
                     .fixed = inquiry_tree(inquiry, triple->fixed),
                     .failure = store_verdict_on(store, triple->test, triple->buggy),
                     .passes = g_ptr_array_new_with_free_func((GDestroyNotify)verdict_free),
                     .code = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    inquiry->build = triple->fixed;
    g_ptr_array_set_size(inquiry->cases, 0);
    g_autoptr(GPtrArray) rows =
        claim->failure ? store_cases(store, inquiry->fault->id) : g_ptr_array_new();
    FOR_EACH (const CaseRow, row, rows)
        add_case(claim, row);
    if (claim->passes->len == 0 || ((const Verdict *)claim->passes->pdata[0])->test != triple->test)
        error_set(&inquiry->error, AFID_ERROR_FAILED, 0, "the fault no longer has that fix");
    return !inquiry_has_stopped(inquiry);
}

void claim_clear(Claim *claim) {
    if (!claim->inquiry)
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
    g_autoptr(Proof) proof = store_proof(claim->inquiry->court.store, &earlier);
    return proof && proof->status == PROOF_MOOT;
}

GHashTable *claim_changed_leaves(const Claim *claim) {
    GHashTable *changed = table_new(NULL);
    g_autoptr(Recipe) before = inquiry_recipe(claim->inquiry, claim->failure->code);
    g_autoptr(Recipe) now = inquiry_recipe(claim->inquiry, claim->code);
    recipe_take_leaves(now, before, changed);
    return changed;
}

GHashTable *claim_fed_leaves(const Claim *claim) {
    GHashTable *fed = table_new(NULL);
    g_autoptr(Recipe) recipe = inquiry_recipe(claim->inquiry, claim->code);
    g_autoptr(GPtrArray) changes = tree_changes(claim->buggy, claim->fixed);
    recipe_find_fed_leaves(recipe, changes, fed);
    return fed;
}

GPtrArray *claim_recipes(const Claim *claim, Way way) {
    const Inquiry *inquiry = claim->inquiry;
    GPtrArray *recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
    g_autoptr(Recipe) before = inquiry_recipe(inquiry, claim->failure->code);
    Recipe *now = inquiry_recipe(inquiry, claim->code);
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

Workshops *claim_workshops(const Claim *claim, Way way) {
    Workshops *workshops = workshops_new();
    g_autoptr(GPtrArray) recipes = claim_recipes(claim, way);
    FOR_EACH (Recipe, recipe, recipes)
        workshops_add(workshops, claim->inquiry, recipe_ref(recipe), way);
    return workshops;
}

GHashTable *inquiry_tests(const Inquiry *inquiry, const GArray *code) {
    g_autoptr(Trial) trial = trial_new(
        &inquiry->court, record_copy(&case_row_schema, inquiry->cases->pdata[0]), inquiry->build);
    return trial ? test_sources_find(trial, inquiry->site.history, code) : table_new(NULL);
}

GPtrArray *claim_edited_tests(const Claim *claim) {
    GPtrArray *edited = strings_new();
    g_autoptr(GHashTable) tests = inquiry_tests(claim->inquiry, claim->code);
    FOR_EACH_ENTRY (path, void, value, tests)
        if (tree_differs_at(claim->buggy, claim->fixed, path))
            g_ptr_array_add(edited, g_strdup(path));
    return edited;
}

Amendment *claim_amendment(const Claim *claim) {
    Amendment *amendment = amendment_new();
    amendment->kind = AMEND_PROOF;
    amendment->fault = claim->inquiry->fault->id;
    amendment->basis = record_copy(&triple_schema, &claim->triple);
    return amendment;
}
