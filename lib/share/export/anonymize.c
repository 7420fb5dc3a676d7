/* Anonymizes a draft's case: minimizes it, and replaces its names and bytes by neutral ones, so
 * that only what the failure depends on is left of the user's data. */
#include "share/export/export_parts.h"

static void use_sides(Reducer *reducer, const BundleChecker *checker) {
    static const Side order[REDUCER_SIDES] = {SIDE_BUGGY, SIDE_FIXED, SIDE_ISOLATED};
    for (int i = 0; i < REDUCER_SIDES; i++)
        if (checker->sides[order[i]])
            reducer->runners[i] = runner_ref(checker->sides[order[i]]);
    reducer->budget = checker->budget;
    reducer->check = checker_fix_check(checker);
    reducer->is_test = checker->is_test;
}

/* Drops what would give the original input away: prompts may quote what was typed, and short
 * arguments can be guessed from their hash. */
static void drop_input_echoes(const Variant *variant) {
    Case *test_case = variant->test_case;
    FOR_EACH (Turn, turn, test_case->dialogue)
        string_replace(&turn->prompt, NULL);
    for (guint i = 0; test_case->ambient && i < test_case->ambient->programs->len; i++)
        ((AmbientProgram *)test_case->ambient->programs->pdata[i])->arguments = 0;
    g_ptr_array_set_size(test_case->gaps, 0);
    string_replace(&test_case->stdin_path, NULL);
    string_replace(&test_case->expected_name, g_strdup(test_case->expected ? "expected" : NULL));
}

/* A bundle's replay sees no live files, so the names of absent ones need not leave. */
static void drop_absent(const Variant *variant) {
    GPtrArray *inputs = variant->test_case->inputs;
    for (guint i = inputs->len; i-- > 0;)
        if (((const Input *)inputs->pdata[i])->type == INPUT_ABSENT)
            g_ptr_array_remove_index(inputs, i);
}

/* Passes the variant's inputs to `show`, and its expected output to `show_output`. */
static void add_variant(Blanker *blanker, const Variant *variant,
                        void (*show)(Blanker *blanker, GBytes *bytes),
                        void (*show_output)(Blanker *blanker, GBytes *bytes)) {
    g_autoptr(GArray) slots = variant_slots(variant);
    for (guint i = 0; i < slots->len; i++) {
        Slot slot = g_array_index(slots, Slot, i);
        g_autoptr(GBytes) bytes = variant_read(variant, slot);
        if (slot.kind != SLOT_VARIABLE)
            show(blanker, bytes);
    }
    g_autoptr(GBytes) expected = variant_content(variant, variant->test_case->expected);
    show_output(blanker, expected);
}

/* The blanker looks for the inputs of all cases of the fault, except for what stays in `result` or
 * in the name of a source. */
static bool make_blanker(Draft *draft, const Variant *result, GError **error) {
    const RebuildPlan *plan = draft->plan;
    const CaseRow *first = plan->cases->pdata[0];
    draft->blanker = blanker_new();
    g_autoptr(GPtrArray) rows = store_cases(plan->storage->store, plan->fault->id, error);
    FOR_EACH (const CaseRow, row, rows) {
        g_autoptr(Variant) original = variant_new(row->body, plan->storage->home);
        add_variant(draft->blanker, original, blanker_add_input, blanker_add_output);
        if (row->id == first->id || row->id == first->origin)
            draft->anonymity->original_size = case_data_size(row->body);
    }
    add_variant(draft->blanker, result, blanker_exempt, blanker_exempt);
    FOR_EACH_ENTRY (path, void, file, plan->fixed) {
        g_autoptr(GBytes) name = g_bytes_new_static(path, strlen(path));
        blanker_exempt(draft->blanker, name);
    }
    return !*error;
}

static void rewrite_manifest(Manifest *manifest, const Case *test_case) {
    failure_free(manifest->failure);
    manifest->failure = record_copy(&failure_schema, test_case->failure);
    string_replace(&manifest->signature,
                   failure_signature(test_case->failure, case_program(test_case), test_case->argv));
    g_ptr_array_set_size(manifest->notes, 0);
}

