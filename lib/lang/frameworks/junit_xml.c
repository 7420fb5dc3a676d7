/* Any command that writes JUnit XML by itself. */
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

static bool read_results(const TestOutput *output, TestReport *report) {
    bool has_report = junit_xml_read(output, NULL, report);
    report->is_complete &= !(output->failure && may_stop_at_failure(output->test_case));
    return has_report;
}

const TestFramework junit_xml_framework = {
    .name = "junit-xml",
    .read_results = read_results,
    .report_extensions = "xml ",
    .test_files = PATTERN("", "(?:\\A|/)(?:conftest|tests?|test[_-][^/]*|Test[A-Z]\\w*|"
                              "[^/]*[._-](?:tests?|spec|unittest)|\\w*Test(?:s|Case)?)\\.\\w+\\z"),
};
