/* Suites that print lines of FAIL and PASS: home-made ones, and those of small frameworks such as
 * Unity, greatest, minunit, munit, acutest and Check. suite_lines.h has the forms of the lines, and
 * model/tally.h tells what it means if a test is not printed.
 *
 * Any program may print such words, so they count only in one that is known to be a test. */
#include "lang/framework.h"
#include "lang/suite_lines.h"
#include "lang/test_program.h"

#include <sys/wait.h>

enum {
    MAX_LINE = 1000,     /* bytes; a longer line is cut */
    MAX_LOOKUPS = 5000,  /* of names in the program's bytes */
    MAX_CHECKS = 100000, /* that wait for their test */
};

typedef struct {
    const TestOutput *output;
    TestReport *report;
    GRegex *own[TEST_FAILED + 1]; /* by status: the project's patterns */
    SuiteCounts counts;           /* the highest of each */
    int64_t result_lines;
    int lookups;
    bool has_pass;
    bool has_summary;
    bool has_own_match;
    bool awaits_message; /* the last line was a check that has only a place */
    bool has_sought_source;
    char *source;           /* for a line number without a file; may be NULL */
    char *failing_summary;  /* a line that says that tests failed, and not which */
    const char *heading;    /* the last line, if that was of no known form */
    TestResult *last_named; /* the failed test that the next indented lines are about */
    GArray *checks;         /* of SuiteLine: those that belong to no test so far */
    guint first_open_check; /* those before it can no longer belong to a later test */
} Reader;

static bool is_in_program(Reader *reader, const char *text) {
    return ++reader->lookups <= MAX_LOOKUPS &&
           tally_program_has_name(reader->output->program, text);
}

static const char *file_of(Reader *reader, const SuiteLine *line) {
    if (line->file || line->line <= 0)
        return line->file;
    if (!reader->has_sought_source)
        reader->source = test_program_source(reader->output);
    reader->has_sought_source = true;
    return reader->source;
}

static void describe(Reader *reader, Failure *failure, const SuiteLine *line) {
    if (!failure->detail)
        failure->detail = g_strdup(line->message);
    if (failure->frames->len == 0 && file_of(reader, line))
        report_add_frame(failure, NULL, g_strdup(file_of(reader, line)), line->line)->in_test =
            true;
}

/* A name may be printed for each check, and again in a summary. One failure makes it fail. */
static TestResult *add_result(Reader *reader, const char *name, const SuiteLine *line) {
    TestResult *result = test_report_find(reader->report, name);
    reader->result_lines += line->status != TEST_SKIPPED && !(result && result->failure);
    result = result ? result : test_report_add(reader->report, name);
    if (line->status == TEST_FAILED) {
        test_result_fail(result);
        describe(reader, result->failure, line);
    } else if (result->status != TEST_FAILED) {
        result->status = line->status;
    }
    return result;
}

/* What follows a colon is taken for a message, unless the program has the whole text. */
static void split_off_message(Reader *reader, SuiteLine *line) {
    char *colon = line->may_have_message && line->name ? strstr(line->name, ": ") : NULL;
    if (!colon || colon == line->name || is_in_program(reader, line->name))
        return;
    string_replace(&line->message,
                   g_strconcat(colon + 2, line->message ? " " : NULL, line->message, NULL));
    *colon = '\0';
}

static void take_result(Reader *reader, SuiteLine *line) {
    split_off_message(reader, line);
    TestResult *result = add_result(reader, line->name, line);
    if (line->status == TEST_FAILED && reader->first_open_check < reader->checks->len) {
        describe(reader, result->failure,
                 &g_array_index(reader->checks, SuiteLine, reader->first_open_check));
        g_array_set_size(reader->checks, reader->first_open_check);
    }
    reader->first_open_check = reader->checks->len;
    reader->last_named = line->status == TEST_FAILED ? result : NULL;
    reader->has_pass |= line->status == TEST_PASSED;
    reader->has_summary &= result->status == TEST_FAILED && reader->counts.failed > 0;
}

