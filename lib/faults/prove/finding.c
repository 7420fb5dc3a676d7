/* Rebuilds one tree, and runs the job's cases on it. */
#include "faults/prove/fault_job.h"

#include "base/hash.h"

enum {
    /* If all of the first fail, the failure is likely enough for the few to find it again:
     * whatever its rate, both miss it less than once in 20,000. */
    DRAWS_OF_BUGGY = 4,
    FEW_DRAWS = 16,
    MANY_DRAWS = 200,
    MS_PER_DRAW = 150, /* a slower case gets fewer */
    MAX_PID_STEP = 4096,
};

Builders *builders_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)builder_free);
}

void builders_add(Builders *builders, const FaultJob *job, Recipe *recipe, Way way) {
    g_ptr_array_add(builders, builder_new(&job->site, recipe, way));
}

void finding_free(Finding *finding) {
    g_free(finding->complaint);
    verdict_free(finding->verdict);
    failure_free(finding->failure);
    g_free(finding);
}

char *finding_describe(const Finding *finding) {
    return finding->complaint ? g_strconcat("does not build: ", finding->complaint, NULL)
                              : verdict_describe(finding->verdict);
}

/* Leaks are not what is asked here, and one report must not hide the next. */
static void set_sanitizer_options(Case *test_case) {
    for (guint i = test_case->variables->len; i-- > 0;)
        if (g_str_has_prefix(test_case->variables->pdata[i], "ASAN_OPTIONS="))
            g_ptr_array_remove_index(test_case->variables, i);
    g_ptr_array_add(
        test_case->variables,
        g_strdup("ASAN_OPTIONS=halt_on_error=0:detect_leaks=0:allocator_may_return_null=1"));
}

static bool takes_values(const Case *test_case) {
    return test_case->ambient && (test_case->ambient->readings || test_case->ambient->random_size ||
                                  test_case->ambient->pid);
}

/* As if it had been started a little later. The process id does not keep step with the clock,
 * or a seed such as `time(0) ^ getpid()` would repeat. */
static void draw_anew(Ambient *ambient, int draw) {
    const int64_t step = 1037000191; /* nanoseconds: no digit stays as it was */
    string_replace(&ambient->values, NULL);
    ambient->seed ^= draw;
    if (ambient->pid)
        ambient->pid += 1 + (int)(hash_mix((uint64_t)ambient->pid, (uint64_t)draw) % MAX_PID_STEP);
    for (guint i = 0; i < ambient->clocks->len; i++)
        if (g_array_index(ambient->clocks, int64_t, i))
            g_array_index(ambient->clocks, int64_t, i) += draw * step;
}

static void doubt_foreign_code(const ReplayOutcome *outcome, Finding *finding) {
    const char *foreign = outcome->unrecorded;
    FOR_EACH (const Code, code, outcome->code_used)
        foreign = code->kind == CODE_SCRIPT || builder_made(code) ? foreign : code->path;
    if (!foreign)
        return;
    finding->verdict->result = RESULT_INCONCLUSIVE;
    string_replace(&finding->verdict->detail,
                   g_strdup_printf("it runs %s, which the recipe does not make", foreign));
    finding->repeats = finding->was_served = false;
}

static Finding *finding_of(Trial *trial, Tree *tree, const char *signature) {
    const ReplayOutcome *outcome = trial->outcome;
    Finding *finding = g_new0(Finding, 1);
    finding->verdict = trial_result(trial, tree, signature);
    if (!outcome)
        return finding;
    finding->failure = record_copy(&failure_schema, outcome->failure);
    finding->repeats = finding_is(finding, RESULT_FAIL) || trial_repeats(trial, outcome);
    finding->was_served =
        outcome->report->ending == ENDING_EXITED && !outcome->unsupported && !outcome->unavailable;
    finding->duration = outcome->report->duration;
    /* A script is compiled when it is run. */
    if (!finding->repeats && outcome->failure && failure_is_compile_error(outcome->failure)) {
        finding->complaint =
            g_strdup(finding->verdict->detail ? finding->verdict->detail : "a syntax error");
        g_clear_pointer(&finding->verdict, verdict_free);
    } else {
        doubt_foreign_code(outcome, finding);
    }
    return finding;
}

/* One case on what one builder has built. */
typedef struct {
    FaultJob *job;
    const Builder *builder;
    Tree *tree;
    CaseRow *row;
} Subject;

