/* The output of Go's and Rust's test harnesses and runtimes. The texts are those of Go 1.19 and
 * 1.26, and of Rust 1.63 and 1.95, less the frames that say nothing. */
#include "lang/function_names.h"
#include "lang/lang.h"
#include "lang/test_results.h"

#include <sys/wait.h>

#define MARK "\x16"
#define GO_FRAME(function, place) function "(...)\n\t" place " +0x3e\n"
#define GO_PANIC(frames)                                                                           \
    "panic: runtime error: index out of range [0] with length 0 [recovered]\n\n"                   \
    "goroutine 9 [running]:\n" frames
#define GO_RECOVERED                                                                               \
    GO_FRAME("testing.tRunner.func1", "/usr/lib/go/src/testing/testing.go:1399")                   \
    GO_FRAME("panic", "/usr/lib/go/src/runtime/panic.go:884")
#define GO_LAST GO_FRAME("example.com/m.Last", "/p/m.go:3")
#define GO_LAST_SUMMARY "panic: runtime error: index out of range in example.com/m.Last (m.go:3)"

#define SUITE_STARTS(count)                                                                        \
    "{ \"type\": \"suite\", \"event\": \"started\", \"test_count\": " #count " }\n"
#define SUITE_ENDS(passed, failed, ignored)                                                        \
    "{ \"type\": \"suite\", \"event\": \"failed\", \"passed\": " #passed ", \"failed\": " #failed  \
    ", \"ignored\": " #ignored ", \"measured\": 0 }\n"
#define EVENT(name, word, more)                                                                    \
    "{ \"type\": \"test\", \"name\": \"" name "\", \"event\": \"" word "\"" more " }\n"
#define STARTS(name) EVENT(name, "started", "")
#define PRINTED(text) ", \"stdout\": \"" text "\""
#define RUST_PANIC(thread, line, message, frames)                                                  \
    "\\nthread '" thread "' (7) panicked at lib.rs:" #line ":1:\\n" message                        \
    "\\nstack backtrace:\\n   0: __rustc::rust_begin_unwind\\n"                                    \
    "   1: core::panicking::panic_fmt\\n" frames
#define RUST_FRAME(function, line) "   2: " function "\\n             at ./lib.rs:" #line ":1\\n"

typedef struct {
    const char *framework;
    const char *output;
    const char *errors;
    const char *argument;
    int status;
} Run;

static Failure *failure_of(const char *errors, int status) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    return failure_classify(&(Trace){.events = none}, NULL, status ? status : W_EXITCODE(1, 0),
                            errors);
}

static char *summary_of(Failure *failure) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GHashTable) files = table_new(NULL);
    set_add(files, "lib.rs");
    failure_locate(failure, "/p", files, none);
    return failure_summary(failure, "prog");
}

static TestReport *read_run(Run run) {
    const char *errors = run.errors ? run.errors : "";
    g_autoptr(Case) test_case = case_new();
    g_autoptr(Failure) failure = failure_of(errors, run.status);
    test_case->framework = g_strdup(run.framework);
    test_case->cwd = g_strdup("/p");
    g_ptr_array_add(test_case->argv, g_strdup("-test.paniconexit0"));
    g_ptr_array_add(test_case->argv, g_strdup(run.argument ? run.argument : ""));
    return test_results_read(&(TestOutput){.test_case = test_case,
                                           .output = run.output,
                                           .errors = errors,
                                           .failure = failure,
                                           .has_exited = true},
                             NULL);
}

/* `expected` has a line for each test: the summary of its failure, or its status and name. */
static void check_run(Run run, bool is_complete, const char *expected) {
    static const char *const words[] = {"no result", "passed", "failed", "skipped"};
    g_autoptr(TestReport) report = read_run(run);
    g_autoptr(GString) lines = g_string_new(NULL);
    FOR_EACH (const TestResult, result, report->results) {
        g_autofree char *summary = result->failure ? summary_of(result->failure) : NULL;
        if (summary)
            g_string_append_printf(lines, "%s\n", summary);
        else if (!result->is_setup)
            g_string_append_printf(lines, "%s %s\n", words[result->status], result->name);
    }
    g_assert_cmpstr(report->problem, ==, NULL);
    g_assert_cmpstr(lines->str, ==, expected);
    g_assert_cmpint(report->is_complete, ==, is_complete);
}

