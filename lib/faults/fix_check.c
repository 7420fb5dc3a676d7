/* The part of the fix check that builds and runs.
 *
 * A replay gives a program the clock readings, random bytes and process id that were recorded. An
 * edit that only uses up a random number can then step around the value that did the harm. So a
 * pass is also tried with other values. One such set of values is called a draw. */
#include "faults/fix_check.h"

#include "base/hash.h"
#include "lang/lang.h"

enum {
    /* If the buggy side fails under all of its draws, the failure is likely enough for FEW_DRAWS to
     * find it again: whatever its rate, both miss it less than once in 20,000. */
    DRAWS_OF_BUGGY = 4,
    FEW_DRAWS = 16,
    MANY_DRAWS = 200,
    MS_PER_DRAW = 150, /* a slower case gets fewer draws */
    MAX_PID_STEP = 4096,
};

CheckResult *check_result_unbuilt(const char *build_failure) {
    CheckResult *result = g_new0(CheckResult, 1);
    result->build_failure = g_strdup(build_failure);
    return result;
}

void check_result_free(CheckResult *result) {
    g_free(result->build_failure);
    verdict_free(result->verdict);
    g_clear_pointer(&result->run, run_result_free);
    g_free(result->summary);
    g_free(result);
}

char *check_result_describe(const CheckResult *result) {
    return result->build_failure ? g_strconcat("does not build: ", result->build_failure, NULL)
                                 : verdict_describe(result->verdict);
}

char *check_result_summary(const CheckResult *result) {
    if (check_result_is(result, RESULT_FAIL))
        return g_strconcat("fails: ", result->summary, NULL);
    return result->verdict ? verdict_describe(result->verdict) : check_result_describe(result);
}

static CheckResult *run_and_judge(const FixCheck *check, const CheckedCase *checked,
                                  const Runner *runner, RunGoal goal, GError **error) {
    RunOptions options = check->options;
    options.goal = goal;
    options.steadiness = checked->steadiness;
    options.shared = checked->shared;
    RunResult *run = runner_run(runner, checked->test_case, &options, error);
    if (!run)
        return NULL;
    CheckResult *result = g_new0(CheckResult, 1);
    *result = (CheckResult){.verdict = fix_check_verdict(check, checked, run, runner->tree),
                            .run = run,
                            .outcome = run->outcome,
                            .duration = run->outcome->report->duration};
    const Failure *failure = run->outcome->failure;
    result->summary = failure ? failure_summary(failure, case_program(checked->test_case)) : NULL;
    result->repeats = check_result_is(result, RESULT_FAIL) ||
                      (!run->foreign_code && outcome_repeats(run->outcome, checked->test_case));
    /* A script is compiled when it is run. */
    if (!result->repeats && failure && failure_is_compile_error(failure))
        result->build_failure = g_strdup(result->summary);
    return result;
}

static bool takes_values(const Case *test_case) {
    const Ambient *ambient = test_case->ambient;
    return ambient && (ambient->readings || ambient->random_size || ambient->pid);
}

/* Returns the values that the program would have got if it had started a little later. The process
 * id does not keep step with the clock, or a seed such as `time(0) ^ getpid()` would repeat. */
static Ambient *draw_values(const Ambient *recorded, int draw) {
    const int64_t step = 1037000191; /* nanoseconds: no digit stays as it was */
    Ambient *ambient = record_copy(&ambient_schema, recorded);
    string_replace(&ambient->values, NULL);
    ambient->seed ^= draw;
    if (ambient->pid)
        ambient->pid += 1 + (int)(hash_mix((uint64_t)ambient->pid, (uint64_t)draw) % MAX_PID_STEP);
    for (guint i = 0; i < ambient->clocks->len; i++)
        if (g_array_index(ambient->clocks, int64_t, i))
            g_array_index(ambient->clocks, int64_t, i) += draw * step;
    return ambient;
}

/* Returns the result of the first draw that has the wanted one, or NULL. */
static CheckResult *find_draw(const FixCheck *check, const CheckedCase *checked,
                              const Runner *runner, Result wanted, int most, GError **error) {
    const ReplayCache *cache = runner->context->replays;
    int64_t end = replay_cache_clock(cache) + (int64_t)most * MS_PER_DRAW * NS_PER_MS;
    Case test_case = *checked->test_case;
    CheckedCase drawn = *checked;
    drawn.test_case = &test_case;
    for (int draw = 1; draw <= most && takes_values(checked->test_case) && !*error; draw++) {
        g_autoptr(Ambient) ambient = draw_values(checked->test_case->ambient, draw);
        test_case.ambient = ambient;
        g_autoptr(CheckResult) result = run_and_judge(check, &drawn, runner, RUN_ONCE, error);
        if (check_result_is(result, wanted)) {
            g_debug("%s has the result \"%s\" with other times and random bytes, at draw %d",
                    case_program(&test_case), result_names[wanted], draw);
            return g_steal_pointer(&result);
        }
        if (replay_cache_clock(cache) > end)
            break;
    }
    return NULL;
}

