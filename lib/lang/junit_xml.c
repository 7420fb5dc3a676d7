#include "lang/junit_xml.h"

#include "util/xml.h"

#include <sys/wait.h>

enum {
    MAX_TEXT = 1 << 20 /* bytes of one failure's text; the rest is dropped */
};

typedef struct {
    TestReport *report;
    GHashTable *groups; /* the names of the classes and modules in which a test ran */
    GString *text;
    bool lacks_tests;

    /* Of the present file. */
    bool has_root;
    bool is_report;
    int depth;
    int entry_depth; /* of the open <testcase>, or 0 */
    int text_depth;  /* of the open element whose text is wanted, or 0 */
    int64_t missing; /* the tests that the root announces, less those that were read */
    JunitEntry entry;
} Reader;

static void entry_clear(JunitEntry *entry) {
    g_free(entry->class_name);
    g_free(entry->name);
    g_free(entry->problem.type);
    g_free(entry->problem.message);
    g_free(entry->problem.text);
    g_free(entry->problem.file);
    *entry = (JunitEntry){0};
}

static bool is_one_of(const char *words, const char *word) {
    return word && word_list_has(words, word, strlen(word));
}

static int64_t number_attribute(const char *const *attributes, const char *name) {
    const char *value = xml_attribute(attributes, name);
    return value ? MAX(g_ascii_strtoll(value, NULL, 10), 0) : 0;
}

/* GoogleTest and CTest tell by attributes what the others tell by elements. */
static TestStatus status_by_attributes(const char *const *attributes) {
    const char *status = xml_attribute(attributes, "status");
    if (is_one_of("notrun disabled skipped ", status) ||
        is_one_of("skipped suppressed ", xml_attribute(attributes, "result")))
        return TEST_SKIPPED;
    return is_one_of("fail failed ", status) ? TEST_FAILED : TEST_PASSED;
}

static void start_entry(Reader *reader, const char *const *attributes) {
    reader->entry_depth = reader->depth;
    reader->missing--;
    reader->entry = (JunitEntry){.class_name = g_strdup(xml_attribute(attributes, "classname")),
                                 .name = g_strdup(xml_attribute(attributes, "name")),
                                 .status = status_by_attributes(attributes),
                                 .problem = {.file = g_strdup(xml_attribute(attributes, "file")),
                                             .line = number_attribute(attributes, "line")}};
}

/* Surefire's <flakyFailure> and <rerunFailure> tell of earlier attempts, and are passed over. */
static void start_child(Reader *reader, const char *name, const char *const *attributes) {
    JunitEntry *entry = &reader->entry;
    JunitProblem *problem = &entry->problem;
    bool is_problem = is_one_of("failure error ", name);
    if (is_problem && !problem->text && !problem->message) {
        entry->status = TEST_FAILED;
        problem->is_error = strcmp(name, "error") == 0;
        string_replace(&problem->type, g_strdup(xml_attribute(attributes, "type")));
        problem->message = g_strdup(xml_attribute(attributes, "message"));
    } else if (is_problem) {
        return;
    } else if (strcmp(name, "skipped") == 0 && entry->status != TEST_FAILED) {
        entry->status = TEST_SKIPPED;
    }
    if (entry->status == TEST_FAILED && !problem->text &&
        (is_problem || is_one_of("system-out system-err ", name)))
        reader->text_depth = reader->depth;
}

static bool on_start(void *context, const char *name, const char *const *attributes) {
    Reader *reader = context;
    if (++reader->depth == 1) {
        reader->has_root = true;
        reader->is_report = is_one_of("testsuites testsuite ", name);
        reader->missing = number_attribute(attributes, "tests");
    } else if (!reader->entry_depth && strcmp(name, "testcase") == 0) {
        start_entry(reader, attributes);
    } else if (!reader->entry_depth) {
        reader->lacks_tests |= is_one_of("failure error ", name); /* of a whole suite */
    } else if (reader->depth == reader->entry_depth + 1) {
        start_child(reader, name, attributes);
    }
    return reader->is_report && !reader->report->problem;
}

static void on_text(void *context, const char *text, size_t size) {
    Reader *reader = context;
    if (reader->text_depth)
        g_string_append_len(reader->text, text, (gssize)MIN(size, MAX_TEXT - reader->text->len));
}

static char *full_name(const char *class_name, const char *name) {
    if (!class_name || !name)
        return g_strdup(name ? name : class_name ? class_name : "(unnamed)");
    const char *rest = str_after(name, class_name);
    if (rest && (!*rest || strchr(" .:", *rest)))
        return g_strdup(name);
    /* JUnit 5 writes the parentheses of a method without parameters, and Surefire does not. */
    size_t length = strlen(name) - (g_str_has_suffix(name, "()") ? 2 : 0);
    return g_strdup_printf("%s.%.*s", class_name, (int)length, name);
}

