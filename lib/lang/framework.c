#include "lang/framework.h"

#include "lang/language.h"

#include <fnmatch.h>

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

const TestFramework *framework_of_whole_suite(const Process *process) {
    FOR_EACH_FRAMEWORK (framework)
        if (framework->is_whole_suite && framework->is_whole_suite(process))
            return framework;
    return NULL;
}

bool framework_has_failure_summary(const char *printed) {
    FOR_EACH_FRAMEWORK (framework)
        if (pattern_matches(framework->failure_summary, printed))
            return true;
    return false;
}

char *framework_find_seed(const char *printed) {
    FOR_EACH_FRAMEWORK (framework) {
        g_autoptr(GMatchInfo) match = pattern_search(framework->printed_seed, printed);
        if (match)
            return report_group(match, 1);
    }
    return NULL;
}

bool framework_is_content_cache(const char *path) {
    FOR_EACH_FRAMEWORK (framework)
        if (g_utf8_validate(path, -1, NULL) && pattern_matches(framework->content_caches, path))
            return true;
    return false;
}

bool framework_is_task_name(const char *word) {
    return any_lists(offsetof(TestFramework, task_names), word);
}

bool framework_is_test_run(const Process *process) {
    const char *script = process_script(process);
    const char *name = path_name(script ? script : process->executable);
    if (any_lists(offsetof(TestFramework, runners), name) || framework_of_whole_suite(process))
        return true;
    const Language *language = language_of_interpreter(process->interpreter);
    if (!any_lists(offsetof(TestFramework, task_runners), name) &&
        !(language && language->runs_modules && !script))
        return false;
    FOR_EACH (const char, argument, process->arguments)
        if (framework_is_task_name(argument))
            return true;
    return false;
}

bool framework_builds_nothing(const Process *process) {
    return any_lists(offsetof(TestFramework, runners), path_name(process->executable)) ||
           (!tool_is_build_system(process->executable) &&
            tool_role(process->executable) == TOOL_NONE);
}

Intent framework_intent(const RunnerChild *child) {
    Intent intent = INTENT_UNKNOWN;
    FOR_EACH_FRAMEWORK (framework)
        if (intent == INTENT_UNKNOWN && framework->intent_of_runner)
            intent = framework->intent_of_runner(child);
    return intent;
}

bool framework_is_test_file(const char *name, const char *path) {
    g_autofree char *valid = g_utf8_make_valid(path, -1);
    bool matches_any = false;
    FOR_EACH_FRAMEWORK (framework) {
        bool matches = pattern_matches(framework->test_files, valid);
        if (name && framework->test_files && g_strcmp0(framework->name, name) == 0)
            return matches;
        matches_any |= matches;
    }
    return matches_any;
}

/* The runner may be named as a script, as a module or as a task. */
const char *framework_config_files(const Process *process) {
    FOR_EACH_FRAMEWORK (framework)
        if ((framework->compiling_runner && framework->compiling_runner->is_runner(process)) ||
            (framework->is_whole_suite && framework->is_whole_suite(process)))
            return framework->config_files;
    if (!framework_is_test_run(process))
        return NULL;
    FOR_EACH (const char, argument, process->arguments) {
        const char *name = path_name(argument);
        FOR_EACH_FRAMEWORK (framework)
            if (framework->config_files && framework->runners &&
                word_list_has(framework->runners, name, strlen(name)))
                return framework->config_files;
    }
    return NULL;
}

static bool is_listed_config(const char *config_files, const char *path) {
    for (const char *word = config_files, *end; word && (end = strchr(word, ' ')); word = end + 1) {
        g_autofree char *pattern = g_strndup(word, (size_t)(end - word));
        if (fnmatch(pattern, path_name(path), 0) == 0)
            return !path_is_in_library(path);
    }
    return false;
}

bool framework_is_config(const Case *test_case, const char *path) {
    if (test_case)
        return is_listed_config(test_case->config_files, path);
    FOR_EACH_FRAMEWORK (framework)
        if (is_listed_config(framework->config_files, path))
            return true;
    return false;
}

static bool is_generated_by_runner(const Case *test_case, const char *path) {
    FOR_EACH_FRAMEWORK (framework) {
        const CompilingRunner *runner = framework->compiling_runner;
        if (runner && g_strcmp0(test_case->name, runner->command) == 0)
            return strstr(path, runner->generated_mark) != NULL;
    }
    return false;
}

bool framework_case_loads(const Case *test_case, const char *path) {
    if (is_generated_by_runner(test_case, path))
        return false;
    const char *extensions = test_case->script_extensions;
    return (extensions && path_has_extension(path, extensions) && !path_is_binary(path)) ||
           framework_is_config(test_case, path);
}
