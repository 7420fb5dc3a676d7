/* The Test Anything Protocol, up to version 14, which any program may print on stdout.
 *
 * A test is named by its description, or by its number if it has none. A subtest's name follows its
 * parent's, as in "parse > empty". tap_diagnostics.c reads what is said about a failure. */
#include "lang/framework.h"
#include "lang/tap_diagnostics.h"

enum {
    MAX_INDENT = 128,          /* which also bounds the depth of subtests */
    MAX_DIAGNOSTICS = 4 << 10, /* bytes for each test */
};

/* One line of "ok" or "not ok". */
typedef struct {
    size_t indent;
    int64_t number;
    char *description;
    TestStatus status;
    GString *diagnostics; /* of a failure */
    GPtrArray *subtests;  /* may be NULL */
} Point;

typedef struct {
    TestReport *report;
    GPtrArray *points;  /* those that have no parent so far */
    Point *last;        /* the failure that diagnostics belong to */
    char *early_error;  /* a diagnostic that belongs to the next point */
    size_t yaml_indent; /* of the open block of YAML, or 0 */
    bool follows_point;
    bool has_header; /* a version or a plan */
    bool has_bailed_out;
    bool is_malformed;
    /* Of the present plan. There are several if a script runs several programs. */
    bool has_plan_last;
    int64_t planned; /* -1 until it is known */
    int64_t count;
    GHashTable *numbers;
} Reader;

static void point_free(Point *point) {
    g_free(point->description);
    if (point->diagnostics)
        g_string_free(point->diagnostics, TRUE);
    g_clear_pointer(&point->subtests, g_ptr_array_unref);
    g_free(point);
}

static GPtrArray *points_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)point_free);
}

static void start_next_plan(Reader *reader) {
    reader->count = 0;
    reader->planned = -1;
    g_hash_table_remove_all(reader->numbers);
}

/* Takes the points at the end that are indented more than `indent`. NULL if there are none. */
static GPtrArray *take_deeper(Reader *reader, size_t indent) {
    GPtrArray *points = reader->points;
    guint first = points->len;
    while (first > 0 && ((const Point *)points->pdata[first - 1])->indent > indent)
        first--;
    GPtrArray *deeper = first < points->len ? points_new() : NULL;
    for (guint i = first; i < points->len; i++)
        g_ptr_array_add(deeper, points->pdata[i]);
    while (points->len > first)
        g_ptr_array_steal_index(points, points->len - 1);
    return deeper;
}

static void count_point(Reader *reader, Point *point) {
    if (point->number == 1 && reader->has_plan_last && reader->count == reader->planned)
        start_next_plan(reader);
    reader->count++;
    /* Something that a test has printed looks like a result. */
    reader->is_malformed |=
        point->number ? !g_hash_table_add(reader->numbers, GSIZE_TO_POINTER(point->number))
                      : reader->planned >= 0 && reader->count > reader->planned;
    point->number = point->number ? point->number : reader->count;
}

/* Returns the text up to a directive or a comment, and sets the status if it is SKIP or TODO. */
static char *read_description(const char *text, TestStatus *status) {
    GString *description = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        const char *word = *at == '#' ? at + 1 + strspn(at + 1, " ") : "";
        if (g_ascii_strncasecmp(word, "skip", 4) == 0 || g_ascii_strncasecmp(word, "todo", 4) == 0)
            *status = TEST_SKIPPED;
        if (*status == TEST_SKIPPED || str_after(word, "time="))
            break;
        at += *at == '\\' && (at[1] == '#' || at[1] == '\\');
        g_string_append_c(description, *at);
    }
    return g_strstrip(g_string_free(description, FALSE));
}

