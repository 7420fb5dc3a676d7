#include "analysis/reduce/variant_run.h"

#include "lang/lang.h"

FixCheck reducer_check_for(const Reducer *reducer, const Variant *variant) {
    FixCheck check = reducer->check;
    check.options.contents = variant->contents;
    check.options.cancel_fd = reducer->budget->over_fd;
    check.options.observes = true;
    if (reducer->own_signature)
        check.signature = reducer->own_signature;
    return check;
}

CheckedCase reducer_case_for(const Reducer *reducer, const Case *test_case, int side) {
    return (CheckedCase){test_case, .is_test = reducer->is_test,
                         .fix_succeeds = side > 0 && !reducer->is_handled};
}

VariantRun *variant_run_new(const Reducer *reducer, Variant *variant, int sides,
                            int64_t time_bound) {
    VariantRun *run = g_new0(VariantRun, 1);
    *run = (VariantRun){reducer, variant, sides, RUN_SINGLE, .time_bound = time_bound};
    return run;
}

void variant_run_free(VariantRun *run) {
    for (int side = 0; side < REDUCER_SIDES; side++)
        g_clear_pointer(&run->results[side], run_result_free);
    g_clear_pointer(&run->variant, variant_free);
    g_clear_error(&run->error);
    g_free(run);
}

static bool has_side(const VariantRun *run, int side) {
    return side < run->sides && run->reducer->runners[side];
}

static const ReplayOutcome *run_on(VariantRun *run, int side, const Case *test_case) {
    RunOptions options = reducer_check_for(run->reducer, run->variant).options;
    options.goal = side == 0 ? run->goal : RUN_SINGLE;
    options.time_bound = side == 0 ? run->time_bound : 0;
    g_clear_pointer(&run->results[side], run_result_free);
    RunResult *result = run->results[side] =
        runner_run(run->reducer->runners[side], test_case, &options, &run->error);
    run->replays += result ? result->replays : 1;
    return result ? result->outcome : NULL;
}

/* Returns a shallow copy of the case that names the input which the buggy code read last. The fixed
 * code has to get as far. */
static Case case_after_failure(const VariantRun *run) {
    const ReplayOutcome *outcome = run->results[0]->outcome;
    Case test_case = *run->variant->test_case;
    test_case.last_input_consumed = outcome->consumed_last_input;
    if (!outcome->opened_last_input)
        test_case.last_input = outcome->last_opened;
    return test_case;
}

/* For a fault of wrong output: what the fix prints for the variant is what is expected of it. */
static bool learn_expected_output(VariantRun *run) {
    Variant *variant = run->variant;
    Case unchecked = *variant->test_case;
    unchecked.expected = NULL;
    const ReplayOutcome *outcome = run_on(run, 1, &unchecked);
    if (!outcome || outcome->failure || outcome_lacks_result(outcome) ||
        outcome->report->ending != ENDING_EXITED)
        return false;
    variant_set_content(variant, &variant->test_case->expected, outcome->observation->output);
    return true;
}

static gpointer execute(gpointer data) {
    VariantRun *run = data;
    const Failure *wanted = run->variant->test_case->failure;
    if (run->reducer->is_lenient && wanted->kind == KIND_OUTPUT && has_side(run, 1) &&
        !learn_expected_output(run))
        return NULL;
    const ReplayOutcome *outcome = run_on(run, 0, run->variant->test_case);
    const Failure *failure = outcome ? outcome->failure : NULL;
    if (!failure || (failure->kind != KIND_HANG && failure->status != wanted->status))
        return NULL;
    Case test_case = case_after_failure(run);
    for (int side = 1; has_side(run, side) && !run->error; side++)
        run_on(run, side, &test_case);
    return NULL;
}

void variant_runs_execute(const GPtrArray *runs) {
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    FOR_EACH (VariantRun, run, runs)
        g_ptr_array_add(threads, g_thread_new("variant", execute, run));
    FOR_EACH (GThread, thread, threads)
        g_thread_join(thread);
}

Verdict *variant_run_verdict(const VariantRun *run, int side) {
    const Reducer *reducer = run->reducer;
    FixCheck check = reducer_check_for(reducer, run->variant);
    Case test_case = side > 0 ? case_after_failure(run) : *run->variant->test_case;
    CheckedCase checked = reducer_case_for(reducer, &test_case, side);
    return fix_check_verdict(&check, &checked, run->results[side], reducer->runners[side]->tree);
}