/* Gives the reducer the budget of its next step. If the last step used up its share of the time,
 * that is no error: the next goes on from its best result. */
static bool next_step(Reducer *reducer, const Budget *budget, const Budget *whole, GError **error) {
    g_clear_error(&reducer->error);
    reducer->budget = budget;
    return budget && budget_remains(whole, error);
}

static void neutralize(Reducer *reducer, void *context) {
    const Draft *draft = context;
    AnonymizeReport *anonymity = draft->anonymity;
    g_ptr_array_set_size(anonymity->names, 0);
    g_ptr_array_set_size(anonymity->remnants, 0);
    g_autoptr(Variant) original = variant_copy(reducer->best);
    g_autoptr(GPtrArray) names = reducer_rename(reducer, draft_root(draft), anonymity->names);
    g_ptr_array_extend_and_steal(anonymity->remnants, reducer_neutralize(reducer, original, names));
}

static bool search(Draft *draft, Reducer *reducer, GError **error) {
    const Budget *whole = draft->checker->budget;
    reducer->is_lenient = reducer->best->test_case->failure->kind == KIND_OUTPUT;
    if (!reducer_edit(reducer, drop_input_echoes))
        return budget_remains(whole, error) &&
               FAIL(error,
                    "its case fails only with the prompts and arguments of the original run");
    g_autoptr(Budget) first = budget_share(whole, 3, INT64_MAX, error);
    if (!next_step(reducer, first, whole, error) ||
        !reducer_search_and_confirm(reducer, reducer_shrink, NULL, error))
        return false;
    draft->smallest = variant_copy(reducer->best);
    g_autoptr(Budget) second = budget_share(whole, 2, INT64_MAX, error);
    if (!next_step(reducer, second, whole, error))
        return false;
    reducer->is_lenient = true;
    drop_absent(reducer->best);
    return reducer_search_and_confirm(reducer, neutralize, draft, error) &&
           next_step(reducer, whole, whole, error);
}

bool anonymize_case(Draft *draft, BundleCase *bundle_case, GError **error) {
    Manifest *manifest = draft->bundle->manifest;
    if (manifest->steadiness)
        return fault_is_steady(&(Fault){.steadiness = manifest->steadiness}, error);
    g_auto(Reducer) reducer = {0};
    use_sides(&reducer, draft->checker);
    if (!reducer_start(&reducer, variant_new(bundle_case->test_case, draft->bundle->folder),
                       error) ||
        !search(draft, &reducer, error) || !variant_store(reducer.best, error) ||
        !make_blanker(draft, reducer.best, error))
        return false;
    case_free(bundle_case->test_case);
    bundle_case->test_case = record_copy(&case_schema, reducer.best->test_case);
    rewrite_manifest(manifest, bundle_case->test_case);
    draft->anonymity->size = case_data_size(bundle_case->test_case);
    FOR_EACH (const Remnant, remnant, draft->anonymity->remnants)
        draft->anonymity->remaining += remnant->size;
    return true;
}

/* Lists the file if the blanker would change it. Takes `bytes`, which may be NULL. */
static void note_copy(const Draft *draft, const char *name, GBytes *bytes) {
    g_autoptr(GBytes) blanked = bytes ? blanker_apply(draft->blanker, bytes) : NULL;
    if (bytes && !g_bytes_equal(bytes, blanked))
        strings_add_once(draft->anonymity->blanked, name);
    g_bytes_unref(bytes);
}

static void note_prebuilt(const Content *content, void *context) {
    const Draft *draft = context;
    const char *relative = path_below(content->what, draft_root(draft));
    note_copy(draft, relative ? relative : path_name(content->what),
              bundle_blob(draft->bundle, *content->slot));
}

void anonymize_find_copies(const Draft *draft) {
    g_autoptr(GPtrArray) paths = table_sorted_keys(draft->sources);
    FOR_EACH (const char, path, paths)
        for (Side side = 0; side < SIDES; side++)
            note_copy(draft, path, draft_source(draft, side, path));
    recipe_list_each_content(draft->bundle->recipes, note_prebuilt, (void *)draft);
}
