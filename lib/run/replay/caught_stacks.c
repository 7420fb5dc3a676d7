/* Gets the stacks of tests that have failed by an exception or a signal which their framework
 * caught. Those tests are run once more, under ptrace, and nothing but the stacks is kept of that
 * run. So other suites pay nothing for this, and a leak check still works in the first run. */
#include "run/replay/sandbox_run.h"

/* The results that lack a stack, as far as they concern the case. */
static GPtrArray *results_without_stack(const TestReport *report, const Case *test_case) {
    GPtrArray *results = g_ptr_array_new();
    FOR_EACH (TestResult, result, report->results)
        if (result->was_caught && (!case_is_of_tests(test_case) ||
                                   strings_contain(test_case->failure->tests, result->name)))
            g_ptr_array_add(results, result);
    return results;
}

/* Removes from `results` those whose tests fail in the same way again. */
static void run_again(EngineKind engine, const ReplayRequest *original, Attempt attempt,
                      GPtrArray *results, bool runs_only_them, GError **error) {
    g_autoptr(Failure) failure = record_copy(&failure_schema, original->test_case->failure);
    g_ptr_array_set_size(failure->tests, 0);
    FOR_EACH (const TestResult, result, results)
        g_ptr_array_add(failure->tests, g_strdup(result->name));
    Case test_case = *original->test_case;
    test_case.failure = failure;
    test_case.runs_only_its_tests = runs_only_them;
    ReplayRequest request = *original;
    request.test_case = &test_case;
    request.observes = request.keeps_additions = false;
    attempt.takes_stack = attempt.takes_caught_stacks = true;
    g_debug("%u tests of %s are run again for their stacks", results->len, test_case.program);
    g_autoptr(ReplayOutcome) outcome = sandbox_run(engine, &request, &attempt, error);
    for (guint i = results->len; outcome && outcome->tests && i-- > 0;) {
        TestResult *result = results->pdata[i];
        const TestResult *again = test_report_find(outcome->tests, result->name);
        if (!again || !again->was_caught || again->failure->kind != result->failure->kind)
            continue;
        failure_free(result->failure);
        result->failure = record_copy(&failure_schema, again->failure);
        g_ptr_array_remove_index_fast(results, i);
    }
}

void caught_stacks_add(const ReplayRequest *request, const Attempt *attempt, TestReport *report,
                       GError **error) {
    g_autoptr(GPtrArray) results = results_without_stack(report, request->test_case);
    EngineKind engine;
    if (results->len == 0 || !engine_choose(&engine, error))
        return;
    run_again(engine, request, *attempt, results, true, error);
    /* A test may fail only after others. */
    if (results->len > 0 && !*error && !request->test_case->runs_only_its_tests)
        run_again(engine, request, *attempt, results, false, error);
}
