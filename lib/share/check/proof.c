/* Checks that a bundle's buggy side fails on this machine, and that its fixed side passes. */
#include "share/check/checker_parts.h"

static void report_side(const BundleChecker *checker, Side side, const CheckResult *result,
                        Report *report) {
    char *outcome = check_result_summary(result);
    bool is_right = check_result_is(result, side == SIDE_BUGGY ? RESULT_FAIL : RESULT_PASS);
    report_add(report, g_strdup(side_names[side]), checker_first_case(checker), outcome, is_right);
    if (is_right)
        return;
    report_conclude(report, result->run ? REPORT_FAIL : REPORT_BUILD_FAILED, "the %s side %s",
                    side_names[side], outcome);
    if (!check_result_is(result, RESULT_PASS) && !check_result_is(result, RESULT_FAIL))
        report_blame_environment(report, checker,
                                 result->run ? result->outcome->observation->errors : NULL, false);
}

static CheckedSide new_side(BundleChecker *checker, Side side, const char *progress) {
    g_clear_pointer(&checker->sides[side], runner_unref);
    checker->sides[side] = checker_new_runner(checker);
    return (CheckedSide){checker->sides[side], checker->trees[side], progress, NULL};
}

static bool check_first_case(BundleChecker *checker, bool with_fix, Report *report,
                             GError **error) {
    g_autoptr(Case) local = checker_local_case(checker, checker_first_case(checker));
    FixCheck check = checker_fix_check(checker);
    CheckedCase checked = checker_checked_case(checker, local);
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_ptr_array_add(cases, &checked);
    CheckedSide buggy = new_side(checker, SIDE_BUGGY, "building the buggy side");
    CheckedSide fixed =
        with_fix ? new_side(checker, SIDE_FIXED, "building the fixed side") : (CheckedSide){0};
    if (with_fix)
        fix_check_sides(&check, cases, &buggy, &fixed, error);
    else
        fix_check_buggy_side(&check, cases, &buggy, checker->fixed_duration, error);
    g_autoptr(CheckResult) on_buggy = buggy.result;
    g_autoptr(CheckResult) on_fixed = fixed.result;
    if (*error)
        return false;
    if (on_buggy)
        report_side(checker, SIDE_BUGGY, on_buggy, report);
    if (on_fixed) {
        report_side(checker, SIDE_FIXED, on_fixed, report);
        checker->fixed_duration = on_fixed->duration;
    }
    checker->by_chance = check.by_chance;
    if (steadiness_is_flaky(&checked.steadiness)) {
        steadiness_free(checker->bundle->manifest->steadiness);
        checker->bundle->manifest->steadiness =
            record_copy(&steadiness_schema, &checked.steadiness);
    }
    return true;
}

bool checker_prove_failure(BundleChecker *checker, Report *report, GError **error) {
    return check_first_case(checker, false, report, error);
}

Report *checker_prove(BundleChecker *checker, GError **error) {
    g_autoptr(Report) report = report_new();
    return check_first_case(checker, checker->trees[SIDE_FIXED] != NULL, report, error)
               ? g_steal_pointer(&report)
               : NULL;
}

/* If the whole edit is no fix, the isolated patch may be the part of it that is. */
static void judge_fix(const BundleChecker *checker, Report *report, GError **error) {
    if (checker->bundle->manifest->accepted) {
        report_conclude(report, REPORT_PASS,
                        "but only a person has confirmed that its edit is the fix");
        return;
    }
    g_autofree char *flaw = NULL;
    for (Side side = SIDE_FIXED; side <= SIDE_ISOLATED && checker->trees[side] && !*error; side++) {
        g_autoptr(Tree) tree = checker_restore_tests(checker, checker->trees[side], NULL, error);
        string_replace(&flaw,
                       checker_judge_tree(checker, checker->sides[SIDE_FIXED], tree, NULL, error));
        if (!flaw)
            return;
    }
    if (flaw)
        report_conclude(report, REPORT_FAIL, "its edit is no fix: %s", flaw);
}

Report *checker_verify(BundleChecker *checker, GError **error) {
    const Suite *suite = checker->bundle->suite;
    g_autoptr(Report) report = checker_prove(checker, error);
    g_autoptr(GPtrArray) all = suite_all_cases(suite);
    for (guint i = 0; i < all->len && report && report->result == REPORT_PASS; i++) {
        const BundleCase *bundle_case = all->pdata[i];
        bool is_guard = i >= suite->cases->len;
        /* The first case has had its repeats, and is run again only for its response. */
        g_autoptr(CheckResult) result =
            checker_run(checker, SIDE_FIXED, bundle_case->test_case,
                        is_guard || i == 0 ? RUN_ONCE : RUN_EXPECT_PASS, error);
        if (!result)
            return NULL;
        g_autofree char *name = report_name(suite, i);
        g_autofree char *difference = response_difference(result, bundle_case, checker->bundle);
        if (difference && !is_guard && !check_result_is(result, RESULT_PASS))
            report_conclude(report, REPORT_FAIL, "on the fixed side, %s %s", name, difference);
        else if (difference)
            report_conclude(
                report, REPORT_PASS,
                "but on the fixed side %s %s, so `afid try` is too strict on this machine", name,
                difference);
    }
    if (report && report->result == REPORT_PASS)
        judge_fix(checker, report, error);
    return *error ? NULL : g_steal_pointer(&report);
}
