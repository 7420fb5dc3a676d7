/* What GoogleTest, Catch2 and cmocka are asked, and what is read from their output. The samples are
 * theirs, less the lines and members that say nothing. */
#include "base/sandbox_paths.h"
#include "lang/framework.h"
#include "lang/lang.h"

#include <sys/wait.h>

typedef struct {
    const char *framework;
    const char *command; /* its words; may be NULL */
    const char *output;
    const char *errors;
    const char *file;
    const char *text; /* of that file */
    int signal;       /* that has killed the process; else it has exited 1 */
    const GPtrArray *caught;
} Run;

static Case *case_of(const char *framework, const char *command) {
    Case *test_case = case_new();
    Code *code = code_new();
    code->path = g_strdup("/p/checks");
    g_ptr_array_add(test_case->code, code);
    test_case->framework = g_strdup(framework);
    g_auto(GStrv) words = g_strsplit(command ? command : "./checks", " ", -1);
    for (char **word = words; *word; word++)
        g_ptr_array_add(test_case->argv, g_strdup(*word));
    return test_case;
}

static TestReport *read_run(Run run) {
    g_autoptr(Case) test_case = case_of(run.framework, run.command);
    g_autoptr(Failure) failure = failure_new();
    failure->kind = run.signal ? KIND_SIGNAL : KIND_EXIT;
    failure->status = W_EXITCODE(!run.signal, run.signal);
    g_autoptr(GHashTable) files = table_new((GDestroyNotify)g_bytes_unref);
    if (run.file)
        g_hash_table_insert(files, g_build_filename(SANDBOX_TEST_FOLDER, run.file, NULL),
                            g_bytes_new(run.text, strlen(run.text)));
    return test_results_read(&(TestOutput){.test_case = test_case,
                                           .output = run.output ? run.output : "",
                                           .errors = run.errors ? run.errors : "",
                                           .failure = failure,
                                           .has_exited = true,
                                           .files = files,
                                           .caught = run.caught},
                             NULL);
}

/* `expected` has a line for each test: the summary of its failure, or its status and name. Fixtures
 * are listed only if they fail. */
static void check_run(Run run, const char *expected) {
    static const char *const words[] = {"unknown", "passed", "failed", "skipped"};
    g_autoptr(TestReport) report = read_run(run);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_assert_cmpstr(report->problem, ==, NULL);
    FOR_EACH (const TestResult, result, report->results) {
        for (guint i = 0; result->failure && i < result->failure->frames->len; i++)
            ((Frame *)result->failure->frames->pdata[i])->own = true;
        g_autofree char *summary = result->failure ? failure_summary(result->failure, "x") : NULL;
        if (summary)
            g_string_append_printf(lines, "%s\n", summary);
        else if (!result->is_setup)
            g_string_append_printf(lines, "%s %s\n", words[result->status], result->name);
    }
    g_string_append(lines, report->is_complete ? "" : "incomplete\n");
    g_assert_cmpstr(lines->str, ==, expected);
}

/* Takes the command's words, and gives them back as they are to be run, with the variables. */
static void check_command(const char *program, const char *words, const char *only,
                          const char *expected) {
    g_autoptr(Case) test_case = case_of(NULL, words);
    g_autoptr(GBytes) bytes = g_bytes_new(program, strlen(program));
    g_autoptr(GHashTable) files = table_new(g_free);
    g_autoptr(Case) selection = case_of(NULL, only);
    TestCommand command = {.test_case = test_case,
                           .program = bytes,
                           .only = only ? selection->argv : NULL,
                           .argv = test_case->argv,
                           .variables = g_new0(char *, 1),
                           .files = files};
    g_assert_nonnull(test_results_ask(&command));
    g_auto(GStrv) variables = command.variables;
    g_autoptr(GString) line = g_string_new(NULL);
    for (char **entry = variables; *entry; entry++)
        g_string_append_printf(line, "%s ", *entry);
    FOR_EACH (const char, argument, command.argv)
        g_string_append_printf(line, "%s%s", argument_index ? " " : "", argument);
    g_string_replace(line, SANDBOX_TEST_FOLDER "/", "", 0);
    g_assert_cmpstr(line->str, ==, expected);
}

