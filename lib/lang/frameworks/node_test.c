/* node:test, which is part of Node: `node --test`, or a script that imports it. Its reporter is
 * shims/reporters/javascript/node_test.cjs. */
#include "lang/frameworks/javascript_tests.h"

/* Whether Node itself is given --test, as opposed to its script. */
static bool has_test_option(const GPtrArray *argv) {
    g_autofree char **words = strings_as_vector(argv);
    const char *script = interpreter_script(javascript_language.names, words);
    for (char **word = words; *word && *word != script; word++)
        if (strcmp(*word, "--test") == 0)
            return true;
    return false;
}

static bool is_whole_suite(const Process *process) {
    return language_of_interpreter(process->interpreter) == &javascript_language &&
           has_test_option(process->arguments);
}

static bool runs_tests(const TestCommand *command) {
    const char *program = path_name(command->argv->pdata[0]);
    return word_list_has(javascript_language.names->interpreters, program, strlen(program)) &&
           (has_test_option(command->argv) || bytes_contain(command->program, "node:test'") ||
            bytes_contain(command->program, "node:test\""));
}

/* How often the option is given, on the command line and in the variable. */
static int count_option(const TestCommand *command, const char *option) {
    const char *variable = g_environ_getenv(command->variables, "NODE_OPTIONS");
    g_auto(GStrv) words = g_strsplit(variable ? variable : "", " ", -1);
    int count = 0;
    for (char **word = words; *word; word++)
        count += word_list_has(option, *word, strcspn(*word, "="));
    FOR_EACH (const char, word, command->argv)
        count += word_list_has(option, word, strcspn(word, "="));
    return count;
}

static void add_option(TestCommand *command, const char *name, const char *value) {
    g_ptr_array_insert(command->argv, 1, g_strconcat(name, "=", value, NULL));
}

/* Once there are two reporters, each needs a destination. */
static bool ask_for_results(TestCommand *command) {
    if (!runs_tests(command))
        return false;
    result_lines_ask(command);
    if (count_option(command, "--test-reporter ") == 0)
        add_option(command, "--test-reporter", "spec");
    if (count_option(command, "--test-reporter-destination ") == 0)
        add_option(command, "--test-reporter-destination", "stdout");
    add_option(command, "--test-reporter-destination", "stdout");
    add_option(command, "--test-reporter", JAVASCRIPT_REPORTERS "/node_test.cjs");
    add_option(command, "--require", JAVASCRIPT_REPORTERS "/node_test_preload.cjs");
    g_autofree char *pattern = javascript_only_pattern(command, TITLES_WITH_GROUPS);
    if (pattern)
        add_option(command, "--test-name-pattern", pattern);
    return true;
}

const TestFramework node_test_framework = {
    .name = "node:test",
    .is_whole_suite = is_whole_suite,
    .ask_for_results = ask_for_results,
    .read_results = javascript_read_results,
    .has_unique_names = true,
    .config_files = "package.json ",
    .test_files = &javascript_test_files,
};
