/* Gives each member of a suite its verdict on a build, from the one trial of that suite. */
#include "faults/life/suites.h"

typedef struct {
    FaultLife *life;
    Trial *trial;
    const Judge *judge;
    GPtrArray *other_failures; /* of members' tests that fail in another way than their fault */
    GError **error;
} SuiteJudgement;

/* The suite's own verdict decides only when it is replayed next. */
static Result result_of_suite(const Trial *trial) {
    const ReplayOutcome *outcome = trial->outcome;
    if (outcome && outcome->report->ending == ENDING_TIME && !outcome->failure)
        return RESULT_TIMEOUT;
    if (!outcome || !outcome->tests)
        return RESULT_INCONCLUSIVE;
    FOR_EACH (const SuiteMember, member, trial->members) {
        const Failure *failure = NULL;
        if (test_report_sum_up(outcome->tests, member->row->body->failure, &failure) != TEST_FAILED)
            return RESULT_PASS;
    }
    return RESULT_FAIL;
}

/* Judges the tests that `failure` names, as a case of the fault. */
static Verdict *judge_tests(const SuiteJudgement *judgement, const SuiteMember *member,
                            const Fault *fault, Failure *failure) {
    const Trial *trial = judgement->trial;
    Case body = suite_case_for(trial->row->body, failure);
    CaseRow row = *member->row;
    row.body = &body;
    if (!trial->result)
        return judge_case(judgement->judge, &row, NULL, fault->signature, judgement->error);
    RunResult result = member->result ? *member->result : *trial->result;
    result.control = member->result ? result.control : member->control_outcome;
    outcome_focus(result.outcome, &body);
    if (result.control)
        outcome_focus(result.control, &body);
    return judge_case(judgement->judge, &row, &result, fault->signature, judgement->error);
}

/* A test that fails in another way is a new fault. It also leaves the member if that has other
 * tests to be judged by, so that it does not keep them from being fixed. */
static void find_other_failures(const SuiteJudgement *judgement, const SuiteMember *member,
                                const Fault *fault) {
    const RunResult *result = member->result ? member->result : judgement->trial->result;
    Failure *own = member->row->body->failure;
    g_autoptr(GPtrArray) staying = strings_new();
    bool has_result = false;
    FOR_EACH (char, name, own->tests) {
        const TestResult *test = test_report_find(result->outcome->tests, name);
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, name);
        Failure single = *own;
        single.tests = alone;
        g_autoptr(Verdict) verdict = test && test->status == TEST_FAILED
                                         ? judge_tests(judgement, member, fault, &single)
                                         : NULL;
        if (verdict && verdict->result == RESULT_CHANGED && !verdict->stale) {
            g_ptr_array_add(judgement->other_failures,
                            record_copy(&failure_schema, result->outcome->failure));
            continue;
        }
        has_result |= test && (test->status == TEST_PASSED || test->status == TEST_FAILED);
        g_ptr_array_add(staying, g_strdup(name));
    }
    if (has_result) {
        g_ptr_array_unref(own->tests);
        own->tests = g_steal_pointer(&staying);
    }
}

static void judge_member(const SuiteJudgement *judgement, SuiteMember *member) {
    Store *store = judgement->life->storage.store;
    const Trial *trial = judgement->trial;
    GError **error = judgement->error;
    /* It may have been dropped, or have moved to a newer suite, while the trial ran. */
    g_autoptr(Fault) fault = store_fault(store, member->row->fault, error);
    g_autoptr(CaseRow) stored =
        store_member_with_key(store, member->row->fault, member->row->key, error);
    if (!fault || !stored || stored->id != member->row->id || stored->suite != trial->row->id ||
        stored->found_build >= trial->build)
        return;
    const RunResult *result = member->result ? member->result : trial->result;
    guint others = judgement->other_failures->len;
    if (result && result->outcome->tests && fault->state != STATE_DISMISSED)
        find_other_failures(judgement, member, fault);
    g_autoptr(Verdict) verdict = judge_tests(judgement, member, fault, member->row->body->failure);
    lineage_check(trial, member->row, fault, verdict, error);
    bool has_lost_tests = judgement->other_failures->len > others && !verdict->stale;
    if (verdict->stale ||
        (verdict->result == RESULT_CHANGED && !other_failure_is_new(store, verdict, error)))
        g_ptr_array_set_size(judgement->other_failures, (gint)others);
    if (member->result && steadiness_is_flaky(&member->result->steadiness)) {
        steadiness_free(member->row->steadiness);
        member->row->steadiness = record_copy(&steadiness_schema, &member->result->steadiness);
    }
    if (has_lost_tests || (member->result && !verdict->stale))
        store_save_case(store, member->row, error);
    cases_save_verdict(judgement->life, fault, verdict, error);
    states_decide(judgement->life, fault, error);
}

void suite_add_verdicts(FaultLife *life, Trial *trial, bool is_retry, GError **error) {
    Store *store = life->storage.store;
    CaseRow *suite = trial->row;
    g_autoptr(Judge) judge = judge_new(trial, error);
    g_autoptr(Verdict) verdict = judge_blank_verdict(judge, result_of_suite(trial));
    if (!cases_advance(life, suite, verdict, is_retry, error))
        return;
    store_save_verdict(store, verdict, error);
    g_autoptr(TestNames) names = trial->outcome && trial->outcome->tests
                                     ? test_report_names(trial->outcome->tests)
                                     : test_names_new();
    store_save_test_names(store, suite->id, trial->build, names, error);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func((GDestroyNotify)failure_free);
    SuiteJudgement judgement = {life, trial, judge, others, error};
    FOR_EACH (SuiteMember, member, trial->members)
        judge_member(&judgement, member);
    suite_add_failures(life, trial, judge, others, NULL, error);
}
