#include "run/series.h"

enum {
    HANG_FACTOR = 10,     /* by which a hang must outlast its fix */
    SCHEDULES = 24,       /* seeds to try for disturbing threads */
    RUNS_OF_SCHEDULE = 5, /* to rate a seed under which the case has failed */
    LOW_RATE = 3,         /* under one failure in so many runs, a better schedule is looked for */
    FAILURES_FOR_RATE = 5,
};

/* At least `least` runs, and then more up to `most` while there is time. */
typedef struct {
    int least;
    int most;
    int milliseconds;
} Repeats;

static const Repeats once = {1, 1, 0};
static const Repeats for_steadiness = {1, 8, 400};
static const Repeats for_threads = {2, 8, 1200};
/* The daemon announces a fix soon. Verifying repeats the pass more often. */
static const Repeats for_announcing = {1, 2, 400};
static const Repeats for_pass = {1, 3, 400};
static const Repeats after_other_failure = {3, 3, 0};
static const Repeats after_other_crash = {1, 30, 4000};
static const Repeats after_unexpected_pass = {3, 30, 1500};
static const Repeats for_rate = {5, 20, 10000};
static const Repeats for_rare_failures = {0, 200, 10000};
static const Repeats for_schedules = {3, SCHEDULES, 20000};

/* The replays of one case on one version of the code. */
typedef struct {
    ReplayRequest request;
    RunResult *result;
    ReplayOutcome **kept; /* the member of the result that gets the most telling outcome */
    GError **error;
    SeriesGoal goal;
    Steadiness tally; /* of the replays under the present schedule */
    bool stopped;     /* a replay met a bound, or could not be made */
} Series;

/* What ends the replays before their number is reached. */
typedef enum {
    UNTIL_DONE,
    UNTIL_FAILURE, /* of any kind */
    UNTIL_REPEAT,  /* a failure like the case's */
    UNTIL_RATE,    /* that, and enough failures to tell their rate */
} Until;

int64_t runner_hang_bound(int64_t fixed_duration) {
    return MAX(NS_PER_S, HANG_FACTOR * fixed_duration);
}

/* A suite whose tests fail has handled nothing, though it exits with a status where the developer's
 * run may have printed their exceptions on stderr. */
static bool has_handled_failure(const ReplayOutcome *outcome, const Case *test_case) {
    return failure_may_be_handled(test_case->failure, outcome->failure) &&
           !test_report_has_failed_test(outcome->tests);
}

bool outcome_is_orderly(const ReplayOutcome *outcome, const Case *test_case) {
    return outcome && outcome->report->ending == ENDING_EXITED && !outcome->unsupported &&
           !outcome_lacks_result(outcome) &&
           (outcome->is_focused || !test_report_has_failed_test(outcome->tests)) &&
           (!outcome->failure || has_handled_failure(outcome, test_case));
}

static bool has_repeated(const Series *series) {
    return outcome_repeats(*series->kept, series->request.test_case);
}

static int weight(const ReplayOutcome *outcome, const Case *test_case) {
    if (!outcome)
        return 0;
    return outcome_repeats(outcome, test_case) ? 3 : outcome_is_orderly(outcome, test_case) ? 1 : 2;
}

/* A replay matches typed answers to prompts. A reworded prompt can get the wrong answer, which
 * would hide the fault, so the recorded order is tried too. */
static ReplayOutcome *replay_in_any_order(const Series *series) {
    ReplayRequest request = series->request;
    g_autoptr(ReplayOutcome) first = replay_run(&request, series->error);
    if (!first || !first->reordered_answers || outcome_repeats(first, request.test_case))
        return g_steal_pointer(&first);
    request.keeps_order = true;
    g_autoptr(ReplayOutcome) second = replay_run(&request, series->error);
    return outcome_repeats(second, request.test_case) ? g_steal_pointer(&second)
                                                      : g_steal_pointer(&first);
}