static void test_go_checks(void) {
    static const char *const expected = "TestA/x failed: got 1 (m_test.go:5)\n"
                                        "passed TestA/x#01\nskipped TestA/s\n"
                                        "TestB failed: boom (m_test.go:10)\n"
                                        "Example failed: got: 1 want: 2\n";
    check_run((Run){.framework = "go-test",
                    "=== RUN   TestA\n=== RUN   TestA/x\n=== PAUSE TestA/x\n=== RUN   TestA/x#01\n"
                    "=== PAUSE TestA/x#01\n=== RUN   TestA/s\n    m_test.go:7: no\n"
                    "=== CONT  TestA/x\n    m_test.go:5: got 1\n        want 2\n"
                    "    m_test.go:6: after\n=== CONT  TestA/x#01\nopen--- FAIL: TestA (0.00s)\n"
                    "    --- SKIP: TestA/s (0.00s)\n    --- FAIL: TestA/x (0.00s)\n"
                    "    --- PASS: TestA/x#01 (0.00s)\n=== RUN   TestB\n--- PASS: TestB (0.00s)\n"
                    "    m_test.go:9: one\n    m_test.go:10: boom\n--- FAIL: TestB (0.00s)\n"
                    "=== RUN   Example\n--- FAIL: Example (0.00s)\ngot:\n1\nwant:\n2\nFAIL\n"},
              true, expected);
    /* clang-format off */
    check_run((Run){.framework = "go-test",
        MARK "=== RUN   TestA\n" MARK "=== RUN   TestA/x\n" MARK "=== PAUSE TestA/x\n"
        MARK "=== RUN   TestA/x#01\n" MARK "=== PAUSE TestA/x#01\n" MARK "=== NAME  TestA\n"
        MARK "=== RUN   TestA/s\n" MARK "--- SKIP: TestA/s (0.00s)\n" MARK "=== CONT  TestA/x\n"
        "    m_test.go:5: got 1\n" MARK "--- FAIL: TestA/x (0.00s)\n" MARK "=== CONT  TestA/x#01\n"
        "open" MARK "--- PASS: TestA/x#01 (0.00s)\n" MARK "--- FAIL: TestA (0.00s)\n"
        MARK "=== NAME  \n" MARK "=== RUN   TestB\n=== RUN   TestFake\n--- FAIL: TestFake (0.00s)\n"
        "    m_test.go:10: \n        \tError Trace:\t/p/m_test.go:10\n        \tError:      \tboom\n"
        MARK "--- FAIL: TestB (0.00s)\n" MARK "=== RUN   Example\n"
        MARK "--- FAIL: Example (0.00s)\ngot:\n1\nwant:\n2\n" MARK "=== NAME   \n" MARK "FAIL\n"},
        true, expected);
    /* clang-format on */
}

static void test_go_rounds_and_early_ends(void) {
    static const char *const twice = "=== RUN   TestA\n--- FAIL: TestA (0.00s)\n"
                                     "=== RUN   TestA\n--- PASS: TestA (0.00s)\nFAIL\n";
    check_run((Run){.framework = "go-test", twice}, true, "TestA failed\n");
    check_run((Run){.framework = "go-test", twice, .argument = "-test.failfast=true"}, false,
              "TestA failed\n");
    check_run((Run){.framework = "go-test", "=== RUN   TestA\nPASS\n", "bad input\n"}, false,
              "TestA: prog exits 1: bad input\n");
    g_autoptr(TestReport) forged =
        read_run((Run){.framework = "go-test", "=== RUN   TestA\n--- FAIL: TestA (0.00s)\nPASS\n"});
    g_assert_nonnull(forged->problem);

    /* The subtests of a test that has given up were not removed. */
    g_autoptr(TestReport) report = read_run((Run){.framework = "go-test", twice});
    g_autoptr(Failure) own = failure_new();
    const Failure *now = NULL;
    g_ptr_array_add(own->tests, g_strdup("TestB/x"));
    g_assert_cmpint(test_report_sum_up(report, own, &now), ==, TEST_SKIPPED);
    g_ptr_array_add(own->tests, g_strdup("TestA/x"));
    g_assert_cmpint(test_report_sum_up(report, own, &now), ==, TEST_NO_RESULT);
}

static void test_go_panics(void) {
    check_run((Run){.framework = "go-test",
                    "=== RUN   TestC\n=== RUN   TestC/a\n    m_test.go:11: first\n"
                    "=== RUN   TestC/b\n--- FAIL: TestC (0.00s)\n    --- FAIL: TestC/a (0.00s)\n"
                    "    --- FAIL: TestC/b (0.00s)\n",
                    GO_PANIC(GO_RECOVERED GO_LAST GO_FRAME("m.TestC.func3", "/p/m_test.go:15"))},
              false, "TestC/a failed: first (m_test.go:11)\nTestC/b: " GO_LAST_SUMMARY "\n");
    check_run((Run){.framework = "go-test",
                    "=== RUN   TestC\n=== RUN   TestC/a\n--- FAIL: TestC (0.00s)\n"
                    "    --- FAIL: TestC/a (0.00s)\n",
                    GO_PANIC(GO_RECOVERED GO_LAST GO_FRAME("m.TestC", "/p/m_test.go:15"))},
              false, "TestC: " GO_LAST_SUMMARY "\nTestC/a failed\n");
    /* In a goroutine of its own, while another test waits. */
    check_run((Run){.framework = "go-test",
                    "=== RUN   TestB\n=== RUN   TestC\n=== PAUSE TestC\n",
                    GO_PANIC(GO_LAST)},
              false, "TestB: " GO_LAST_SUMMARY "\nno result TestC\n");
}

