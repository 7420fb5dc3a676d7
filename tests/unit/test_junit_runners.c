/* How a replay starts JUnit's console launcher and Maven, and when their reports are complete. */
#include "lang/frameworks/junit.h"
#include "lang/lang.h"
#include "lang/test_results.h"

#include <sys/wait.h>

#define MAVEN "java org.codehaus.plexus.classworlds.launcher.Launcher"
#define REPORTS " --details=verbose --reports-dir=/tmp/.afid-tests"
#define FAILED(message)                                                                            \
    "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test "    \
    "(default-test) on project m: " message "\n"                                                   \
    "[ERROR] Please refer to /p/target/surefire-reports for the individual test results.\n"

static void add_words(GPtrArray *words, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, " ", -1);
    for (char **part = parts; *part; part++)
        g_ptr_array_add(words, g_strdup(*part));
}

static void check_command(const char *typed, const char *tests, const char *expected) {
    g_autoptr(Case) test_case = case_new();
    g_autoptr(GPtrArray) only = strings_new();
    g_autoptr(GHashTable) files = table_new(g_free);
    add_words(test_case->argv, typed);
    add_words(only, tests);
    test_case->framework = g_strdup(strstr(typed, "plexus") ? "maven" : "junit");
    test_results_ask(&(TestCommand){.test_case = test_case,
                                    .only = *tests ? only : NULL,
                                    .argv = test_case->argv,
                                    .files = files});
    g_autofree char **words = strings_as_vector(test_case->argv);
    g_autofree char *command = g_strjoinv(" ", words);
    g_assert_cmpstr(command, ==, expected);
}

static void test_launcher_commands(void) {
    check_command("java -jar junit.jar execute --fail-fast --details=none -c A", "",
                  "java -jar junit.jar execute -c A" REPORTS);
    check_command("java -jar junit.jar discover", "", "java -jar junit.jar discover");
    check_command("java -cp junit.jar Main", "", "java -cp junit.jar Main");
    check_command("java -jar junit.jar --reports-dir r", "p.B$In.t p.A.t(p.C)[1]",
                  "java -jar junit.jar --reports-dir r --details=verbose "
                  "--exclude-classname=^(?!(p.A|p.B)([$].*)?$).*");
    check_command("java -jar junit.jar", "p.A.t lower.t", "java -jar junit.jar" REPORTS);
}

static bool is_complete(const char *command, const char *sources, const char *output) {
    static const char xml[] = "<testsuite><testcase name='t' classname='A'><error/></testcase>"
                              "</testsuite>";
    g_autoptr(Case) test_case = case_new();
    g_autoptr(Failure) failure = failure_new();
    g_autoptr(GPtrArray) paths = strings_new();
    g_autoptr(GHashTable) files = table_new((GDestroyNotify)g_bytes_unref);
    test_case->framework = g_strdup("maven");
    add_words(test_case->argv, command);
    add_words(paths, sources);
    FOR_EACH (char, path, paths)
        g_ptr_array_add(test_case->code, record_copy(&code_schema, &(Code){.path = path}));
    failure->kind = KIND_EXIT;
    failure->status = W_EXITCODE(1, 0);
    g_hash_table_insert(files, g_strdup("/p/target/surefire-reports/TEST-A.xml"),
                        g_bytes_new_static(xml, strlen(xml)));
    g_hash_table_insert(files, g_strdup("/p/target/test-classes/TEST-resource.xml"),
                        g_bytes_new_static(xml, strlen("<testsuite>")));
    g_autoptr(TestReport) report = test_results_read(&(TestOutput){.test_case = test_case,
                                                                   .output = output,
                                                                   .errors = "",
                                                                   .failure = failure,
                                                                   .has_exited = true,
                                                                   .files = files},
                                                     "maven");
    g_assert_cmpstr(test_report_find(report, "A.t")->file, ==, "A.java");
    return report->is_complete;
}

static void test_maven_completeness(void) {
    const char *one = "/p/pom.xml /p/AIT.java";
    const char *two = "/p/pom.xml /p/b/pom.xml";
    g_assert_true(is_complete(MAVEN " test", one, FAILED("There are test failures.")));
    g_assert_false(is_complete(MAVEN " verify", one, FAILED("")));
    g_assert_false(is_complete(MAVEN " test", one, "[ERROR] COMPILATION ERROR :\n"));
    g_assert_false(
        is_complete(MAVEN " test", one, FAILED("") "[ERROR] The forked VM terminated\n"));
    g_assert_false(is_complete(MAVEN " -q test", two, FAILED("")));
    g_assert_true(is_complete(
        MAVEN " test", two, "[INFO] Reactor Summary:\n[INFO] b .... FAILURE [ 1 s]\n" FAILED("")));
    g_assert_false(is_complete(MAVEN " test", two,
                               "[INFO] Reactor Summary:\n[INFO] b .... SKIPPED\n" FAILED("")));
}

#define STARTED(id, method)                                                                        \
    "| |  uniqueId: [engine:junit-jupiter]/[class:p.ATest]/" id "\n| |    parent: []\n"            \
    "| |    source: MethodSource [className = 'p.ATest', methodName = '" method "']\n"

static void test_a_launcher_that_dies(void) {
    const char *output = STARTED(
        "[test-template:a(p.B$C, %5BI)]/[test-template-invocation:#2]",
        "a") "said| |    caught: java.lang.Error: two\n| |              lines\n"
             "| |              \tat p.A.f(A.java:3)\n| |  duration: 1 ms\n| |    status: [X] "
             "FAILED\n" STARTED("[method:b()]",
                                "b") "│  │   status: ✔ "
                                     "SUCCESSFUL\n" STARTED("[method:c()]",
                                                            "c") "| |    status: [A] "
                                                                 "ABORTED\n" STARTED("[method:d()]",
                                                                                     "d");
    g_autoptr(TestReport) report = test_report_new();
    g_assert_true(junit_read_progress(output, report));
    const Failure *failure = test_report_find(report, "p.ATest.a(C, int[])[2]")->failure;
    g_assert_cmpstr(failure->title, ==, "java.lang.Error");
    g_assert_cmpstr(((const Frame *)failure->frames->pdata[0])->function, ==, "p.A.f");
    g_assert_cmpint(test_report_find(report, "p.ATest.b")->status, ==, TEST_PASSED);
    g_assert_cmpint(test_report_find(report, "p.ATest.c")->status, ==, TEST_SKIPPED);
    g_assert_cmpint(test_report_find(report, "p.ATest.d")->status, ==, TEST_NO_RESULT);
    g_assert_false(report->is_complete);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/junit/launcher-commands", test_launcher_commands);
    g_test_add_func("/junit/maven-completeness", test_maven_completeness);
    g_test_add_func("/junit/a-launcher-that-dies", test_a_launcher_that_dies);
    return g_test_run();
}
