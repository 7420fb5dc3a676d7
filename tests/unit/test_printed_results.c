/* TAP and the lines of home-made suites, in the forms that real programs print them. */
#include "base/failure_words.h"
#include "lang/exit_message.h"
#include "lang/lang.h"
#include "lang/printed_results.h"

#include <sys/wait.h>

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

typedef struct {
    const char *output;
    const char *errors;
    const char *program; /* its bytes */
    int exit_code;
} Run;

static TestReport *read_run(Run run, Case *test_case) {
    g_autoptr(Failure) failure = failure_new();
    failure->kind = KIND_EXIT;
    failure->status = W_EXITCODE(run.exit_code, 0);
    g_autoptr(GBytes) program = run.program ? g_bytes_new(run.program, strlen(run.program)) : NULL;
    return printed_results_read(&(TestOutput){.test_case = test_case,
                                              .program = program,
                                              .output = run.output,
                                              .errors = run.errors ? run.errors : "",
                                              .failure = run.exit_code ? failure : NULL,
                                              .has_exited = true});
}

/* Such as "+add -cut@t.c:3=message ~skipped ?open", and " ..." at the end if it is incomplete. */
static char *describe(const TestReport *report) {
    if (!report || report->problem)
        return g_strdup(report ? "refused" : "none");
    GString *text = g_string_new(NULL);
    FOR_EACH (const TestResult, result, report->results) {
        g_string_append_printf(text, "%s%c%s", text->len ? " " : "", "?+-~"[result->status],
                               result -> name);
        if (!result->failure)
            continue;
        FOR_EACH (const Frame, frame, result->failure->frames)
            g_string_append_printf(text, "@%s:%d", frame->file, (int)frame->line);
        if (result->failure->detail)
            g_string_append_printf(text, "=%s", result->failure->detail);
    }
    return g_string_free(g_string_append(text, report->is_complete ? "" : " ..."), FALSE);
}

