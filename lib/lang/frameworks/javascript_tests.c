#include "lang/frameworks/javascript_tests.h"

enum {
    MAX_PATTERN = 32 << 10 /* bytes; the kernel limits the length of an argument */
};

Pattern javascript_test_files = {
    .needle = "",
    .regex = "(?:\\A|/)(?:__(?:tests|mocks)__/.*|(?:[^/]*[._-])?test|[^/]*\\.spec|test-[^/]*)"
             "\\.[cm]?[jt]sx?(?:\\.snap(?:shot)?)?\\z"};

static bool has_name(const char *path, const char *names) {
    return word_list_has(names, path_name(path), strlen(path_name(path)));
}

int javascript_find_runner(const GPtrArray *argv, const char *names) {
    g_autofree char **words = strings_as_vector(argv);
    if (!words[0] || has_name(words[0], names))
        return words[0] ? 0 : -1;
    const char *script = has_name(words[0], javascript_language.names->interpreters)
                             ? interpreter_script(javascript_language.names, words)
                             : NULL;
    FOR_EACH (const char, word, argv)
        if (word == script && has_name(script, names))
            return (int)word_index;
    return -1;
}

bool javascript_has_option(const GPtrArray *argv, const char *options) {
    FOR_EACH (const char, argument, argv)
        if (word_list_has(options, argument, strcspn(argument, "=")))
            return true;
    return false;
}

void javascript_add_argument(TestCommand *command, char *argument) {
    guint end = command->argv->len;
    g_ptr_array_find_with_equal_func(command->argv, "--", g_str_equal, &end);
    g_ptr_array_insert(command->argv, (int)end, argument);
}

/* A name without a file stands for errors that any file may have caused. */
GPtrArray *javascript_only_files(const TestCommand *command) {
    GPtrArray *files = strings_new();
    for (guint i = 0; command->only && i < command->only->len; i++) {
        g_autofree char *file = report_until(command->only->pdata[i], JAVASCRIPT_NAME_SEPARATOR);
        if (file[0] == '(' || file[0] == '-') {
            g_ptr_array_set_size(files, 0);
            break;
        }
        strings_add_once(files, file);
    }
    return files;
}

/* The pattern has no anchors, so a title may have the separator in it. It may also lack the number
 * that a repeated name has been given. */
char *javascript_only_pattern(const TestCommand *command, Titles titles) {
    static GRegex *number;
    if (!command->only)
        return NULL;
    g_autoptr(GPtrArray) choices = strings_new();
    size_t size = 0;
    FOR_EACH (const char, name, command->only) {
        g_auto(GStrv) parts = g_strsplit(name, JAVASCRIPT_NAME_SEPARATOR, -1);
        guint count = g_strv_length(parts);
        if (count < 2 || (size += strlen(name)) > MAX_PATTERN)
            return NULL;
        for (guint i = titles == TITLES_WITH_GROUPS ? 1 : count - 1; i < count; i++) {
            report_rewrite(&parts[i], &number, " \\(\\d+\\)\\z", "");
            g_autofree char *escaped = g_regex_escape_string(parts[i], -1);
            strings_add_once(choices, escaped);
        }
    }
    g_autofree char **vector = strings_as_vector(choices);
    g_autofree char *joined = g_strjoinv("|", vector);
    /* Without the brackets, Node would take a title in slashes for a regex with flags. */
    return g_strdup_printf("(?:%s)", joined);
}

/* A folder of that name above the project says nothing, so test_files cannot tell this. */
static void mark_helpers(const char *cwd, Failure *failure) {
    static GRegex *folder;
    FOR_EACH (Frame, frame, failure->frames) {
        const char *relative = frame->file ? path_below(frame->file, cwd) : NULL;
        frame->in_test |= relative && text_matches(&folder, "(?:\\A|/)(?:tests?|spec)/", relative);
    }
}

bool javascript_read_results(const TestOutput *output, TestReport *report) {
    if (!result_lines_read(output, &javascript_language, report))
        return false;
    report->subtest_separator = '>';
    FOR_EACH (const TestResult, result, report->results)
        if (result->failure && output->test_case->cwd)
            mark_helpers(output->test_case->cwd, result->failure);
    return true;
}