static void take_counts(Reader *reader, const SuiteCounts *counts, const char *text) {
    SuiteCounts *most = &reader->counts;
    *most = (SuiteCounts){MAX(most->total, counts->total), MAX(most->passed, counts->passed),
                          MAX(most->failed, counts->failed), MAX(most->skipped, counts->skipped),
                          most->names_tests || counts->names_tests};
    /* A total alone may also be announced before the tests run. */
    reader->has_summary |= counts->failed >= 0 || counts->passed >= 0 || reader->result_lines > 0;
    if (counts->failed > 0)
        string_replace(&reader->failing_summary, g_strdup(text));
}

/* A word alone is the result of a test that was announced on the line before, or else that of the
 * whole suite. */
static void take_verdict(Reader *reader, const SuiteLine *line, const char *text) {
    static GRegex *announcement;
    g_autoptr(GMatchInfo) match =
        reader->heading && !strstr(text, "TESTS") && !strstr(text, "tests")
            ? report_search(&announcement, "",
                            "(?i)^\\W*(?:running(?: test)?|testing|test):? +(?!tests\\b|all\\b)"
                            "(\\S.*?)[\\s.:]*$",
                            reader->heading)
            : NULL;
    if (match) {
        g_auto(SuiteLine) named = {.status = line->status,
                                   .name = report_group(match, 1),
                                   .message = g_strdup(line->message)};
        take_result(reader, &named);
    } else if (line->status == TEST_FAILED && !reader->failing_summary) {
        reader->failing_summary = g_strdup(text);
    } else {
        reader->has_summary |= line->status == TEST_PASSED;
    }
}

/* minunit and CUnit put the place of a failure on an indented line after its test. */
static bool take_detail(Reader *reader, const char *text, const SuiteLine *line) {
    if (!reader->last_named || !g_ascii_isspace(text[0]) ||
        (line->kind != LINE_CHECK && line->kind != LINE_OTHER))
        return false;
    g_auto(SuiteLine) other = {0};
    if (line->kind == LINE_OTHER) {
        other.file = suite_text_place(text, &other.line);
        const char *rest = other.file ? strchr(strstr(text, other.file), ' ') : NULL;
        other.message = rest ? g_strdup(rest + strspn(rest, " -")) : NULL;
        if (text[0] == '\t' && !other.file) /* CppUTest */
            other.message = g_strdup(text + 1);
    }
    describe(reader, reader->last_named->failure, line->kind == LINE_CHECK ? line : &other);
    return line->kind == LINE_CHECK || other.file;
}

/* utest.h and Criterion put the message of a check on indented lines below its place. */
static bool continue_check(const Reader *reader, const char *text) {
    const char *rest = str_after(text, "[----]") ?: text;
    if (!reader->awaits_message || (*rest ? !g_ascii_isspace(*rest) : rest == text))
        return false;
    char **message = &g_array_index(reader->checks, SuiteLine, reader->checks->len - 1).message;
    rest += strspn(rest, " \t");
    if (*rest && (!*message || strlen(*message) < MAX_LINE))
        string_replace(message, *message ? g_strconcat(*message, " ", rest, NULL) : g_strdup(rest));
    return true;
}

/* The project's patterns take the place of the known forms, except for summaries. */
static SuiteLine read_line(Reader *reader, const char *text) {
    for (TestStatus status = TEST_FAILED; status >= TEST_PASSED; status--) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autoptr(GError) error = NULL;
        if (reader->own[status] &&
            g_regex_match_full(reader->own[status], text, -1, 0, 0, &match, &error)) {
            reader->has_own_match = true;
            return suite_line_from_match(match, status);
        }
        if (error)
            test_report_refuse(reader->report, "a pattern of [tests] is too costly: %s",
                               error->message);
    }
    SuiteLine line = suite_line_read(text);
    if ((line.kind == LINE_RESULT || line.kind == LINE_CHECK) && reader->own[TEST_FAILED] &&
        (line.status == TEST_FAILED || reader->own[TEST_PASSED]))
        line.kind = LINE_OTHER;
    return line;
}

