/* JUnit 5 and later, by the console launcher. A replay has it write JUnit XML. */
#include "lang/frameworks/junit.h"

#include "base/sandbox_paths.h"
#include "lang/junit_xml.h"

/* Maven copies a test's resources to test-classes, and those may look like reports. */
static Pattern *const report_files =
    PATTERN("/TEST-", "\\A(?!.*/(?:test-)?classes/).*/TEST-[^/]*\\z");

/* The top-level class in a test's name, or NULL. It is told from a package by its capital. */
static char *class_of(const char *test) {
    static GRegex *top_level;
    g_autoptr(GMatchInfo) match =
        report_search(&top_level, "", "\\A((?:[a-z_]\\w*\\.)*[A-Z]\\w*)(?:[.$]|\\z)", test);
    return match ? report_group(match, 1) : NULL;
}

static void add_files(TestReport *report) {
    FOR_EACH (TestResult, result, report->results) {
        g_autofree char *name = result->file ? NULL : class_of(result->name);
        if (name)
            result->file = g_strconcat(g_strdelimit(name, ".", '/'), ".java", NULL);
    }
}

bool junit_read_reports(const TestOutput *output, TestReport *report) {
    bool has_report = junit_xml_read(output, report_files, report);
    add_files(report);
    return has_report;
}

char *junit_wanted_classes(const TestCommand *command, const char *suffix, const char *separator) {
    if (!command->only || command->only->len == 0)
        return NULL;
    g_autoptr(GHashTable) classes = table_new(NULL);
    FOR_EACH (const char, test, command->only) {
        g_autofree char *name = class_of(test);
        if (!name)
            return NULL;
        g_hash_table_add(classes, g_strconcat(name, suffix, NULL));
    }
    g_autoptr(GPtrArray) sorted = table_sorted_keys(classes);
    g_autofree char **vector = strings_as_vector(sorted);
    return sorted->len <= JUNIT_MAX_CLASSES ? g_strjoinv(separator, vector) : NULL;
}

bool junit_has_option(const GPtrArray *argv, const char *prefix) {
    FOR_EACH (const char, argument, argv)
        if (g_str_has_prefix(argument, prefix))
            return true;
    return false;
}

/* The index of the launcher's first own argument, or 0 if the command does not run tests by it. */
static guint first_own_argument(const GPtrArray *argv) {
    for (guint i = 1; i < argv->len; i++) {
        const char *word = argv->pdata[i];
        bool is_jar = strcmp(argv->pdata[i - 1], "-jar") == 0;
        if (is_jar ? strstr(path_name(word), "junit") != NULL
                   : g_str_has_suffix(word, "org.junit.platform.console.ConsoleLauncher")) {
            const char *next = i + 1 < argv->len ? argv->pdata[i + 1] : "";
            return word_list_has("discover engines ", next, strlen(next)) ? 0 : i + 1;
        }
    }
    return 0;
}

/* After --fail-fast, the tests that did not run would be reported as skipped. An option must not be
 * given twice, and a file of arguments may have any. */
static void ask_for_whole_run(GPtrArray *argv, guint first) {
    bool has_argument_file = false;
    for (guint i = argv->len; i-- > first;) {
        const char *word = argv->pdata[i];
        has_argument_file |= word[0] == '@';
        if (strcmp(word, "--details") == 0 && i + 1 < argv->len)
            g_ptr_array_remove_range(argv, i, 2);
        else if (strcmp(word, "--fail-fast") == 0 || g_str_has_prefix(word, "--details="))
            g_ptr_array_remove_index(argv, i);
    }
    if (!has_argument_file)
        g_ptr_array_add(argv, g_strdup("--details=verbose"));
}

static bool ask_for_results(TestCommand *command) {
    GPtrArray *argv = command->argv;
    guint first = first_own_argument(argv);
    if (!first)
        return false;
    ask_for_whole_run(argv, first);
    if (!junit_has_option(argv, "--reports-dir") && !junit_has_option(argv, "-reports-dir"))
        g_ptr_array_add(argv, g_strdup("--reports-dir=" SANDBOX_TEST_FOLDER));
    /* An exclusion narrows the user's selection, where another selector would widen it. */
    g_autofree char *classes = junit_wanted_classes(command, "", "|");
    if (classes)
        g_ptr_array_add(argv, g_strdup_printf("--exclude-classname=^(?!(%s)([$].*)?$).*", classes));
    return true;
}

static bool read_results(const TestOutput *output, TestReport *report) {
    bool has_finished = strstr(output->output, "Test run finished after") != NULL;
    if (!has_finished && junit_read_progress(output->output, report)) {
        add_files(report);
        return true;
    }
    bool has_report = junit_read_reports(output, report);
    report->is_complete &= has_finished;
    return has_report;
}

const TestFramework junit_framework = {
    .name = "junit",
    .ask_for_results = ask_for_results,
    .read_results = read_results,
    .report_extensions = "xml ",
    .has_unique_names = true,
    .test_files = JUNIT_TEST_FILES,
    .test_extensions = "java ",
    /* With the annotations before it. */
    .test_definition =
        PATTERN("@", "(?:@[\\w.]++(\\((?:[^()]++|(?1))*\\))?\\s*+)*"
                     "@[\\w.]*(?:Test(?:Factory|Template)?|(?:Before|After)(?:Each|All))\\b"),
};