static const struct {
    const char *name;
    Run run;
    const char *results;
} forms[] = {
    {"tap-directives",
     {"1..5\nok 1 - a\nnot ok 2 b \\# c\nnot ok 3 - d # TODO later\nok 4 # skip no disk\nnot ok\n"},
     "+a -b # c ~d ~test 4 -test 5"},
    {"tap-bail-out", {"1..3\nnot ok 1 - a\nBail out! no disk\nok 2 - b\nok 3 - c\n"}, "-a ..."},
    {"tap-cut-short", {"1..3\nnot ok 1 - a\n"}, "-a ..."},
    {"tap-two-programs", {"ok 1 - a\n1..1\nnot ok 1 - b\n1..1\n"}, "+a -b"},
    {"tap-forged", {"1..1\nok 1 - a\nnot ok 1 - a\n"}, "refused"},
    {"tap-yaml",
     {"TAP version 14\nnot ok 1 - a # time=3ms\n  ---\n  message: 'too big'\n  data: |\n"
      "    ok 2 - not a test\n  at:\n    line: 7\n    file: t/a.js\n  ...\n1..1\n"},
     "-a@t/a.js:7=too big"},
    {"test-more",
     {"# Subtest: parse\n    ok 1 - long\n    not ok 2 - empty\n    1..2\nnot ok 1 - parse\n"
      "not ok 2\n1..2\n",
      "\n    #   Failed test 'empty'\n    #   at t/a.t line 5.\n    #          got: '2'\n"
      "    #     expected: '4'\n    # Looks like you failed 1 test of 2.\n\n"
      "#   Failed test 'parse'\n#   at t/a.t line 6.\n\n#   Failed test at t/a.t line 7.\n",
      .exit_code = 2},
     "+parse > long -parse > empty@t/a.t:5=got: '2' expected: '4' ?parse -test 2@t/a.t:7"},
    {"test2", {"not ok 1 - p {\n    not ok 1 - q\n    1..1\n}\n1..1\n"}, "-p > q ?p"},
    {"bats",
     {"1..1\nnot ok 1 adds\n# (in test file a.bats, line 3)\n#   `[ 2 = 3 ]' failed\n"},
     "-adds@a.bats:3=`[ 2 = 3 ]' failed"},
    {"unity",
     {"../t.c:9:test_a:PASS\n../t.c:14:test_b:FAIL: Expected 4 Was 2\n../t.c:20:test_c:IGNORE\n\n"
      "-----------------------\n3 Tests 1 Failures 1 Ignored \nFAIL\n",
      .exit_code = 1},
     "+test_a -test_b@../t.c:14=Expected 4 Was 2 ~test_c"},
    {"unity-fixture",
     {"Unity test run 1 of 1\n..t.c:14:TEST(Sum, Two):FAIL: Expected 4 Was 2\n.\n"
      "3 Tests 1 Failures 0 Ignored \nFAIL\n"},
     "-TEST(Sum, Two)@t.c:14=Expected 4 Was 2"},
    {"greatest",
     {"* Suite all:\nPASS adds:  (1 ticks, 0.000 sec)\nFAIL cuts: a != b (t.c:12) (2 ticks, 0.000 "
      "sec)\n\n2 tests - 1 passed, 1 failed, 0 skipped (47 ticks, 0.000 sec)\n\n"
      "Total: 2 tests (53 ticks, 0.000 sec), 2 assertions\nPass: 1, fail: 1, skip: 0.\n"},
     "+adds -cuts@t.c:12=a != b"},
    {"minunit",
     {".F\ntest_cut failed:\n\tt.c:27: foo != 7\n.\n\n3 tests, 3 assertions, 1 failures\n"},
     "-test_cut@t.c:27=foo != 7"},
    {"munit",
     {"Running test suite with seed 0x4f78f287...\n"
      "/sum/a                  [ OK    ] [ 0.00000908 / 0.00000650 CPU ]\n"
      "/sum/b                  [ ERROR ]\n1 of 2 (50%) tests successful, 0 (0%) test skipped.\n",
      "Error: t.c:12: assertion failed: a == b (1 == 2)\nError: child killed by signal 6\n",
      .exit_code = 1},
     "+/sum/a -/sum/b@t.c:12=a == b (1 == 2)"},
    {"acutest",
     {"Test adds...          [ OK ]\nTest cuts...          [ FAILED ]\n"
      "  t.c:34: Check a + b == 5... failed\nTest dies...            Test interrupted by SIGSEGV.\n"
      "FAILED: 2 of 3 unit tests have failed.\n",
      .exit_code = 1},
     "+adds -cuts@t.c:34=Check a + b == 5 -dies=Test interrupted by SIGSEGV."},
    {"check",
     {"50%: Checks: 2, Failures: 1, Errors: 0\nt.c:12:F:Core:test_cut:0: Assertion 'a' failed\n"},
     "-test_cut@t.c:12=Assertion 'a' failed"},
    {"utest",
     {"[ RUN      ] a.b\n[       OK ] a.b (631ns)\n[ RUN      ] a.c\nt.c:8: Failure\n"
      "[  FAILED  ] a.c (12ns)\n[  PASSED  ] 1 tests.\n[  FAILED  ] 1 tests, listed below:\n"
      "[  FAILED  ] a.c\n"},
     "+a.b -a.c@t.c:8"},
    {"numbered-expressions",
     {"95 size(a) == 2        - OK\n96 size(b) == 3        - FAIL\nTests failed: 1\n"
      "Tests passed: 1\n"},
     "+size(a) == 2 -size(b) == 3"},
    {"numbered-names",
     {"1 - Create a string: PASSED\n2 - Trim: FAILED\n2 tests, 1 passed, 1 failed\n"},
     "+Create a string -Trim"},
    {"name-and-line",
     {"FAILED: test for arrays (at line 52)\n\nPASSED: 9\nFAILED: 1\n"},
     "-test for arrays"},
    {"dots", {"test_a ... ok\ntest_b ... FAILED\nTesting c...\nFAIL\n"}, "+test_a -test_b -c"},
    {"values",
     {"", "FAIL: half: got 2, not 4\nFAIL: parse: empty\nFAIL: twice expected 4\n",
      "half\nparse: empty\n"},
     "-half=got 2, not 4 -parse: empty -twice=expected 4"},
    {"places",
     {"t.c:12: FAIL\nt.c:15: FAIL: a == b\nt.c:18: check failed: 3 < 2\n", .program = "a == b"},
     "-t.c:12@t.c:12 -a == b@t.c:15 -t.c:18@t.c:18=3 < 2"},
    {"heading-is-stale", {"FAIL: a\nTesting b\n  t.c:3: wrong\nOK\n"}, "-a@t.c:3=wrong"},
    {"count", {"FAILED: 1\n"}, "-(unnamed tests)=it printed \"FAILED: 1\""},
    {"count-and-exit", {"FAILED: 1\n", .exit_code = 1}, "none"},
    {"logs",
     {"ERROR: no disk\nFAILED: connect\nconnection failed\nPASS: retry\n1 passed, 0 failed\n"},
     "?connect +retry"},
};