static void take_line(Reader *reader, const char *text) {
    g_auto(SuiteLine) line = read_line(reader, text);
    if (line.kind == LINE_OTHER && continue_check(reader, text))
        return;
    reader->awaits_message = false;
    if (take_detail(reader, text, &line)) {
        reader->heading = NULL;
        return;
    }
    if (line.kind == LINE_RESULT) {
        take_result(reader, &line);
    } else if (line.kind == LINE_COUNTS) {
        take_counts(reader, &line.counts, text);
    } else if (line.kind == LINE_VERDICT) {
        take_verdict(reader, &line, text);
    } else if (line.kind == LINE_CHECK && reader->checks->len < MAX_CHECKS) {
        reader->awaits_message = !line.message;
        g_array_append_val(reader->checks, line);
        line = (SuiteLine){.kind = LINE_CHECK};
    }
    reader->heading = line.kind == LINE_OTHER ? text : NULL;
}

static void read_stream(Reader *reader, const char *stream) {
    g_autofree char *previous = NULL;
    while (*stream && !reader->report->problem) {
        size_t length = strcspn(stream, "\n");
        char *text = g_strchomp(g_utf8_make_valid(stream, (gssize)MIN(length, MAX_LINE)));
        take_line(reader, text);
        string_replace(&previous, text);
        stream += length + (stream[length] != '\0');
    }
    reader->heading = NULL;
    reader->last_named = NULL;
    reader->awaits_message = false;
    reader->first_open_check = reader->checks->len;
}

/* munit names its tests on stdout, and their checks on stderr. Without such tests, each check is a
 * test itself, known by its expression or else by its place. */
static void settle_checks(Reader *reader) {
    g_autoptr(GPtrArray) unplaced = g_ptr_array_new();
    FOR_EACH (TestResult, result, reader->report->results)
        if (result->failure && result->failure->frames->len == 0)
            g_ptr_array_add(unplaced, result->failure);
    for (guint i = 0; i < reader->checks->len; i++) {
        SuiteLine *check = &g_array_index(reader->checks, SuiteLine, i);
        if (unplaced->len == reader->checks->len)
            describe(reader, unplaced->pdata[i], check);
        if (unplaced->len > 0)
            continue;
        bool is_expression = check->message && is_in_program(reader, check->message);
        check->name = is_expression ? g_steal_pointer(&check->message)
                      : check->file ? g_strdup_printf("%s:%" PRId64, check->file, check->line)
                                    : g_strdup_printf("line %" PRId64, check->line);
        add_result(reader, check->name, check);
    }
}

static bool has_crashed(const TestOutput *output) {
    const Failure *failure = output->failure;
    return !output->has_exited ||
           (failure && failure_is_crash(failure) &&
            !(failure->title && g_str_has_prefix(failure->title, "LeakSanitizer")));
}

static int64_t count_ran(const Reader *reader) {
    const SuiteCounts *counts = &reader->counts;
    if (counts->passed >= 0 && (counts->failed >= 0 || counts->total < 0))
        return counts->passed + MAX(counts->failed, 0);
    if (counts->total >= 0)
        return MAX(counts->total - MAX(counts->skipped, 0), 0);
    return reader->has_pass ? reader->result_lines : 0;
}

static void add_unnamed(const Reader *reader) {
    const Case *test_case = reader->output->test_case;
    bool has_code = test_case->code && test_case->code->len > 0;
    test_result_fail(test_report_add(reader->report, TALLY_UNNAMED_TESTS))->detail =
        g_strdup_printf("%s printed \"%s\"", has_code ? path_name(case_program(test_case)) : "it",
                        g_strstrip(reader->failing_summary));
}

