/* Makes a draft's case one that has nothing of its user's but what the failure depends on. */
#include "share/export/export_parts.h"

#include "base/paths.h"

DEFINE_RECORD(AnonymizeReport, anonymize_report, FIELD(AnonymizeReport, original_size, NUMBER),
              FIELD(AnonymizeReport, size, NUMBER), FIELD(AnonymizeReport, remaining, NUMBER),
              FIELD_OF(AnonymizeReport, remnants, RECORDS, &remnant_schema),
              FIELD(AnonymizeReport, names, TEXTS), FIELD(AnonymizeReport, blanked, TEXTS));

static void use_sides(Reducer *reducer, const BundleChecker *checker) {
    static const Side order[REDUCER_SIDES] = {SIDE_BUGGY, SIDE_FIXED, SIDE_ISOLATED};
    for (int i = 0; i < REDUCER_SIDES; i++)
        if (checker->sides[order[i]])
            reducer->runners[i] = runner_ref(checker->sides[order[i]]);
    reducer->budget = checker->budget;
    reducer->check = checker_fix_check(checker);
    reducer->is_test = checker->is_test;
}

/* Prompts may quote what was typed, and a hash of short arguments is as good as they are. */
static void drop_traces(const Variant *variant) {
    Case *run = variant->test_case;
    FOR_EACH (Turn, turn, run->dialogue)
        string_replace(&turn->prompt, NULL);
    for (guint i = 0; run->ambient && i < run->ambient->programs->len; i++)
        ((AmbientProgram *)run->ambient->programs->pdata[i])->arguments = 0;
    g_ptr_array_set_size(run->gaps, 0);
    string_replace(&run->stdin_path, NULL);
    string_replace(&run->expected_name, g_strdup(run->expected ? "expected" : NULL));
}

/* Where nothing is live, they are absent anyway. */
static void drop_absent(const Variant *variant) {
    GPtrArray *inputs = variant->test_case->inputs;
    for (guint i = inputs->len; i-- > 0;)
        if (((const Input *)inputs->pdata[i])->type == INPUT_ABSENT)
            g_ptr_array_remove_index(inputs, i);
}

static void show_slots(Veil *veil, const Variant *variant, void (*show)(Veil *veil, GBytes *bytes),
                       void (*show_output)(Veil *veil, GBytes *bytes)) {
    g_autoptr(GArray) slots = variant_slots(variant);
    for (guint i = 0; i < slots->len; i++) {
        Slot slot = g_array_index(slots, Slot, i);
        g_autoptr(GBytes) bytes = variant_read(variant, slot);
        if (slot.kind != SLOT_VARIABLE)
            show(veil, bytes);
    }
    g_autoptr(GBytes) expected = variant_content(variant, variant->test_case->expected);
    show_output(veil, expected);
}

static void weave_veil(Draft *draft, const Variant *result) {
    const RebuildPlan *plan = draft->plan;
    const CaseRow *first = plan->cases->pdata[0];
    draft->veil = veil_new();
    g_autoptr(GPtrArray) rows =
        store_cases(plan->storage->store, plan->fault->id, store_pending(plan->storage->store));
    FOR_EACH (const CaseRow, row, rows) {
        g_autoptr(Variant) original = variant_new(row->body, plan->storage->home);
        show_slots(draft->veil, original, veil_add, veil_add_output);
        if (row->id == first->id || row->id == first->origin)
            draft->anonymity->original_size = case_data_size(row->body);
    }
    show_slots(draft->veil, result, veil_spare, veil_spare);
    FOR_EACH_ENTRY (path, void, file, plan->fixed) {
        g_autoptr(GBytes) name = g_bytes_new_static(path, strlen(path));
        veil_spare(draft->veil, name);
    }
}