static void test_form(const void *number) {
    size_t row = GPOINTER_TO_SIZE(number);
    Run run = forms[row].run;
    g_autoptr(TestReport) report = read_run(run, &(Case){.role = ROLE_TEST});
    g_autofree char *results = describe(report);
    g_assert_cmpstr(results, ==, forms[row].results);
    g_autofree char *all = g_strconcat(run.output, run.errors, NULL);
    if (test_report_has_failed_test(report))
        g_assert_true(output_mentions_failure(all, strlen(all)));
}

static void passing_output_does_not_start_the_recorder(void) {
    static const char *const lines[] = {"FAILED: 0",
                                        "3 Tests 0 Failures 0 Ignored",
                                        "Pass: 3, fail: 0, skip: 0.",
                                        "\033[32m3 passed\033[0m, \033[31m0 failed\033[0m",
                                        "0 of 4 unit tests have failed",
                                        "passed 3 failed 0",
                                        "Failed tests: 0",
                                        "ok 3 - FAIL is printed",
                                        "not ok 4 # TODO",
                                        "PASS: test_fail",
                                        "the connection failed again"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        if (output_mentions_failure(lines[i], strlen(lines[i])))
            g_error("%s", lines[i]);
    const char *coloured = "add \033[1;31mFAIL\033[0m";
    g_assert_true(output_mentions_failure(coloured, strlen(coloured)));
}

static void only_tests_are_read(void) {
    Run words = {.output = "FAIL: door\nPASS: window\n"};
    Run counted = {.output = "FAIL: door\n2 tests, 1 failed\n"};
    g_assert_null(read_run(words, &(Case){.role = ROLE_TAKES_NOTHING}));
    Run failing = {.output = "FAIL: <Door at 0x7f00aa10>\nPASS: window\n", .exit_code = 1};
    g_autoptr(TestReport) named = read_run(failing, &(Case){.role = ROLE_TAKES_NOTHING});
    g_assert_nonnull(test_report_find(named, "<Door>"));
    g_assert_null(read_run(counted, &(Case){.role = ROLE_TAKES_INPUT}));
    g_autoptr(TestReport) report = read_run(counted, &(Case){.role = ROLE_TAKES_NOTHING});
    g_assert_true(test_report_has_failed_test(report));
}

static void own_patterns(void) {
    g_autoptr(TestReport) report =
        read_run((Run){.output = "gut a\nkaputt b in t.c/3\nFAIL: only a log\n"},
                 &(Case){.fail_pattern = "^kaputt (?<name>\\w+) in (?<file>.*)/(?<line>\\d+)",
                         .pass_pattern = "^gut (.*)"});
    g_autofree char *results = describe(report);
    g_assert_cmpstr(results, ==, "+a -b@t.c:3");
}

/* What the second run says of the first failure of the first. */
static const struct {
    const char *name;
    Run before;
    Run now;
    TestStatus status;
} fates[] = {
    {"silent-pass", {"FAIL: a\nFAIL: b\n", 0, "a b"}, {"FAIL: b\n", 0, "a b"}, TEST_PASSED},
    {"all-silent", {"FAIL: a\n", 0, "a", 1}, {"", 0, "a"}, TEST_PASSED},
    {"gone-from-program", {"FAIL: a\n", 0, "a b"}, {"", 0, "a2 b"}, TEST_SKIPPED},
    {"fewer-tests",
     {"FAIL: a\n3 tests, 1 failed\n", 0, "a"},
     {"2 tests, 0 failed\n", 0, "a"},
     TEST_SKIPPED},
    {"summary-is-missing", {"FAIL: a\n3 tests, 1 failed\n", 0, "a"}, {"", 0, "a"}, TEST_NO_RESULT},
    {"other-summary",
     {"FAIL: a\n1 of 3 tests failed\n", 0, "a"},
     {"All tests passed!\n", 0, "a"},
     TEST_PASSED},
    {"count-only-on-failure", {"FAIL: a\n1 failed\n", 0, "a", 1}, {"", 0, "a"}, TEST_PASSED},
    {"gives-up", {"FAIL: a\n", 0, "a"}, {"", "no memory\n", "a", 3}, TEST_NO_RESULT},
    {"passes-stop", {"PASS: b\nFAIL: a\n", 0, "a"}, {"PASS: b\n", 0, "a"}, TEST_NO_RESULT},
    {"stops-at-first-failure", {"FAIL: b\n", 0, "a b"}, {"FAIL: a\n", 0, "a b"}, TEST_NO_RESULT},
    {"gets-further", {"t.c:3: FAIL: a\n", 0, "a b"}, {"t.c:4: FAIL: b\n", 0, "a b"}, TEST_PASSED},
    {"one-place-of-two", {"t.c:3: FAIL\nt.c:5: FAIL\n"}, {"t.c:5: FAIL\n"}, TEST_PASSED},
    {"lines-have-moved", {"t.c:3: FAIL\nt.c:5: FAIL\n"}, {"t.c:4: FAIL\n"}, TEST_NO_RESULT},
    {"count-falls", {"FAILED: 2\n"}, {"FAILED: 1\n"}, TEST_FAILED},
    {"count-is-zero", {"FAILED: 2\n"}, {"FAILED: 0\n"}, TEST_PASSED},
    {"count-is-missing", {"FAILED: 2\n"}, {""}, TEST_NO_RESULT},
    {"count-gets-names", {"FAILED: 2\n"}, {"FAIL: a\nFAILED: 1\n"}, TEST_NO_RESULT},
    {"number-passes", {"1..2\nnot ok\nok\n"}, {"1..2\nok\nok\n"}, TEST_PASSED},
    {"number-is-inherited", {"1..2\nnot ok\nok\n"}, {"1..1\nok\n"}, TEST_SKIPPED},
};

static void test_fate(const void *number) {
    size_t row = GPOINTER_TO_SIZE(number);
    g_autoptr(TestReport) before = read_run(fates[row].before, &(Case){.role = ROLE_TEST});
    const Failure *own = NULL;
    FOR_EACH (const TestResult, result, before->results)
        own = own ? own : result->failure;
    bool is_tap = g_str_has_prefix(fates[row].before.output, "1..");
    g_autoptr(TestReport) now = read_run(
        fates[row].now, &(Case){.role = ROLE_TEST, .framework = is_tap ? "tap" : "home-made"});
    const Failure *failure = NULL;
    g_assert_cmpint(test_report_sum_up(now, own, &failure), ==, fates[row].status);
}

static char *sandbox_failures(char *printed) {
    static const char *const names[] = {"t.py::test_sum", "t.py::test_net", "t.py::test_cut[1]",
                                        "t.py::test_cut[2]", "rows > are sorted"};
    g_autoptr(TestReport) report = test_report_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        test_result_fail(test_report_add(report, names[i]));
    g_autoptr(GHashTable) found = printed_sandbox_failures(&(Case){.printed = printed}, report);
    g_autoptr(GPtrArray) sorted = found ? table_sorted_keys(found) : NULL;
    return sorted ? text_command(sorted) : NULL;
}

static void tests_that_fail_only_in_the_sandbox(void) {
    g_autofree char *quiet = sandbox_failures(
        "FAILED t.py::test_sum - assert 1\nFAILED t.py::test_cut[1]\n● rows › are sorted\n");
    g_assert_cmpstr(quiet, ==, "'t.py::test_cut[2]' t.py::test_net");
    g_autofree char *verbose =
        sandbox_failures("t.py::test_net PASSED   [ 50%]\nin test_sum, test_cut and sorted\n");
    g_assert_cmpstr(verbose, ==, "t.py::test_net");
    g_assert_null(sandbox_failures("F.F\n2 failed\n"));
}

#define TRACEBACK "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'a'\n"

static void the_message_of_an_exit(void) {
    static const char *const rows[][2] = {
        {"reading\nbad sum\n\n", "bad sum"},
        {"calc: negative operand\n  at line 1\n", "calc: negative operand"},
        {"p: no such key\nTry 'p --help' for more information.\n", "p: no such key"},
        {"p: bad option\nusage: p [-x]\n\nOptions:\n  -x  all\n", "p: bad option"},
        {"error: no type\n  let x = y\n      ^~~\n1 error generated.\nAborting.\n",
         "error: no type"},
        {"Error:\n  the disk is full\n", "the disk is full"},
        {"usage: p FILE\n", "usage: p FILE"},
        {"reading\nopen failed\n", "open failed"},
        {"negative operand\nSo much for that.\n", "negative operand; So much for that."},
        {"Operand ist negativ\nAbbruch.\nSiehe Handbuch.\n",
         "Operand ist negativ; Abbruch.; Siehe Handbuch."},
        {"p 1.2\nnegative operand\nerror: evaluation failed\n",
         "negative operand; error: evaluation failed"},
        {"user ann\nerror: no tag\n  <a b\nclosing a.db\nNothing was written\n",
         "error: no tag; Nothing was written"},
        {"error: negative operand\np: invalid input\n",
         "error: negative operand; p: invalid input"},
        {"user ann\nerror: negative operand\n", "error: negative operand"},
        {"row ann\nrow bob\nthe table is full\n", "the table is full"},
        {"warning: bad date\n12:00 INFO step two\nthe table is full\n", "the table is full"},
        {"line 1: bad key 'a'\nline 5: bad key 'b'\n", "line 5: bad key 'b'"},
        {"ERROR:root:x\n" TRACEBACK "no settings\n", "no settings"},
        {"ERROR:root:x\n" TRACEBACK "Aborting.\n", "KeyError: 'a'"},
        {"no settings\nException ignored in: <function D.__del__>\n" TRACEBACK, "no settings"},
        {" \n", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *message = exit_message(rows[i][0]);
        g_assert_cmpstr(message, ==, rows[i][1]);
    }
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t row = 0; row < G_N_ELEMENTS(forms); row++) {
        g_autofree char *path = g_strconcat("/forms/", forms[row].name, NULL);
        g_test_add_data_func(path, GSIZE_TO_POINTER(row), test_form);
    }
    for (size_t row = 0; row < G_N_ELEMENTS(fates); row++) {
        g_autofree char *path = g_strconcat("/fates/", fates[row].name, NULL);
        g_test_add_data_func(path, GSIZE_TO_POINTER(row), test_fate);
    }
    g_test_add_func("/printed/passing-output", passing_output_does_not_start_the_recorder);
    g_test_add_func("/printed/only-tests", only_tests_are_read);
    g_test_add_func("/printed/own-patterns", own_patterns);
    g_test_add_func("/printed/sandbox", tests_that_fail_only_in_the_sandbox);
    g_test_add_func("/printed/exit-message", the_message_of_an_exit);
    return g_test_run();
}
