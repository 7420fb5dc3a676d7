/* `cargo test`, and libtest, the harness that rustc builds into a test program.
 *
 * A replay asks for libtest's JSON events. They have what each test printed, its panics too, as a
 * string, so that cannot pass for a result. What a test writes past that capture, or has a child
 * write, is checked against the harness's own count of its tests. */
#include "lang/framework.h"
#include "lang/function_names.h"
#include "lang/language.h"
#include "util/fields.h"

#define EVENT_START "{ \"type\": \""

enum {
    MAX_SELECTED = 1000 /* tests that are named on a command line */
};

static bool is_one_of(const char *options, const char *word) {
    return word_list_has(options, word, strcspn(word, "="));
}

/* Removes the options that would change how the results are printed. If tests are to be selected,
 * it also removes the filters, which those tests have passed once. */
static void remove_options(GPtrArray *argv, guint first, bool selects) {
    for (guint i = first; i < argv->len;) {
        const char *word = argv->pdata[i];
        bool has_value =
            !strchr(word, '=') && i + 1 < argv->len &&
            is_one_of("--format --logfile --test-threads --skip --color --shuffle-seed -Z ", word);
        guint length = has_value ? 2 : 1;
        if (is_one_of("--format -q --quiet --nocapture --no-capture -Z -Zunstable-options ",
                      word) ||
            (selects && (word[0] != '-' || strcmp(word, "--exact") == 0)))
            g_ptr_array_remove_range(argv, i, length);
        else
            i += length;
    }
}

static bool ask_for_results(TestCommand *command) {
    guint first = test_command_first_argument(command);
    if (!first || !bytes_contain(command->program, "RUST_TEST_NOCAPTURE"))
        return false;
    const GPtrArray *only = command->only;
    bool selects = only && only->len <= MAX_SELECTED && !strings_contain(only, TEST_REPORT_OUTSIDE);
    remove_options(command->argv, first, selects);
    g_ptr_array_insert(command->argv, (gint)first, g_strdup("--format=json"));
    g_ptr_array_insert(command->argv, (gint)first, g_strdup("-Zunstable-options"));
    if (selects) {
        g_ptr_array_insert(command->argv, (gint)first, g_strdup("--exact"));
        strings_add_all(command->argv, only);
    }
    /* Without the first, only a nightly build takes an unstable option. */
    command->variables = g_environ_setenv(command->variables, "RUSTC_BOOTSTRAP", "1", TRUE);
    command->variables = g_environ_setenv(command->variables, "RUST_BACKTRACE", "1", TRUE);
    command->variables = g_environ_unsetenv(command->variables, "RUST_TEST_NOCAPTURE");
    return true;
}

/* Whether the frame is the test's function, or a closure in it. A test's name lacks its crate. */
static bool is_frame_of(const Frame *frame, const TestResult *test) {
    g_autofree char *function = function_plain_name(frame);
    const char *path = function ? strstr(function, "::") : NULL;
    if (!path || !g_str_has_prefix(path + strlen("::"), test->name))
        return false;
    const char *rest = path + strlen("::") + strlen(test->name);
    return !*rest || g_str_has_prefix(rest, "::");
}

/* A frame without a function is all that the optimiser has left of a test and of what it called. */
static void mark_test_frames(const TestResult *test, const char *folder) {
    static GRegex *files;
    static GRegex *modules;
    FOR_EACH (Frame, frame, test->failure->frames) {
        const char *file =
            frame->file && frame->file[0] == '/' ? path_below(frame->file, folder) : frame->file;
        g_autofree char *valid = g_utf8_make_valid(file ? file : "", -1);
        g_autofree char *function = function_plain_name(frame);
        frame->in_test =
            !function || is_frame_of(frame, test) ||
            text_matches(&modules, "\\A<?\\w+(?:::\\w+)*::(?:\\w+_)?tests?::", function) ||
            text_matches(&files, "(?:\\A|/)(?:tests/|tests?\\.rs\\z)", valid);
    }
}

/* assert!() with a message, and so panic!() in a test, is a check. An unwrap() or a bad index there
 * is an exception. */
static bool is_check(const Failure *failure) {
    static GRegex *panicking;
    FOR_EACH (const Frame, frame, failure->frames) {
        if (frame->in_test)
            return failure->kind == KIND_ASSERTION ||
                   !pattern_matches(rust_language.runtime_panics, failure->title);
        if (!function_is_runtime(frame) ||
            !text_matches(&panicking, "panic|begin_unwind", frame->function))
            return false;
    }
    return false;
}

/* Takes `message`, which may be NULL. */
static void make_check(Failure *failure, char *message) {
    failure->kind = KIND_ASSERTION;
    string_replace(&failure->title, NULL);
    string_replace(&failure->detail, message);
    while (failure->frames->len > 0 && !((Frame *)failure->frames->pdata[0])->in_test)
        g_ptr_array_remove_index(failure->frames, 0);
}

/* Only assert!() without a message tells its expression. */
static void describe_check(Failure *failure) {
    static GRegex *expression;
    g_autoptr(GMatchInfo) match =
        report_search(&expression, "", "\\Aassertion failed: ([^`].*)", failure->title);
    char *source = match ? report_group(match, 1) : NULL;
    make_check(failure, g_strdup(failure->detail ? failure->detail : failure->title));
    failure->title = source;
}

/* The harness words the failure of a #[should_panic] test, and may tell where that is. */
static void describe_remark(Failure *failure, const char *remark) {
    static GRegex *place;
    make_check(failure, g_strdup(remark));
    g_autoptr(GMatchInfo) match =
        report_search(&place, "", "\\Atest did not panic as expected at (.+):(\\d+):\\d+$", remark);
    if (match)
        report_add_frame(failure, NULL, report_group(match, 1), report_number(match, 2))->in_test =
            true;
}

