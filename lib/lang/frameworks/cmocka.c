/* cmocka, for C. Of its formats, only subunit tells when a test starts, and has each message next
 * to its test:
 *
 *     test: NAME
 *     success: NAME | skip: NAME | failure: NAME [ MESSAGE ] | error: NAME [ MESSAGE ]
 *
 * A message may have several lines. All this is on stdout, where what a test has printed may stand
 * before it on the same line. */
#include "lang/native_tests.h"
#include "lang/test_program.h"

/* Subunit names a group only if its fixture fails, so one result stands for all groups. */
#define GROUP_SETUP "(group set-up)"
#define GROUP_TEARDOWN "(group tear-down)"

typedef struct {
    const TestOutput *output;
    TestReport *report;
    GStrv lines;
    int64_t at;          /* the index of the line that is being read */
    int64_t last_result; /* the number of the line on which the last result ended */
    /* By each name in what looks like the start of a test: its TestResult, once it has one. A test
     * may print any of these lines itself, but cmocka has the last word on it. */
    GHashTable *started;
    char *running; /* the first of those names since the last result that began a line */
} Reader;

static bool ask_for_results(TestCommand *command) {
    if (!native_test_program_has(command, "_cmocka_run_group_tests", "CMOCKA_MESSAGE_OUTPUT"))
        return false;
    test_command_set(command, "CMOCKA_MESSAGE_OUTPUT", "subunit");
    /* The filter is one pattern, and old versions ignore it. It cannot tell apart the tests that
     * share a name, which get a number in brackets. */
    const char *only = command->only && command->only->len == 1 ? command->only->pdata[0] : NULL;
    if (only && !strchr(only, '('))
        test_command_set(command, "CMOCKA_TEST_FILTER", only);
    return true;
}

static void read_check(const char *message, Failure *failure) {
    static GRegex *place;
    static GRegex *assertion;
    static GRegex *noise;
    g_autoptr(GMatchInfo) at = report_search(
        &place, "", "^(.+?):(\\d+): (?:error: |note: remaining item was declared)", message);
    g_autoptr(GMatchInfo) expression = report_search(&assertion, "", "\\AASSERT: (.*)", message);
    g_autofree char *file = at ? report_group(at, 1) : NULL;
    if (file && expression) {
        /* mock_assert stands in for assert in the code under test. */
        failure->title = report_group(expression, 1);
        report_add_frame(failure, NULL, g_steal_pointer(&file), report_number(at, 2));
    } else if (file && !strstr(message, "Guard block")) { /* that has the place of a free() */
        native_test_add_place(failure, file, report_number(at, 2));
    }
    failure->detail = g_strdup(message);
    report_rewrite(&failure->detail, &noise, "^.+:\\d+: error: Failure!", "");
    if (!*g_strstrip(failure->detail))
        string_replace(&failure->detail, NULL);
}

static void fail(const Reader *reader, TestResult *result, const char *message) {
    static GRegex *crash;
    Failure *failure = test_result_fail(result);
    g_autoptr(GMatchInfo) match =
        report_search(&crash, "", "Test failed with exception: .*?\\(([1-9]\\d?)\\)", message);
    if (failure && match)
        native_test_set_caught(result, reader->output, (int)report_number(match, 1),
                               (LineRange){reader->last_result + 1, reader->at + 1});
    else if (failure)
        read_check(message, failure);
}

/* Reads on to the bracket that ends the message, which is on a line of its own after "failure". */
static char *take_message(Reader *reader, const char *start) {
    bool is_on_own_lines = !*start;
    const char *end = is_on_own_lines ? "\n]" : " ]";
    GString *message = g_string_new(start);
    while (message->len < strlen(end) || strcmp(message->str + message->len - 2, end) != 0) {
        if (!reader->lines[reader->at + 1])
            return g_strstrip(g_string_free(message, FALSE));
        g_string_append(g_string_append_c(message, '\n'), reader->lines[++reader->at]);
    }
    return g_strstrip(g_string_free(g_string_truncate(message, message->len - 2), FALSE));
}

static TestResult *group_result(TestReport *report, const char *name) {
    TestResult *result = test_report_find(report, name);
    result = result ? result : test_report_add(report, name);
    result->is_setup = true;
    return result;
}

/* The message of a group's fixture stands before its result, or in old versions on stderr. */
static char *group_message(const Reader *reader, const char *group) {
    static GRegex *error;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int64_t i = reader->last_result; i < reader->at; i++)
        g_string_append_printf(text, "%s\n", reader->lines[i]);
    g_string_append(text, reader->output->errors);
    g_autoptr(GMatchInfo) match =
        report_search(&error, "", "\\[  ERROR   \\] --- (.+(?:\\n.+:\\d+: error: .*)?)", text->str);
    return match ? report_group(match, 1) : g_strconcat("in the group ", group, NULL);
}