static void check_report(const char *errors, const char *expected) {
    g_autoptr(Failure) failure = failure_of(errors, 0);
    g_autofree char *summary = summary_of(failure);
    g_assert_cmpstr(summary, ==, expected);
}

static void test_causes(void) {
    check_report(GO_PANIC(GO_FRAME("example.com/m.Guarded.func1", "/p/m.go:5")
                              GO_FRAME("panic", "/usr/lib/go/src/runtime/panic.go:884") GO_LAST),
                 GO_LAST_SUMMARY);
    check_report("panic: runtime error: index out of range [0] with length 0\n\t\n"
                 "\tgoroutine 7 [running]:\n\tm.Passed.func1.1()\n\t\t/p/m.go:10 +0x34\n"
                 "\tpanic({0x5754e0?})\n\t\t/usr/lib/go/src/runtime/panic.go:860 +0x13a\n"
                 "\texample.com/m.Last(...)\n\t\t/p/m.go:3\n\t\n\n"
                 "goroutine 6 [running]:\n" GO_RECOVERED GO_FRAME("m.Passed", "/p/m.go:11"),
                 GO_LAST_SUMMARY);
    g_autofree char *joined = g_strcompress(
        RUST_PANIC("<unnamed>", 2, "no", RUST_FRAME("m::work", 2))
            RUST_PANIC("main", 9, "called `Result::unwrap()` on an `Err` value: Any { .. }",
                       RUST_FRAME("m::main", 9)));
    check_report(joined, "panic: no in m::work (lib.rs:2)");
    g_autofree char *caught =
        g_strcompress(RUST_PANIC("main", 2, "no", RUST_FRAME("m::work", 2)) RUST_PANIC(
            "main", 9, "attempt to divide by zero", RUST_FRAME("<m::Table<i32>>::mean", 9)));
    check_report(caught, "panic: attempt to divide by zero in m::Table::mean (lib.rs:9)");
}

static void check_rust_failure(const char *members, const char *expected) {
    g_autofree char *output = g_strdup_printf(
        SUITE_STARTS(1) STARTS("t") EVENT("t", "failed", "%s") SUITE_ENDS(0, 1, 0), members);
    check_run((Run){.framework = "cargo-test", output}, true, expected);
}

static void test_rust_failures(void) {
    check_rust_failure(PRINTED(RUST_PANIC("t", 7, "assertion `left == right` failed\\n  left: 6",
                                          RUST_FRAME("m::t", 7))),
                       "t failed: assertion `left == right` failed (lib.rs:7)\n");
    check_rust_failure(PRINTED(RUST_PANIC("t", 7, "bad 1", RUST_FRAME("m::t", 7))),
                       "t failed: bad 1 (lib.rs:7)\n");
    check_rust_failure(
        PRINTED(RUST_PANIC("t", 7, "no x: Empty",
                           "   2: core::result::unwrap_failed\\n" RUST_FRAME("m::t", 7))),
        "t: panic: no x (lib.rs:7)\n");
    check_rust_failure(PRINTED(RUST_PANIC("t", 3, "assertion failed: x > 0",
                                          RUST_FRAME("m::positive", 3) RUST_FRAME("m::t", 7))),
                       "t: assertion failed: x > 0 in m::positive (lib.rs:3)\n");
    check_rust_failure(PRINTED(RUST_PANIC("t", 7, "assertion failed: f(1)",
                                          "   2: core::ops::function::FnOnce::call_once\\n")),
                       "t failed: f(1) (lib.rs:7)\n");
    check_rust_failure(PRINTED("trying\\nError: Empty\\n"), "t failed: Error: Empty\n");
    check_rust_failure(
        PRINTED(RUST_PANIC(
            "t", 2, "no",
            RUST_FRAME("m::last", 2)
                RUST_FRAME("m::t", 7))) ", \"message\": \"panic did not contain expected string\"",
        "t failed: panic did not contain expected string (lib.rs:7)\n");
}

