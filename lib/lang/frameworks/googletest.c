/* GoogleTest, for C++.
 *
 * Its JSON file tells of the tests if there is one, since no test can print into that, and a
 * program may have replaced the usual output. But the file is written only at the end, and some
 * versions leave out the failures of fixtures. So stdout is read as well. */
#include "lang/native_tests.h"
#include "util/fields.h"

#define JSON_FILE SANDBOX_TEST_FOLDER "/googletest.json"

/* The names of the results for code that runs around tests. */
#define SUITE_FIXTURE " (set-up or tear-down)" /* after the name of a suite */
#define ENVIRONMENT "(global environment)"

enum {
    MAX_FILTER = 100000 /* bytes; Linux allows a variable 128 KB */
};

typedef struct {
    const TestOutput *output;
    TestReport *report;
    bool has_json;
    bool has_begun;
    bool has_ended;
    /* GoogleTest also reports a test as skipped that a failure has kept from running. So these
     * names are added at the end, when all failures are known. */
    GPtrArray *skipped;
    GPtrArray *fixtures; /* of the suites that have ended */

    /* Where stdout has got to. */
    char *fixture;
    char *test;
    LineRange lines;
} Reader;

static void remove_flag(GPtrArray *argv, const char *prefix) {
    for (guint i = argv->len; i-- > 1;)
        if (g_str_has_prefix(argv->pdata[i], prefix))
            g_ptr_array_remove_index(argv, i);
}

static void select_tests(TestCommand *command) {
    g_autoptr(GString) filter = g_string_new(NULL);
    FOR_EACH (const char, name, command->only) {
        g_autofree char *plain = report_until(name, SUITE_FIXTURE);
        if (name[0] == '(' || filter->len > MAX_FILTER)
            return;
        g_string_append_printf(filter, "%s%s%s", filter->len ? ":" : "", plain,
                               g_str_has_suffix(name, SUITE_FIXTURE) ? ".*" : "");
    }
    remove_flag(command->argv, "--gtest_filter=");
    test_command_set(command, "GTEST_FILTER", filter->str);
    command->variables = g_environ_unsetenv(command->variables, "GTEST_TOTAL_SHARDS");
    command->variables = g_environ_unsetenv(command->variables, "GTEST_SHARD_INDEX");
}

/* Variables are used in place of flags, which a program's own main might refuse. */
static bool ask_for_results(TestCommand *command) {
    if (!native_test_program_has(command, "_ZN7testing4TestC2Ev", "GTEST_TOTAL_SHARDS"))
        return false;
    remove_flag(command->argv, "--gtest_output=");
    remove_flag(command->argv, "--gtest_brief");
    test_command_set(command, "GTEST_OUTPUT", "json:" JSON_FILE);
    test_command_set(command, "GTEST_BRIEF", "0");
    if (command->test_case->seed) {
        remove_flag(command->argv, "--gtest_random_seed=");
        test_command_set(command, "GTEST_RANDOM_SEED", command->test_case->seed);
    }
    if (command->only)
        select_tests(command);
    return true;
}

/* Whether the developer has set the flag, or its variable. Both are given as prefixes. */
static bool has_option(const Case *test_case, const char *flag, const char *variable) {
    FOR_EACH (const char, argument, test_case->argv)
        if (flag && g_str_has_prefix(argument, flag))
            return true;
    FOR_EACH (const char, entry, test_case->variables)
        if (g_str_has_prefix(entry, variable))
            return true;
    return false;
}

/* The check's expression, for the messages that show it apart from its values. */
static char *expression_of(const char *message) {
    static struct {
        const char *regex;
        const char *expression;
        GRegex *compiled;
    } forms[] = {
        {"\\AExpected equality of these values:\\n  (.+)\\n(?:    Which is: .*\\n)?  (\\S.*)",
         "\\1 == \\2", NULL},
        {"\\AExpected: \\((.+?)\\) ([<>!]=?) \\((.+?)\\), actual: ", "\\1 \\2 \\3", NULL},
        {"\\AValue of: (.+)\\n  Actual: true", "!(\\1)", NULL},
        {"\\AValue of: (.+)", "\\1", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GMatchInfo) match =
            report_search(&forms[i].compiled, "", forms[i].regex, message);
        if (match)
            return g_match_info_expand_references(match, forms[i].expression, NULL);
    }
    return NULL;
}

/* With --gtest_repeat, a test has several runs and one result. */
static TestResult *result_named(const Reader *reader, const char *name) {
    TestResult *result = test_report_find(reader->report, name);
    result = result ? result : test_report_add(reader->report, name);
    result->is_setup = g_str_has_suffix(name, ")");
    return result;
}

