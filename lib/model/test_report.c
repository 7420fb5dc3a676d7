#include "model/test_report.h"

#include <sys/wait.h>

DEFINE_RECORD(TestNames, test_names, FIELD(TestNames, passed, TEXTS),
              FIELD(TestNames, failed, TEXTS), FIELD(TestNames, skipped, TEXTS),
              FIELD(TestNames, files, TEXTS));

static void test_result_free(TestResult *result) {
    g_free(result->name);
    g_free(result->file);
    failure_free(result->failure);
    g_free(result);
}

TestReport *test_report_new(void) {
    TestReport *report = g_atomic_rc_box_new(TestReport);
    *report =
        (TestReport){.results = g_ptr_array_new_with_free_func((GDestroyNotify)test_result_free),
                     .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                     .repeats = table_new(NULL)};
    return report;
}

TestReport *test_report_ref(TestReport *report) {
    return g_atomic_rc_box_acquire(report);
}

static void test_report_clear(TestReport *report) {
    g_hash_table_unref(report->by_name);
    g_hash_table_unref(report->repeats);
    g_ptr_array_unref(report->results);
    g_free(report->problem);
    tally_free(report->tally);
    g_clear_pointer(&report->program, g_bytes_unref);
}

void test_report_unref(TestReport *report) {
    g_atomic_rc_box_release_full(report, (GDestroyNotify)test_report_clear);
}

/* A parameter may put an object's address into the name, and that differs from run to run. */
static char *steady_name(const char *name) {
    static GRegex *address;
    g_autofree char *valid = g_utf8_make_valid(name, (gssize)strnlen(name, TEST_REPORT_MAX_NAME));
    return strstr(valid, " at 0x")
               ? g_regex_replace_literal(text_pattern(&address, " at 0x[0-9a-f]{6,}>"), valid, -1,
                                         0, ">", 0, NULL)
               : g_steal_pointer(&valid);
}

static char *unique_name(TestReport *report, const char *name) {
    g_autofree char *plain = steady_name(name);
    if (!test_report_find(report, plain))
        return g_steal_pointer(&plain);
    guint count = MAX(GPOINTER_TO_UINT(g_hash_table_lookup(report->repeats, plain)), 1);
    char *unique = NULL;
    do
        string_replace(&unique, g_strdup_printf("%s (%u)", plain, ++count));
    while (test_report_find(report, unique));
    g_hash_table_replace(report->repeats, g_steal_pointer(&plain), GUINT_TO_POINTER(count));
    return unique;
}

TestResult *test_report_add(TestReport *report, const char *name) {
    if (report->results->len >= TEST_REPORT_MAX_TESTS) {
        test_report_refuse(report, "there are more than %d tests", TEST_REPORT_MAX_TESTS);
        return report->results->pdata[0];
    }
    TestResult *result = g_new0(TestResult, 1);
    result->name = unique_name(report, name);
    g_ptr_array_add(report->results, result);
    g_hash_table_insert(report->by_name, result->name, result);
    return result;
}

TestResult *test_report_find(const TestReport *report, const char *name) {
    return g_hash_table_lookup(report->by_name, name);
}

Failure *test_result_fail(TestResult *result) {
    result->status = TEST_FAILED;
    if (result->failure)
        return NULL;
    result->failure = failure_new();
    result->failure->kind = KIND_ASSERTION;
    g_ptr_array_add(result->failure->tests, g_strdup(result->name));
    result->failure->status = W_EXITCODE(1, 0);
    return result->failure;
}

void test_report_blame(TestReport *report, TestResult *result, const Failure *failure) {
    report->has_blamed = true;
    result->status = TEST_FAILED;
    failure_free(result->failure);
    result->failure = record_copy(&failure_schema, failure);
}

Tally *test_report_add_tally(TestReport *report, int64_t ran) {
    Tally *tally = report->tally = tally_new();
    tally->ran = ran;
    FOR_EACH (const TestResult, result, report->results) {
        if (result->status != TEST_FAILED || ++tally->failed > TALLY_MAX_NAMES)
            continue;
        int64_t hash = g_str_hash(result->name);
        g_array_append_val(tally->failing, hash);
        if (tally->failed == 1 && result->failure->frames->len > 0) {
            const Frame *place = result->failure->frames->pdata[0];
            tally->file = place->file ? g_strdup(path_name(place->file)) : NULL;
            tally->line = place->line;
        }
    }
    if (tally->failed > TALLY_MAX_NAMES)
        g_array_set_size(tally->failing, 0);
    return tally;
}

bool test_report_refuse(TestReport *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!report->problem)
        report->problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return false;
}