static void run_one(Series *series) {
    const Case *test_case = series->request.test_case;
    g_autoptr(ReplayOutcome) outcome = *series->error ? NULL : replay_in_any_order(series);
    series->stopped = !outcome || outcome->report->ending != ENDING_EXITED ||
                      outcome->unsupported || test_case->failure->kind == KIND_HANG;
    if (outcome && outcome->tests && series->kept == &series->result->outcome)
        g_ptr_array_add(series->result->reports, test_report_ref(outcome->tests));
    series->result->replays++;
    series->tally.runs++;
    series->tally.failures += !outcome_is_orderly(outcome, test_case);
    if (weight(outcome, test_case) > weight(*series->kept, test_case)) {
        g_clear_pointer(series->kept, replay_outcome_free);
        *series->kept = g_steal_pointer(&outcome);
    }
}

static int64_t now(const Series *series) {
    return replay_cache_clock(series->request.cache);
}

static bool wants_more(const Series *series, Repeats repeats, int done, int64_t started) {
    int64_t elapsed = now(series) - started;
    return done < repeats.least ||
           (done < repeats.most && elapsed < repeats.milliseconds * NS_PER_MS);
}

static bool has_reached(const Series *series, Until until) {
    return series->stopped || (until == UNTIL_FAILURE && series->tally.failures > 0) ||
           (until == UNTIL_REPEAT && has_repeated(series)) ||
           (until == UNTIL_RATE && has_repeated(series) &&
            series->tally.failures >= FAILURES_FOR_RATE);
}

/* The runs that are in the tally already count towards `repeats`. */
static void run_many(Series *series, Repeats repeats, Until until, int64_t started) {
    while (!has_reached(series, until) &&
           wants_more(series, repeats, (int)series->tally.runs, started))
        run_one(series);
}

static void run_with_new_tally(Series *series, int64_t schedule, Repeats repeats, Until until) {
    series->request.schedule = schedule;
    series->tally = (Steadiness){.schedule = schedule};
    run_many(series, repeats, until, now(series));
}

static bool used_threads(const Series *series) {
    return *series->kept && (*series->kept)->used_threads;
}

static bool fails_more(const Steadiness *a, const Steadiness *b) {
    return a->failures * MAX(b->runs, 1) > b->failures * a->runs;
}

/* Returns the seed under which the case fails most often, which may be the present one. */
static int64_t find_schedule(Series *series) {
    Steadiness best = series->tally;
    int64_t started = now(series);
    for (int seed = 1; wants_more(series, for_schedules, seed - 1, started) && !series->stopped;
         seed++) {
        run_with_new_tally(series, seed, (Repeats){2, 2, 0}, UNTIL_FAILURE);
        if (series->tally.failures > 0)
            run_many(series, (Repeats){RUNS_OF_SCHEDULE, 0, 0}, UNTIL_DONE, 0);
        if (fails_more(&series->tally, &best))
            best = series->tally;
        if (best.failures == best.runs)
            break;
    }
    return best.schedule;
}

/* For a case that has both failed and passed. The rate is taken from new runs, because the
 * schedule was picked for having failed, and its earlier runs would give too high a rate. */
static void measure_rate(Series *series) {
    bool is_rare = series->tally.failures * LOW_RATE < series->tally.runs;
    int64_t schedule =
        is_rare && used_threads(series) ? find_schedule(series) : series->tally.schedule;
    if (!has_repeated(series))
        return;
    run_with_new_tally(series, schedule, for_rate, UNTIL_DONE);
    Steadiness *steadiness = &series->result->steadiness;
    *steadiness = series->tally;
    /* It counts as flaky even if these runs all ended alike. */
    steadiness->runs +=
        steadiness->failures == 0 || (steadiness->failures == steadiness->runs && schedule == 0);
    steadiness->failures = MAX(steadiness->failures, 1);
    g_debug("%s is flaky: it failed in %d of %d replays", case_program(series->request.test_case),
            (int)steadiness->failures, (int)steadiness->runs);
}

/* How often a race is lost depends on the machine's load, so the rate may have fallen since it was
 * measured. The lower of the two counts. */
