/* `afid try`: builds a candidate fix, and runs all of a bundle's cases and guards on it. */
#include "share/check/checker_parts.h"

#include "faults/judge/test_code.h"
#include "lang/lang.h"

/* A candidate may not edit tests, other than exactly as the developer did. */
static Tree *with_tests_restored(const BundleChecker *checker, Tree *candidate, GError **error) {
    Tree *buggy = checker->trees[SIDE_BUGGY];
    Tree *fixed = checker->trees[SIDE_FIXED];
    const Case *test_case = checker_first_case(checker);
    g_autoptr(TestCode) tests = test_code_new(checker->context.history);
    g_autoptr(GPtrArray) changes = tree_changes(buggy, candidate);
    FOR_EACH (const char, path, changes) {
        if (fixed && !tree_differs_at(candidate, fixed, path))
            continue;
        if (strings_contain(checker->bundle->manifest->tests, path) ||
            (framework_is_config(test_case, path) && !test_parts_are_marked(path)) ||
            (test_case->framework && framework_is_test_file(test_case->framework, path)))
            set_add(tests->whole, path);
        else if (test_parts_are_marked(path))
            set_add(tests->partial, path);
    }
    return test_code_mix(tests, candidate, buggy, error);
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

bool checker_try(BundleChecker *checker, Tree *candidate, Report *report, GError **error) {
    g_autoptr(Tree) tree = with_tests_restored(checker, candidate, error);
    budget_report(checker->budget, "building the candidate");
    g_autoptr(Runner) runner = checker_new_runner(checker);
    if (runner_build(runner, tree, 0, error) && runner->build_failure) {
        report_conclude(report, REPORT_BUILD_FAILED, "%s", runner->build_failure);
        report_blame_environment(report, checker, NULL, true);
    } else if (!*error) {
        run_suite(checker, runner, report, error);
    }
    if (*error && !error_is_storage(*error) && budget_has_run_out(checker->budget)) {
        report_conclude(report, REPORT_TIMEOUT, "its time budget ran out");
        g_clear_error(error);
    }
    return !*error;
}
