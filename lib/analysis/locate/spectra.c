/* Runs the failing case, and passing runs like it, on code that counts its basic blocks. Each run
 * gives a spectrum: the places that it went through. */
#include "analysis/locate/evidence.h"

#include "faults/evidence/recall.h"

enum {
    MAX_OTHER_FAULTS = 16,
    MAX_SHRINKING = 400, /* replays */
    MAX_MUTATING = 200,
    MAX_NEAR_MISSES_S = 30,
};

static void observe(const ReplayOutcome *outcome, VariantOutcome kind, void *context) {
    const Evidence *evidence = context;
    if (kind != VARIANT_OTHER)
        g_hash_table_add(kind == VARIANT_FAILS_ALIKE ? evidence->failing : evidence->passing,
                         coverage_map_spectrum(evidence->coverage, outcome));
}

static CoverageMap *map_code(const RebuildPlan *plan, const Runner *runner, const Case *test_case,
                             GError **error) {
    CoverageMap *coverage = coverage_map_new(plan->project->root, plan->buggy);
    ReplayRequest request = runner_request(runner, test_case, &(RunOptions){0});
    g_autoptr(GHashTable) all_code = request.code;
    g_autoptr(GPtrArray) paths = table_sorted_keys(all_code);
    FOR_EACH (const char, path, paths) {
        const Code *code = g_hash_table_lookup(all_code, path);
        g_auto(Fd) fd = code->kind == CODE_BINARY && code->content && builder_made(code)
                            ? replay_open_content(&request, code->content, error)
                            : -1;
        if (fd >= 0)
            coverage_map_add_module(coverage, fd);
    }
    return coverage;
}

static void run_cases(Reducer *reducer, const RebuildPlan *plan, const CaseRow *own, int64_t fault,
                      GError **error) {
    g_autoptr(GPtrArray) rows = store_cases(plan->storage->store, fault, error);
    FOR_EACH (const CaseRow, row, rows)
        if (row->status == CASE_CONFIRMED && row->id != own->id &&
            strcmp(case_program(row->body), case_program(own->body)) == 0)
            reducer_observe_case(reducer, row->body);
}

/* Runs the program's other cases, of this fault and of recent ones, and the commands that passed.
 */
static void run_known_commands(Reducer *reducer, const RebuildPlan *plan, const CaseRow *own,
                               GError **error) {
    run_cases(reducer, plan, own, plan->fault->id, error);
    g_autoptr(GPtrArray) faults = store_faults(plan->storage->store, plan->project->id, error);
    FOR_EACH (const Fault, fault, faults)
        if (fault_index + MAX_OTHER_FAULTS >= faults->len && fault->id != plan->fault->id)
            run_cases(reducer, plan, own, fault->id, error);
    g_autoptr(GPtrArray) passes = recall_passes(plan->storage->home, own->body);
    FOR_EACH (const Case, run, passes)
        reducer_observe_case(reducer, run);
}

/* Runs variants of the case, cut or with values changed, of which some pass. The fixed code is not
 * used, so a fault is ranked the same before and after it has a fix. */
static void run_near_misses(Reducer *reducer, GError **error) {
    const Budget *whole = reducer->budget;
    g_autoptr(Budget) share = budget_share(whole, 2, MAX_NEAR_MISSES_S * NS_PER_S, error);
    if (!share)
        return;
    reducer->budget = share;
    reducer->max_replays = reducer->replays + MAX_SHRINKING;
    reducer_shrink(reducer, NULL);
    error_pass_storage(error, reducer->error);
    g_clear_error(&reducer->error);
    reducer->max_replays = reducer->replays + MAX_MUTATING;
    g_autoptr(GPtrArray) names = strings_new();
    g_ptr_array_unref(reducer_neutralize(reducer, reducer->best, names));
    error_pass_storage(error, reducer->error);
    reducer->budget = whole;
}

/* Drops each failing run that went through all lines of another and more. The failure does not need
 * those extra lines. */
static void drop_longer_failures(const Evidence *evidence) {
    g_autoptr(GList) spectra = g_hash_table_get_keys(evidence->failing);
    g_autoptr(GPtrArray) longer = g_ptr_array_new();
    for (const GList *one = spectra; one; one = one->next) {
        const GList *other = spectra;
        while (other && !coverage_map_goes_beyond(evidence->coverage, one->data, other->data))
            other = other->next;
        if (other)
            g_ptr_array_add(longer, one->data);
    }
    FOR_EACH (GBytes, spectrum, longer)
        g_hash_table_remove(evidence->failing, spectrum);
}

static char *gather_in(Evidence *evidence, Runner *runner, const CaseRow *own, GError **error) {
    const RebuildPlan *plan = evidence->plan;
    g_clear_pointer(&evidence->coverage, coverage_map_free);
    evidence->coverage = map_code(plan, runner, own->body, error);
    if (evidence->coverage->places->len == 0)
        return g_strdup("its code has no lines of the project's C or C++ sources");
    g_auto(Reducer) reducer = {
        {runner_ref(runner)},
        plan->budget,
        {.root = plan->project->root, .former_roots = plan->project->former_roots},
        .observe = observe,
        .context = evidence};
    g_autoptr(GError) refusal = NULL;
    if (!reducer_start(&reducer, variant_new(own->body, plan->storage->home), &refusal))
        return error_pass_storage(error, refusal)
                   ? NULL
                   : g_strconcat("rebuilt with coverage, ", refusal->message, NULL);
    failure_free(evidence->failure);
    evidence->failure = record_copy(&failure_schema, reducer.best->test_case->failure);
    run_known_commands(&reducer, plan, own, error);
    if (*error)
        return NULL;
    run_near_misses(&reducer, error);
    drop_longer_failures(evidence);
    return NULL;
}

/* Tries without optimisation first, and then as the code was built, because undefined behaviour may
 * show only then. */
char *evidence_gather(Evidence *evidence, const Reducer *stored, const CaseRow *row,
                      const Recipe *recipe, GError **error) {
    const RebuildPlan *plan = evidence->plan;
    if (!builder_can_cover(recipe))
        return g_strdup(recipe->obstacle ? recipe->obstacle : "coverage is for C and C++ only");
    char *obstacle = NULL;
    for (BuildMode mode = BUILD_WITH_COVERAGE; mode <= BUILD_WITH_COVERAGE_OPTIMIZED && !*error;
         mode++) {
        budget_report(plan->budget, "rebuilding with coverage");
        const Runner *original = stored->runners[0];
        g_autoptr(Runner) runner = runner_new(plan->context);
        runner_use_code(runner, g_ptr_array_ref(original->code), NULL, original->is_later);
        runner_add_recipe(runner, record_copy(&recipe_schema, recipe), mode);
        g_autoptr(GError) trouble = NULL;
        bool is_built = runner_build(runner, plan->buggy, 0, &trouble) && !runner->build_failure;
        if (trouble && budget_remains(plan->budget, NULL))
            g_propagate_error(error, g_steal_pointer(&trouble));
        string_replace(&obstacle, is_built ? gather_in(evidence, runner, row, error)
                                           : g_strconcat("it does not build with coverage: ",
                                                         runner->build_failure, NULL));
        g_autoptr(GError) stop = NULL;
        if (obstacle && !budget_remains(plan->budget, &stop))
            string_replace(&obstacle, g_strconcat("before it had coverage, ", stop->message, NULL));
        if (!obstacle || stop)
            break;
    }
    if (obstacle)
        g_clear_pointer(&evidence->coverage, coverage_map_free);
    return obstacle;
}