/* `place` is "FILE:LINE" or "unknown file". */
static void fail(const Reader *reader, const char *name, const char *place, const char *message) {
    static GRegex *thrown;
    TestResult *result = result_named(reader, name);
    Failure *failure = test_result_fail(result);
    if (!failure)
        return;
    g_autoptr(GMatchInfo) exception =
        report_search(&thrown, "C++ exception",
                      "\\A(?:Unknown C\\+\\+ exception|C\\+\\+ exception with description "
                      "\"((?s).*?)\") thrown in ",
                      message);
    if (exception) {
        failure->detail = report_group(exception, 1);
        native_test_set_caught(result, reader->output, 0, reader->lines);
        return;
    }
    const char *colon = strrchr(place, ':');
    g_autofree char *file = colon ? g_strndup(place, (gsize)(colon - place)) : NULL;
    native_test_add_place(failure, file, colon ? g_ascii_strtoll(colon + 1, NULL, 10) : 0);
    failure->title = expression_of(message);
    const char *own_words = str_after(message, "Failed\n"); /* of FAIL() */
    failure->detail = g_strstrip(g_strdup(own_words ? own_words : message));
}

static void pass(const Reader *reader, const char *name) {
    TestResult *result = result_named(reader, name);
    result->status = result->failure ? TEST_FAILED : TEST_PASSED;
}

/* GoogleTest escapes each byte of UTF-8 as if it were a character of Latin-1. */
static char *json_text(const json_t *object, const char *name) {
    const char *text = field_text(object, name) ? field_text(object, name) : "";
    g_autofree char *bytes = g_convert(text, -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL);
    return g_strdup(bytes && g_utf8_validate(bytes, -1, NULL) ? bytes : text);
}

static void read_json_test(Reader *reader, const char *suite, const json_t *test) {
    g_autofree char *own = json_text(test, "name");
    g_autofree char *name = *own ? g_strconcat(suite, ".", own, NULL)
                            : strcmp(suite, "NonTestSuiteFailure") == 0
                                ? g_strdup(ENVIRONMENT)
                                : g_strconcat(suite, SUITE_FIXTURE, NULL);
    const json_t *failure = json_array_get(json_object_get(test, "failures"), 0);
    if (failure) {
        g_autofree char *text = json_text(failure, "failure");
        g_autofree char *place = report_until(text, "\n");
        fail(reader, name, place, text + strlen(place) + (strchr(text, '\n') != NULL));
    } else if (g_strcmp0(field_text(test, "status"), "RUN") != 0 ||
               g_strcmp0(field_text(test, "result"), "SKIPPED") == 0) {
        g_ptr_array_add(reader->skipped, g_steal_pointer(&name));
    } else {
        pass(reader, name);
        native_test_set_file(result_named(reader, name), field_text(test, "file"));
    }
}

/* The file has only the last of repeated runs, and stacks are matched to the lines of stdout. Some
 * versions write invalid JSON if the environment fails. */
static void read_json(Reader *reader) {
    const TestOutput *output = reader->output;
    g_autofree char *text = bytes_as_string(g_hash_table_lookup(output->files, JSON_FILE));
    if (!text || !native_test_has_exited(output) || (output->caught && output->caught->len > 0) ||
        has_option(output->test_case, "--gtest_repeat", "GTEST_REPEAT="))
        return;
    g_autoptr(json_t) root = json_loads(text, JSON_ALLOW_NUL, NULL);
    const json_t *suites = json_object_get(root, "testsuites");
    reader->has_json = json_is_array(suites);
    FOR_EACH_JSON(suite, suites) {
        g_autofree char *name = json_text(suite, "name");
        FOR_EACH_JSON(test, json_object_get(suite, "testsuite"))
        read_json_test(reader, name, test);
        g_ptr_array_add(reader->fixtures, g_strconcat(name, SUITE_FIXTURE, NULL));
    }
}

static bool has_tag(const char *line) {
    static GRegex *tag;
    return strchr(line, '[') &&
           text_matches(&tag, "\\[(?:-{10}|={10}| RUN {6}| {7}OK |  FAILED  |  SKIPPED )\\] ",
                        line);
}

static bool starts_message(const char *line) {
    return g_str_has_suffix(line, ": Failure") || g_str_has_suffix(line, ": Skipped");
}

static void read_message(Reader *reader, char *const *lines) {
    g_autofree char *place = g_strndup(*lines, strlen(*lines) - strlen(": Failure"));
    g_autoptr(GString) message = g_string_new(NULL);
    while (*++lines && !has_tag(*lines) && !starts_message(*lines))
        g_string_append_c(g_string_append(message, *lines), '\n');
    if (!reader->test)
        fail(reader, reader->fixture ? reader->fixture : ENVIRONMENT, place, message->str);
    else if (!reader->has_json)
        fail(reader, reader->test, place, message->str);
}

/* Whether the line has the tag, and then the name of the running test. */
static bool ends_test(const Reader *reader, const char *line, const char *tag) {
    const char *found = strstr(line, tag);
    const char *rest = found ? str_after(found + strlen(tag), reader->test) : NULL;
    return rest && strchr(" ,", *rest);
}

