/* The rules by which the fix check judges one run. */
#include "faults/fix_check.h"

#include "lang/lang.h"

#include <signal.h>
#include <sys/wait.h>

#define PROGRAM "/project/prog"

/* A case that crashed after reading in.txt, and a run of it that passes until a test changes it. */
typedef struct {
    Case *test_case;
    char *signature;
    CheckedCase checked;
    SandboxReport report;
    ReplayOutcome outcome;
    RunResult result;
} Fixture;

static Failure *failure_of(FailureKind kind, int status, const char *errors) {
    Failure *failure = failure_new();
    failure->kind = kind;
    failure->status = status;
    failure->errors = g_strdup(errors);
    return failure;
}

static void set_up(Fixture *fixture, const void *data G_GNUC_UNUSED) {
    Case *test_case = fixture->test_case = case_new();
    g_ptr_array_add(test_case->code, record_copy(&code_schema, &(Code){.path = PROGRAM}));
    test_case->failure = failure_of(KIND_SIGNAL, SIGSEGV, NULL);
    test_case->naming = CASE_NAMING;
    test_case->last_input = g_strdup("in.txt");
    test_case->last_input_consumed = true;
    fixture->signature = failure_signature(test_case->failure, PROGRAM, test_case->argv);
    fixture->checked = (CheckedCase){.test_case = test_case};
    fixture->report = (SandboxReport){.ending = ENDING_EXITED};
    fixture->outcome = (ReplayOutcome){
        .report = &fixture->report, .opened_last_input = true, .consumed_last_input = true};
    fixture->result = (RunResult){.outcome = &fixture->outcome, .code = table_new(NULL)};
}

static void tear_down(Fixture *fixture, const void *data G_GNUC_UNUSED) {
    case_free(fixture->test_case);
    g_free(fixture->signature);
    failure_free(fixture->outcome.failure);
    g_hash_table_unref(fixture->result.code);
}

static void end_with(Fixture *fixture, FailureKind kind, int status, const char *errors) {
    failure_free(fixture->outcome.failure);
    fixture->outcome.failure = failure_of(kind, status, errors);
}

static void exit_with_error(Fixture *fixture) {
    end_with(fixture, KIND_EXIT, W_EXITCODE(1, 0), "bad input\n");
}

static FixCheck check_of(const Fixture *fixture) {
    return (FixCheck){.signature = fixture->signature, .root = "/project"};
}

/* The resolution of a pass, and else the result. */
static const char *judge(Fixture *fixture) {
    FixCheck check = check_of(fixture);
    g_autoptr(Tree) tree = table_new(NULL);
    g_autoptr(Verdict) verdict =
        fix_check_verdict(&check, &fixture->checked, &fixture->result, tree);
    return verdict->result == RESULT_PASS ? resolution_names[verdict->resolution]
                                          : result_names[verdict->result];
}

#define EXPECT(word) g_assert_cmpstr(judge(fixture), ==, word)
#define TEST(name) static void name(Fixture *fixture, const void *data G_GNUC_UNUSED)

TEST(endings) {
    EXPECT("fixed");
    end_with(fixture, KIND_SIGNAL, SIGSEGV, NULL);
    EXPECT("fail");
    end_with(fixture, KIND_SIGNAL, SIGFPE, NULL);
    EXPECT("changed");
    exit_with_error(fixture);
    EXPECT("handled");
}

TEST(bounds) {
    fixture->report.ending = ENDING_TIME;
    EXPECT("timeout");
    fixture->report.ending = ENDING_BOUND;
    EXPECT("inconclusive");
    fixture->report.ending = ENDING_NO_START;
    EXPECT("inconclusive");
}

TEST(errors_that_are_not_handled) {
    exit_with_error(fixture);
    bool *const flags[] = {&fixture->checked.is_test, &fixture->checked.fix_succeeds,
                           &fixture->test_case->by_test_runner, &fixture->outcome.output_differs};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        EXPECT("handled");
        *flags[i] = true;
        EXPECT("changed");
        *flags[i] = false;
    }
    fixture->report.caught_signal = SIGSEGV;
    EXPECT("changed");
}

TEST(another_error_of_a_plain_exit) {
    fixture->test_case->failure->kind = KIND_EXIT;
    fixture->test_case->failure->status = W_EXITCODE(2, 0);
    exit_with_error(fixture);
    EXPECT("changed");
}

