/* `afid try`: builds a candidate fix, and runs all of a bundle's cases and guards on it. */
#include "share/check/checker_parts.h"

#include "faults/judge/test_code.h"
#include "lang/lang.h"
#include "store/blobs.h"
#include "util/sha256.h"

Tree *checker_restore_tests(const BundleChecker *checker, Tree *tree, Tree *allowed,
                            GError **error) {
    Tree *buggy = checker->trees[SIDE_BUGGY];
    const Case *test_case = checker_first_case(checker);
    g_autoptr(TestCode) tests = test_code_new(checker->context.history);
    g_autoptr(GPtrArray) changes = tree_changes(buggy, tree);
    FOR_EACH (const char, path, changes) {
        if (allowed && !tree_differs_at(tree, allowed, path))
            continue;
        if (strings_contain(checker->bundle->manifest->tests, path) ||
            (framework_is_config(test_case, path) && !test_parts_are_marked(path)) ||
            (test_case->framework && framework_is_test_file(test_case->framework, path)))
            set_add(tests->whole, path);
        else if (test_parts_are_marked(path))
            set_add(tests->partial, path);
    }
    return test_code_mix(tests, tree, buggy, error);
}

/* What the candidate gets if this run is not as it should be. */
static ReportResult result_if_wrong(const CheckResult *result) {
    if (result->build_failure)
        return REPORT_BUILD_FAILED;
    return result->outcome->report->ending == ENDING_TIME ? REPORT_TIMEOUT : REPORT_FAIL;
}

static void run_suite(const BundleChecker *checker, const Runner *runner, Report *report,
                      GError **error) {
    const Suite *suite = checker->bundle->suite;
    g_autoptr(GPtrArray) all = suite_all_cases(suite);
    FOR_EACH (const BundleCase, bundle_case, all) {
        g_autofree char *name = report_name(suite, bundle_case_index);
        budget_report(checker->budget, "running %s", name);
        g_autoptr(CheckResult) result = checker_run_on(
            checker, runner, bundle_case->test_case,
            bundle_case_index < suite->cases->len ? RUN_EXPECT_PASS : RUN_ONCE, error);
        if (!result)
            return;
        char *difference = response_difference(result, bundle_case, checker->bundle);
        if (difference && report->result == REPORT_PASS) {
            report_conclude(report, result_if_wrong(result), "%s %s", name, difference);
            if (check_result_is(result, RESULT_CHANGED) ||
                check_result_is(result, RESULT_INCONCLUSIVE))
                report_blame_environment(report, checker, result->outcome->observation->errors,
                                         true);
        }
        report_add(report, g_steal_pointer(&name), bundle_case->test_case,
                   difference ? difference : g_strdup("passes"), !difference);
        /* After a timeout or a syntax error, the other runs would only repeat that. */
        if (result_if_wrong(result) != REPORT_FAIL)
            return;
    }
}

/* A build may copy a source, as it copies public headers to an include folder. The recipe then has
 * the copy as a leaf, which has to follow the candidate's edit. Returns whether it has one. */
static bool update_copies(const BundleChecker *checker, Recipe *recipe, Tree *tree,
                          const char *path, GError **error) {
    History *history = checker->context.history;
    bool has_copy = false;
    FOR_EACH (Leaf, leaf, recipe->prebuilt) {
        if (strcmp(path_name(leaf->path), path_name(path)) != 0)
            continue;
        g_autoptr(GBytes) before = history_file(history, checker->trees[SIDE_BUGGY], path, error);
        g_autoptr(GBytes) now = history_file(history, tree, path, error);
        g_autofree char *hash = before && now ? bytes_sha256(before) : NULL;
        char *content = g_strcmp0(hash, leaf->content) == 0
                            ? blobs_put(checker->context.home, now, error)
                            : NULL;
        if (content)
            string_replace(&leaf->content, content);
        has_copy |= content != NULL;
    }
    return has_copy;
}

/* Whether the recorded calls or the cases can come to read the file. A header or a module may be
 * reached by a new line in another source. */
static bool may_be_read(const BundleChecker *checker, const char *relative) {
    g_autofree char *path = g_build_filename(checker->context.root, relative, NULL);
    bool is_new = !g_hash_table_contains(checker->trees[SIDE_BUGGY], relative);
    if (checker->mode == BUILD_BY_COMMAND ||
        (is_new && language_of_file(path) && !LANGUAGE_WITH_EXTENSION(unit_extensions, path)))
        return true;
    FOR_EACH (const Recipe, recipe, checker->recipes)
        FOR_EACH (const Step, step, recipe->calls)
            if (strings_contain(step->inputs, path))
                return true;
    const Case *test_case = checker_first_case(checker);
    FOR_EACH (const Code, code, test_case->code)
        if (strcmp(code->path, path) == 0)
            return true;
    return framework_case_loads(test_case, path);
}

/* Adds to the report each edited file that the runner will not use. */
static Runner *runner_for_candidate(const BundleChecker *checker, Tree *tree, Report *report,
                                    GError **error) {
    g_autoptr(Runner) with_copies = runner_new(&checker->context);
    FOR_EACH (const Recipe, recipe, checker->recipes)
        runner_add_recipe(with_copies, record_copy(&recipe_schema, recipe), checker->mode);
    bool has_any_copy = false;
    g_autoptr(GPtrArray) changes = tree_changes(checker->trees[SIDE_BUGGY], tree);
    FOR_EACH (const char, path, changes) {
        bool has_copy = false;
        FOR_EACH (const Builder, builder, with_copies->builders)
            has_copy |= update_copies(checker, builder->recipe, tree, path, error);
        has_any_copy |= has_copy;
        if (!has_copy && !may_be_read(checker, path))
            strings_add_once(report->skipped, path);
    }
    return has_any_copy ? g_steal_pointer(&with_copies) : checker_new_runner(checker);
}

bool checker_try(BundleChecker *checker, Tree *candidate, Report *report, GError **error) {
    Tree *fix = checker->trees[checker->trees[SIDE_ISOLATED] ? SIDE_ISOLATED : SIDE_FIXED];
    g_autoptr(Tree) tree =
        checker_restore_tests(checker, candidate, checker->trees[SIDE_FIXED], error);
    budget_report(checker->budget, "building the candidate");
    g_autoptr(Runner) runner = runner_for_candidate(checker, tree, report, error);
    if (runner_build(runner, tree, 0, error) && runner->build_failure) {
        report_conclude(report, REPORT_BUILD_FAILED, "%s", runner->build_failure);
        report_blame_environment(report, checker, NULL, true);
    } else if (!*error) {
        run_suite(checker, runner, report, error);
    }
    g_autofree char *flaw = report->result == REPORT_PASS && !*error
                                ? checker_judge_tree(checker, runner, tree, fix, error)
                                : NULL;
    if (flaw)
        report_conclude(report, REPORT_FAIL, "%s", flaw);
    if (*error && !error_is_storage(*error) && budget_has_run_out(checker->budget)) {
        report_conclude(report, REPORT_TIMEOUT, "its time budget ran out");
        g_clear_error(error);
    }
    return !*error;
}
