/* How often a trial is run. One run tells little of a case that fails only sometimes. */
#include "faults/judge/trial.h"

enum {
    HANG_FACTOR = 10,     /* by which a hang must outlast its fix */
    SCHEDULES = 24,       /* seeds to try */
    RUNS_OF_SCHEDULE = 5, /* of one that has failed */
    LOW_RATE = 3,         /* under one failure in so many runs, a better schedule is looked for */
    FAILURES_FOR_RATE = 5,
};

/* At least `least` runs, and then more up to `most` while there is time. */
typedef struct {
    int least;
    int most;
    int milliseconds;
} Quota;

static const Quota once = {1, 1, 0};
static const Quota for_steadiness = {1, 8, 400};
static const Quota for_news = {1, 2, 400}; /* of a fix, which verifying then tries more often */
static const Quota for_proof = {1, 3, 400};
static const Quota for_threads = {2, 8, 1200};
static const Quota for_another_try = {3, 3, 0};
static const Quota for_another_crash = {1, 30, 1500};
static const Quota for_luck = {3, 30, 1500};
static const Quota for_rate = {5, 20, 10000};
static const Quota for_rare_failures = {0, 200, 10000};
static const Quota for_schedules = {3, SCHEDULES, 20000};

typedef struct {
    Trial *trial;
    ReplayRequest request;
    ReplayOutcome **kept; /* a failure as before; else any other failure; else a pass */
    Steadiness tally;
    bool stopped; /* a run met a bound, or could not be made */
} Series;

typedef enum {
    UNTIL_QUOTA,
    UNTIL_FAILURE, /* of any kind */
    UNTIL_REPEAT,
    UNTIL_RATE, /* has repeated, and failed often enough to tell how often */
} Until;

int64_t trial_hang_bound(int64_t fixed_duration) {
    return MAX(NS_PER_S, HANG_FACTOR * fixed_duration);
}

bool trial_repeats(const Trial *trial, const ReplayOutcome *outcome) {
    const Case *test_case = trial->row->body;
    return outcome && outcome->failure &&
           failure_repeats(test_case->failure, outcome->failure, test_case->argv);
}

bool trial_crashes_otherwise(const Trial *trial, const ReplayOutcome *outcome) {
    return outcome && outcome->failure && failure_is_crash(outcome->failure) &&
           failure_is_crash(trial->row->body->failure) && !trial_repeats(trial, outcome);
}

static bool passes(const Trial *trial, const ReplayOutcome *outcome) {
    return outcome && outcome->report->ending == ENDING_EXITED && !outcome->unsupported &&
           (!outcome->failure ||
            failure_may_be_handled(trial->row->body->failure, outcome->failure));
}

static int weight(const Trial *trial, const ReplayOutcome *outcome) {
    return !outcome ? 0 : trial_repeats(trial, outcome) ? 3 : passes(trial, outcome) ? 1 : 2;
}

/* A new wording can look like another question, and swapped answers would hide the fault. */
static ReplayOutcome *run_in_any_order(Series *series, GError **error) {
    g_autoptr(ReplayOutcome) first = replay_run(&series->request, error);
    if (!first || !first->reordered_answers || trial_repeats(series->trial, first))
        return g_steal_pointer(&first);
    ReplayRequest request = series->request;
    request.keeps_order = true;
    g_autoptr(ReplayOutcome) second = replay_run(&request, NULL);
    return trial_repeats(series->trial, second) ? g_steal_pointer(&second)
                                                : g_steal_pointer(&first);
}

static void run_one(Series *series) {
    Trial *trial = series->trial;
    g_autoptr(ReplayOutcome) outcome = run_in_any_order(series, &trial->error);
    series->stopped = !outcome || outcome->report->ending != ENDING_EXITED ||
                      outcome->unsupported || trial->row->body->failure->kind == KIND_HANG;
    series->tally.runs += outcome != NULL;
    series->tally.failures += outcome && !passes(trial, outcome);
    /* A streak that afid could not finish is none. */
    if (outcome ? weight(trial, outcome) > weight(trial, *series->kept)
                : passes(trial, *series->kept)) {
        g_clear_pointer(series->kept, replay_outcome_free);
        *series->kept = g_steal_pointer(&outcome);
    }
}

static bool has_time(Quota quota, int done, int64_t started) {
    return done < quota.least || (done < quota.most && clock_now(CLOCK_MONOTONIC) - started <
                                                           quota.milliseconds * NS_PER_MS);
}

static bool has_reached(const Series *series, Until until) {
    bool repeats = trial_repeats(series->trial, *series->kept);
    return series->stopped || (until == UNTIL_FAILURE && series->tally.failures > 0) ||
           (until == UNTIL_REPEAT && repeats) ||
           (until == UNTIL_RATE && repeats && series->tally.failures >= FAILURES_FOR_RATE);
}

/* The runs that are in the tally already count towards the quota. */
static void run_many(Series *series, Quota quota, Until until, int64_t started) {
    while (!has_reached(series, until) && has_time(quota, (int)series->tally.runs, started))
        run_one(series);
}

static void run_afresh(Series *series, int64_t schedule, Quota quota, Until until) {
    series->request.schedule = schedule;
    series->tally = (Steadiness){.schedule = schedule};
    run_many(series, quota, until, clock_now(CLOCK_MONOTONIC));
}

static bool used_threads(const Series *series) {
    return *series->kept && (*series->kept)->used_threads;
}