/* The groups of the test a.B$C.f(int)[1] are a, a.B, a.B$C and a.B$C.f(int). */
static void note_groups(Reader *reader, const char *name) {
    const JunitEntry *entry = &reader->entry;
    if (!entry->class_name || !entry->name || strcmp(entry->name, name) == 0)
        return;
    size_t class_length = strlen(entry->class_name);
    for (size_t end = 1; name[0] && name[end]; end++)
        if (end <= class_length ? name[end] == '.' || name[end] == '$' : name[end] == '[')
            g_hash_table_add(reader->groups, g_strndup(name, end));
}

/* Whether the function is the test itself, or a method of its class or of one around or in that. */
static bool is_of_test(const JunitEntry *entry, const char *function) {
    size_t length = entry->class_name ? strcspn(entry->class_name, "$") : 0;
    return g_strcmp0(function, entry->name) == 0 ||
           (length > 0 && strncmp(function, entry->class_name, length) == 0 &&
            (function[length] == '.' || function[length] == '$'));
}

TestResult *junit_entry_add(const JunitEntry *entry, TestReport *report) {
    g_autofree char *name = full_name(entry->class_name, entry->name);
    TestResult *result = test_report_add(report, name);
    if (report->problem)
        return NULL;
    result->is_setup = !entry->name;
    result->file = g_strdup(entry->problem.file);
    result->status = entry->status;
    if (entry->status != TEST_FAILED)
        return result;
    Failure *failure = test_result_fail(result);
    junit_problem_read(&entry->problem, failure);
    FOR_EACH (Frame, frame, failure->frames)
        frame->in_test |= frame->function && is_of_test(entry, frame->function);
    return result;
}

static void add_entry(Reader *reader) {
    const JunitEntry *entry = &reader->entry;
    TestResult *result = junit_entry_add(entry, reader->report);
    if (!result)
        return;
    bool is_load_error = g_strcmp0(entry->problem.message, "collection failure") == 0 ||
                         strstr(result->name, "Test suite failed to run");
    reader->lacks_tests |= is_load_error;
    result->is_setup |= is_load_error;
    if (entry->status != TEST_SKIPPED)
        note_groups(reader, result->name);
}

static void on_end(void *context, const char *name G_GNUC_UNUSED) {
    Reader *reader = context;
    if (reader->depth == reader->text_depth) {
        g_autofree char *text = g_strchomp(text_from_output(reader->text->str, reader->text->len));
        reader->entry.problem.text = *text ? g_strconcat(text, "\n", NULL) : NULL;
        g_string_truncate(reader->text, 0);
        reader->text_depth = 0;
    } else if (reader->depth == reader->entry_depth) {
        add_entry(reader);
        entry_clear(&reader->entry);
        reader->entry_depth = 0;
    }
    reader->depth--;
}

/* For a file that is broken before its first element. */
static bool is_meant_as_report(const char *path, GBytes *bytes) {
    static GRegex *usual;
    g_autofree char *name = g_utf8_make_valid(path_name(path), -1);
    return bytes_contain(bytes, "<testsuite") ||
           text_matches(&usual, "\\ATEST-|(?i)[jx]unit|report|result", name);
}

/* Returns whether it is a report. */
static bool read_file(Reader *reader, const char *path, GBytes *bytes) {
    static const XmlHandler handler = {on_start, on_text, on_end, NULL};
    *reader = (Reader){.report = reader->report,
                       .groups = reader->groups,
                       .text = g_string_truncate(reader->text, 0),
                       .lacks_tests = reader->lacks_tests};
    g_autofree char *problem = xml_read(bytes, &handler, reader);
    entry_clear(&reader->entry);
    bool is_report = reader->has_root ? reader->is_report : is_meant_as_report(path, bytes);
    if (is_report && problem)
        test_report_refuse(reader->report, "the report %s is not valid: %s", path_name(path),
                           problem);
    reader->lacks_tests |= is_report && reader->missing > 0;
    return is_report;
}

static void add_groups(TestReport *report, GHashTable *groups) {
    g_autoptr(GPtrArray) names = table_sorted_keys(groups);
    FOR_EACH (const char, name, names)
        if (!report->problem && !test_report_find(report, name)) {
            TestResult *result = test_report_add(report, name);
            result->is_setup = true;
            result->status = TEST_PASSED;
        }
}

bool junit_xml_read(const TestOutput *output, Pattern *paths, TestReport *report) {
    g_autoptr(GHashTable) groups = table_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) written = table_sorted_keys(output->files);
    Reader reader = {.report = report, .groups = groups, .text = text};
    bool has_report = false;
    FOR_EACH (const char, path, written) {
        g_autofree char *valid = g_utf8_make_valid(path, -1);
        if (path_has_extension(path, "xml ") && (!paths || pattern_matches(paths, valid)) &&
            !report->problem)
            has_report |= read_file(&reader, path, g_hash_table_lookup(output->files, path));
    }
    add_groups(report, groups);
    /* Many suites end a failed run by an assertion or an exception, after they have reported. */
    bool has_died = output->failure && failure_is_crash(output->failure) &&
                    !test_report_has_failed_test(report);
    report->is_complete = output->has_exited && !has_died && !reader.lacks_tests &&
                          !(output->failure && WIFSIGNALED(output->failure->status));
    return has_report;
}
