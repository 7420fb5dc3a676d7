#include "lang/framework.h"

#include "lang/language.h"

const TestFramework *const frameworks[] = {
#define ROW(name) &name##_framework,
#include "lang/frameworks/table.h"
#undef ROW
    NULL};

/* Whether the word list at that offset has the word, in any framework. */
static bool any_lists(size_t member, const char *word) {
    FOR_EACH_FRAMEWORK (framework) {
        const char *list = G_STRUCT_MEMBER(const char *, framework, member);
        if (list && word_list_has(list, word, strlen(word)))
            return true;
    }
    return false;
}

bool framework_is_test_run(const Process *process) {
    const char *script = process_script(process);
    const char *name = path_name(script ? script : process->executable);
    if (any_lists(offsetof(TestFramework, runners), name))
        return true;
    const Language *language = language_of_interpreter(process->interpreter);
    if (!any_lists(offsetof(TestFramework, task_runners), name) &&
        !(language && language->runs_modules && !script))
        return false;
    FOR_EACH (const char, argument, process->arguments)
        if (any_lists(offsetof(TestFramework, task_names), argument))
            return true;
    return false;
}

Intent framework_intent(const RunnerChild *child) {
    Intent intent = INTENT_UNKNOWN;
    FOR_EACH_FRAMEWORK (framework)
        if (intent == INTENT_UNKNOWN && framework->intent_of_runner)
            intent = framework->intent_of_runner(child);
    return intent;
}

/* The first test that failed names the fault, whichever framework it belongs to. */
static bool read_failed_test(const char *output, Failure *failure) {
    const char *first = NULL;
    FOR_EACH_FRAMEWORK (framework) {
        g_autoptr(GMatchInfo) match = pattern_search(framework->failed_test, output);
        if (!match || (first && first <= report_rest(match)))
            continue;
        first = report_rest(match);
        g_autofree char *name = report_group(match, 1);
        string_replace(&failure->title, g_strconcat(name, " failed", NULL));
        string_replace(&failure->detail, report_group(match, 2));
    }
    return first != NULL;
}

bool framework_read_output(const char *output, Failure *failure) {
    FOR_EACH_FRAMEWORK (framework)
        if (framework->read_report && framework->read_report(output, failure))
            return true;
    return read_failed_test(output, failure);
}

bool framework_defines_tests(const char *source) {
    FOR_EACH_FRAMEWORK (framework)
        if (pattern_matches(framework->test_definition, source))
            return true;
    return false;
}
