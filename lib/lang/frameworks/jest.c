/* Jest, for JavaScript. Its reporter is shims/reporters/javascript/jest.cjs. */
#include "lang/frameworks/javascript_tests.h"

#define RUNNERS "jest jest.js "

static const KnownNames names = {
    .commands = "jest ",
};

static bool is_whole_suite(const Process *process) {
    return process->interpreter && javascript_find_runner(process->arguments, RUNNERS) >= 0;
}

static bool ask_for_results(TestCommand *command) {
    int runner = javascript_find_runner(command->argv, RUNNERS);
    if (runner < 0)
        return false;
    result_lines_ask(command);
    /* Each is a regex. They go first, where no option can take them for its values. */
    g_autoptr(GPtrArray) files = javascript_only_files(command);
    FOR_EACH (const char, file, files)
        g_ptr_array_insert(command->argv, runner + 1,
                           g_strdelimit(g_strdup(file), "\\^$*+?()[]{}|", '.'));
    if (!javascript_has_option(command->argv, "--reporters "))
        javascript_add_argument(command, g_strdup("--reporters=default"));
    javascript_add_argument(command, g_strdup("--reporters=" JAVASCRIPT_REPORTERS "/jest.cjs"));
    const char *seed = command->test_case->seed;
    if (seed && !javascript_has_option(command->argv, "--seed "))
        javascript_add_argument(command, g_strconcat("--seed=", seed, NULL));
    /* Without the first, Jest starts no reporter once the last test file has been deleted. */
    javascript_add_argument(command, g_strdup("--passWithNoTests"));
    javascript_add_argument(command, g_strdup("--no-watchman"));
    return true;
}

const TestFramework jest_framework = {
    .name = "jest",
    .names = &names,
    .runners = RUNNERS,
    .is_whole_suite = is_whole_suite,
    .reads_all_scripts = true,
    .printed_seed = PATTERN("Seed: ", "^Seed: {8}(-?\\d+)"),
    .content_caches =
        PATTERN("/jest-transform-cache-", "/jest-transform-cache-[\\da-f-]{32,}/\\w\\w/"
                                          "\\w*_[\\da-f]{32,}(?:\\.map)?\\z"),
    .ask_for_results = ask_for_results,
    .read_results = javascript_read_results,
    .has_unique_names = true,
    .config_files = "jest.config.* jest.setup.* setupTests.* package.json ",
    .test_files = &javascript_test_files,
};
