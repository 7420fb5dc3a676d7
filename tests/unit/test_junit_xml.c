/* Reports in JUnit XML, as the tools write them, less the attributes and frames that say nothing.
 */
#include "lang/lang.h"
#include "lang/test_results.h"

#include <sys/wait.h>

#define SUITE(cases) "<?xml version='1.0'?>\n<testsuite name='s'>" cases "</testsuite>"
#define JUNIT_FRAME "\tat org.junit.jupiter.api.Assertions.assertEquals(Assertions.java:528)\n"

typedef struct {
    const char *path;
    const char *xml;
    const char *argument;
    int status;
} Run;

static TestReport *read_run(Run run) {
    g_autoptr(Case) test_case = case_new();
    g_autoptr(Failure) failure = failure_new();
    g_autoptr(GHashTable) files = table_new((GDestroyNotify)g_bytes_unref);
    test_case->framework = g_strdup("junit-xml");
    g_ptr_array_add(test_case->argv, g_strdup(run.argument ? run.argument : "run"));
    failure->kind = WIFSIGNALED(run.status) ? KIND_SIGNAL : KIND_EXIT;
    failure->status = run.status ? run.status : W_EXITCODE(1, 0);
    g_hash_table_insert(files, g_strdup(run.path ? run.path : "/p/out.xml"),
                        g_bytes_new(run.xml, strlen(run.xml)));
    return test_results_read(&(TestOutput){.test_case = test_case,
                                           .output = "",
                                           .errors = "",
                                           .failure = failure,
                                           .has_exited = true,
                                           .files = files},
                             NULL);
}

/* A line for each test: the summary of its failure, or its status and name. */
static void check_tests(const char *xml, const char *expected) {
    g_autoptr(TestReport) report = read_run((Run){.xml = xml});
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GHashTable) files = table_new(NULL);
    g_auto(GStrv) names = g_strsplit("p/A.java p/ATest.java lib.py test_a.py a.cc", " ", -1);
    for (char **name = names; *name; name++)
        set_add(files, *name);
    g_assert_cmpstr(report->problem, ==, NULL);
    FOR_EACH (const TestResult, result, report->results) {
        if (result->failure)
            failure_locate(result->failure, "/p", files, none);
        g_autofree char *summary = result->failure ? failure_summary(result->failure, "x") : NULL;
        if (summary)
            g_string_append_printf(lines, "%s\n", summary);
        else if (!result->is_setup)
            g_string_append_printf(lines, "%s %s\n",
                                   result->status == TEST_PASSED ? "passed" : "skipped",
                                   result->name);
    }
    g_assert_cmpstr(lines->str, ==, expected);
}

static void test_surefire(void) {
    check_tests(
        SUITE(
            "<properties><property name='a' value='b'/></properties>"
            "<testcase name='a{int}[1]' classname='p.ATest'>"
            "<error message='/ by zero' type='java.lang.ArithmeticException'>"
            "java.lang.ArithmeticException: / by zero\n\tat p.A.a(A.java:3)\n"
            "\tat p.ATest.a(ATest.java:6)\n</error><rerunError message='x'/></testcase>"
            "<testcase name='a{int}[2]' classname='p.ATest'><flakyFailure message='x'/></testcase>"
            "<testcase name='b()' classname='p.ATest'><error>java.lang.IllegalStateException: w\n"
            "\tat p.A.b(A.java:4)\n\tat p.ATest.b(ATest.java:7)\n"
            "Caused by: java.lang.NumberFormatException: For input string: \"x\"\n"
            "\tat java.base/java.lang.Integer.parseInt(Integer.java:786)\n"
            "\tat p.A.parse(A.java:9)\n\t... 2 more\n</error></testcase>"
            "<testcase name='c' classname='p.ATest$In'><failure><![CDATA["
            "org.opentest4j.AssertionFailedError: expected: <3> but was: <2>\n" JUNIT_FRAME
            "\tat p.ATest$In.c(ATest.java:8)\n]]></failure></testcase>"
            "<testcase name='d' classname='p.ATest'><skipped message='off'/></testcase>"
            "<testcase name='e' classname='p.ATest'><failure>java.lang.AssertionError\n"
            "\tat p.A.e(A.java:5)\n\tat p.ATest.e(ATest.java:9)\n</failure></testcase>"),
        "p.ATest.a{int}[1]: java.lang.ArithmeticException in p.A.a (p/A.java:3)\n"
        "passed p.ATest.a{int}[2]\n"
        "p.ATest.b: java.lang.NumberFormatException in p.A.parse (p/A.java:9)\n"
        "p.ATest$In.c failed: expected: <3> but was: <2> (p/ATest.java:8)\n"
        "skipped p.ATest.d\n"
        "p.ATest.e: java.lang.AssertionError in p.A.e (p/A.java:5)\n");
}