void test_report_mask_names(TestReport *report, Mask *mask) {
    FOR_EACH (TestResult, result, report->results) {
        g_autofree char *masked = g_strdup(result->name);
        if (!mask_text(mask, MASK_OUTPUT, &masked) || strcmp(masked, result->name) == 0)
            continue;
        g_hash_table_remove(report->by_name, result->name);
        string_replace(&result->name, unique_name(report, masked));
        g_hash_table_insert(report->by_name, result->name, result);
        if (result->failure && result->failure->tests->len > 0)
            string_replace((char **)&result->failure->tests->pdata[0], g_strdup(result->name));
    }
}

bool test_report_has_failed_test(const TestReport *report) {
    for (guint i = 0; report && i < report->results->len; i++) {
        const TestResult *result = report->results->pdata[i];
        if (result->status == TEST_FAILED && strcmp(result->name, TEST_REPORT_OUTSIDE) != 0)
            return true;
    }
    return false;
}

/* A test that the report lacks has been removed, unless the run may not have got as far. */
static TestStatus status_of_absent(const TestReport *report, const char *name) {
    g_autofree char *outer = g_strdup(name);
    for (char *end;
         report->subtest_separator && (end = strrchr(outer, report->subtest_separator));) {
        *end = '\0';
        const TestResult *parent = test_report_find(report, g_strchomp(outer));
        if (parent && parent->status != TEST_PASSED && parent->status != TEST_SKIPPED)
            return TEST_NO_RESULT;
    }
    return report->is_complete ? TEST_SKIPPED : TEST_NO_RESULT;
}

/* `before` is the tally of the run in which the test failed, or NULL. */
static TestStatus status_of(const TestReport *report, const Tally *before, const char *name) {
    static const TestStatus unlisted[] = {[UNLISTED_UNKNOWN] = TEST_NO_RESULT,
                                          [UNLISTED_PASSES] = TEST_PASSED,
                                          [UNLISTED_REMOVED] = TEST_SKIPPED};
    const TestResult *result = test_report_find(report, name);
    const Tally *now = before ? report->tally : NULL;
    bool is_another_test = result && now && result->is_known_by_position &&
                           result->status == TEST_PASSED && now->ran < before->ran;
    if (result && !is_another_test)
        return result->status;
    if (now && !report->omits_passes && tally_may_be_unreached(before, now, name, report->program))
        return TEST_NO_RESULT;
    return now && report->omits_passes && report->is_complete
               ? unlisted[tally_judge_unlisted(before, now, name, report->program)]
               : status_of_absent(report, name);
}

TestStatus test_report_sum_up(const TestReport *report, const Failure *own,
                              const Failure **failure) {
    bool has[TEST_SKIPPED + 1] = {false};
    *failure = NULL;
    FOR_EACH (const char, name, own->tests) {
        const TestResult *result = test_report_find(report, name);
        has[status_of(report, own->tally, name)] = true;
        if (result && result->status == TEST_FAILED &&
            (!*failure || failure_likeness(own, result->failure) > failure_likeness(own, *failure)))
            *failure = result->failure;
    }
    has[TEST_PASSED] &= !(own->needs_each_test && has[TEST_SKIPPED]);
    return has[TEST_FAILED]      ? TEST_FAILED
           : has[TEST_NO_RESULT] ? TEST_NO_RESULT
           : has[TEST_PASSED]    ? TEST_PASSED
                                 : TEST_SKIPPED;
}

/* If the framework does not tell it, the stack of a failure may. */
static const char *defining_file(const TestResult *result) {
    const char *outermost = NULL;
    for (guint i = 0; !result->file && result->failure && i < result->failure->frames->len; i++) {
        const Frame *frame = result->failure->frames->pdata[i];
        outermost = frame->in_test && frame->file ? frame->file : outermost;
    }
    return result->file ? result->file : outermost;
}

TestNames *test_report_names(const TestReport *report) {
    TestNames *names = test_names_new();
    GPtrArray *lists[] = {[TEST_PASSED] = names->passed,
                          [TEST_FAILED] = names->failed,
                          [TEST_SKIPPED] = names->skipped};
    FOR_EACH (const TestResult, result, report->results)
        if (result->status == TEST_FAILED || (lists[result->status] && !result->is_setup))
            g_ptr_array_add(lists[result->status], g_strdup(result->name));
    g_autoptr(GHashTable) files = table_new(NULL);
    FOR_EACH (const TestResult, result, report->results)
        if (!result->is_setup && defining_file(result))
            set_add(files, defining_file(result));
    g_autoptr(GPtrArray) sorted = table_sorted_keys(files);
    strings_add_all(names->files, sorted);
    return names;
}