/* `draw` is 0 for the recorded clock readings and random bytes. */
static Finding *run_trial(const Subject *subject, Expectation expectation, int draw) {
    FaultJob *job = subject->job;
    CaseRow *row = subject->row;
    g_autoptr(Trial) trial =
        trial_new(&job->storage, record_copy(&case_row_schema, row), job->build);
    if (!trial) {
        error_set(&job->error, AFID_ERROR_DAMAGED, 0, "the case cannot be read");
        return NULL;
    }
    builder_offer(subject->builder, &trial->request);
    trial->request.cancel_fd = job->site.cancel_fd;
    trial->request.time_bound = job->time_bound ? job->time_bound : trial->request.time_bound;
    trial->decides = expectation == EXPECT_PASS;
    bool is_sanitized = builder_way(subject->builder) == WAY_SANITIZED;
    if (is_sanitized)
        set_sanitizer_options(trial->row->body);
    if (draw) {
        draw_anew(trial->row->body->ambient, draw);
        trial->steadiness = (Steadiness){0};
    }
    if (expectation == EXPECT_FAILURE)
        trial_run_to_fail(trial);
    else
        trial_run(trial);
    if (trial->error)
        error_set(&job->error, AFID_ERROR_FAILED, 0, "%s", trial->error->message);
    /* It may turn out to be flaky only now, and then a pass needs its streak. */
    if (steadiness_is_flaky(&trial->steadiness) && !is_sanitized) {
        steadiness_free(row->steadiness);
        row->steadiness = record_copy(&steadiness_schema, &trial->steadiness);
    }
    return finding_of(trial, subject->tree, job->fault->signature);
}

/* The first draw that has the result, or NULL. */
static Finding *find_draw(const Subject *subject, Result result, int most) {
    int64_t end = clock_now(CLOCK_MONOTONIC) + (int64_t)most * MS_PER_DRAW * NS_PER_MS;
    for (int draw = 1;
         draw <= most && takes_values(subject->row->body) && !fault_job_has_stopped(subject->job);
         draw++) {
        g_autoptr(Finding) finding = run_trial(subject, EXPECT_EITHER, draw);
        if (finding && finding_is(finding, result))
            return g_steal_pointer(&finding);
        if (clock_now(CLOCK_MONOTONIC) > end)
            break;
    }
    return NULL;
}

/* An edit that only uses up a random number can step around the recorded one that did the harm. */
static Finding *run_case(const Subject *subject, Expectation expectation) {
    FaultJob *job = subject->job;
    g_autoptr(Finding) finding = run_trial(subject, expectation, 0);
    if (finding && expectation == EXPECT_FAILURE && finding_is(finding, RESULT_FAIL) &&
        job->fault->failure->kind != KIND_HANG) {
        g_autoptr(Finding) lucky = find_draw(subject, RESULT_PASS, DRAWS_OF_BUGGY);
        job->by_chance |= lucky != NULL;
    }
    Finding *unlucky =
        finding && expectation == EXPECT_PASS && finding_is(finding, RESULT_PASS)
            ? find_draw(subject, RESULT_FAIL, job->by_chance ? MANY_DRAWS : FEW_DRAWS)
            : NULL;
    if (unlucky)
        string_replace(&unlucky->verdict->detail,
                       g_strdup("not with the recorded times and random bytes, but with others"));
    return unlucky ? unlucky : g_steal_pointer(&finding);
}

static Finding *run_cases(FaultJob *job, const Builder *builder, Tree *tree,
                          Expectation expectation) {
    g_autoptr(Finding) first = NULL;
    FOR_EACH (CaseRow, row, job->cases) {
        g_autoptr(Finding) finding = run_case(&(Subject){job, builder, tree, row}, expectation);
        if (!finding || !finding_is(finding, RESULT_PASS) || expectation == EXPECT_FAILURE)
            return g_steal_pointer(&finding);
        if (first)
            first->duration = MAX(first->duration, finding->duration);
        else
            first = g_steal_pointer(&finding);
    }
    return g_steal_pointer(&first);
}

Finding *fault_job_try(FaultJob *job, const Builders *builders, Tree *tree,
                       Expectation expectation) {
    g_autoptr(Finding) finding = NULL;
    g_autofree char *first_complaint = NULL;
    FOR_EACH (Builder, builder, builders) {
        g_autofree char *complaint = NULL;
        if (finding || fault_job_has_stopped(job))
            break;
        job->rebuilds++;
        if (builder_build(builder, tree, &complaint, &job->error))
            finding = run_cases(job, builder, tree, expectation);
        if (!first_complaint)
            first_complaint = g_steal_pointer(&complaint);
    }
    if (!fault_job_has_stopped(job) && finding)
        return g_steal_pointer(&finding);
    Finding *none = g_new0(Finding, 1);
    none->complaint = g_strdup(job->error        ? job->error->message
                               : first_complaint ? first_complaint
                                                 : "it has no case");
    return none;
}
