/* Whether a bundle's buggy side fails here, and its fixed side passes. */
#include "share/check/lab_parts.h"

static bool build(Lab *lab, Side side, guint first, GError **error) {
    budget_report(lab->budget, "building the %s side", side_names[side]);
    g_clear_pointer(&lab->sides[side], assembly_free);
    lab->sides[side] = assembly_new(lab, lab->trees[side], first, error);
    return lab->sides[side] != NULL;
}

bool lab_build_side(Lab *lab, Side side, GError **error) {
    guint first = 0;
    for (guint way = 0; side == SIDE_BUGGY && way < lab->recipes->len; way++) {
        g_autofree char *stage = attempt_cached_stage(lab, way);
        first = stage ? way : first;
    }
    if (lab->trees[side] && build(lab, side, first, error) && lab->sides[side]->complaint)
        g_clear_pointer(&lab->sides[side], assembly_free);
    return !*error;
}

/* `take` is NULL if the side does not build. */
static void judge_side(const Lab *lab, Side side, const Take *take, Report *report) {
    const char *complaint = lab->sides[side]->complaint;
    char *outcome = take ? take_describe(take) : g_strconcat("does not build: ", complaint, NULL);
    bool is_right = take_is(take, side == SIDE_BUGGY ? RESULT_FAIL : RESULT_PASS);
    report_add(report, g_strdup(side_names[side]), lab_first_case(lab), outcome, is_right);
    if (is_right)
        return;
    report_rule(report, take ? RULING_FAIL : RULING_BUILD_FAILED, "the %s side %s",
                side_names[side], outcome);
    if (!take_is(take, RESULT_PASS) && !take_is(take, RESULT_FAIL))
        report_blame_environment(report, lab, take ? take->outcome->observation->errors : NULL,
                                 false);
}

/* The fixed side's calls may leave out the symbols by which the fault is known. */
bool proof_of_failure(Lab *lab, Report *report, GError **error) {
    for (guint first = 0; build(lab, SIDE_BUGGY, first, error);) {
        const Assembly *assembly = lab->sides[SIDE_BUGGY];
        g_autoptr(Take) take =
            assembly->complaint ? NULL
                                : assembly_run(assembly, lab_first_case(lab), AIM_FAILURE, error);
        first = assembly->way + 1;
        if (*error)
            return false;
        if (take_is(take, RESULT_CHANGED) && first < lab->recipes->len)
            continue;
        judge_side(lab, SIDE_BUGGY, take, report);
        Manifest *manifest = lab->bundle->manifest;
        if (take && steadiness_is_flaky(&take->trial->steadiness) && !manifest->steadiness)
            manifest->steadiness = record_copy(&steadiness_schema, &take->trial->steadiness);
        return true;
    }
    return false;
}

/* The fixed side comes first, as it sets the time that a hang must outlast. */
Report *lab_prove(Lab *lab, GError **error) {
    g_autoptr(Report) report = report_new();
    if (!lab->trees[SIDE_FIXED])
        return proof_of_failure(lab, report, error) ? g_steal_pointer(&report) : NULL;
    if (!build(lab, SIDE_FIXED, 0, error))
        return NULL;
    const Assembly *fixed = lab->sides[SIDE_FIXED];
    g_autoptr(Take) take =
        fixed->complaint ? NULL : assembly_run(fixed, lab_first_case(lab), AIM_PASS, error);
    if (*error)
        return NULL;
    judge_side(lab, SIDE_FIXED, take, report);
    lab->fixed_duration = take ? take->outcome->report->duration : 0;
    if (report->ruling != RULING_PASS)
        return g_steal_pointer(&report);
    if (!proof_of_failure(lab, report, error))
        return NULL;
    g_ptr_array_add(report->lines, g_ptr_array_steal_index(report->lines, 0));
    return g_steal_pointer(&report);
}

Report *lab_verify(Lab *lab, GError **error) {
    const Suite *suite = lab->bundle->suite;
    g_autoptr(Report) report = lab_prove(lab, error);
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(suite);
    FOR_EACH (const BundleCase, bundle_case, bundle_cases) {
        if (!report || report->ruling != RULING_PASS)
            break;
        g_autoptr(Take) take =
            assembly_run(lab->sides[SIDE_FIXED], bundle_case->test_case, AIM_ONCE, error);
        if (!take)
            return NULL;
        g_autofree char *name = report_name(suite, bundle_case_index);
        g_autofree char *difference = take_difference(take, bundle_case, lab->bundle);
        if (difference && bundle_case_index < suite->cases->len && !take_is(take, RESULT_PASS))
            report_rule(report, RULING_FAIL, "on the fixed side, %s %s", name, difference);
        else if (difference)
            report_rule(report, RULING_PASS,
                        "but on the fixed side %s %s, so `afid try` is too strict on this machine",
                        name, difference);
    }
    return g_steal_pointer(&report);
}
