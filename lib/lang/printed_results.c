#include "lang/printed_results.h"

#include "lang/framework.h"

TestReport *printed_results_read(const TestOutput *output) {
    const TestFramework *const readers[] = {&tap_framework, &home_made_framework};
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        g_autoptr(TestReport) report = test_report_new();
        const char *wanted = output->test_case->framework;
        if ((!wanted || strcmp(wanted, readers[i]->name) == 0) &&
            (readers[i]->read_results(output, report) || report->problem))
            return g_steal_pointer(&report);
    }
    return NULL;
}

static bool is_in_word(char letter) {
    return g_ascii_isalnum(letter) || letter == '_';
}

static GHashTable *words_of(const char *text) {
    GHashTable *words = table_new(NULL);
    while (*text) {
        size_t length = 0;
        while (is_in_word(text[length]))
            length++;
        if (length > 0)
            g_hash_table_add(words, g_strndup(text, length));
        text += MAX(length, 1);
    }
    return words;
}

/* A framework spells a name for people in its own way, but always with its last word. Parameters do
 * not count. Returns "" if there is none. */
static char *last_word(const char *name) {
    const char *end = name + strcspn(name, "[(");
    while (end > name && !is_in_word(end[-1]))
        end--;
    const char *start = end;
    while (start > name && is_in_word(start[-1]))
        start--;
    return g_strndup(start, (gsize)(end - start));
}

typedef struct {
    const char *text;
    TestReport *report; /* as far as the text has results of a known form; may be NULL */
    GHashTable *words;
    /* The last words of the tests that are printed in full. Their other parameters would be too. */
    GHashTable *spelt_out;
} Printed;

static bool has_parameters(const TestResult *test) {
    return g_str_has_suffix(test->name, "]");
}

/* TEST_FAILED if the output names the test, and not as passing. TEST_NO_RESULT if it cannot tell.
 */
static TestStatus status_in(const Printed *printed, const TestResult *test) {
    const TestResult *listed =
        printed->report ? test_report_find(printed->report, test->name) : NULL;
    if (listed && listed->status != TEST_NO_RESULT)
        return listed->status;
    g_autofree char *word = last_word(test->name);
    if (!*word || test->is_setup)
        return TEST_NO_RESULT;
    bool is_named = has_parameters(test) && g_hash_table_contains(printed->spelt_out, word)
                        ? strstr(printed->text, test->name) != NULL
                        : g_hash_table_contains(printed->words, word);
    return is_named ? TEST_FAILED : TEST_PASSED;
}

GHashTable *printed_sandbox_failures(const Case *test_case, const TestReport *report) {
    if (!test_case->printed)
        return NULL;
    Case as_test = {.role = ROLE_TEST,
                    .fail_pattern = test_case->fail_pattern,
                    .pass_pattern = test_case->pass_pattern};
    g_autoptr(TestReport) listed = printed_results_read(&(TestOutput){.test_case = &as_test,
                                                                      .program = report->program,
                                                                      .output = test_case->printed,
                                                                      .errors = "",
                                                                      .has_exited = true});
    g_autoptr(GHashTable) words = words_of(test_case->printed);
    g_autoptr(GHashTable) spelt_out = table_new(NULL);
    FOR_EACH (const TestResult, test, report->results)
        if (test->status == TEST_FAILED && has_parameters(test) &&
            strstr(test_case->printed, test->name))
            g_hash_table_add(spelt_out, last_word(test->name));
    Printed printed = {test_case->printed, listed, words, spelt_out};
    g_autoptr(GHashTable) others = table_new(NULL);
    bool names_any = false;
    FOR_EACH (const TestResult, test, report->results) {
        TestStatus status =
            test->status == TEST_FAILED ? status_in(&printed, test) : TEST_NO_RESULT;
        names_any |= status == TEST_FAILED;
        if (status == TEST_PASSED || status == TEST_SKIPPED)
            set_add(others, test->name);
    }
    return names_any ? g_steal_pointer(&others) : NULL;
}