static void conclude(Reader *reader) {
    TestReport *report = reader->report;
    const Failure *own = reader->output->failure;
    /* The code under test may print the same words, and a suite's own count is more reliable. */
    if (reader->counts.failed == 0 && reader->has_summary && !reader->has_own_match)
        FOR_EACH (TestResult, result, report->results)
            if (result->failure) {
                g_clear_pointer(&result->failure, failure_free);
                result->status = TEST_NO_RESULT;
            }
    bool has_unnamed = reader->failing_summary && reader->counts.failed != 0 &&
                       !test_report_has_failed_test(report);
    /* A failing exit without names is a plain failure of the process. */
    if (has_unnamed && (!own || reader->output->test_case->framework))
        add_unnamed(reader);
    Tally *tally = test_report_add_tally(report, count_ran(reader));
    tally->has_summary = reader->has_summary;
    tally->needs_summary = reader->has_summary && (tally->ran > 0 || !own);
    report->omits_passes = true;
    report->program = reader->output->program ? g_bytes_ref(reader->output->program) : NULL;
    report->is_complete = !has_crashed(reader->output) &&
                          (!own || tally->failed > 0 || (reader->has_summary && !has_unnamed));
    FOR_EACH (TestResult, result, report->results) {
        if (!result->failure)
            continue;
        result->failure->tally = record_copy(&tally_schema, tally);
        result->failure->tally->has_name_in_program = is_in_program(reader, result->name);
    }
}

/* A check that prints its failure and then aborts is one failure, which the stack names better. */
static bool is_abort_with_message(const TestOutput *output, const TestReport *report) {
    return output->failure && report_has_aborted(output->failure) && report->tally->failed == 1;
}

/* A run that exits non-zero is a fault anyway, so several results are enough to tell its tests. */
static bool fails_with_results(const TestOutput *output, const TestReport *report) {
    guint count = 0;
    FOR_EACH (const TestResult, result, report->results)
        count += !result->is_setup;
    return count > 1 && output->failure && output->failure->kind == KIND_EXIT;
}

static bool read_results(const TestOutput *output, TestReport *report) {
    const Case *test_case = output->test_case;
    if (!test_case->framework && !test_case->fail_pattern && test_case->role == ROLE_TAKES_INPUT)
        return false;
    const char *patterns[] = {test_case->pass_pattern, test_case->fail_pattern};
    g_autoptr(GRegex) pass = patterns[0] ? g_regex_new(patterns[0], 0, 0, NULL) : NULL;
    g_autoptr(GRegex) fail = patterns[1] ? g_regex_new(patterns[1], 0, 0, NULL) : NULL;
    if ((patterns[0] && !pass) || (patterns[1] && !fail))
        return test_report_refuse(report, "a pattern of [tests] is no regular expression");
    g_autoptr(GArray) checks = g_array_new(FALSE, FALSE, sizeof(SuiteLine));
    g_array_set_clear_func(checks, (GDestroyNotify)suite_line_clear);
    Reader reader = {output, report, {NULL, pass, fail}, SUITE_NO_COUNTS, .checks = checks};
    read_stream(&reader, output->output);
    bool has_summary = reader.has_summary;
    read_stream(&reader, output->errors);
    reader.has_summary |= has_summary;
    settle_checks(&reader);
    conclude(&reader);
    g_free(reader.failing_summary);
    g_free(reader.source);
    bool is_test = test_case->role == ROLE_TEST || reader.has_own_match ||
                   (test_case->role == ROLE_TAKES_NOTHING &&
                    (reader.counts.names_tests || fails_with_results(output, report)));
    return test_case->framework ||
           (is_test && report->results->len > 0 && !is_abort_with_message(output, report));
}

const TestFramework home_made_framework = {
    .name = "home-made",
    .read_results = read_results,
};
