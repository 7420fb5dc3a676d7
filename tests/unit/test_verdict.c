/* The rule that turns verdicts into the state of a fault. */
#include "model/verdict.h"

/* A word per build and a letter per case: f fail, p pass, u pass without credit, c changed,
 * t timeout, i inconclusive, s stale pass, x stale failure, h handled, r reverted, - not judged,
 * w test changed, d undecided, b a fix that a rebuild has settled.
 * A triple is shown as BUGGY..FIXED, with its case and resolution unless those are 1 and fixed. */
static void check(const char *history, int64_t horizon, const char *expected) {
    g_autoptr(GPtrArray) verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)verdict_free);
    g_auto(GStrv) builds = g_strsplit(history, " ", -1);
    for (int build = 0; builds[build]; build++)
        for (int test_case = 0; builds[build][test_case]; test_case++) {
            char letter = builds[build][test_case];
            if (letter == '-')
                continue;
            Verdict *verdict = verdict_new();
            verdict->case_id = test_case + 1;
            verdict->build = build + 1;
            verdict->result = strchr("ushrwdb", letter) ? RESULT_PASS
                              : letter == 'x'           ? RESULT_FAIL
                                              : (Result)(5 - strlen(strchr("fpcti", letter)));
            verdict->resolution = letter == 'h'           ? RESOLUTION_HANDLED
                                  : letter == 'r'         ? RESOLUTION_REVERTED
                                  : letter == 'w'         ? RESOLUTION_TEST_CHANGED
                                  : letter == 'd'         ? RESOLUTION_UNDECIDED
                                  : strchr("psb", letter) ? RESOLUTION_FIXED
                                                          : RESOLUTION_NONE;
            verdict->settled = letter == 'b';
            verdict->stale = strchr("sx", letter) != NULL;
            g_ptr_array_add(verdicts, verdict);
        }
    g_autoptr(GPtrArray) triples = g_ptr_array_new_with_free_func((GDestroyNotify)triple_free);
    g_autoptr(GString) found =
        g_string_new(state_names[verdict_decide(verdicts, horizon, triples)]);
    FOR_EACH (const Triple, triple, triples) {
        g_string_append_printf(found, " %d..%d", (int)triple->buggy, (int)triple->fixed);
        if (triple->case_id != 1 || triple->resolution != RESOLUTION_FIXED)
            g_string_append_printf(found, ":%d:%s", (int)triple->case_id,
                                   resolution_names[triple->resolution]);
    }
    g_assert_cmpstr(found->str, ==, expected);
}

static void test_one_case(void) {
    check("f f p p", 9, "fixed 2..3");
    check("f c t i u s", 9, "open");
    check("f c i p", 9, "fixed 1..4");
    check("f p f", 9, "regressed 1..2");
    check("f p f p", 9, "fixed 1..2 3..4");
    check("f p c", 9, "fixed 1..2");
    check("f p c p", 9, "fixed 1..2");
    check("p", 9, "open");
}

static void test_several_cases(void) {
    check("ff pf", 9, "open");
    check("ff pf pp", 9, "fixed 2..3:2:fixed");
    check("ff p-", 9, "fixed 1..2");
    check("ff p-", 1, "open");
    check("ff pt", 9, "open");
    check("f- p- pf", 9, "regressed 1..2");
}

static void test_resolutions(void) {
    check("f h", 9, "fixed 1..2:1:handled");
    check("f r f p", 9, "fixed 1..2:1:reverted 3..4");
    check("f u p", 9, "fixed 1..3");
    check("ff up", 9, "fixed 1..2:2:fixed");
    check("ff uu", 9, "open");
}

static void test_changed_tests(void) {
    check("f d d", 9, "open");
    check("f p f d", 9, "regressed 1..2");
    check("f w w p", 9, "fixed 1..2:1:test-changed");
    check("f w d", 9, "fixed 1..2:1:test-changed");
    check("f w b", 9, "fixed 1..3");
    check("f w f", 9, "open");
    check("f p w", 9, "fixed 1..2");
    check("f p f w f", 9, "regressed 1..2");
    check("ff wp", 9, "fixed 1..2:2:fixed");
    check("ff wd", 9, "open");
}

static void test_what_does_not_count(void) {
    check("", 9, "open");
    check("f p x", 9, "fixed 1..2");
    check("f x p", 9, "fixed 1..3");
    check("f p t i", 9, "fixed 1..2");
    check("f p f", 2, "fixed 1..2");
    check("f p c u", 9, "fixed 1..2");
    check("ff pp c- pt", 9, "fixed 1..2");
    check("ff pp f- pc", 9, "regressed 1..2");
    check("f- -p", 9, "open");
}

static void test_words(void) {
    g_autoptr(Verdict) verdict = verdict_new();
    verdict->result = RESULT_PASS;
    verdict->resolution = RESOLUTION_FIXED;
    g_autofree char *before = verdict_describe(verdict);
    g_assert_cmpstr(before, ==, "passes");
    verdict_discredit(verdict, "no source changed");
    g_autofree char *after = verdict_describe(verdict);
    g_assert_cmpstr(after, ==, "passes: no fix: no source changed");
    g_assert_cmpint(verdict->resolution, ==, RESOLUTION_NONE);
}

static void test_streak(void) {
    g_assert_false(steadiness_is_flaky(NULL));
    g_assert_cmpint(steadiness_streak(&(Steadiness){100000, 1, 0}), ==, 1000);
    g_assert_cmpint(steadiness_streak(&(Steadiness){5, 5, 0}), ==, 1);
    g_assert_cmpint(steadiness_streak(&(Steadiness){20, 20, 3}), ==, 10);
    g_assert_cmpint(steadiness_streak(&(Steadiness){20, 2, 0}), ==, 49);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/verdict/one-case", test_one_case);
    g_test_add_func("/verdict/several-cases", test_several_cases);
    g_test_add_func("/verdict/resolutions", test_resolutions);
    g_test_add_func("/verdict/changed-tests", test_changed_tests);
    g_test_add_func("/verdict/what-does-not-count", test_what_does_not_count);
    g_test_add_func("/verdict/words", test_words);
    g_test_add_func("/verdict/streak", test_streak);
    return g_test_run();
}
