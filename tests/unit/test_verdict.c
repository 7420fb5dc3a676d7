#include "model/verdict.h"

/* A word per build and a letter per case: f fail, p pass, u pass without credit, c changed,
 * t timeout, i inconclusive, s stale pass, - not judged. */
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
            verdict->result =
                strchr("us", letter) ? RESULT_PASS : (Result)(5 - strlen(strchr("fpcti", letter)));
            verdict->resolution = strchr("ps", letter) ? RESOLUTION_FIXED : RESOLUTION_NONE;
            verdict->stale = letter == 's';
            g_ptr_array_add(verdicts, verdict);
        }
    g_autoptr(GPtrArray) triples = g_ptr_array_new_with_free_func((GDestroyNotify)triple_free);
    g_autoptr(GString) found =
        g_string_new(state_names[verdict_decide(verdicts, horizon, triples)]);
    FOR_EACH (const Triple, triple, triples)
        g_string_append_printf(found, " %d..%d", (int)triple->buggy, (int)triple->fixed);
    g_assert_cmpstr(found->str, ==, expected);
}

static void test_one_case(void) {
    check("f f p p", 9, "fixed 2..3");
    check("f c t i u s", 9, "open");
    check("f c i p", 9, "fixed 1..4");
    check("f p f", 9, "regressed 1..2");
    check("f p f p", 9, "fixed 1..2 3..4");
    check("f p c", 9, "regressed 1..2");
    check("f p c p", 9, "fixed 1..2");
    check("p", 9, "open");
}

static void test_several_cases(void) {
    check("ff pf", 9, "open");
    check("ff pf pp", 9, "fixed 2..3");
    check("ff p-", 9, "fixed 1..2");
    check("ff p-", 1, "open");
    check("ff pt", 9, "open");
    check("f- p- pf", 9, "regressed 1..2");
}

static void test_streak(void) {
    g_assert_cmpint(steadiness_streak(&(Steadiness){5, 5, 0}), ==, 1);
    g_assert_cmpint(steadiness_streak(&(Steadiness){20, 20, 3}), ==, 10);
    g_assert_cmpint(steadiness_streak(&(Steadiness){20, 2, 0}), ==, 49);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/verdict/one-case", test_one_case);
    g_test_add_func("/verdict/several-cases", test_several_cases);
    g_test_add_func("/verdict/streak", test_streak);
    return g_test_run();
}
