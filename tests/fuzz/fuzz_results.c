/* Fuzzes the readers of tests' results.
 *
 * An input starts with a line "FRAMEWORK FILE". The rest is what a failing run of that framework
 * has written to stdout, to stderr, and to that file of SANDBOX_TEST_FOLDER. The folder `results`
 * has the seeds. With AFID_FUZZ_SOUND set, each input must have a failed test.
 *
 * If the first line is "source FILE", the rest is searched for tests as a source of that name. */
#include "base/failure_words.h"
#include "base/sandbox_paths.h"
#include "lang/lang.h"
#include "lang/test_parts.h"
#include "lang/test_results.h"

#include <sys/wait.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_report(const TestReport *report, const Case *test_case) {
    g_assert_true(!report->problem || report->results->len == 0);
    FOR_EACH (const TestResult, result, report->results) {
        g_assert_true(test_report_find(report, result->name) == result);
        g_assert_true((result->status == TEST_FAILED) == (result->failure != NULL));
        if (!result->failure)
            continue;
        FOR_EACH (Frame, frame, result->failure->frames)
            frame->own = true;
        g_free(failure_signature(result->failure, "checks", test_case->argv));
        g_free(failure_summary(result->failure, "checks"));
    }
    test_names_free(test_report_names(report));
}

static void check_source(const char *path, const uint8_t *data, size_t size) {
    g_autoptr(GBytes) source = g_bytes_new(data, size);
    g_autoptr(GBytes) half = g_bytes_new(data, size / 2);
    g_autoptr(GBytes) same = test_parts_mix(path, source, source);
    g_assert_true(g_bytes_equal(source, same));
    g_bytes_unref(test_parts_mix(path, half, source));
    g_assert_true(!getenv("AFID_FUZZ_SOUND") || test_parts_compare(path, NULL, source).tests);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *newline = memchr(data, '\n', size);
    if (!newline)
        return -1;
    g_autofree char *header = g_strndup((const char *)data, (gsize)(newline - data));
    g_auto(GStrv) words = g_strsplit(header, " ", 2);
    if (g_strv_length(words) != 2)
        return -1;
    size -= (size_t)(newline + 1 - data);
    if (strcmp(words[0], "source") == 0) {
        check_source(words[1], newline + 1, size);
        return 0;
    }
    output_mentions_failure((const char *)newline + 1, size);
    g_autofree char *text = text_from_output((const char *)newline + 1, size);
    g_autoptr(GHashTable) files = table_new((GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(files, g_strconcat(SANDBOX_TEST_FOLDER "/", words[1], NULL),
                        g_bytes_new(newline + 1, size));
    g_autoptr(Case) test_case = case_new();
    test_case->framework = g_strdup(words[0]);
    test_case->cwd = g_strdup("/project");
    g_ptr_array_add(test_case->argv, g_strdup("checks"));
    Code *code = code_new();
    code->path = g_strdup("/project/checks");
    g_ptr_array_add(test_case->code, code);
    test_case->failure = failure_new();
    test_case->failure->kind = KIND_EXIT;
    test_case->failure->status = W_EXITCODE(1, 0);
    g_autoptr(TestReport) report = test_results_read(&(TestOutput){.test_case = test_case,
                                                                   .output = text,
                                                                   .errors = text,
                                                                   .failure = test_case->failure,
                                                                   .has_exited = true,
                                                                   .files = files},
                                                     NULL);
    if (report)
        check_report(report, test_case);
    g_assert_true(!getenv("AFID_FUZZ_SOUND") || test_report_has_failed_test(report));
    return 0;
}