static bool read_point(Reader *reader, const char *text, size_t indent) {
    const char *rest = str_after(str_after(text, "not ") ?: text, "ok");
    if (!rest || (*rest && *rest != ' ') || indent > MAX_INDENT)
        return false;
    Point *point = g_new0(Point, 1);
    *point = (Point){.indent = indent, .status = *text == 'o' ? TEST_PASSED : TEST_FAILED};
    rest += strspn(rest, " ");
    size_t digits = strspn(rest, "0123456789");
    if (digits > 0 && (!rest[digits] || rest[digits] == ' ')) {
        point->number = MIN(g_ascii_strtoll(rest, NULL, 10), G_MAXINT32);
        rest += digits + strspn(rest + digits, " ");
    }
    point->description =
        read_description(rest + (rest[0] == '-' && (!rest[1] || rest[1] == ' ')), &point->status);
    /* Test2 opens a brace for subtests, and Criterion adds the duration. */
    static GRegex *ending;
    if (g_str_has_suffix(point->description, " {") || g_str_has_suffix(point->description, "s)"))
        report_rewrite(&point->description, &ending, " \\{\\z| ++\\(\\d++\\.\\d++s\\)\\z", "");
    point->subtests = take_deeper(reader, indent);
    point->diagnostics = point->status == TEST_FAILED ? g_string_new(reader->early_error) : NULL;
    string_replace(&reader->early_error, NULL);
    if (indent == 0)
        count_point(reader, point);
    g_ptr_array_add(reader->points, point);
    reader->last = point->diagnostics ? point : NULL;
    if (reader->points->len > TEST_REPORT_MAX_TESTS)
        test_report_refuse(reader->report, "there are more than %d tests", TEST_REPORT_MAX_TESTS);
    return true;
}

static void read_plan(Reader *reader, const char *count) {
    size_t digits = strspn(count, "0123456789");
    if (digits == 0 || (count[digits] && count[digits] != ' '))
        return;
    if (reader->planned >= 0) {
        reader->has_bailed_out |= reader->count != reader->planned;
        start_next_plan(reader);
    }
    reader->planned = MIN(g_ascii_strtoll(count, NULL, 10), G_MAXINT32);
    reader->has_plan_last = reader->count > 0;
    reader->has_header = true;
}

/* Test2 prints a parent first, and its subtests between braces. */
static void close_braces(Reader *reader, size_t indent) {
    GPtrArray *subtests = take_deeper(reader, indent);
    Point *parent = reader->points->len ? reader->points->pdata[reader->points->len - 1] : NULL;
    if (parent && parent->indent == indent && !parent->subtests)
        parent->subtests = subtests;
    else if (subtests)
        g_ptr_array_unref(subtests);
}

/* GLib prints a failed check before the result of its test: "# ERROR:t.c:12:function: message". */
static bool is_glib_error(const char *text) {
    static GRegex *error;
    return *text == '#' && strstr(text, "ERROR:") &&
           text_matches(&error, "\\A# (?:[\\w-]+:)?ERROR:[^\\s:]+:\\d+:", text);
}

static void add_diagnostic(const Reader *reader, const char *text) {
    if (reader->last && !is_glib_error(reader->last->diagnostics->str) &&
        reader->last->diagnostics->len + strlen(text) < MAX_DIAGNOSTICS)
        g_string_append_printf(reader->last->diagnostics, "%s\n", text);
}

static void read_line(Reader *reader, const char *line) {
    size_t indent = strspn(line, " ");
    const char *text = line + indent;
    bool follows_point = reader->follows_point;
    reader->follows_point = false;
    if (reader->yaml_indent > 0 && (indent >= reader->yaml_indent || !*text)) {
        bool is_end = indent == reader->yaml_indent && strcmp(text, "...") == 0;
        add_diagnostic(reader, *text && !is_end ? line + reader->yaml_indent : "");
        reader->yaml_indent = is_end ? 0 : reader->yaml_indent;
        reader->last = is_end ? NULL : reader->last;
        return;
    }
    reader->yaml_indent = follows_point && strcmp(text, "---") == 0 ? indent : 0;
    if (read_point(reader, text, indent))
        reader->follows_point = true;
    else if (str_after(text, "# Subtest") || str_after(text, "# Looks like"))
        reader->last = NULL;
    else if (is_glib_error(text))
        reader->early_error = reader->early_error ?: g_strndup(text, MAX_DIAGNOSTICS);
    else if (*text == '#')
        add_diagnostic(reader, text);
    else if (g_ascii_strncasecmp(text, "Bail out!", strlen("Bail out!")) == 0)
        reader->has_bailed_out = true;
    else if (strcmp(text, "}") == 0)
        close_braces(reader, indent);
    else if (str_after(line, "1.."))
        read_plan(reader, line + strlen("1.."));
    else
        reader->has_header |= str_after(line, "TAP version ") != NULL;
}

