/* The trial of a suite. One run gives the results for all its cases. Those that pass for the first
 * time also share one run of the code on which they failed. Only a case whose result is in doubt
 * gets runs of its own. */
#include "faults/judge/trial.h"

enum {
    QUICK_MS = 400 /* a suite that is quicker has to pass twice */
};

static void member_free(SuiteMember *member) {
    case_row_free(member->row);
    g_clear_pointer(&member->control, runner_unref);
    g_clear_pointer(&member->result, run_result_free);
    g_free(member);
}

void suite_trial_add_members(Trial *trial, GError **error) {
    Store *store = trial->storage->store;
    g_autoptr(GPtrArray) rows = store_suite_members(store, trial->row->id, error);
    g_autoptr(GHashTable) controls = g_hash_table_new(NULL, NULL); /* by the build that failed */
    trial->members = g_ptr_array_new_with_free_func((GDestroyNotify)member_free);
    trial->control_results = g_ptr_array_new_with_free_func((GDestroyNotify)run_result_free);
    trial->options.goal = RUN_SINGLE;
    FOR_EACH (const CaseRow, row, rows) {
        SuiteMember *member = g_new0(SuiteMember, 1);
        member->row = record_copy(&case_row_schema, row);
        g_ptr_array_add(trial->members, member);
        int64_t failed = stored_unfixed_failure(store, row->id, trial->build, error);
        Runner *known = g_hash_table_lookup(controls, GSIZE_TO_POINTER(failed));
        member->control = known    ? runner_ref(known)
                          : failed ? stored_runner(store, &trial->context, row, failed, error)
                                   : NULL;
        g_hash_table_replace(controls, GSIZE_TO_POINTER(failed), member->control);
    }
}

Case suite_case_for(const Case *suite, Failure *failure) {
    Case test_case = *suite;
    test_case.failure = failure;
    return test_case;
}

static bool has_status(const RunResult *result, const SuiteMember *member, TestStatus status) {
    const Failure *failure = NULL;
    return result && result->outcome->tests &&
           test_report_sum_up(result->outcome->tests, member->row->body->failure, &failure) ==
               status;
}

static RunResult *run(Trial *trial, const Runner *runner, const Case *test_case,
                      const RunOptions *options) {
    return trial->error ? NULL : runner_run(runner, test_case, options, &trial->error);
}

static void run_on_its_own(Trial *trial, SuiteMember *member) {
    Case test_case = suite_case_for(trial->row->body, member->row->body->failure);
    RunOptions options = trial->options;
    options.goal = RUN_EXPECT_PASS;
    options.control = member->control;
    if (member->row->steadiness)
        options.steadiness = *member->row->steadiness;
    member->result = run(trial, trial->runner, &test_case, &options);
}

/* Runs the control, and removes from `group` the members whose tests fail in it. */
static void run_control(Trial *trial, GPtrArray *group, bool runs_only_their_tests) {
    const SuiteMember *first = group->pdata[0];
    g_autoptr(Failure) all = record_copy(&failure_schema, first->row->body->failure);
    for (guint i = 1; i < group->len; i++)
        strings_add_all(all->tests, ((SuiteMember *)group->pdata[i])->row->body->failure->tests);
    Case test_case = suite_case_for(trial->row->body, all);
    test_case.runs_only_its_tests = runs_only_their_tests;
    RunOptions options = trial->options;
    options.keeps_additions = false;
    RunResult *result = run(trial, first->control, &test_case, &options);
    if (result)
        g_ptr_array_add(trial->control_results, result);
    for (guint i = group->len; i-- > 0;)
        if (has_status(result, group->pdata[i], TEST_FAILED))
            ((SuiteMember *)g_ptr_array_remove_index(group, i))->control_outcome = result->outcome;
}

/* A test may fail only after others, so those that pass by themselves are tried in the suite. */
static void run_controls(Trial *trial, GPtrArray *members) {
    while (members->len > 0) {
        const Runner *control = ((const SuiteMember *)members->pdata[0])->control;
        g_autoptr(GPtrArray) group = g_ptr_array_new();
        for (guint i = members->len; i-- > 0;)
            if (((const SuiteMember *)members->pdata[i])->control == control)
                g_ptr_array_add(group, g_ptr_array_remove_index(members, i));
        run_control(trial, group, true);
        if (group->len > 0)
            run_control(trial, group, false);
        FOR_EACH (SuiteMember, member, group)
            run_on_its_own(trial, member);
    }
}

void suite_trial_check_passes(Trial *trial) {
    g_autoptr(GPtrArray) steady = g_ptr_array_new();
    g_autoptr(RunResult) second = NULL;
    bool is_quick = trial->outcome->report->duration < QUICK_MS * NS_PER_MS;
    FOR_EACH (SuiteMember, member, trial->members) {
        if (!member->control || !has_status(trial->result, member, TEST_PASSED))
            continue;
        if (is_quick && !second)
            second = run(trial, trial->runner, trial->row->body, &trial->options);
        if (steadiness_is_flaky(member->row->steadiness) ||
            member->row->body->failure->kind == KIND_HANG ||
            (is_quick && !has_status(second, member, TEST_PASSED)))
            run_on_its_own(trial, member);
        else
            g_ptr_array_add(steady, member);
    }
    run_controls(trial, steady);
}
