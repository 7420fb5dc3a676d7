/* Chooses the code of a trial, runs it, and tells whether it confirms a new case. */
#include "faults/judge/trial.h"

#include "lang/lang.h"

static bool may_have_tests(const Case *test_case) {
    return !test_case->framework && test_case->failure->kind != KIND_OUTPUT;
}

Trial *trial_new(const Storage *storage, CaseRow *row, int64_t build, GError **error) {
    g_autoptr(Trial) trial = g_new0(Trial, 1);
    *trial = (Trial){.storage = storage, .row = row, .build = build};
    trial->project = row && row->body ? store_project(storage->store, row->project, error) : NULL;
    if (!trial->project)
        return NULL;
    trial->settings = settings_load(trial->project->root);
    trial->context = (RunContext){storage->home, storage->home_path, trial->project->root,
                                  .settings = trial->settings};
    g_autoptr(GArray) failing = g_array_new(FALSE, FALSE, sizeof(int64_t));
    FOR_EACH (const Code, own, row->body->code)
        g_array_append_val(failing, own->artifact);
    trial->runner = runner_new(&trial->context);
    runner_use_code(trial->runner,
                    stored_code(storage->store, row->project, build ? build : row->seen_build,
                                build ? NULL : failing, error),
                    NULL, build != 0);
    trial->code = runner_code_for(trial->runner, row->body);
    trial->options = (RunOptions){.goal = build ? RUN_UNTIL_SURE : RUN_EXPECT_FAILURE,
                                  .time_bound = runner_time_bound(&trial->context, row->body),
                                  .cancel_fd = -1,
                                  .finds_tests = !build && may_have_tests(row->body) &&
                                                 !case_awaits_report(row->body)};
    trial->credits = table_new((GDestroyNotify)verdict_free);
    trial->relations = table_new(NULL);
    trial->unstripped = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (row->steadiness)
        trial->options.steadiness = *row->steadiness;
    return *error ? NULL : g_steal_pointer(&trial);
}

static int64_t failing_build(Store *store, const CaseRow *row, GError **error) {
    g_autoptr(Fault) fault = store_fault(store, row->fault, error);
    const Triple *triple = fault ? fault_triple(fault) : NULL;
    if (triple && triple->case_id == row->id)
        return triple->buggy;
    g_autoptr(GPtrArray) verdicts = store_case_results(store, row->id, error);
    int64_t build = row->found_build;
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->result == RESULT_FAIL && !verdict->stale)
            build = verdict->build;
    return build;
}

Trial *trial_new_for_renaming(const Storage *storage, CaseRow *row, GError **error) {
    Trial *trial = trial_new(storage, row, failing_build(storage->store, row, error), error);
    if (!trial)
        return NULL;
    Runner *runner = stored_runner(storage->store, &trial->context, row, trial->build, error);
    if (!runner) {
        error_set(&trial->error, AFID_ERROR_FAILED, 0, "the code that failed is no longer kept");
        return trial;
    }
    runner_unref(trial->runner);
    g_hash_table_unref(trial->code);
    trial->runner = runner;
    trial->code = runner_code_for(runner, row->body);
    trial->options.goal = steadiness_is_flaky(row->steadiness) ? RUN_EXPECT_FAILURE : RUN_ONCE;
    trial->options.finds_tests = may_have_tests(row->body);
    return trial;
}

void trial_free(Trial *trial) {
    g_clear_pointer(&trial->result, run_result_free);
    g_clear_pointer(&trial->runner, runner_unref);
    g_clear_pointer(&trial->control, runner_unref);
    g_clear_pointer(&trial->code, g_hash_table_unref);
    g_clear_pointer(&trial->settings, settings_free);
    g_clear_pointer(&trial->members, g_ptr_array_unref);
    g_clear_pointer(&trial->control_results, g_ptr_array_unref);
    g_clear_pointer(&trial->credits, g_hash_table_unref);
    g_clear_pointer(&trial->relations, g_hash_table_unref);
    g_clear_pointer(&trial->unstripped, g_hash_table_unref);
    g_free(trial->tests_problem);
    g_clear_error(&trial->error);
    verdict_free(trial->precedent);
    case_row_free(trial->row);
    project_free(trial->project);
    g_free(trial);
}

void trial_add_control(Trial *trial, GError **error) {
    if (trial->row->status == CASE_SUITE) {
        suite_trial_add_members(trial, error);
        return;
    }
    Store *store = trial->storage->store;
    int64_t failed = stored_unfixed_failure(store, trial->row->id, trial->build, error);
    if (!failed)
        return;
    trial->options.goal = RUN_EXPECT_PASS;
    /* If the code that failed is no longer kept, verifying will rebuild it. */
    trial->options.control = trial->control =
        stored_runner(store, &trial->context, trial->row, failed, error);
}

