/* Vitest, for JavaScript. Its reporter is shims/reporters/javascript/vitest.mjs. */
#include "lang/frameworks/javascript_tests.h"

#define RUNNERS "vitest vitest.mjs "

static const KnownNames names = {
    .commands = "vitest ",
};

static bool is_whole_suite(const Process *process) {
    return process->interpreter && javascript_find_runner(process->arguments, RUNNERS) >= 0;
}

/* Vitest refuses an option that is given twice. */
static void add_option(TestCommand *command, const char *spellings, const char *option) {
    if (!javascript_has_option(command->argv, spellings))
        javascript_add_argument(command, g_strdup(option));
}

static bool ask_for_results(TestCommand *command) {
    if (javascript_find_runner(command->argv, RUNNERS) < 0)
        return false;
    result_lines_ask(command);
    add_option(command, "--reporter ", "--reporter=default");
    javascript_add_argument(command, g_strdup("--reporter=" JAVASCRIPT_REPORTERS "/vitest.mjs"));
    /* On a terminal it would go on to watch the files. */
    add_option(command, "--run ", "--run");
    const char *seed = command->test_case->seed;
    if (seed && !javascript_has_option(command->argv, "--sequence.seed "))
        javascript_add_argument(command, g_strconcat("--sequence.seed=", seed, NULL));
    g_autofree char *pattern = javascript_only_pattern(command, TITLES_OF_TESTS);
    g_autofree char *by_name = pattern ? g_strconcat("--testNamePattern=", pattern, NULL) : NULL;
    if (by_name)
        add_option(command, "-t --testNamePattern --test-name-pattern ", by_name);
    g_autoptr(GPtrArray) files = javascript_only_files(command);
    FOR_EACH (const char, file, files)
        javascript_add_argument(command, g_strdup(file));
    return true;
}

const TestFramework vitest_framework = {
    .name = "vitest",
    .names = &names,
    .runners = RUNNERS,
    .is_whole_suite = is_whole_suite,
    .printed_seed = PATTERN("with seed", "Running tests with seed \"(-?\\d+)\""),
    .ask_for_results = ask_for_results,
    .read_results = javascript_read_results,
    .has_unique_names = true,
    .config_files = "vitest.config.* vitest.workspace.* vitest.setup.* vite.config.* setupTests.* "
                    "package.json ",
    .test_files = &javascript_test_files,
    /* Jest and node:test define tests by the same words. */
    .test_extensions = "js mjs cjs jsx ts mts cts tsx ",
    .test_definition =
        PATTERN("", "^[ \\t]*(?:(?:await +)?(?:describe|suite|test|it)(?:\\.\\w+)*\\s*\\(|"
                    "if *\\( *import\\.meta\\.vitest\\b)"),
};