static void read_line_of_test(Reader *reader, const char *line) {
    bool has_passed = ends_test(reader, line, "[       OK ] ");
    bool is_skipped = ends_test(reader, line, "[  SKIPPED ] ");
    if (!has_passed && !is_skipped && !ends_test(reader, line, "[  FAILED  ] "))
        return;
    g_autofree char *name = g_steal_pointer(&reader->test);
    if (reader->has_json)
        return;
    if (has_passed)
        pass(reader, name);
    else if (is_skipped)
        g_ptr_array_add(reader->skipped, g_steal_pointer(&name));
    else
        fail(reader, name, "", "");
}

static void set_suite(Reader *reader, const char *name) {
    if (reader->fixture)
        g_ptr_array_add(reader->fixtures, reader->fixture);
    reader->fixture = name ? g_strconcat(name, SUITE_FIXTURE, NULL) : NULL;
}

static void read_line_between_tests(Reader *reader, const char *line) {
    static GRegex *header;
    g_autoptr(GMatchInfo) suite = report_search(
        &header, "[----------] ", "\\] \\d+ tests? from ([^\\s,]+)(?:, where |$)", line);
    const char *start = strstr(line, "[ RUN      ] ");
    if (start) {
        reader->test = g_strdup(start + strlen("[ RUN      ] "));
    } else if (suite || strstr(line, "[----------] Global test environment")) {
        g_autofree char *name = suite ? report_group(suite, 1) : NULL;
        set_suite(reader, name);
    } else if (strstr(line, "[==========] ")) {
        reader->has_begun = true;
        reader->has_ended = strstr(line, " ran.") != NULL;
    }
}

static void read_output(Reader *reader) {
    g_auto(GStrv) lines = g_strsplit(reader->output->output, "\n", -1);
    for (char **line = lines; *line && !reader->report->problem; line++) {
        reader->lines.last = line - lines + 1;
        if (g_str_has_suffix(*line, ": Failure")) {
            read_message(reader, line);
        } else if (has_tag(*line) && reader->test) {
            read_line_of_test(reader, *line);
        } else if (has_tag(*line)) {
            reader->lines.first = reader->lines.last;
            read_line_between_tests(reader, *line);
        }
    }
}

/* The test that the process has ended in gets that failure, even if a check has failed before. */
static void add_running_test(const Reader *reader) {
    TestResult *result = result_named(reader, reader->test);
    result->status = TEST_NO_RESULT;
    result->was_caught = false;
    g_clear_pointer(&result->failure, failure_free);
}

static bool has_failed(const TestReport *report, const char *name) {
    const TestResult *result = test_report_find(report, name);
    return result && result->failure;
}

static void add_remaining(const Reader *reader) {
    TestReport *report = reader->report;
    const Case *test_case = reader->output->test_case;
    bool has_ended = reader->has_json || (reader->has_ended && !reader->test);
    bool has_stopped = has_failed(report, ENVIRONMENT) ||
                       (has_option(test_case, "--gtest_fail_fast", "GTEST_FAIL_FAST=") &&
                        test_report_has_failed_test(report));
    /* A new test can move others to another shard. */
    report->is_complete =
        has_ended && !has_stopped && !has_option(test_case, NULL, "GTEST_TOTAL_SHARDS=");
    if (has_ended)
        pass(reader, ENVIRONMENT);
    else if (reader->test)
        add_running_test(reader);
    if (has_stopped)
        return;
    FOR_EACH (const char, name, reader->fixtures)
        pass(reader, name);
    FOR_EACH (const char, name, reader->skipped) {
        g_autofree char *suite = report_until(name, ".");
        g_autofree char *fixture = g_strconcat(suite, SUITE_FIXTURE, NULL);
        if (test_report_find(report, name))
            continue;
        if (!has_failed(report, fixture))
            result_named(reader, name)->status = TEST_SKIPPED;
        else if (report->is_complete)
            result_named(reader, name); /* it has no result, and has not been removed */
    }
}

static bool read_results(const TestOutput *output, TestReport *report) {
    g_autoptr(GPtrArray) skipped = strings_new();
    g_autoptr(GPtrArray) fixtures = strings_new();
    Reader reader = {output, report, .skipped = skipped, .fixtures = fixtures};
    read_json(&reader);
    read_output(&reader);
    add_remaining(&reader);
    g_free(reader.fixture);
    g_free(reader.test);
    return reader.has_json || reader.has_begun;
}

const TestFramework googletest_framework = {
    .name = "googletest",
    .printed_seed = PATTERN("a seed of ", "Randomizing tests' orders with a seed of (\\d+)"),
    .ask_for_results = ask_for_results,
    .read_results = read_results,
    .test_files = NATIVE_TEST_FILES,
    .test_functions = NATIVE_TEST_FUNCTIONS(
        "\\btesting::|::(?:TestBody|(?:SetUp|TearDown)Test(?:Suite|Case))\\b"),
    .test_extensions = "cc cpp cxx C h hh hpp ",
    .test_definition = PATTERN("", "^[ \\t]*(?:(?:TYPED_|INSTANTIATE_\\w*)?TEST(?:_\\w+)?\\s*\\(|"
                                   "(?:class|struct)\\s+\\w+\\s*:[\\s\\w:]*\\btesting::Test)"),
};