static void fail_group(const Reader *reader, const char *group, bool is_setup) {
    TestResult *result = group_result(reader->report, is_setup ? GROUP_SETUP : GROUP_TEARDOWN);
    if (result->failure)
        return;
    g_autofree char *message = group_message(reader, group);
    fail(reader, result, message);
}

/* Returns whether the line was the result of a test that has started, or of a group. */
static bool read_result(Reader *reader, const char *line) {
    static GRegex *pattern;
    g_autoptr(GMatchInfo) match = report_search(
        &pattern, ": ", "(?|(success|skip): (.+)|(failure|error): (.+?)(?: (\\[)(?: (.*))?)?)$",
        line);
    if (!match)
        return false;
    g_autofree char *word = report_group(match, 1);
    g_autofree char *name = report_group(match, 2);
    g_autofree char *bracket = report_group(match, 3);
    g_autofree char *start = report_group(match, 4);
    if (start && g_str_has_prefix(start, "[  FAILED  ] GROUP ")) {
        fail_group(reader, name, strstr(start, "SETUP") != NULL);
        return true;
    }
    if (!g_hash_table_contains(reader->started, name))
        return false;
    TestResult *result = g_hash_table_lookup(reader->started, name);
    result = result ? result : test_report_add(reader->report, name);
    g_hash_table_insert(reader->started, g_strdup(name), result);
    if (word[0] == 's') {
        if (!result->failure)
            result->status = strcmp(word, "skip") == 0 ? TEST_SKIPPED : TEST_PASSED;
        return true;
    }
    g_autofree char *message = bracket ? take_message(reader, start ? start : "") : g_strdup("");
    fail(reader, result, message);
    return true;
}

static void read_line(Reader *reader) {
    const char *line = reader->lines[reader->at];
    const char *start = strstr(line, "test: ");
    if (read_result(reader, line)) {
        reader->last_result = reader->at + 1;
        string_replace(&reader->running, NULL);
    } else if (start) {
        g_hash_table_insert(reader->started, g_strdup(start + strlen("test: ")), NULL);
        if (start == line && !reader->running)
            reader->running = g_strdup(start + strlen("test: "));
    }
}

/* Subunit has no last line, so only the end of the process tells that no test is left. */
static bool has_reached_end(const Reader *reader) {
    const Failure *failure = reader->output->failure;
    if (reader->running || !native_test_has_exited(reader->output))
        return false;
    if (failure && failure->kind == KIND_SANITIZER)
        return failure->title && strstr(failure->title, "leak");
    return !failure || test_report_has_failed_test(reader->report);
}

static bool read_results(const TestOutput *output, TestReport *report) {
    g_auto(GStrv) lines = g_strsplit(output->output, "\n", -1);
    g_autoptr(GHashTable) started = table_new(NULL);
    Reader reader = {output, report, lines, .started = started};
    for (; lines[reader.at] && !report->problem; reader.at++)
        read_line(&reader);
    g_autofree char *running = reader.running;
    if (running)
        test_report_add(report, running);
    if (report->results->len == 0)
        return false;
    report->is_complete = has_reached_end(&reader) && !test_report_find(report, GROUP_SETUP);
    if (report->is_complete) {
        group_result(report, GROUP_SETUP)->status = TEST_PASSED;
        TestResult *teardown = group_result(report, GROUP_TEARDOWN);
        teardown->status = teardown->failure ? TEST_FAILED : TEST_PASSED;
    }
    /* A main may return after the first group that fails. */
    report->program = test_program_loaded_part(output->program);
    const Tally *tally = test_report_add_tally(report, 0);
    FOR_EACH (const TestResult, result, report->results)
        if (result->failure)
            result->failure->tally = record_copy(&tally_schema, tally);
    return true;
}

const TestFramework cmocka_framework = {
    .name = "cmocka",
    .ask_for_results = ask_for_results,
    .read_results = read_results,
    .test_files = NATIVE_TEST_FILES,
    .test_functions = NATIVE_TEST_FUNCTIONS("\\b_?cmocka_"),
    .test_extensions = "c ",
    .test_definition = PATTERN(
        "", "^[ \\t]*(?:static\\s+)?void\\s+\\w+\\s*\\(\\s*void\\s*\\*\\s*\\*\\s*\\w+\\s*\\)"),
};