static void run(Trial *trial) {
    g_clear_pointer(&trial->result, run_result_free);
    trial->result = runner_run(trial->runner, trial->row->body, &trial->options, &trial->error);
    trial->outcome = trial->result ? trial->result->outcome : NULL;
}

/* A case without a failed test is judged as a process, and so is run as it was typed. */
static void run_as_process(Trial *trial) {
    const TestReport *report = trial->outcome->tests;
    trial->tests_problem = report ? g_strdup(report->problem) : NULL;
    trial->options.finds_tests = false;
    if (trial->outcome->asked && !trial->row->body->needs_failed_test)
        run(trial);
}

/* A run that was interrupted while it was busy may have been on its way to a crash, or to failing
 * tests. That is then the case's failure. A plain exit is not, as it may be due to input that the
 * interruption has cut off. */
static void adopt_failure(Trial *trial) {
    Case *test_case = trial->row->body;
    const ReplayOutcome *outcome = trial->outcome;
    if (trial->build != 0 || test_case->failure->kind != KIND_HANG || !outcome ||
        !outcome->failure || outcome->report->ending != ENDING_EXITED || outcome->refused ||
        !(failure_is_crash(outcome->failure) || test_report_has_failed_test(outcome->tests)))
        return;
    g_debug("the possible hang of case %d ends in a failure", (int)trial->row->id);
    failure_free(test_case->failure);
    test_case->failure = record_copy(&failure_schema, outcome->failure);
    run(trial); /* what a replay asks of the runtime depends on the case's failure */
}

void trial_run(Trial *trial) {
    if (trial->precedent || trial->error)
        return;
    run(trial);
    if (unstrip_failed_code(trial))
        run(trial);
    adopt_failure(trial);
    if (trial->outcome && trial->options.finds_tests &&
        !(test_report_has_failed_test(trial->outcome->tests) &&
          outcome_repeats(trial->outcome, trial->row->body)))
        run_as_process(trial);
    if (!trial->result)
        return;
    if (trial->members)
        suite_trial_check_passes(trial);
    else
        trial->options.steadiness = trial->result->steadiness;
}

bool trial_shows_no_fault(const Trial *trial) {
    const Case *test_case = trial->row->body;
    const ReplayOutcome *outcome = trial->outcome;
    if (!test_case->tentative || !outcome)
        return false;
    if (case_may_be_no_test(test_case))
        return !trial->options.finds_tests;
    bool passes = outcome->report->ending == ENDING_EXITED && !outcome->failure;
    /* A command that was interrupted while it built has not been seen to fail. */
    if (test_case->failure->kind == KIND_HANG)
        return passes || (test_case->follows_build && outcome->remade_code);
    return passes && test_case->failure->kind == KIND_OUTPUT;
}

char *trial_doubt(const Trial *trial) {
    const Case *test_case = trial->row->body;
    const ReplayOutcome *outcome = trial->outcome;
    if (!outcome)
        return g_strdup(trial->error->message);
    if (outcome->unsupported)
        return g_strdup(outcome->unsupported);
    if (test_case->follows_build && outcome->remade_code)
        return g_strdup("it builds its code anew, from the sources of the failing run");
    if (test_case->needs_failed_test && !trial->options.finds_tests)
        return g_strdup(trial->tests_problem ? trial->tests_problem
                                             : "in the sandbox none of its tests fails");
    if (outcome_repeats(outcome, test_case))
        return NULL;
    g_autofree char *summary =
        outcome->failure ? failure_summary(outcome->failure, case_program(test_case)) : NULL;
    GString *doubt = g_string_new("in the sandbox ");
    if (outcome->unavailable || outcome->report->detail)
        g_string_append(doubt,
                        outcome->unavailable ? outcome->unavailable : outcome->report->detail);
    else
        g_string_append_printf(doubt, summary ? "it fails another way: %s" : "it passes%s",
                               summary ? summary : "");
    if (test_case->failure->kind == KIND_HANG && outcome->report->ending == ENDING_TIME)
        g_string_append(doubt, ", but was no longer busy");
    if (outcome->failure && fix_check_sandbox_effect(outcome->failure))
        g_string_append_printf(doubt, "; %s", fix_check_sandbox_effect(outcome->failure));
    if (outcome->refused)
        g_string_append_printf(doubt, "; %s", outcome->refused);
    FOR_EACH (const char, gap, test_case->gaps)
        g_string_append_printf(doubt, "; %s", gap);
    g_autofree char *stand_ins = case_describe_stand_ins(test_case);
    if (stand_ins)
        g_string_append_printf(doubt, "; %s", stand_ins);
    return g_string_free(doubt, FALSE);
}
