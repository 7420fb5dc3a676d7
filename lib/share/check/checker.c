/* Opens a BundleChecker, and hands the bundle's recipes and cases to the runner. */
#include "share/check/checker_parts.h"

BundleChecker *checker_new(Bundle *bundle, const RunContext *context) {
    BundleChecker *checker = g_new0(BundleChecker, 1);
    *checker = (BundleChecker){
        .bundle = bundle,
        .budget = context->budget,
        .context = *context,
        .recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free),
        .toolchain_links = g_ptr_array_new_with_free_func((GDestroyNotify)link_free)};
    checker->context.home = bundle->folder;
    return checker;
}

static bool read_trees(BundleChecker *checker, GError **error) {
    const Manifest *manifest = checker->bundle->manifest;
    const char *const commits[] = {[SIDE_FIXED] = manifest->fixed,
                                   [SIDE_ISOLATED] = manifest->isolated,
                                   [SIDE_BUGGY] = manifest->buggy};
    for (Side side = 0; side < SIDES; side++)
        if ((side != SIDE_ISOLATED || strcmp(commits[side], manifest->fixed) != 0) &&
            !(checker->trees[side] = history_tree(checker->history, commits[side], error)))
            return false;
    return true;
}

BundleChecker *checker_open(Bundle *bundle, const char *home_path, const Budget *budget,
                            ToolchainAccess allowed, GError **error) {
    g_autoptr(BundleChecker) checker = checker_new(
        bundle,
        &(RunContext){.home_path = home_path, .root = bundle->manifest->folder, .budget = budget});
    checker->context.history = checker->history = bundle_history(bundle, HISTORY_READ, error);
    if (!checker->history || !read_trees(checker, error))
        return NULL;
    checker->context.settings = checker->settings = settings_load(NULL);
    checker->context.sealed = checker->trees[SIDE_FIXED];
    FOR_EACH (const Recipe, recipe, bundle->recipes->items) {
        g_ptr_array_add(checker->recipes, recipe_for_bundle(recipe, true));
        checker->mode = recipe->command ? BUILD_BY_COMMAND : BUILD_BY_CALLS;
    }
    toolchains_find(checker, allowed);
    return g_steal_pointer(&checker);
}

void checker_free(BundleChecker *checker) {
    for (Side side = 0; side < SIDES; side++) {
        g_clear_pointer(&checker->sides[side], runner_unref);
        g_clear_pointer(&checker->trees[side], g_hash_table_unref);
    }
    g_ptr_array_unref(checker->recipes);
    g_ptr_array_unref(checker->toolchain_links);
    g_clear_pointer(&checker->history, history_close);
    g_clear_pointer(&checker->settings, settings_free);
    g_free(checker->cache);
    g_free(checker);
}

char *checker_stage_path(const BundleChecker *checker, guint recipe) {
    return g_strdup_printf("%s/%u", checker->cache, recipe);
}

static bool has_kept_build(const BundleChecker *checker, guint recipe) {
    g_autofree char *path = checker->cache ? checker_stage_path(checker, recipe) : NULL;
    return path && g_file_test(path, G_FILE_TEST_IS_DIR);
}

Runner *checker_new_runner(const BundleChecker *checker) {
    Runner *runner = runner_new(&checker->context);
    FOR_EACH (const Recipe, recipe, checker->recipes) {
        Builder *builder =
            runner_add_recipe(runner, record_copy(&recipe_schema, recipe), checker->mode);
        if (!has_kept_build(checker, recipe_index) || checker->mode == BUILD_BY_COMMAND)
            continue;
        g_autofree char *path = checker_stage_path(checker, recipe_index);
        builder_start_from(builder, path, checker->trees[SIDE_BUGGY]);
    }
    return runner;
}

bool checker_build_side(BundleChecker *checker, Side side, GError **error) {
    if (!checker->trees[side])
        return true;
    /* The buggy side is built by the recipe under which it was seen to fail. */
    guint first = 0;
    for (guint i = 0; side == SIDE_BUGGY && i < checker->recipes->len; i++)
        first = has_kept_build(checker, i) ? i : first;
    budget_report(checker->budget, "building the %s side", side_names[side]);
    g_clear_pointer(&checker->sides[side], runner_unref);
    g_autoptr(Runner) runner = checker_new_runner(checker);
    if (runner_build(runner, checker->trees[side], first, error) && !runner->build_failure)
        checker->sides[side] = g_steal_pointer(&runner);
    return !*error;
}

FixCheck checker_fix_check(const BundleChecker *checker) {
    return (FixCheck){.signature = checker->bundle->manifest->signature,
                      .root = checker->context.root,
                      .history = checker->context.history,
                      .options = {.time_bound = checker->time_bound,
                                  .observes = true,
                                  .is_sealed = !checker->adds_live,
                                  .keeps_additions = checker->adds_live},
                      .by_chance = checker->by_chance,
                      .recipes = checker->recipes};
}

CheckedCase checker_checked_case(const BundleChecker *checker, const Case *local) {
    const Steadiness *steadiness = checker->bundle->manifest->steadiness;
    return (CheckedCase){local, .steadiness = steadiness ? *steadiness : (Steadiness){0},
                         .is_test = checker->is_test};
}

CheckResult *checker_run_on(const BundleChecker *checker, const Runner *runner,
                            const Case *test_case, RunGoal goal, GError **error) {
    g_autoptr(Case) local = checker_local_case(checker, test_case);
    FixCheck check = checker_fix_check(checker);
    CheckedCase checked = checker_checked_case(checker, local);
    if (!checker->time_bound && local->failure->kind == KIND_HANG &&
        runner == checker->sides[SIDE_BUGGY])
        check.options.time_bound = runner_hang_bound(checker->fixed_duration);
    CheckResult *result = fix_check_case(&check, &checked, runner, goal, error);
    /* The failure may be rarer on this machine, or after a cut. A pass then needs more repeats. */
    if (goal == RUN_EXPECT_FAILURE && checker->bundle->manifest->steadiness)
        *checker->bundle->manifest->steadiness = checked.steadiness;
    return result;
}

CheckResult *checker_run(const BundleChecker *checker, Side side, const Case *test_case,
                         RunGoal goal, GError **error) {
    return checker_run_on(checker, checker->sides[side], test_case, goal, error);
}