static bool has_failed_subtest(const Point *point) {
    for (guint i = 0; point->subtests && i < point->subtests->len; i++)
        if (((const Point *)point->subtests->pdata[i])->status == TEST_FAILED)
            return true;
    return false;
}

static void add_result(TestReport *report, const char *name, const Point *point,
                       TapErrors *errors) {
    TestResult *namesake = test_report_find(report, name);
    TestResult *result = test_report_add(report, name);
    result->is_known_by_position = namesake || !*point->description;
    if (namesake)
        namesake->is_known_by_position = true;
    result->status =
        has_failed_subtest(point) && point->status == TEST_FAILED ? TEST_NO_RESULT : point->status;
    Failure *failure = result->status == TEST_FAILED ? test_result_fail(result) : NULL;
    if (failure)
        tap_describe_failure(failure, point->diagnostics->str, errors, point->description);
}

/* A parent that fails for its subtests is no failure of its own. One that does not fail has excused
 * them. */
static void add_results(TestReport *report, const GPtrArray *points, const char *prefix,
                        bool is_excused, TapErrors *errors) {
    FOR_EACH (Point, point, points) {
        if (report->problem || (!*prefix && point->indent > 0))
            continue;
        if (is_excused && point->status == TEST_FAILED)
            point->status = TEST_SKIPPED;
        g_autofree char *name =
            *point->description
                ? g_strdup_printf("%s%.*s", prefix, TEST_REPORT_MAX_NAME, point->description)
                : g_strdup_printf("%stest %" PRId64, prefix,
                                  point->number ? point->number : point_index + 1);
        g_autofree char *inner = g_strdup_printf("%.*s > ", TEST_REPORT_MAX_NAME, name);
        if (point->subtests)
            add_results(report, point->subtests, inner, point->status != TEST_FAILED, errors);
        /* In a run that was cut short, a test without a result would be blamed for that. */
        if (report->is_complete || !has_failed_subtest(point))
            add_result(report, name, point, errors);
    }
}

/* GLib prints "not ok /name - message", bails out and aborts. The crash tells more than that line,
 * so the test is left to get the failure of the process. */
static void leave_to_crash(const Reader *reader, const Failure *crash) {
    Point *point = reader->last;
    if (!point || !reader->has_bailed_out || !crash || !report_has_aborted(crash))
        return;
    point->status = TEST_NO_RESULT;
    if (point->description[0] == '/')
        point->description[strcspn(point->description, " ")] = '\0';
}

static bool read_results(const TestOutput *output, TestReport *report) {
    g_autoptr(GPtrArray) points = points_new();
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    Reader reader = {report, points, .planned = -1, .numbers = numbers};
    for (const char *at = output->output; *at && !reader.has_bailed_out && !report->problem;) {
        size_t length = strcspn(at, "\n");
        g_autofree char *line = g_strchomp(g_strndup(at, length));
        read_line(&reader, line);
        at += length + (at[length] != '\0');
    }
    g_free(reader.early_error);
    /* A suite that dies before a plan at its end still has numbered tests. */
    bool is_tap = reader.has_header
                      ? points->len > 0 || reader.planned == 0
                      : g_hash_table_size(numbers) > 0 && output->test_case->role == ROLE_TEST &&
                            (reader.has_bailed_out || !output->has_exited ||
                             (output->failure && failure_is_crash(output->failure)));
    if (!is_tap && !output->test_case->framework)
        return false;
    if (reader.is_malformed)
        return test_report_refuse(report, "its TAP has a test's number twice, or more tests than "
                                          "its plan");
    report->is_complete = !reader.has_bailed_out && reader.count == reader.planned;
    leave_to_crash(&reader, output->failure);
    g_autoptr(TapErrors) errors = tap_errors_read(output->errors);
    add_results(report, points, "", false, errors);
    const Tally *tally = test_report_add_tally(report, report->results->len);
    FOR_EACH (TestResult, result, report->results)
        if (result->failure && result->is_known_by_position)
            result->failure->tally = record_copy(&tally_schema, tally);
    return true;
}

const TestFramework tap_framework = {
    .name = "tap",
    .read_results = read_results,
};