static void test_rust_suites(void) {
    check_run((Run){.framework = "cargo-test",
                    SUITE_STARTS(2) STARTS("a") "open" STARTS("b") EVENT("b", "ignored", "")
                        EVENT("a", "timeout", "") EVENT("a", "ok", "") SUITE_ENDS(1, 0, 1)},
              true, "passed a\nskipped b\n");
    check_run((Run){.framework = "cargo-test",
                    SUITE_STARTS(2) STARTS("a") EVENT("a", "ok", "") SUITE_ENDS(1, 0, 0)},
              false, "passed a\n");
    check_run((Run){.framework = "cargo-test",
                    SUITE_STARTS(3) STARTS("a") STARTS("b"),
                    "\nthread 'b' has overflowed its stack\nfatal runtime error: stack overflow\n",
                    .status = SIGABRT},
              false, "no result a\nb: stack overflow\n");
    g_autoptr(TestReport) forged =
        read_run((Run){.framework = "cargo-test",
                       SUITE_STARTS(1) STARTS("a") EVENT("a", "ok", "") EVENT("a", "failed", "")
                           SUITE_ENDS(0, 1, 0)});
    g_assert_nonnull(forged->problem);
}

static void check_arguments(const char *program, const char *typed, const char *only,
                            const char *expected) {
    g_autoptr(Case) test_case = case_new();
    Code *code = code_new();
    code->path = g_strdup("/p/t");
    g_ptr_array_add(test_case->code, code);
    g_auto(GStrv) words = g_strsplit(typed, " ", -1);
    for (char **word = words; *word; word++)
        g_ptr_array_add(test_case->argv, g_strdup(*word));
    g_autoptr(GPtrArray) names = strings_new();
    g_ptr_array_add(names, g_strdup(only));
    g_autoptr(GBytes) bytes = g_bytes_new_static(program, strlen(program));
    TestCommand command = {.test_case = test_case,
                           .program = bytes,
                           .only = only ? names : NULL,
                           .argv = test_case->argv,
                           .variables = g_new0(char *, 1)};
    g_assert_nonnull(test_results_ask(&command));
    g_strfreev(command.variables);
    g_autofree char **vector = strings_as_vector(test_case->argv);
    g_autofree char *line = g_strjoinv(" ", vector);
    g_assert_cmpstr(line, ==, expected);
}

static void test_arguments(void) {
    check_arguments("RUST_TEST_NOCAPTURE", "valgrind -q ./t -q --format terse a", NULL,
                    "valgrind -q ./t -Zunstable-options --format=json a");
    check_arguments("RUST_TEST_NOCAPTURE", "./t a --exact --test-threads 1 --ignored", "a::b",
                    "./t --exact -Zunstable-options --format=json --test-threads 1 --ignored a::b");
    check_arguments("testing.MainStart", "./t -test.run A -test.v=true x", "TestA/f(x)",
                    "./t -test.v -test.run=^TestA$/^f\\(x\\)$ x");
    check_arguments("testing.MainStart testing.(*chattyFlag).Set", "./t -test.run=A", NULL,
                    "./t -test.v=test2json -test.run=A");
}

static void test_v0_symbols(void) {
    static const char *const rows[][2] = {
        {"_RNvCs15kBYyAo9fc_7mycrate7example.llvm.12", "mycrate::example"},
        {"_RNvMCs15kBYyAo9fc_7mycrateNtB2_7Example3foo", "mycrate::Example::foo"},
        {"_RNvXCs15kBYyAo9fc_7mycrateNtB2_7ExampleNtB2_5Trait3foo",
         "<mycrate::Example as mycrate::Trait>::foo"},
        {"_RNCNvCsgStHSCytQ6I_7mycrate4mains_0B3_", "mycrate::main::{{closure}}"},
        {"_RNCINvCsgStHSCytQ6I_7mycrate1fRShFUKCEuKj1_DNtB4_1Tp1AlEL_E0B4_",
         "mycrate::f::{{closure}}"},
        {"_RNvMNtCs1_4core5sliceSh8split_at", "<[u8]>::split_at"},
        {"_RNvMCs1_1mB_1f", "_RNvMCs1_1mB_1f"}, /* refers to itself */
        {"_RNvCs1_99m", "_RNvCs1_99m"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const Frame frame = {.function = (char *)rows[i][0]};
        g_autofree char *name = function_plain_name(&frame);
        g_assert_cmpstr(name, ==, rows[i][1]);
        g_assert_cmpint(function_is_runtime(&frame), ==, strstr(rows[i][0], "4core") != NULL);
    }
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/go/checks", test_go_checks);
    g_test_add_func("/go/rounds-and-early-ends", test_go_rounds_and_early_ends);
    g_test_add_func("/go/panics", test_go_panics);
    g_test_add_func("/rust/failures", test_rust_failures);
    g_test_add_func("/rust/suites", test_rust_suites);
    g_test_add_func("/rust/v0-symbols", test_v0_symbols);
    g_test_add_func("/both/causes", test_causes);
    g_test_add_func("/both/arguments", test_arguments);
    return g_test_run();
}
