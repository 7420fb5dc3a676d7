/* How often the fix check and the reducer replay a case, with which time bound, and what they make
 * of the outcomes. The linker sends replay_run and clock_gettime here, so that each test chooses
 * the outcomes, and no series runs out of time. */
#include "analysis/reduce/reducer.h"

#include "lang/lang.h"
#include "run/replay/outcome.h"
#include "run/series.h"

#include <signal.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM "/project/prog"
#define TROUBLE "no space for the scratch root"

/* The letters of `script`, one for each replay. The last is repeated. */
enum {
    PASSES = '.',
    CRASHES = 'S', /* as the case did */
    CRASHES_OTHERWISE = 'F',
    IS_REPORTED = 'A', /* by a sanitizer */
    EXITS_WITH_ERROR = '1',
    TAKES_TIME = 'T', /* the buggy code runs for as many seconds as its argument says */
    AFID_FAILS = '!',
};

static const int64_t fixed_duration = NS_PER_S / 2;
static const char *script;
static size_t replays;
static int64_t bound_on_buggy; /* of the last replay there */

static Failure *failure_of(FailureKind kind, int status) {
    Failure *failure = failure_new();
    failure->kind = kind;
    failure->status = status;
    return failure;
}

static void take_time(const ReplayRequest *request, ReplayOutcome *outcome) {
    if (request->is_later) {
        outcome->report->duration = fixed_duration;
        return;
    }
    int64_t needed = g_ascii_strtoll(request->test_case->argv->pdata[1], NULL, 10) * NS_PER_S;
    bound_on_buggy = request->time_bound;
    outcome->report->duration = MIN(needed, request->time_bound);
    if (needed > request->time_bound) {
        outcome->report->ending = ENDING_TIME;
        outcome->failure = failure_of(KIND_HANG, 0);
    }
}

ReplayOutcome *scripted_replay(const ReplayRequest *request,
                               GError **error) __asm__("__wrap_replay_run");
int stopped_clock(clockid_t clock, struct timespec *now) __asm__("__wrap_clock_gettime");

ReplayOutcome *scripted_replay(const ReplayRequest *request, GError **error) {
    char letter = script[MIN(replays, strlen(script) - 1)];
    replays++;
    if (letter == AFID_FAILS) {
        error_set(error, AFID_ERROR_FAILED, 0, TROUBLE);
        return NULL;
    }
    ReplayOutcome *outcome = outcome_new(request);
    outcome->report = sandbox_report_new();
    outcome->report->ending = ENDING_EXITED;
    if (outcome->observation)
        outcome->observation->output = g_bytes_new(NULL, 0);
    outcome->failure = letter == CRASHES             ? failure_of(KIND_SIGNAL, SIGSEGV)
                       : letter == CRASHES_OTHERWISE ? failure_of(KIND_SIGNAL, SIGFPE)
                       : letter == IS_REPORTED       ? failure_of(KIND_SANITIZER, SIGABRT)
                       : letter == EXITS_WITH_ERROR  ? failure_of(KIND_EXIT, W_EXITCODE(1, 0))
                                                     : NULL;
    if (letter == TAKES_TIME)
        take_time(request, outcome);
    return outcome;
}

int stopped_clock(clockid_t clock G_GNUC_UNUSED, struct timespec *now) {
    *now = (struct timespec){.tv_sec = 1};
    return 0;
}

/* A case that has crashed, and runners with its buggy and its fixed code. */
typedef struct {
    Case *test_case;
    Fd never_cancelled;
    Budget *budget;
    RunContext context;
    Runner *buggy;
    Runner *fixed;
} Fixture;

static Runner *runner_with_code(const RunContext *context, bool is_later) {
    Runner *runner = runner_new(context);
    g_autoptr(Tree) tree = table_new(NULL);
    runner_use_code(runner, g_ptr_array_new(), tree, is_later);
    return runner;
}

static void set_up(Fixture *fixture, const void *data G_GNUC_UNUSED) {
    fixture->test_case = case_new();
    string_replace(&fixture->test_case->program, g_strdup(PROGRAM));
    string_replace(&fixture->test_case->cwd, g_strdup("/project"));
    g_ptr_array_add(fixture->test_case->argv, g_strdup(PROGRAM));
    g_ptr_array_add(fixture->test_case->argv, g_strdup("1000"));
    g_ptr_array_add(fixture->test_case->code, record_copy(&code_schema, &(Code){.path = PROGRAM}));
    fixture->test_case->failure = failure_of(KIND_SIGNAL, SIGSEGV);
    fixture->test_case->naming = CASE_NAMING;
    fixture->never_cancelled = eventfd(0, 0);
    fixture->budget =
        budget_start((Effort){fixture->never_cancelled, .time_limit = 3600 * NS_PER_S}, NULL);
    fixture->context = (RunContext){.home = -1, .root = "/project"};
    fixture->buggy = runner_with_code(&fixture->context, false);
    fixture->fixed = runner_with_code(&fixture->context, true);
}

static void tear_down(Fixture *fixture, const void *data G_GNUC_UNUSED) {
    runner_unref(fixture->buggy);
    runner_unref(fixture->fixed);
    budget_free(fixture->budget);
    close(fixture->never_cancelled);
    case_free(fixture->test_case);
}

static void play(const char *letters) {
    script = letters;
    replays = 0;
}