TEST(input_that_is_not_reached) {
    fixture->outcome.consumed_last_input = false;
    EXPECT("inconclusive");
    exit_with_error(fixture);
    EXPECT("handled");
    FixCheck check = check_of(fixture);
    g_autoptr(Tree) tree = table_new(NULL);
    g_autoptr(Verdict) pass = fix_check_verdict(&check, &fixture->checked, &fixture->result, tree);
    g_assert_true(verdict_stops_short(pass));
    check.needs_input_read = true;
    g_autoptr(Verdict) doubt = fix_check_verdict(&check, &fixture->checked, &fixture->result, tree);
    g_assert_cmpint(doubt->result, ==, RESULT_INCONCLUSIVE);
    end_with(fixture, KIND_SIGNAL, SIGFPE, NULL);
    EXPECT("changed");
    g_clear_pointer(&fixture->outcome.failure, failure_free);
    fixture->test_case->last_input_consumed = false;
    EXPECT("fixed");
}

TEST(errors_that_are_not_the_programs) {
    end_with(fixture, KIND_EXIT, W_EXITCODE(127, 0), "prog: error while loading shared libraries");
    EXPECT("inconclusive");
    end_with(fixture, KIND_EXIT, W_EXITCODE(1, 0), "open: Interrupted system call");
    EXPECT("inconclusive");
    fixture->outcome.refused = "a connection";
    exit_with_error(fixture);
    EXPECT("inconclusive");
    g_clear_pointer(&fixture->outcome.failure, failure_free);
    EXPECT("fixed");
}

TEST(runs_that_are_not_served) {
    const char **const causes[] = {(const char **)&fixture->outcome.unsupported,
                                   (const char **)&fixture->outcome.unavailable,
                                   &fixture->result.foreign_code};
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        g_assert_true(fix_check_was_served(&fixture->result));
        *causes[i] = "something";
        g_assert_false(fix_check_was_served(&fixture->result));
        EXPECT("inconclusive");
        *causes[i] = NULL;
    }
    fixture->outcome.unrecorded = "/project/live";
    g_assert_false(fix_check_was_served(&fixture->result));
    fixture->result.foreign_code = "/project/old";
    end_with(fixture, KIND_SIGNAL, SIGSEGV, NULL);
    EXPECT("inconclusive");
}

TEST(deleted_script) {
    g_hash_table_insert(fixture->result.code, g_strdup(PROGRAM), &(Code){.kind = CODE_SCRIPT});
    exit_with_error(fixture);
    EXPECT("inconclusive");
}

TEST(control) {
    FixCheck check = check_of(fixture);
    g_assert_false(fix_check_control_is_void(&check, &fixture->checked, &fixture->result));
    ReplayOutcome on_old_code = {.report = &fixture->report};
    fixture->result.control = &on_old_code;
    g_assert_true(fix_check_control_is_void(&check, &fixture->checked, &fixture->result));
    on_old_code.failure = fixture->test_case->failure;
    g_assert_false(fix_check_control_is_void(&check, &fixture->checked, &fixture->result));
}

/* The replay of a suite that once hung reports a hang of any of its tests. */
TEST(a_hang_is_not_the_failure_of_a_crash) {
    fixture->report.ending = ENDING_TIME;
    end_with(fixture, KIND_HANG, 0, NULL);
    EXPECT("timeout");
    fixture->test_case->failure->kind = KIND_HANG;
    EXPECT("fail");
}

TEST(a_case_with_an_old_name) {
    Case *test_case = fixture->test_case;
    failure_free(test_case->failure);
    test_case->failure = failure_of(KIND_EXIT, W_EXITCODE(9, 0), "==17== 1 error\n");
    test_case->failure->title = g_strdup("==17== 1 error");
    end_with(fixture, KIND_EXCEPTION, W_EXITCODE(9, 0), "==2== 1 error\nbye\n");
    EXPECT("changed");
    test_case->naming = 0;
    EXPECT("fail");
    end_with(fixture, KIND_EXCEPTION, W_EXITCODE(8, 0), "==2== 1 error\nbye\n");
    EXPECT("changed");
    end_with(fixture, KIND_EXIT, W_EXITCODE(9, 0), "bye\n");
    EXPECT("changed");
    /* Its title was afid's wording of what a test had printed on stdout. */
    string_replace(&test_case->failure->errors, NULL);
    EXPECT("changed");
    end_with(fixture, KIND_EXIT, W_EXITCODE(9, 0), NULL);
    EXPECT("fail");
}

#define ADD(name) g_test_add("/fix-check/" #name, Fixture, NULL, set_up, name, tear_down)

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    ADD(endings);
    ADD(bounds);
    ADD(errors_that_are_not_handled);
    ADD(another_error_of_a_plain_exit);
    ADD(input_that_is_not_reached);
    ADD(errors_that_are_not_the_programs);
    ADD(runs_that_are_not_served);
    ADD(deleted_script);
    ADD(control);
    ADD(a_hang_is_not_the_failure_of_a_crash);
    ADD(a_case_with_an_old_name);
    return g_test_run();
}
