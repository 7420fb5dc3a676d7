/* Any command that writes JUnit XML by itself, into a file or on stdout. */
#include "lang/junit_xml.h"
#include "lang/framework.h"

/* A report does not tell whether the run stopped early, so the options have to. */
static bool may_stop_at_failure(const Case *test_case) {
    static GRegex *option;
    FOR_EACH (const char, argument, test_case->argv) {
        g_autofree char *valid = g_utf8_make_valid(argument, -1);
        if (text_matches(&option,
                         "\\A-[qsv]*x[qsv]*\\z|\\A-.*(?i:fail[-_]?fast|bail|maxfail|exitfirst|"
                         "abort|stop[-_]?on)",
                         valid))
            return true;
    }
    return false;
}

static bool read_stdout(const TestOutput *output, TestReport *report) {
    static GRegex *root;
    g_autoptr(GMatchInfo) match = report_search(
        &root, "</testsuite", "^[ \\t]*(?=<testsuites?[\\s>])|\\?>(?=<testsuite)", output->output);
    const char *start = match ? report_rest(match) : NULL;
    const char *last = start ? g_strrstr(start, "</testsuite") : NULL;
    const char *end = last ? strchr(last, '>') : NULL;
    if (!end)
        return false;
    /* A program with several groups of tests may print a report for each. */
    g_autofree char *reports = g_strndup(start, (gsize)(end + 1 - start));
    static GRegex *declaration;
    report_rewrite(&reports, &declaration, "<\\?xml[^>]*>", "");
    char *document = g_strconcat("<testsuites>", reports, "</testsuites>", NULL);
    g_autoptr(GHashTable) files = table_new((GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(files, g_strdup("stdout.xml"),
                        g_bytes_new_take(document, strlen(document)));
    TestOutput printed = *output;
    printed.files = files;
    return junit_xml_read(&printed, NULL, report);
}

static bool read_results(const TestOutput *output, TestReport *report) {
    bool has_report = junit_xml_read(output, NULL, report) || read_stdout(output, report);
    report->is_complete &= !(output->failure && may_stop_at_failure(output->test_case));
    /* utest.h marks no failure in its report. What the run has printed may then tell more. */
    return has_report && (output->test_case->framework || test_report_has_failed_test(report));
}

const TestFramework junit_xml_framework = {
    .name = "junit-xml",
    .read_results = read_results,
    .report_extensions = "xml ",
    .test_files = PATTERN("", "(?:\\A|/)(?:conftest|tests?|test[_-][^/]*|Test[A-Z]\\w*|"
                              "[^/]*[._-](?:tests?|spec|unittest)|\\w*Test(?:s|Case)?)\\.\\w+\\z"),
};