/* Returns the name of the result, or "error" if the check has passed afid's own error on. */
static const char *check_case(const Fixture *fixture, RunGoal goal, const char *letters) {
    const Case *test_case = fixture->test_case;
    g_autofree char *signature = failure_signature(test_case->failure, PROGRAM, test_case->argv);
    FixCheck check = {.signature = signature, .root = "/project"};
    CheckedCase checked = {.test_case = test_case};
    g_autoptr(GError) error = NULL;
    play(letters);
    g_autoptr(CheckResult) result = fix_check_case(&check, &checked, fixture->fixed, goal, &error);
    if (result) {
        g_assert_no_error(error);
        return result_names[result->verdict->result];
    }
    g_assert_cmpstr(error->message, ==, TROUBLE);
    return "error";
}

#define EXPECT(goal, letters, word) g_assert_cmpstr(check_case(fixture, goal, letters), ==, word)
#define TEST(name) static void name(Fixture *fixture, const void *data G_GNUC_UNUSED)

TEST(a_pass_is_repeated) {
    EXPECT(RUN_EXPECT_PASS, ".", "pass");
    g_assert_cmpuint(replays, ==, 3);
    EXPECT(RUN_EXPECT_PASS, "..S.", "fail");
    EXPECT(RUN_EXPECT_PASS, "..F.", "changed");
    EXPECT(RUN_ONCE, ".S", "pass");
}

TEST(another_crash_is_retried) {
    for (RunGoal goal = RUN_ONCE; goal <= RUN_EXPECT_FAILURE; goal++) {
        EXPECT(goal, "FFFFFS", "fail");
        g_assert_cmpuint(replays, ==, 6);
        EXPECT(goal, "F", "changed");
        g_assert_cmpuint(replays, ==, 30);
    }
    EXPECT(RUN_SINGLE, "FS", "changed");
    EXPECT(RUN_ONCE, "1S", "pass"); /* a handled error is no crash */
}

static size_t replays_after_report(const Fixture *fixture, bool accepts_report) {
    ReplayRequest request = {.test_case = fixture->test_case};
    RunResult result = {0};
    g_autoptr(GError) error = NULL;
    play("AAS");
    series_run(&request, NULL, (SeriesGoal){RUN_ONCE, accepts_report}, &result, &error);
    replay_outcome_free(result.outcome);
    return replays;
}

TEST(the_report_of_an_added_sanitizer_is_not_retried) {
    g_assert_cmpuint(replays_after_report(fixture, false), ==, 3);
    g_assert_cmpuint(replays_after_report(fixture, true), ==, 1);
}

TEST(an_error_of_afid_gives_no_verdict) {
    for (RunGoal goal = RUN_SINGLE; goal <= RUN_EXPECT_FAILURE; goal++)
        EXPECT(goal, "!.", "error");
    /* What the replays before it have shown does not count either. */
    EXPECT(RUN_EXPECT_PASS, "..!.", "error");
    EXPECT(RUN_EXPECT_FAILURE, "S!S", "error");
    EXPECT(RUN_ONCE, "F!S", "error");
    /* The fourth replay is the first with another process id. */
    fixture->test_case->ambient = ambient_new();
    fixture->test_case->ambient->pid = 100;
    EXPECT(RUN_EXPECT_PASS, "...!.", "error");
}

static void start_reducer(const Fixture *fixture, Reducer *reducer, const char *letters) {
    *reducer = (Reducer){.runners = {runner_ref(fixture->buggy), runner_ref(fixture->fixed)},
                         .budget = fixture->budget,
                         .check = {.root = "/project"}};
    g_autoptr(GError) error = NULL;
    play(letters);
    reducer_start(reducer, variant_new(fixture->test_case, -1), &error);
    g_assert_no_error(error);
}

static bool try_argument(Reducer *reducer, const char *argument, const char *letters) {
    Variant *variant = variant_copy(reducer->best);
    string_replace((char **)&variant->test_case->argv->pdata[1], g_strdup(argument));
    play(letters);
    return reducer_try(reducer, variant);
}

TEST(an_error_of_afid_stops_the_reducer) {
    g_auto(Reducer) reducer = {0};
    start_reducer(fixture, &reducer, "S.");
    g_assert_true(try_argument(&reducer, "10", "S."));
    g_assert_false(try_argument(&reducer, "1", "S!"));
    g_assert_cmpstr(reducer.error->message, ==, TROUBLE);
    g_assert_cmpstr(reducer.best->test_case->argv->pdata[1], ==, "10");
}

TEST(a_variant_of_a_hang_must_outlast_the_fix_ten_times) {
    failure_free(fixture->test_case->failure);
    fixture->test_case->failure = failure_of(KIND_HANG, 0);
    g_auto(Reducer) reducer = {0};
    start_reducer(fixture, &reducer, "T");
    g_assert_false(try_argument(&reducer, "4", "T"));
    g_assert_cmpint(bound_on_buggy, ==, 10 * fixed_duration);
    g_assert_true(try_argument(&reducer, "6", "T"));
}

TEST(a_variant_of_a_crash_that_hangs_is_stopped_early) {
    g_auto(Reducer) reducer = {0};
    start_reducer(fixture, &reducer, "S.");
    g_assert_false(try_argument(&reducer, "60", "T"));
    g_assert_cmpint(bound_on_buggy, ==, NS_PER_S);
    g_assert_no_error(reducer.error);
}

#define ADD(name) g_test_add("/replay-rules/" #name, Fixture, NULL, set_up, name, tear_down)

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    ADD(a_pass_is_repeated);
    ADD(another_crash_is_retried);
    ADD(the_report_of_an_added_sanitizer_is_not_retried);
    ADD(an_error_of_afid_gives_no_verdict);
    ADD(an_error_of_afid_stops_the_reducer);
    ADD(a_variant_of_a_hang_must_outlast_the_fix_ten_times);
    ADD(a_variant_of_a_crash_that_hangs_is_stopped_early);
    return g_test_run();
}
