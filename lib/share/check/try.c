/* `afid try`: builds a candidate fix, and runs all of a bundle's cases and guards on it. */
#include "share/check/candidate_parts.h"

#include "lang/lang.h"

/* What the candidate gets if this run is not as it should be. */
static ReportResult result_if_wrong(const CheckResult *result) {
    if (result->build_failure)
        return REPORT_BUILD_FAILED;
    return result->outcome->report->ending == ENDING_TIME ? REPORT_TIMEOUT : REPORT_FAIL;
}

static void note_added_files(const BundleChecker *checker, const CheckResult *result,
                             GHashTable *used) {
    FOR_EACH (const char, path, checker->context.added_files)
        if (result->run &&
            observation_need(result->outcome->observation->touched, path) == NEED_CONTENT)
            set_add(used, path_below(path, checker->context.root));
}

/* Adds the new files that a run reads to `used`. */
/* A suite may name only the tests that fail. */
static void note_tests(ReportLine *line, const Case *test_case, const TestReport *results) {
    FOR_EACH (const char, name, test_case->failure->tests) {
        const TestResult *test = results ? test_report_find(results, name) : NULL;
        bool has_passed = test ? test->status == TEST_PASSED : line->is_right;
        g_ptr_array_add(has_passed ? line->passed : line->failed, g_strdup(name));
    }
}

static void run_suite(const BundleChecker *checker, const Runner *runner, Report *report,
                      GHashTable *used, GError **error) {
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
        note_added_files(checker, result, used);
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
        note_tests(report->lines->pdata[report->lines->len - 1], bundle_case->test_case,
                   result->build_failure ? NULL : result->outcome->tests);
        /* After a timeout or a syntax error, the other runs would only repeat that. */
        if (result_if_wrong(result) != REPORT_FAIL)
            return;
    }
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

static void name_unused_edits(const Candidate *candidate, GHashTable *used) {
    FOR_EACH (const char, path, candidate->changes)
        if (!g_hash_table_contains(used, path) && !may_be_read(candidate->checker, path))
            strings_add_once(candidate->skipped, path);
}

static void judge(const Candidate *candidate, Report *report) {
    const BundleChecker *checker = candidate->checker;
    GError **error = candidate->error;
    Tree *fix = checker->trees[checker->trees[SIDE_ISOLATED] ? SIDE_ISOLATED : SIDE_FIXED];
    budget_report(checker->budget, "building the candidate");
    g_autoptr(GHashTable) used = table_new(NULL);
    g_autoptr(Runner) runner = candidate_build(candidate, used);
    if (!*error && runner->build_failure) {
        report_conclude(report, REPORT_BUILD_FAILED, "%s", runner->build_failure);
        report_blame_environment(report, checker, NULL, true);
    } else if (!*error) {
        run_suite(checker, runner, report, used, error);
    }
    name_unused_edits(candidate, used);
    if (report->result != REPORT_PASS || *error)
        return;
    g_autofree char *flaw = added_files_check(candidate, used);
    if (!flaw && !*error)
        flaw = checker_judge_tree(checker, runner, candidate->tree, fix, error);
    if (flaw)
        report_conclude(report, REPORT_FAIL, "%s", flaw);
}

bool checker_try(BundleChecker *checker, Tree *edited, GBytes *patch, Report *report,
                 GError **error) {
    g_autoptr(Tree) tree =
        checker_restore_tests(checker, edited, checker->trees[SIDE_FIXED], error);
    g_autoptr(GPtrArray) changes = tree_changes(checker->trees[SIDE_BUGGY], tree);
    Candidate candidate = {checker, tree, changes, patch, report->skipped, error};
    if (checker->mode == BUILD_BY_COMMAND)
        script_edits_restrict(&candidate);
    g_autoptr(GPtrArray) added = added_files_find(&candidate);
    checker->context.added_files = added;
    judge(&candidate, report);
    checker->context.added_files = NULL;
    if (*error && !error_is_storage(*error) && budget_has_run_out(checker->budget)) {
        report_conclude(report, REPORT_TIMEOUT, "its time budget ran out");
        g_clear_error(error);
    }
    return !*error;
}
