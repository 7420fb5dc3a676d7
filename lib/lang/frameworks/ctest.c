/* CTest, the test runner of CMake. */
#include "lang/framework.h"

/* LastTest.log has each test's name and command, and LastTestsFailed.log the names that failed. */
static Intent intent_of_runner(const RunnerChild *child) {
    static GRegex *test;
    /* Its log does not tell an exit of 0 that hides failures from one that was meant to. */
    if (strcmp(path_name(child->process->parent->executable), "ctest") != 0 ||
        child->process->status == 0)
        return INTENT_UNKNOWN;
    g_autofree char *failed = child->read_log(child, "LastTestsFailed");
    g_autofree char *log = failed ? child->read_log(child, "LastTest.log") : NULL;
    if (!log)
        return INTENT_UNKNOWN;
    g_autofree char *valid = g_utf8_make_valid(log, -1);
    g_autoptr(GMatchInfo) match =
        report_search(&test, "", "^\\d+/\\d+ Test: (.*)\\nCommand: \"(.*)\"$", valid);
    Intent intent = INTENT_UNKNOWN;
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *entry = g_match_info_expand_references(match, ":\\1\n", NULL);
        g_autofree char *command = g_match_info_fetch(match, 2);
        g_auto(GStrv) words = g_strsplit(command, "\" \"", -1);
        intent = runner_log_add(intent, child->process, words, strstr(failed, entry));
    }
    return intent;
}

const TestFramework ctest_framework = {
    .runners = "ctest ",
    .intent_of_runner = intent_of_runner,
};