/* For a test that has returned an Err, which the harness prints last. */
static char *returned_error(const char *printed) {
    const char *error = g_strrstr(printed, "\nError: ");
    error = error ? error + 1 : strstr(printed, "Error: ");
    return error ? g_strchomp(report_until(error, "\n\nStack backtrace:"))
                 : g_strdup("the test returned an error");
}

static void read_failure(const json_t *event, TestResult *test, const char *folder) {
    Failure *failure = test_result_fail(test);
    const char *printed = field_text(event, "stdout");
    const char *remark = field_text(event, "message");
    failure->errors = g_strdup(printed);
    printed = printed ? printed : "";
    bool has_panicked = rust_language.read_report(printed, failure);
    mark_test_frames(test, folder);
    /* Before Rust 1.66, the harness turned an Err into a panic of its own. */
    if (remark)
        describe_remark(failure, remark);
    else if (!has_panicked || strstr(printed, "the test returned a termination value"))
        make_check(failure, returned_error(printed));
    else if (is_check(failure))
        describe_check(failure);
}

typedef struct {
    const TestOutput *output;
    TestReport *report;
    int64_t announced; /* the number of tests to run; -1 before the suite starts */
    int64_t ended;
    bool is_over;
} Reader;

static bool read_suite_event(Reader *reader, const json_t *event, const char *word) {
    if (reader->announced < 0) {
        reader->announced = field_number(event, "test_count");
        return strcmp(word, "started") == 0;
    }
    int64_t counted = field_number(event, "passed") + field_number(event, "failed") +
                      field_number(event, "ignored") + field_number(event, "measured");
    reader->is_over = true;
    return strcmp(word, "started") != 0 && counted == reader->ended;
}

static bool read_test_event(Reader *reader, const json_t *event, const char *word) {
    const char *name = field_text(event, "name");
    if (!name || reader->announced < 0)
        return false;
    TestResult *test = test_report_find(reader->report, name);
    if (strcmp(word, "started") == 0)
        return !test && test_report_add(reader->report, name);
    if (strcmp(word, "timeout") == 0) /* only a warning that it is slow */
        return true;
    if (!test || test->status != TEST_NO_RESULT)
        return false;
    reader->ended++;
    if (strcmp(word, "failed") == 0)
        read_failure(event, test, reader->output->test_case->cwd);
    else
        test->status = strcmp(word, "ignored") == 0 ? TEST_SKIPPED : TEST_PASSED;
    return true;
}

/* Returns false if the event does not fit those before it. */
static bool read_event(Reader *reader, const json_t *event) {
    const char *type = field_text(event, "type");
    const char *word = field_text(event, "event");
    if (g_strcmp0(type, "bench") == 0)
        return !reader->is_over && read_test_event(reader, event, "ok");
    if (word && g_strcmp0(type, "suite") == 0)
        return !reader->is_over && read_suite_event(reader, event, word);
    if (word && g_strcmp0(type, "test") == 0)
        return !reader->is_over && read_test_event(reader, event, word);
    return true;
}

/* Tests run in threads of one process, so several may be running when it dies. */
static void find_crashed_test(const TestOutput *output, TestReport *report) {
    TestResult *crashed = NULL;
    FOR_EACH (TestResult, test, report->results) {
        if (test->status != TEST_NO_RESULT)
            continue;
        g_autofree char *thread = g_strdup_printf("\nthread '%s' ", test->name);
        bool is_it = output->failure->errors && strstr(output->failure->errors, thread);
        FOR_EACH (const Frame, frame, output->failure->frames)
            is_it = is_it || is_frame_of(frame, test);
        crashed = is_it ? test : crashed;
    }
    if (!crashed)
        return;
    test_report_blame(report, crashed, output->failure);
    mark_test_frames(crashed, output->test_case->cwd);
}

static bool read_results(const TestOutput *output, TestReport *report) {
    Reader reader = {output, report, .announced = -1};
    /* An event ends its line, but may follow a test's unfinished line. */
    for (const char *at = output->output; (at = strstr(at, EVENT_START)); at += strcspn(at, "\n")) {
        g_autoptr(json_t) event = json_loadb(at, strcspn(at, "\n"), JSON_ALLOW_NUL, NULL);
        if (event && !read_event(&reader, event))
            return test_report_refuse(report, "the events of the test harness contradict each "
                                              "other; a test may have printed some");
    }
    report->is_complete = reader.is_over && reader.ended == reader.announced;
    if (output->failure && !reader.is_over)
        find_crashed_test(output, report);
    return reader.announced >= 0;
}

const TestFramework cargo_test_framework = {
    .name = "cargo-test",
    .task_runners = "cargo ",
    .task_names = "test ",
    .ask_for_results = ask_for_results,
    .read_results = read_results,
    .test_files = PATTERN("test", "(?:\\A|/)(?:tests|[^/]*_tests?)\\.rs\\z"),
    .test_extensions = "rs ",
    /* With the attributes before it. Code under cfg(any(test, ...)) is built for others too. */
    .test_definition =
        PATTERN("test", "(?:#\\[[^\\]]*+\\]\\s*+)*#\\[\\s*(?:(?:\\w+::)*(?:rs)?test\\b|"
                        "cfg\\(\\s*(?:all\\((?:[^\\]()]*,)?\\s*)?test\\b)"),
    .has_marked_tests = true,
};
