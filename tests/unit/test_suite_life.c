/* Suites and their members in the store, and the order in which stored cases are renamed. */
#include "life_fixture.h"

#include "faults/life/suites.h"

/* Makes fault 1, whose only case is the member of a suite. Returns that case. */
static CaseRow *add_member(Fixture *f) {
    int64_t id = arrive(f, "a", "x");
    replay_all(f);
    g_autoptr(TestReport) report = test_report_new();
    report->framework = "pytest";
    begin(f);
    CaseRow *row = store_case(f->store, id, &f->error);
    suite_split_off(f->store, row, report, &f->error);
    store_save_case(f->store, row, &f->error);
    commit(f);
    return row;
}

/* Pins the program of each build, drops the pins that are not needed, and counts the others. */
static int count_needed_pins(Fixture *f) {
    for (int64_t id = 1; id <= (int64_t)f->results->len; id++) {
        g_autoptr(Artifact) program = store_artifact(f->store, id, &f->error);
        string_replace(&program->content, g_strdup("bytes"));
        store_save_artifact(f->store, program, &f->error);
    }
    store_drop_pins(f->store, PINS_OLD, &f->error);
    int count = 0;
    for (int64_t id = 1; id <= (int64_t)f->results->len; id++) {
        g_autoptr(Artifact) program = store_artifact(f->store, id, &f->error);
        count += program->content != NULL;
    }
    return count;
}

static void test_a_dismissed_suite_pins_nothing(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    case_row_free(add_member(f));
    add_builds(f, "ffff");
    g_assert_cmpint(count_needed_pins(f), ==, 4);
    apply(f, UPDATE_DISMISS, NULL, &f->error);
    g_assert_cmpint(count_needed_pins(f), ==, 1);
}

static void test_a_retired_suite_pins_nothing(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    g_autoptr(CaseRow) member = add_member(f);
    cases_retire(f->store, member, &f->error);
    add_builds(f, "ffff");
    g_assert_cmpint(store_count_waiting(f->store, &f->error), ==, 0);
    g_assert_cmpint(count_needed_pins(f), ==, 1);
}

static void test_renaming_comes_first(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    apply(f, UPDATE_DISMISS, NULL, &f->error);
    g_autoptr(CaseRow) old = store_case(f->store, 1, &f->error);
    int64_t pending = arrive(f, "b", "y");
    for (int awaits = 1; awaits >= 0; awaits--) {
        old->awaits_renaming = awaits;
        store_save_case(f->store, old, &f->error);
        g_autoptr(GPtrArray) due = store_waiting_cases(f->store, 0, 10, &f->error);
        g_assert_cmpuint(due->len, ==, 1);
        g_assert_cmpint(((const CaseRow *)due->pdata[0])->id, ==, awaits ? old->id : pending);
    }
}

static void test_names_are_masked(void) {
    g_autoptr(TestReport) report = test_report_new();
    TestResult *result = test_report_add(report, "test_login[k9Xq27LmPz41VbTe]");
    g_ptr_array_add(test_result_fail(result)->tests, g_strdup(result->name));
    g_autoptr(Mask) mask = mask_new();
    mask_learn_value(mask, "k9Xq27LmPz41VbTe");
    test_report_mask_names(report, mask);
    g_assert_true(test_report_find(report, "test_login[" CREDENTIAL_STAND_IN "]") == result);
    g_assert_cmpstr(result->failure->tests->pdata[0], ==, result->name);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    fixture_add("/suites/a-dismissed-suite-pins-nothing", test_a_dismissed_suite_pins_nothing);
    fixture_add("/suites/a-retired-suite-pins-nothing", test_a_retired_suite_pins_nothing);
    fixture_add("/suites/renaming-comes-first", test_renaming_comes_first);
    g_test_add_func("/suites/names-are-masked", test_names_are_masked);
    return g_test_run();
}
