/* `go test`, and the `testing` package in a test program.
 *
 * A replay asks for verbose output. From Go 1.20 on, each line of the harness then starts with a
 * control character, which tells it from what tests print. Before that, a result counts only for a
 * test that has started, and the last one stands: a test prints before the harness has its result.
 *
 * t.Error and t.Log print alike, so which message is that of the failed check is a guess. */
#include "lang/framework.h"
#include "lang/language.h"

#define HARNESS_MARK "\x16"

enum {
    MAX_SELECTION = 64 << 10, /* bytes of -test.run */
    MAX_PRINTED = 16 << 10,   /* what is kept of one test's output, from its end */
};

/* Removes each -NAME=VALUE, and each -NAME with the `values` words that follow it. */
static void remove_flag(GPtrArray *argv, guint first, const char *name, guint values) {
    for (guint i = first; i < argv->len;) {
        const char *word = argv->pdata[i];
        const char *flag = word + strspn(word, "-");
        if (word[0] == '-' && word_list_has(name, flag, strcspn(flag, "=")))
            g_ptr_array_remove_range(argv, i,
                                     strchr(flag, '=') ? 1 : MIN(1 + values, argv->len - i));
        else
            i++;
    }
}

static bool has_flag(const GPtrArray *argv, const char *prefix) {
    FOR_EACH (const char, argument, argv)
        if (g_str_has_prefix(argument, prefix) && !g_str_has_suffix(argument, "=false"))
            return true;
    return false;
}

/* A pattern has one part for each level of subtests, as in ^TestA$/^small$|^TestB$. Returns NULL if
 * all tests have to run. */
static char *selection_flag(const GPtrArray *only) {
    if (!only || strings_contain(only, TEST_REPORT_OUTSIDE))
        return NULL;
    g_autoptr(GString) flag = g_string_new("-test.run=");
    FOR_EACH (const char, name, only) {
        g_autofree char *escaped = g_regex_escape_string(name, -1);
        g_auto(GStrv) levels = g_strsplit(escaped, "/", -1);
        g_autofree char *joined = g_strjoinv("$/^", levels);
        g_string_append_printf(flag, "%s^%s$", name_index > 0 ? "|" : "", joined);
    }
    return flag->len <= MAX_SELECTION ? g_strdup(flag->str) : NULL;
}

static bool ask_for_results(TestCommand *command) {
    GPtrArray *argv = command->argv;
    guint first = test_command_first_argument(command);
    if (!first || has_flag(argv, "-test.fuzz=") ||
        !bytes_contain(command->program, "testing.MainStart"))
        return false;
    char *selection = selection_flag(command->only);
    if (selection) {
        remove_flag(argv, first, "test.run ", 1);
        g_ptr_array_insert(argv, (gint)first, selection);
    }
    if (command->test_case->seed) {
        remove_flag(argv, first, "test.shuffle ", 1);
        g_ptr_array_insert(argv, (gint)first,
                           g_strconcat("-test.shuffle=", command->test_case->seed, NULL));
    }
    remove_flag(argv, first, "test.v ", 0);
    bool has_marks = bytes_contain(command->program, "testing.(*chattyFlag).Set");
    g_ptr_array_insert(argv, (gint)first, g_strdup(has_marks ? "-test.v=test2json" : "-test.v"));
    return true;
}

/* What is known of a test while the output is read. */
typedef struct {
    TestResult *result;
    TestStatus status; /* of this round, if -count asks for several */
    bool has_failed;   /* in an earlier round */
    bool is_parallel;
    bool is_paused;
    bool has_failed_subtest;
    bool has_running_subtest;
    int64_t failed_at; /* the number of its last FAIL line */
    GString *printed;
} GoTest;

static void go_test_free(GoTest *test) {
    g_string_free(test->printed, TRUE);
    g_free(test);
}

typedef struct {
    const TestOutput *output;
    TestReport *report;
    GHashTable *by_name; /* GoTest */
    GPtrArray *tests;    /* owns them, in the order of their start */
    GoTest *current;     /* the one that is printing */
    bool has_marks;
    int64_t lines;
    bool is_over;
    bool has_passed;
} Reader;

static void start_test(Reader *reader, const char *name) {
    GoTest *test = g_hash_table_lookup(reader->by_name, name);
    if (!test) {
        test = g_new0(GoTest, 1);
        *test = (GoTest){test_report_add(reader->report, name), .printed = g_string_new(NULL)};
        g_ptr_array_add(reader->tests, test);
        g_hash_table_insert(reader->by_name, g_strdup(name), test);
    }
    test->has_failed |= test->status == TEST_FAILED;
    test->status = TEST_NO_RESULT;
    reader->current = test;
    reader->is_over = false;
}

