/* minitest, for Ruby. Its reporter is shims/reporters/afid_minitest.rb. */
#include "lang/framework.h"
#include "lang/result_lines.h"

static Pattern *const test_files = PATTERN(
    ".rb", "(?:\\A|/)(?:(?:test|spec)_[^/]*|[^/]*_(?:test|spec)|(?:test|spec)/support/.*)\\.rb\\z");

/* The tests may load minitest by way of a helper, and Rake's loader loads the tests. */
static bool runs_minitest(const TestCommand *command) {
    return test_command_loads(command, test_files) || bytes_contain(command->program, "minitest/");
}

static bool ask_for_results(TestCommand *command) {
    if (!runs_minitest(command))
        return false;
    result_lines_ask(command);
    /* minitest shuffles by default, and a test may fail only after another. */
    if (command->test_case->seed)
        test_command_set(command, "SEED", command->test_case->seed);
    test_command_prepend(command, "RUBYOPT", "-r" REPORTERS_FOLDER "/afid_minitest.rb", " ");
    return true;
}

static bool read_results(const TestOutput *output, TestReport *report) {
    return result_lines_read(output, &ruby_language, report);
}

const TestFramework minitest_framework = {
    .name = "minitest",
    .failure_summary =
        PATTERN(" assertions, ", "\\d+ assertions, (?:[1-9]\\d* failures|0 failures, [1-9])"),
    .printed_seed = PATTERN("--seed ", "options.*--seed (\\d+)"),
    .ask_for_results = ask_for_results,
    .read_results = read_results,
    .has_unique_names = true,
    .test_files = test_files,
    .test_extensions = "rb ",
    .test_definition =
        PATTERN("", "^[ \\t]*(?:class +[\\w:]+ *< *[\\w:]*(?:Test|Spec)|describe\\b)"),
    .test_end = "end",
};