static void rewrite_manifest(Manifest *manifest, const Case *run) {
    failure_free(manifest->failure);
    manifest->failure = record_copy(&failure_schema, run->failure);
    string_replace(&manifest->signature,
                   failure_signature(run->failure, case_program(run), run->argv));
    g_ptr_array_set_size(manifest->notes, 0);
}

/* A step whose share of the time is up leaves its best to the next. */
static bool go_on(Reducer *reducer, const Budget *budget, const Budget *whole, GError **error) {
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
    g_autoptr(GPtrArray) names =
        reducer_rename(reducer, draft->plan->project->root, anonymity->names);
    g_ptr_array_extend_and_steal(anonymity->remnants, reducer_neutralize(reducer, original, names));
}

static bool search(Draft *draft, Reducer *reducer, GError **error) {
    const Budget *whole = draft->checker->budget;
    reducer->is_lenient = reducer->best->test_case->failure->kind == KIND_OUTPUT;
    if (!reducer_edit(reducer, drop_traces))
        return budget_remains(whole, error) &&
               FAIL(error,
                    "its case fails only with the prompts and arguments of the original run");
    g_autoptr(Budget) first = budget_share(whole, 3, INT64_MAX, error);
    if (!go_on(reducer, first, whole, error) ||
        !reducer_steadily(reducer, reducer_shrink, NULL, error))
        return false;
    draft->smallest = variant_copy(reducer->best);
    g_autoptr(Budget) second = budget_share(whole, 2, INT64_MAX, error);
    if (!go_on(reducer, second, whole, error))
        return false;
    reducer->is_lenient = true;
    drop_absent(reducer->best);
    return reducer_steadily(reducer, neutralize, draft, error) &&
           go_on(reducer, whole, whole, error);
}

bool anonymize_case(Draft *draft, BundleCase *bundle_case, GError **error) {
    Manifest *manifest = draft->bundle->manifest;
    if (manifest->steadiness)
        return fault_is_steady(&(Fault){.steadiness = manifest->steadiness}, error);
    g_auto(Reducer) reducer = {0};
    use_sides(&reducer, draft->checker);
    if (!reducer_start(&reducer, variant_new(bundle_case->test_case, draft->bundle->folder),
                       error) ||
        !search(draft, &reducer, error) || !variant_store(reducer.best, error))
        return false;
    weave_veil(draft, reducer.best);
    case_free(bundle_case->test_case);
    bundle_case->test_case = record_copy(&case_schema, reducer.best->test_case);
    rewrite_manifest(manifest, bundle_case->test_case);
    draft->anonymity->size = case_data_size(bundle_case->test_case);
    FOR_EACH (const Remnant, remnant, draft->anonymity->remnants)
        draft->anonymity->remaining += remnant->size;
    return true;
}

/* Takes `bytes`. */
static void note_copy(const Draft *draft, const char *name, GBytes *bytes) {
    g_autoptr(GBytes) covered = bytes ? veil_cover(draft->veil, bytes) : NULL;
    if (bytes && !g_bytes_equal(bytes, covered))
        strings_add_once(draft->anonymity->blanked, name);
    g_bytes_unref(bytes);
}

static void note_leaf(const Content *content, void *context) {
    const Draft *draft = context;
    const char *relative = path_below(content->what, draft->plan->project->root);
    note_copy(draft, relative ? relative : path_name(content->what),
              bundle_blob(draft->bundle, *content->slot));
}

void anonymize_find_copies(const Draft *draft) {
    g_autoptr(GPtrArray) paths = table_sorted_keys(draft->sources);
    FOR_EACH (const char, path, paths)
        for (Side side = 0; side < SIDES; side++) {
            Tree *tree = draft->checker->trees[side];
            const TreeFile *file = tree ? g_hash_table_lookup(tree, path) : NULL;
            note_copy(draft, path,
                      file ? history_blob(draft->checker->context.history, file->blob, NULL)
                           : NULL);
        }
    recipe_list_each_content(draft->bundle->recipes, note_leaf, (void *)draft);
}