static void test_the_report_lacks_the_runners_frames(void) {
    g_autoptr(TestReport) report = read_run((Run){
        .xml = SUITE("<testcase name='t'><error>p.Bad\n\tat p.A.a(A.java:3)\n"
                     "\tat java.base/java.lang.reflect.Method.invoke(Method.java:569)\n"
                     "\tat java.base/java.util.ArrayList.forEach(ArrayList.java:1511)\n"
                     "\tat org.junit.platform.launcher.core.DefaultLauncher.execute(Unknown Source)"
                     "</error></testcase>")});
    g_assert_cmpstr(test_report_find(report, "t")->failure->errors, ==,
                    "p.Bad\n\tat p.A.a(A.java:3)\n");
}

#define PYTEST_IMPORT                                                                              \
    "<testcase classname='' name='test_a'><error message='collection failure'>Traceback:\n"        \
    "test_a.py:1: in &lt;module&gt;\n    import nope\n"                                            \
    "E   ModuleNotFoundError: No module named 'nope'</error></testcase>"

static void test_pytest(void) {
    check_tests(
        SUITE("<testcase classname='test_a' name='test_e'><failure message='ValueError: w'>"
              "def test_e():\n&gt;       lib.f(1)\n\ntest_a.py:3: \n_ _ _\n\nx = 1\n\n"
              "    def f(x):\n&gt;       return [][x]\nE       IndexError: out of range\n\n"
              "lib.py:2: IndexError\n\n"
              "The above exception was the direct cause of the following exception:\n\n"
              "    def test_e():\nE       ValueError: w\n\ntest_a.py:4: ValueError"
              "</failure></testcase>"
              "<testcase classname='test_a.K' name='test_c[a&amp;b]'><failure>"
              "    def test_c(self):\n&gt;       assert 1 + 1 == 3\nE       assert (1 + 1) == 3\n\n"
              "test_a.py:6: AssertionError</failure></testcase>"
              "<testcase classname='test_a' name='test_x'><skipped type='pytest.xfail'/>"
              "</testcase>" PYTEST_IMPORT),
        "test_a.test_e: IndexError in f (lib.py:2)\n"
        "test_a.K.test_c[a&b] failed: assert (1 + 1) == 3 (test_a.py:6)\n"
        "skipped test_a.test_x\n"
        "test_a: ModuleNotFoundError (test_a.py:1)\n");
}

static void test_jest(void) {
    check_tests(SUITE("<testcase classname='sum adds' name='sum adds'><failure>TypeError: no\n"
                      "    at add (/p/sum.js:2:9)\n    at Object.add (/p/sum.test.js:4:3)"
                      "</failure></testcase>"
                      "<testcase classname='sum adds' name='sum adds'><failure>"
                      "Error: expect(received).toBe(expected)\n\nExpected: 3\n"
                      "    at Object.toBe (/p/checks.js:7:3)</failure></testcase>"),
                "sum adds: TypeError in add (sum.js:2)\n"
                "sum adds (2) failed: expect(received).toBe(expected) (checks.js:7)\n");
}

static void test_googletest_and_ctest(void) {
    check_tests(
        "<testsuites tests='3'><testsuite><testcase name='A' file='a.cc' line='2' status='run' "
        "classname='S'><failure message='a.cc:3&#x0A;Expected equality' type=''><![CDATA[a.cc:3\n"
        "Expected equality]]></failure><failure message='later'/></testcase>"
        "<testcase name='DISABLED_B' status='notrun' result='suppressed' classname='S'/>"
        "<testcase name='C' status='run' result='completed' classname='S'>"
        "<system-out>&lt;failure/></system-out></testcase></testsuite></testsuites>",
        "S.A failed: Expected equality (a.cc:3)\nskipped S.DISABLED_B\npassed S.C\n");
    check_tests(SUITE("<testcase name='t' classname='t' status='fail'><failure message=''/>"
                      "<system-out>wrong sum\n</system-out></testcase>"
                      "<testcase name='u' classname='u' status='disabled'/>"
                      "<testcase name='v'><error type='KeyError' message='k'/></testcase>"),
                "t failed: wrong sum\nskipped u\nv: KeyError\n");
}