static void measure_rate_again(Series *series) {
    Steadiness *steadiness = &series->result->steadiness;
    Repeats repeats = for_rare_failures;
    repeats.least = 2 * steadiness_streak(steadiness);
    run_with_new_tally(series, steadiness->schedule, repeats, UNTIL_RATE);
    if (has_repeated(series) && steadiness_streak(&series->tally) > steadiness_streak(steadiness))
        *steadiness = series->tally;
}

/* How a memory error ends depends on where things happen to lie in memory. So a crash of another
 * kind may be the same fault, which more runs would show. */
static void retry_other_crash(Series *series, int64_t started) {
    const Failure *failure = *series->kept ? (*series->kept)->failure : NULL;
    if (failure && failure->kind == KIND_SANITIZER && series->goal.accepts_report)
        return;
    if (failure && failure_is_crash(failure) &&
        failure_is_crash(series->request.test_case->failure))
        run_many(series, after_other_crash, UNTIL_REPEAT, started);
}

static void run_expecting_failure(Series *series) {
    int64_t started = now(series);
    if (steadiness_is_flaky(&series->result->steadiness)) {
        measure_rate_again(series);
        return;
    }
    run_many(series, once, UNTIL_DONE, started);
    if (has_repeated(series))
        run_many(series, used_threads(series) ? for_threads : for_steadiness, UNTIL_DONE, started);
    else if (!case_awaits_report(series->request.test_case) &&
             !case_may_be_no_test(series->request.test_case))
        run_many(series, series->tally.failures ? after_other_failure : after_unexpected_pass,
                 UNTIL_REPEAT, started);
    retry_other_crash(series, started);
    if (series->stopped || series->tally.failures == series->tally.runs)
        series->result->steadiness =
            (Steadiness){series->tally.failures, series->tally.failures, 0};
    else
        measure_rate(series);
}

static void run_control(const ReplayRequest *control, RunResult *result, GError **error) {
    Series series = {*control, result, &result->control, .error = error};
    if (control->test_case->failure->kind == KIND_HANG)
        series.request.time_bound = runner_hang_bound(result->outcome->report->duration);
    /* One failure shows that the machine has not changed. Verifying measures the rest. */
    if (!steadiness_is_flaky(&result->steadiness))
        run_one(&series);
    if (!has_repeated(&series) || used_threads(&series))
        run_expecting_failure(&series);
}

/* A flaky case has to pass more often than chance would let it. An edit can also move the delays of
 * its schedule away from a race that is still there, so every other seed is tried once. */
static void run_streak(Series *series) {
    const Steadiness *steadiness = &series->result->steadiness;
    run_with_new_tally(series, steadiness->schedule, (Repeats){steadiness_streak(steadiness), 0, 0},
                       UNTIL_FAILURE);
    for (int seed = 1;
         seed <= SCHEDULES && used_threads(series) && !has_reached(series, UNTIL_FAILURE); seed++)
        run_with_new_tally(series, seed, once, UNTIL_DONE);
}

void series_run(const ReplayRequest *request, const ReplayRequest *control, SeriesGoal goal,
                RunResult *result, GError **error) {
    Series series = {*request, result, &result->outcome, .error = error, .goal = goal};
    if (goal.kind == RUN_EXPECT_FAILURE) {
        run_expecting_failure(&series);
        return;
    }
    int64_t started = now(&series);
    run_one(&series);
    if (goal.kind == RUN_SINGLE)
        return;
    if (goal.kind == RUN_EXPECT_PASS && !steadiness_is_flaky(&result->steadiness))
        run_many(&series, control && !used_threads(&series) ? for_announcing : for_pass,
                 UNTIL_FAILURE, started);
    if (series.tally.runs > 1 && !series.stopped && has_repeated(&series))
        measure_rate(&series);
    retry_other_crash(&series, started);
    if (goal.kind == RUN_ONCE || !outcome_is_orderly(result->outcome, request->test_case))
        return;
    if (control)
        run_control(control, result, error);
    if (steadiness_is_flaky(&result->steadiness))
        run_streak(&series);
}