static bool fails_more(const Steadiness *a, const Steadiness *b) {
    return a->failures * MAX(b->runs, 1) > b->failures * a->runs;
}

/* The seed under which it fails most; that of the tally so far, unless another is better. */
static int64_t find_schedule(Series *series) {
    Steadiness best = series->tally;
    int64_t started = clock_now(CLOCK_MONOTONIC);
    for (int seed = 1; has_time(for_schedules, seed - 1, started) && !series->stopped; seed++) {
        run_afresh(series, seed, (Quota){2, 2, 0}, UNTIL_FAILURE);
        if (series->tally.failures > 0)
            run_many(series, (Quota){RUNS_OF_SCHEDULE, 0, 0}, UNTIL_QUOTA, 0);
        if (fails_more(&series->tally, &best))
            best = series->tally;
        if (best.failures == best.runs)
            break;
    }
    return best.schedule;
}

/* With runs of its own, as those that chose the schedule were picked for failing. */
static void measure_rate(Series *series) {
    bool is_rare = series->tally.failures * LOW_RATE < series->tally.runs;
    int64_t schedule =
        is_rare && used_threads(series) ? find_schedule(series) : series->tally.schedule;
    if (!trial_repeats(series->trial, *series->kept))
        return;
    run_afresh(series, schedule, for_rate, UNTIL_QUOTA);
    Steadiness *steadiness = &series->trial->steadiness;
    *steadiness = series->tally;
    /* It has been seen both to fail and to pass, even if not in these runs. */
    steadiness->runs +=
        steadiness->failures == 0 || (steadiness->failures == steadiness->runs && schedule == 0);
    steadiness->failures = MAX(steadiness->failures, 1);
}

/* How often a race is lost depends on the machine's load, so the rate may have fallen since. */
static void measure_again(Series *series) {
    Steadiness *steadiness = &series->trial->steadiness;
    Quota quota = for_rare_failures;
    quota.least = 2 * steadiness_streak(steadiness);
    run_afresh(series, steadiness->schedule, quota, UNTIL_RATE);
    if (trial_repeats(series->trial, *series->kept) &&
        steadiness_streak(&series->tally) > steadiness_streak(steadiness))
        *steadiness = series->tally;
}

static void look_past_other_crashes(Series *series, int64_t started) {
    if (trial_crashes_otherwise(series->trial, *series->kept))
        run_many(series, for_another_crash, UNTIL_REPEAT, started);
}

/* On code that has the fault. */
static void measure(Series *series) {
    Trial *trial = series->trial;
    int64_t started = clock_now(CLOCK_MONOTONIC);
    if (steadiness_is_flaky(&trial->steadiness)) {
        measure_again(series);
        return;
    }
    run_many(series, once, UNTIL_QUOTA, started);
    if (trial_repeats(trial, *series->kept))
        run_many(series, used_threads(series) ? for_threads : for_steadiness, UNTIL_QUOTA, started);
    else
        run_many(series, series->tally.failures ? for_another_try : for_luck, UNTIL_REPEAT,
                 started);
    look_past_other_crashes(series, started);
    if (series->stopped || series->tally.failures == series->tally.runs)
        trial->steadiness = (Steadiness){series->tally.failures, series->tally.failures, 0};
    else
        measure_rate(series);
}

void trial_run_to_fail(Trial *trial) {
    measure(&(Series){trial, trial->request, &trial->outcome, {0}, false});
}

static void run_control(Trial *trial) {
    Series series = {trial, trial->request, &trial->control, {0}, false};
    series.request.code = trial->control_code;
    series.request.keeps_additions = false;
    series.request.is_later = trial->control_build > trial->row->found_build;
    if (trial->row->body->failure->kind == KIND_HANG)
        series.request.time_bound = trial_hang_bound(trial->outcome->report->duration);
    /* One failure shows that the machine has not changed. Verifying measures the rest. */
    if (!steadiness_is_flaky(&trial->steadiness))
        run_one(&series);
    if (!trial_repeats(trial, trial->control) || used_threads(&series))
        measure(&series);
}

/* An edit can move the delays of one seed away from a race that is still there, so all are tried.
 */
static void run_streak(Series *series) {
    const Steadiness *steadiness = &series->trial->steadiness;
    run_afresh(series, steadiness->schedule, (Quota){steadiness_streak(steadiness), 0, 0},
               UNTIL_FAILURE);
    for (int seed = 1;
         seed <= SCHEDULES && used_threads(series) && !has_reached(series, UNTIL_FAILURE); seed++)
        run_afresh(series, seed, once, UNTIL_QUOTA);
}

void trial_run(Trial *trial) {
    if (trial->precedent)
        return;
    if (trial->build == 0) {
        trial_run_to_fail(trial);
        return;
    }
    Series series = {trial, trial->request, &trial->outcome, {0}, false};
    int64_t started = clock_now(CLOCK_MONOTONIC);
    run_one(&series);
    if (trial->decides && !steadiness_is_flaky(&trial->steadiness))
        run_many(&series, trial->control_code && !used_threads(&series) ? for_news : for_proof,
                 UNTIL_FAILURE, started);
    if (series.tally.runs > 1 && !series.stopped && trial_repeats(trial, trial->outcome))
        measure_rate(&series);
    look_past_other_crashes(&series, started);
    if (!passes(trial, trial->outcome))
        return;
    if (trial->control_code)
        run_control(trial);
    if (steadiness_is_flaky(&trial->steadiness))
        run_streak(&series);
}