static void test_commands(void) {
    check_command("GTEST_TOTAL_SHARDS", "./checks --gtest_filter=* --gtest_output=xml -v",
                  "T.A U.B",
                  "GTEST_OUTPUT=json:googletest.json GTEST_BRIEF=0 GTEST_FILTER=T.A:U.B "
                  "./checks -v");
    check_command("_cmocka_run_group_tests", NULL, "test_a",
                  "CMOCKA_MESSAGE_OUTPUT=subunit CMOCKA_TEST_FILTER=test_a ./checks");
    check_command("_ZN5Catch7AutoRegD1Ev", "valgrind -r ./checks [fast] -r junit --out=a.xml -s",
                  "a,[b] *c",
                  "valgrind -r ./checks -s ,a\\,\\[b\\],\\*c --order=decl --reporter=xml "
                  "--out=catch2.xml");
    check_command("_ZN5Catch7AutoRegD1Ev", "./checks --rng-seed 7", NULL,
                  "./checks --rng-seed 7 --reporter=xml --out=catch2.xml");
}

static void test_functions_of_tests(void) {
    Pattern *pattern = googletest_framework.test_functions;
    g_assert_true(pattern_matches(pattern, "(anonymous namespace)::T_A_Test<int>::TestBody()"));
    g_assert_true(pattern_matches(pattern, "void testing::internal::Run<T>(T*)"));
    g_assert_false(pattern_matches(pattern, "void each<T_A_Test::TestBody()::{lambda()#1}>(int)"));
    g_assert_false(pattern_matches(pattern, "print(testing::Message&)"));
    g_assert_false(pattern_matches(pattern, "remain"));
}

#define BEGIN "[==========] Running 3 tests from 1 test suite.\n[----------] 3 tests from T\n"
#define END "[----------] Global test environment tear-down\n[==========] 3 tests ran. (0 ms)\n"
#define RUN(name) "[ RUN      ] " name "\n"
#define PASSES(name) RUN(name) "no newline[       OK ] " name " (0 ms)\n"
#define SKIPS(name) RUN(name) "t.cc:5: Skipped\n\n[  SKIPPED ] " name " (0 ms)\n"
#define FAILS(name, message) RUN(name) "t.cc:3: Failure\n" message "\n[  FAILED  ] " name "\n"

static void check_googletest(const char *command, const char *output, const char *expected) {
    check_run((Run){"googletest", command, .output = output}, expected);
}

static void test_googletest_output(void) {
    check_googletest(NULL,
                     BEGIN PASSES("T.A") SKIPS("T.S")
                         FAILS("T.B", "Expected: (f(1)) < (2), actual: 2 vs 2")
                             FAILS("T.C", "Value of: ok\n  Actual: true\nExpected: false")
                                 FAILS("T.D", "Death test: f()\n    Result: failed to die.")
                                     FAILS("T.E", "Failed\n" PASSES("T.Printed")) END,
                     "passed T.A\nT.B failed: f(1) < 2 (t.cc:3)\nT.C failed: !(ok) (t.cc:3)\n"
                     "T.D failed: Death test: f() (t.cc:3)\nT.E failed (t.cc:3)\nskipped T.S\n");
    check_googletest("./checks --gtest_repeat=2",
                     BEGIN FAILS("T.A", "Failed\nonce") END BEGIN PASSES("T.A") END,
                     "T.A failed: once (t.cc:3)\n");
    check_run((Run){"googletest", .signal = SIGSEGV,
                    .output = BEGIN PASSES("T.A") RUN("T.B") "t.cc:3: Failure\nFailed\n"},
              "passed T.A\nT.B: SIGSEGV\nincomplete\n");
}