static bool is_inside_library(const Failure *failure) {
    return failure->frames->len > 0 && failure->frames->pdata[0] != failure_site(failure);
}

/* A signature has no line number, so it would let another bug of the same function through. */
static bool is_at_same_line(const Failure *a, const Failure *b) {
    const Frame *one = failure_site(a);
    const Frame *other = failure_site(b);
    /* Where a loop is caught, or a stack runs out, is chance. */
    return a->kind == KIND_HANG || failure_ran_out_of_stack(a) ||
           (one && other ? one->line == other->line && is_inside_library(a) == is_inside_library(b)
                         : one == other);
}

/* A verdict allows for what an edit may change. But the code is the same for all variants. */
static bool has_same_signature(const VariantRun *run, const Failure *failure) {
    const Case *test_case = run->variant->test_case;
    g_autofree char *signature =
        failure_signature(failure, case_program(test_case), test_case->argv);
    const char *wanted = run->reducer->own_signature;
    return !wanted || failure->kind == KIND_HANG || strcmp(signature, wanted) == 0;
}

static bool fails_alike(const VariantRun *run, const Verdict *verdict) {
    const Reducer *reducer = run->reducer;
    const ReplayOutcome *outcome = run->results[0]->outcome;
    const Failure *wanted = reducer->best->test_case->failure;
    const Failure *failure = outcome->failure;
    if (!failure || failure->kind != wanted->kind || !is_at_same_line(wanted, failure))
        return false;
    if (reducer->is_lenient && !failure_is_crash(wanted) && wanted->kind != KIND_HANG)
        return failure->status == wanted->status;
    /* Without a fix, nobody knows whether another output is wrong too. */
    return verdict->result == RESULT_FAIL && has_same_signature(run, failure) &&
           (wanted->kind != KIND_OUTPUT || reducer->runners[1] ||
            g_bytes_equal(outcome->observation->output, reducer->output));
}

VariantOutcome variant_run_outcome(const VariantRun *run) {
    const RunResult *result = run->results[0];
    if (!result || !fix_check_was_served(result))
        return VARIANT_OTHER;
    g_autoptr(Verdict) verdict = variant_run_verdict(run, 0);
    const Failure *failure = result->outcome->failure;
    if (failure && verdict->result != RESULT_FAIL && failure_did_not_start(failure))
        return VARIANT_OTHER;
    if (fails_alike(run, verdict))
        return VARIANT_FAILS_ALIKE;
    return outcome_is_orderly(result->outcome, run->reducer->best->test_case) ? VARIANT_PASSES
                                                                              : VARIANT_OTHER;
}

char *variant_run_flaw_on_fix(const VariantRun *run) {
    for (int side = 1; has_side(run, side); side++) {
        if (!run->results[side])
            return g_strdup("is not run");
        g_autoptr(Verdict) verdict = variant_run_verdict(run, side);
        if (verdict->result != RESULT_PASS)
            return verdict_describe(verdict);
        if (!fix_check_was_served(run->results[side]))
            return g_strdup("runs a script of the live tree");
    }
    return NULL;
}

void variant_run_find_live(const VariantRun *run, GHashTable *paths) {
    for (int side = 0; side < REDUCER_SIDES && run->results[side]; side++) {
        const ReplayOutcome *outcome = run->results[side]->outcome;
        FOR_EACH (const Input, input, outcome->added)
            if (input->type == INPUT_FILE && !input->content)
                set_add(paths, input->path);
        FOR_EACH (const Input, input, run->variant->test_case->inputs)
            if (input->type == INPUT_FILE && !input->content &&
                observation_need(outcome->observation->touched, input->path) == NEED_CONTENT)
                set_add(paths, input->path);
    }
}

Variant *variant_run_take_variant(VariantRun *run) {
    Case *test_case = run->variant->test_case;
    Case after = case_after_failure(run);
    test_case->last_input_consumed = after.last_input_consumed;
    string_replace(&test_case->last_input, g_strdup(after.last_input));
    failure_free(test_case->failure);
    test_case->failure = record_copy(&failure_schema, run->results[0]->outcome->failure);
    return g_steal_pointer(&run->variant);
}