static bool is_complete(Run run) {
    g_autoptr(TestReport) report = read_run(run);
    return report->is_complete;
}

static void test_completeness(void) {
    const char *one = SUITE("<testcase name='a'><failure/></testcase>");
    g_assert_true(is_complete((Run){.xml = one}));
    g_assert_false(is_complete((Run){.xml = one, .argument = "--fail-fast"}));
    g_assert_false(is_complete((Run){.xml = one, .status = SIGSEGV}));
    g_assert_false(is_complete((Run){.xml = SUITE(PYTEST_IMPORT)}));
    g_assert_false(is_complete((Run){.xml = "<testsuite tests='2'><testcase/></testsuite>"}));
}

/* Else the fix of a module that failed to load would look like the removal of a test. */
static void test_a_group_passes_once_its_tests_run(void) {
    g_autoptr(TestReport) report =
        read_run((Run){.xml = SUITE("<testcase classname='test_a.K' name='t[1]'/>"
                                    "<testcase classname='off' name='t'><skipped/></testcase>")});
    g_assert_cmpint(test_report_find(report, "test_a")->status, ==, TEST_PASSED);
    g_assert_cmpint(test_report_find(report, "test_a.K.t")->status, ==, TEST_PASSED);
    g_assert_null(test_report_find(report, "off"));
}

static void check_refused(const char *xml, const char *reason) {
    g_autoptr(TestReport) report = read_run((Run){.path = "/p/junit.xml", .xml = xml});
    g_assert_cmpuint(report->results->len, ==, 0);
    g_assert_false(report->is_complete);
    g_autofree char *start = g_strconcat("the report junit.xml is not valid: ", reason, NULL);
    g_autofree char *found = g_strndup(report->problem, strlen(start));
    g_assert_cmpstr(found, ==, start);
}

static void test_bad_reports(void) {
    check_refused("<testsuite><testcase name='a'/>", "it is cut off");
    check_refused("", "");
    check_refused("<testsuite>\n<testcase></testsuite>", "line 2: ");
    check_refused("<testsuite>\xff\xfe</testsuite>", "line 1: ");
    check_refused("<!DOCTYPE testsuite [<!ENTITY a 'aa'>]><testsuite>&a;</testsuite>",
                  "it declares an entity");
    check_refused("<!DOCTYPE testsuite [<!ENTITY % a SYSTEM 'other.dtd'>%a;]><testsuite/>",
                  "it declares an entity");
    g_autoptr(GString) deep = g_string_new(NULL);
    for (int i = 0; i < 200; i++)
        g_string_append(deep, "<testsuite>");
    check_refused(deep->str, "its elements are nested more than 100 deep");
}

static void test_other_files_are_ignored(void) {
    g_assert_null(read_run((Run){.xml = "<coverage><testcase name='a'/></coverage>"}));
    g_assert_null(read_run((Run){.path = "/p/report.xml", .xml = "<data><broken></data>"}));
    g_assert_null(read_run((Run){.xml = "no XML"}));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/junit-xml/surefire", test_surefire);
    g_test_add_func("/junit-xml/runner-frames", test_the_report_lacks_the_runners_frames);
    g_test_add_func("/junit-xml/pytest", test_pytest);
    g_test_add_func("/junit-xml/jest", test_jest);
    g_test_add_func("/junit-xml/googletest-and-ctest", test_googletest_and_ctest);
    g_test_add_func("/junit-xml/completeness", test_completeness);
    g_test_add_func("/junit-xml/groups", test_a_group_passes_once_its_tests_run);
    g_test_add_func("/junit-xml/bad-reports", test_bad_reports);
    g_test_add_func("/junit-xml/other-files", test_other_files_are_ignored);
    return g_test_run();
}