/* Returns false if it is no line of the harness about a test. */
static bool read_test_line(Reader *reader, const char *line) {
    static GRegex *event;
    if (!strstr(line, "=== ") && !strstr(line, "--- "))
        return false;
    g_autoptr(GMatchInfo) match = report_search(
        &event, "",
        "(?|=== (RUN|PAUSE|CONT|NAME) +(\\S*)|--- (PASS|FAIL|SKIP): (\\S+) \\([\\d.]+s\\))\\z",
        line);
    if (!match)
        return false;
    g_autofree char *word = report_group(match, 1);
    g_autofree char *name = report_group(match, 2);
    if (name && strcmp(word, "RUN") == 0)
        start_test(reader, name);
    GoTest *test = reader->current = name ? g_hash_table_lookup(reader->by_name, name) : NULL;
    if (!test)
        return true;
    test->is_paused = strcmp(word, "PAUSE") == 0;
    test->is_parallel |= test->is_paused;
    test->status = strcmp(word, "PASS") == 0   ? TEST_PASSED
                   : strcmp(word, "SKIP") == 0 ? TEST_SKIPPED
                   : strcmp(word, "FAIL") == 0 ? TEST_FAILED
                                               : test->status;
    if (strcmp(word, "FAIL") == 0)
        test->failed_at = reader->lines;
    return true;
}

static void add_printed(GoTest *test, const char *line, size_t length) {
    if (!test || test->has_failed || length == 0)
        return;
    g_string_append_c(g_string_append_len(test->printed, line, (gssize)length), '\n');
    if (test->printed->len > (gsize)2 * MAX_PRINTED)
        g_string_erase(test->printed, 0, (gssize)(test->printed->len - MAX_PRINTED));
}

static void read_line(Reader *reader, const char *line) {
    const char *mark = strrchr(line, HARNESS_MARK[0]);
    const char *own = !reader->has_marks ? line : mark ? mark + 1 : NULL;
    reader->lines++;
    if (mark && reader->has_marks) /* a test has left its line unfinished */
        add_printed(reader->current, line, (size_t)(mark - line));
    if (own && (strcmp(own, "PASS") == 0 || strcmp(own, "FAIL") == 0)) {
        reader->is_over = true;
        reader->has_passed = own[0] == 'P';
        reader->current = reader->has_marks ? NULL : reader->current;
    } else if (own && read_test_line(reader, own)) {
        reader->is_over = false;
    } else {
        add_printed(reader->current, line, strlen(line));
    }
}

/* A test fails with its subtests, and runs as long as they do. */
static void inform_parents(const Reader *reader, const GoTest *test) {
    g_autofree char *name = g_strdup(test->result->name);
    for (char *slash; (slash = strrchr(name, '/'));) {
        *slash = '\0';
        GoTest *parent = g_hash_table_lookup(reader->by_name, name);
        if (parent) {
            parent->has_failed_subtest |= test->failed_at > 0;
            parent->has_running_subtest |= test->status == TEST_NO_RESULT && !test->is_paused;
        }
    }
}

/* Finds a message such as "    x_test.go:12: text", with its further lines. It is the first that
 * reads like a failed check, which sets *is_telling, or else the last, as that of t.Fatal is. */
static GMatchInfo *find_message(const char *printed, bool *is_telling) {
    static GRegex *message;
    static GRegex *telling;
    static const char *const regex = " {4}([^\\s:][^:\\n]*\\.go):(\\d+): (.*(?:\\n {8}.*)*+)";
    GMatchInfo *last = NULL;
    for (GMatchInfo *match;
         !*is_telling && (match = report_search(&message, "", regex, printed));) {
        g_clear_pointer(&last, g_match_info_unref);
        g_autofree char *text = g_match_info_fetch(match, 3);
        *is_telling = text_matches(
            &telling, "(?i)\\b(?:want(?:ed)?|(?:un)?expected|got|failed|mismatch|error trace)\\b",
            text);
        printed = report_rest(match);
        last = match;
    }
    return last;
}

/* The go command runs a test in the folder of its package, and a message names only the file. */
static char *full_path(const Case *test_case, const char *file) {
    return !strchr(file, '/') && g_str_has_suffix(file, "_test.go") &&
                   has_flag(test_case->argv, "-test.paniconexit0")
               ? g_build_filename(test_case->cwd, file, NULL)
               : g_strdup(file);
}

static void describe_check(const Reader *reader, TestResult *result, const GMatchInfo *message) {
    static GRegex *layout;
    g_autofree char *file = report_group(message, 1);
    Failure *failure = result->failure;
    failure->detail = g_match_info_fetch(message, 3);
    /* The indentation, and the table in which testify repeats the place. */
    report_rewrite(&failure->detail, &layout, "\\A\\s*Error Trace:(?s:.*?)\\tError: *\\t|^ {8}\\s*",
                   "");
    g_strstrip(failure->detail);
    /* The harness itself reports a data race. */
    if (strcmp(path_name(file), "testing.go") != 0)
        report_add_frame(failure, report_until(result->name, "/"),
                         full_path(reader->output->test_case, file), report_number(message, 2))
            ->in_test = true;
}