static void test_googletest_skips_after_a_failure(void) {
    check_googletest("./checks --gtest_fail_fast", BEGIN FAILS("T.A", "no") SKIPS("T.B") END,
                     "T.A failed: no (t.cc:3)\nincomplete\n");
    check_googletest(NULL, BEGIN "t.cc:7: Failure\nFailed\nno db\n" SKIPS("T.A") END,
                     "T (set-up or tear-down) failed: no db (t.cc:7)\nunknown T.A\n");
    g_autoptr(TestReport) fixed = read_run((Run){"googletest", .output = BEGIN PASSES("T.A") END});
    g_assert_cmpint(test_report_find(fixed, "T (set-up or tear-down)")->status, ==, TEST_PASSED);
}

static void test_googletest_json(void) {
    Run run = {"googletest", .output = BEGIN PASSES("T.A") END, .file = "googletest.json",
               .text = "{\"testsuites\": [{\"name\": \"T\", \"testsuite\": ["
                       "{\"name\": \"A\", \"status\": \"RUN\", \"failures\": "
                       "[{\"failure\": \"t.cc:3\\nFailed\\n\\u00C3\\u00A9\"}]},"
                       "{\"name\": \"B\", \"status\": \"RUN\", \"result\": \"COMPLETED\"},"
                       "{\"name\": \"DISABLED_C\", \"status\": \"NOTRUN\"}]}]}"};
    check_run(run, "T.A failed: é (t.cc:3)\npassed T.B\nskipped T.DISABLED_C\n");
    run.text = "{\"testsuites\": [{} {}]}";
    check_run(run, "passed T.A\n");
}

static void add_caught(GPtrArray *all, int64_t line, const char *function) {
    CaughtFailure *caught = caught_failure_new();
    Frame *frame = frame_new();
    frame->function = g_strdup(function);
    g_ptr_array_add(caught->frames, frame);
    caught->line = line;
    caught->type = g_strdup("Bad");
    g_ptr_array_add(all, caught);
}

#define THROWS(name)                                                                               \
    RUN(name)                                                                                      \
    "unknown file: Failure\nUnknown C++ exception thrown in the test body.\n[  FAILED  ] " name "\n"

static void test_each_exception_gets_its_own_stack(void) {
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)caught_failure_free);
    add_caught(all, 4, "first");
    add_caught(all, 6, "tear_down");
    add_caught(all, 12, "third");
    check_run((Run){"googletest", .caught = all,
                    .output = BEGIN THROWS("T.A") THROWS("T.B") THROWS("T.C") END},
              "T.A: Bad in first\nT.B: C++ exception\nT.C: Bad in third\n");
}

static void test_cmocka(void) {
    check_run((Run){"cmocka",
                    .output = "Running the test: all\ntest: a\nno newlinesuccess: a\n"
                              "test: b\nfailure: b [\n0 != 0x1\nt.c:10: error: Failure!\n]\n"
                              "test: c\nskip: c\n"
                              "test: d\nfailure: d [\nASSERT: n > 0\nl.c:7: error: Failure!\n]\n"
                              "test: a\nerror: a [ Could not run test: 0x3 != 0x4\n"
                              "t.c:20: error: Failure!Test setup failed ]\n"
                              "test: e\nfailure: e [\n"
                              "Test failed with exception: Floating point exception(8)\n]\n"},
              "passed a\nb failed: 0 != 0x1 (t.c:10)\nskipped c\n"
              "d: assertion `n > 0' failed (l.c:7)\n"
              "a (2) failed: Could not run test: 0x3 != 0x4 (t.c:20)\ne: SIGFPE\n");
    check_run((Run){"cmocka", .output = "test: a\nsuccess: a\ntest: b\n", .signal = SIGABRT},
              "passed a\nb: SIGABRT\nincomplete\n");
}

static void test_cmocka_with_printed_results(void) {
    check_run((Run){"cmocka", .output = "test: a\nsuccess: b\nsuccess: a\nfailure: a [\nno\n]\n"
                                        "test: b\ntest: x\nskip: x\nsuccess: b\n"},
              "a failed: no\nskipped x\npassed b\n");
}

#define GROUP_MESSAGE "[  ERROR   ] --- 3 != 4\nt.c:20: error: Failure!\n"
#define GROUP_FAILS "error: g [ [  FAILED  ] GROUP SETUP ]\n"

