/* unittest, of Python's standard library. Its reporter is shims/reporters/afid_unittest.py. */
#include "lang/framework.h"
#include "lang/result_lines.h"

static Pattern *const test_files = PATTERN("test", "(?:\\A|/)(?:test[^/]*|[^/]*_test)\\.py\\z");

/* Runners such as Django's load the tests without naming unittest in the command. */
static bool runs_unittest(const TestCommand *command) {
    return test_command_loads(command, test_files) || strings_contain(command->argv, "unittest") ||
           bytes_contain(command->program, "import unittest") ||
           bytes_contain(command->program, "from unittest import");
}

static bool ask_for_results(TestCommand *command) {
    if (!runs_unittest(command))
        return false;
    result_lines_ask(command);
    test_command_prepend(command, "PYTHONPATH", REPORTERS_FOLDER "/unittest:" REPORTERS_FOLDER,
                         ":");
    return true;
}

static bool read_results(const TestOutput *output, TestReport *report) {
    return result_lines_read(output, &python_language, report);
}

const TestFramework unittest_framework = {
    .name = "unittest",
    .task_names = "unittest ",
    .failure_summary = PATTERN("FAILED", "^Ran \\d+ tests? in .*\\s+.*FAILED"),
    .ask_for_results = ask_for_results,
    .read_results = read_results,
    .has_unique_names = true,
    .test_files = test_files,
    .test_extensions = "py ",
    .test_definition = PATTERN("TestCase", "^[ \\t]*(?:@.*\\s+)*class \\w+\\([^)]*TestCase"),
};
