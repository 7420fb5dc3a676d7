/* pytest, for Python. Its reporter is shims/reporters/afid_pytest.py. */
#include "lang/framework.h"
#include "lang/result_lines.h"

static const KnownNames names = {
    .commands = "pytest py.test ",
};

/* A script may also start pytest by a call, or by its module. */
static bool runs_pytest(const TestCommand *command) {
    FOR_EACH (const char, argument, command->argv)
        if (strstr(path_name(argument), "pytest") || strstr(path_name(argument), "py.test"))
            return true;
    return bytes_contain(command->program, "pytest.main(");
}

static bool ask_for_results(TestCommand *command) {
    if (!runs_pytest(command))
        return false;
    result_lines_ask(command);
    test_command_prepend(command, "PYTHONPATH", REPORTERS_FOLDER, ":");
    test_command_prepend(command, "PYTEST_ADDOPTS", "-p afid_pytest", " ");
    return true;
}

static bool read_results(const TestOutput *output, TestReport *report) {
    return result_lines_read(output, &python_language, report);
}

const TestFramework pytest_framework = {
    .name = "pytest",
    .names = &names,
    .runners = "pytest py.test ",
    .task_names = "pytest ",
    .failure_summary = PATTERN("", "\\d (?:failed|errors?)\\b.* in [\\d.]+s\\b|"
                                   "= short test summary info =.*\\n.*(?:FAILED|ERROR)"),
    .ask_for_results = ask_for_results,
    .read_results = read_results,
    .has_unique_names = true,
    .config_files =
        "pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml setup.cfg tox.ini ",
    .test_extensions = "py ",
    .test_definition = PATTERN("", "^[ \\t]*(?:@[\\w.]+(\\((?:[^()]++|(?1))*\\))?\\s+)*"
                                   "(?:(?:async +)?def test|class Test)"),
    .example_mark = ">>> ",
    .test_files = PATTERN("test", "(?:\\A|/)(?:conftest|test_[^/]*|[^/]*_test)\\.py\\z"),
};