static void test_cmocka_groups(void) {
    const char *expected = "(group set-up) failed: 3 != 4 (t.c:20)\nincomplete\n";
    check_run((Run){"cmocka", .output = GROUP_FAILS, .errors = GROUP_MESSAGE}, expected);
    check_run((Run){"cmocka", .output = GROUP_MESSAGE GROUP_FAILS}, expected);
}

#define CATCH(cases) "<?xml version='1.0'?>\n<Catch2TestRun>" cases "\n</Catch2TestRun>"
#define CASE(attributes, inner, result)                                                            \
    "<TestCase " attributes ">" inner "<OverallResult " result "/></TestCase>"
#define CHECK(type, inner)                                                                         \
    "<Expression success='false' type='" type "' filename='t.cc' line='3'>"                        \
    "<Original> a &lt; 2 </Original><Expanded>5 &lt; 2</Expanded>" inner "</Expression>"
#define GOOD "success='true' skips='0'"
#define BAD "success='false'"

static Run catch2_run(const char *command, const char *xml, int signal) {
    return (Run){"catch2", command, .file = "catch2.xml", .text = xml, .signal = signal};
}

static void test_catch2(void) {
    check_run(
        catch2_run(NULL,
                   CATCH(CASE("name='a'", CHECK("CHECK_NOFAIL", ""), GOOD)
                             CASE("name='b'", "<Section>" CHECK("CHECK", "") "</Section>", BAD)
                                 CASE("name='c'", CHECK("CHECK", "<Exception>x</Exception>"),
                                      BAD) CASE("name='d'", "", "success='true' skips='1'")
                                     CASE("name='e' tags='[!mayfail]'", CHECK("CHECK", ""), GOOD)
                                         CASE("name='f' tags='[!mayfail]'", "", GOOD)),
                   0),
        "passed a\nb failed: a < 2 (t.cc:3)\nc: C++ exception (t.cc:3)\nskipped d\nskipped e\n"
        "passed f\n");
    Run run =
        catch2_run(NULL, CATCH(CASE("name='a'", "<Info>i := 1</Info>" CHECK("CHECK", ""), BAD)), 0);
    g_autoptr(TestReport) report = read_run(run);
    g_assert_cmpstr(test_report_find(report, "a")->failure->detail, ==, "5 < 2\ni := 1");
    run.command = "./checks --abortx=1";
    check_run(run, "a failed: a < 2 (t.cc:3)\nincomplete\n");
}

static void test_catch2_without_an_end(void) {
    check_run(catch2_run(NULL,
                         CATCH(CASE("name='a'", CHECK("CHECK", "") "<FatalErrorCondition/>", BAD)),
                         SIGSEGV),
              "a: SIGSEGV\nincomplete\n");
    check_run(catch2_run(NULL, "<Catch>" CASE("name='a'", "", GOOD) "<TestCase name='b'>", SIGKILL),
              "passed a\nb: SIGKILL\nincomplete\n");
    g_autoptr(TestReport) report = read_run(catch2_run(NULL, CATCH("<TestCase name='a'>&"), 0));
    g_assert_true(g_str_has_prefix(report->problem, "Catch2's XML cannot be read: "));
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/native-results/commands", test_commands);
    g_test_add_func("/native-results/functions-of-tests", test_functions_of_tests);
    g_test_add_func("/native-results/stacks", test_each_exception_gets_its_own_stack);
    g_test_add_func("/native-results/googletest/output", test_googletest_output);
    g_test_add_func("/native-results/googletest/skips", test_googletest_skips_after_a_failure);
    g_test_add_func("/native-results/googletest/json", test_googletest_json);
    g_test_add_func("/native-results/cmocka/tests", test_cmocka);
    g_test_add_func("/native-results/cmocka/printed", test_cmocka_with_printed_results);
    g_test_add_func("/native-results/cmocka/groups", test_cmocka_groups);
    g_test_add_func("/native-results/catch2/tests", test_catch2);
    g_test_add_func("/native-results/catch2/no-end", test_catch2_without_an_end);
    return g_test_run();
}