/* If a test's subtests have failed, only its own messages tell whether it has failed too. */
static void conclude_test(const Reader *reader, const GoTest *test) {
    TestResult *result = test->result;
    if (!test->has_failed && test->status != TEST_FAILED) {
        result->status = test->status;
        return;
    }
    g_autofree char *printed = g_utf8_make_valid(test->printed->str, -1);
    bool is_telling = false;
    g_autoptr(GMatchInfo) message = find_message(printed, &is_telling);
    if (test->has_failed_subtest && !is_telling) {
        result->is_setup = true;
        result->status = message ? TEST_NO_RESULT : TEST_PASSED;
        return;
    }
    Failure *failure = test_result_fail(result);
    if (message)
        describe_check(reader, result, message);
    else if (*g_strstrip(printed)) /* an example prints what it got and what it wants */
        failure->detail = g_strdelimit(g_strdup(printed), "\n", ' ');
    failure->errors = *printed ? g_strdup(printed) : NULL;
}

/* The harness calls a test's function, or for a subtest a closure in it. Returns the top-level test
 * that the stack names, or NULL. Sets *is_itself if the harness has called that very function. */
static const GoTest *test_on_stack(const Reader *reader, const Failure *failure, bool *is_itself) {
    const GoTest *found = NULL;
    FOR_EACH (const Frame, frame, failure->frames) {
        g_auto(GStrv) parts = g_strsplit(frame->function ? path_name(frame->function) : "", ".", 3);
        const GoTest *test =
            parts[0] && parts[1] ? g_hash_table_lookup(reader->by_name, parts[1]) : NULL;
        if (!test)
            continue;
        found = test;
        *is_itself = !parts[2];
    }
    return found;
}

static bool is_within(const GoTest *test, const GoTest *top) {
    size_t length = strlen(top->result->name);
    return strncmp(test->result->name, top->result->name, length) == 0 &&
           (test->result->name[length] == '/' || !test->result->name[length]);
}

/* The test in which the process has died, or NULL if that cannot be told. For a panic that reaches
 * the harness, that prints a last FAIL line first. Otherwise the test is still running. */
static const GoTest *find_last_test(const Reader *reader, const Failure *failure) {
    bool is_itself = false;
    const GoTest *top = test_on_stack(reader, failure, &is_itself);
    if (is_itself)
        return top;
    bool was_recovered = failure->errors && strstr(failure->errors, "\ntesting.tRunner.func1");
    const GoTest *found = NULL;
    FOR_EACH (const GoTest, test, reader->tests) {
        if (top && !is_within(test, top))
            continue;
        if (was_recovered) {
            if (!test->has_failed_subtest && test->failed_at > (found ? found->failed_at : 0))
                found = test;
        } else if (test->status == TEST_NO_RESULT && !test->is_paused &&
                   !test->has_running_subtest) {
            /* Before Go 1.20, a subtest seems to run until its top-level test has ended. */
            if (found && found->is_parallel && test->is_parallel)
                return top;
            found = test;
        }
    }
    return found ? found : top;
}

static bool conclude(const Reader *reader) {
    const TestOutput *output = reader->output;
    TestReport *report = reader->report;
    bool has_failed = false;
    bool is_unfinished = !reader->is_over;
    FOR_EACH (const GoTest, test, reader->tests) {
        inform_parents(reader, test);
        has_failed |= test->has_failed || test->status == TEST_FAILED;
        is_unfinished |= test->status == TEST_NO_RESULT;
    }
    if (!is_unfinished && reader->has_passed && has_failed)
        return test_report_refuse(report, "the suite has passed, but a test of it has not; a test "
                                          "may have printed results");
    const GoTest *last =
        is_unfinished && output->failure ? find_last_test(reader, output->failure) : NULL;
    FOR_EACH (const GoTest, test, reader->tests)
        if (test == last)
            test_report_blame(report, test->result, output->failure);
        else
            conclude_test(reader, test);
    /* A test whose subtest has ended the process has not reached its own end. */
    FOR_EACH (const GoTest, test, reader->tests)
        if (last && test != last && is_within(last, test) && !test->result->failure)
            test->result->status = TEST_NO_RESULT;
    report->is_complete =
        !is_unfinished && !(has_failed && has_flag(output->test_case->argv, "-test.failfast"));
    report->subtest_separator = '/';
    return reader->tests->len > 0 || reader->is_over;
}

static bool read_results(const TestOutput *output, TestReport *report) {
    g_autoptr(GHashTable) by_name = table_new(NULL);
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func((GDestroyNotify)go_test_free);
    Reader reader = {output, report, by_name, tests,
                     .has_marks = strstr(output->output, HARNESS_MARK "=== RUN ") ||
                                  strstr(output->output, HARNESS_MARK "PASS\n")};
    for (const char *at = output->output; *at && !report->problem;) {
        size_t length = strcspn(at, "\n");
        g_autofree char *line = g_strndup(at, length);
        read_line(&reader, line);
        at += length + (at[length] != '\0');
    }
    return !report->problem && conclude(&reader);
}

const TestFramework go_test_framework = {
    .name = "go-test",
    .task_runners = "go ",
    .task_names = "test ",
    .printed_seed = PATTERN("-test.shuffle ", "^-test\\.shuffle (-?\\d+)$"),
    .ask_for_results = ask_for_results,
    .read_results = read_results,
    .test_files = PATTERN("_test.go", "_test\\.go\\z"),
};