CheckResult *fix_check_case(const FixCheck *check, CheckedCase *checked, const Runner *runner,
                            RunGoal goal, GError **error) {
    g_autoptr(CheckResult) result = run_and_judge(check, checked, runner, goal, error);
    if (!result)
        return NULL;
    /* A rate under the sanitizer says nothing of the program as the developer builds it. */
    const Builder *builder = runner_builder(runner);
    if (steadiness_is_flaky(&result->run->steadiness) &&
        !(builder && builder->mode == BUILD_SANITIZED))
        checked->steadiness = result->run->steadiness;
    CheckResult *unlucky = goal == RUN_EXPECT_PASS && check_result_is(result, RESULT_PASS)
                               ? find_draw(check, checked, runner, RESULT_FAIL,
                                           check->by_chance ? MANY_DRAWS : FEW_DRAWS, error)
                               : NULL;
    if (!unlucky)
        return *error ? NULL : g_steal_pointer(&result);
    unlucky->verdict->detail =
        g_strdup("not with the recorded times and random bytes, but with others");
    string_replace(&unlucky->summary, g_strdup(unlucky->verdict->detail));
    return unlucky;
}

static CheckResult *run_all_cases(const FixCheck *check, const GPtrArray *cases,
                                  const Runner *runner, RunGoal goal, GError **error) {
    g_autoptr(CheckResult) first = NULL;
    FOR_EACH (CheckedCase, checked, cases) {
        g_autoptr(CheckResult) result = fix_check_case(check, checked, runner, goal, error);
        if (!check_result_is(result, RESULT_PASS))
            return g_steal_pointer(&result);
        if (first)
            first->duration = MAX(first->duration, result->duration);
        else
            first = g_steal_pointer(&result);
    }
    return g_steal_pointer(&first);
}

static CheckResult *run_for_failure(FixCheck *check, CheckedCase *checked, const Runner *runner,
                                    GError **error) {
    /* On the buggy side, a handled error is a pass whatever the fix does: the fault is not there.
     */
    CheckedCase buggy = *checked;
    buggy.fix_succeeds = false;
    g_autoptr(CheckResult) result =
        fix_check_case(check, &buggy, runner, RUN_EXPECT_FAILURE, error);
    checked->steadiness = buggy.steadiness;
    if (check_result_is(result, RESULT_FAIL) && !check->by_chance &&
        checked->test_case->failure->kind != KIND_HANG) {
        g_autoptr(CheckResult) lucky =
            find_draw(check, &buggy, runner, RESULT_PASS, DRAWS_OF_BUGGY, error);
        check->by_chance = lucky != NULL;
    }
    return *error ? NULL : g_steal_pointer(&result);
}

CheckResult *fix_check_tree(FixCheck *check, const GPtrArray *cases, Runner *runner, Tree *tree,
                            RunGoal goal, GError **error) {
    for (guint first = 0; runner_build(runner, tree, first, error);) {
        if (runner->build_failure)
            return check_result_unbuilt(runner->build_failure);
        if (goal != RUN_EXPECT_FAILURE)
            return run_all_cases(check, cases, runner, goal, error);
        g_autoptr(CheckResult) result = run_for_failure(check, cases->pdata[0], runner, error);
        /* The fixed side's recipe may leave out the symbols by which the fault is known. So if the
         * case fails in another way, the next recipe is tried. */
        first = runner->recipe + 1;
        if (!check_result_is(result, RESULT_CHANGED) || first == runner->builders->len)
            return g_steal_pointer(&result);
    }
    return NULL;
}

static bool check_side(FixCheck *check, const GPtrArray *cases, CheckedSide *side, RunGoal goal,
                       GError **error) {
    budget_report(side->runner->context->budget, "%s", side->progress);
    g_clear_pointer(&side->result, check_result_free);
    side->result = fix_check_tree(check, cases, side->runner, side->tree, goal, error);
    if (side->result)
        g_debug("after %s, the result is \"%s\"", side->progress,
                side->result->verdict ? result_names[side->result->verdict->result] : "no build");
    return side->result != NULL;
}

bool fix_check_buggy_side(FixCheck *check, const GPtrArray *cases, CheckedSide *buggy,
                          int64_t fixed_duration, GError **error) {
    const CheckedCase *first = cases->pdata[0];
    int64_t usual_bound = check->options.time_bound;
    if (first->test_case->failure->kind == KIND_HANG)
        check->options.time_bound = runner_hang_bound(fixed_duration);
    bool is_checked = check_side(check, cases, buggy, RUN_EXPECT_FAILURE, error);
    check->options.time_bound = usual_bound;
    return is_checked;
}

/* The fixed side comes first, because its duration sets the time that a hang must outlast. */
bool fix_check_sides(FixCheck *check, const GPtrArray *cases, CheckedSide *buggy,
                     CheckedSide *fixed, GError **error) {
    const CheckedCase *first = cases->pdata[0];
    for (;;) {
        g_clear_pointer(&buggy->result, check_result_free);
        if (!check_side(check, cases, fixed, RUN_EXPECT_PASS, error) ||
            !check_result_is(fixed->result, RESULT_PASS))
            return !*error;
        int streak = steadiness_streak(&first->steadiness);
        bool was_by_chance = check->by_chance;
        if (!fix_check_buggy_side(check, cases, buggy, fixed->result->duration, error))
            return false;
        /* If the failure is rarer than was known, the fixed side has not passed often enough. */
        if (steadiness_streak(&first->steadiness) <= streak && check->by_chance == was_by_chance)
            return true;
    }
}
