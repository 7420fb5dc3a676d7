/* Writes the checks of one test in test.sh. They come as near to check/responses.c as a script can,
 * which sees only an exit status, the output and the files. */
#include "share/checkout/checkout_parts.h"

#include <sys/wait.h>

static bool is_guard(const Checkout *checkout, const BundleCase *bundle_case) {
    return g_ptr_array_find(checkout->bundle->suite->guards, bundle_case, NULL);
}

static bool is_same_command(const Case *a, const Case *b) {
    g_autofree char *one = case_command_key(a);
    g_autofree char *other = case_command_key(b);
    return strcmp(one, other) == 0;
}

/* A suite may end with an error although this test's own part of it passes. If another fault is the
 * reason, a response has that status. For a guard, the reason may also be a case. */
static void add_suite_status(GString *script, const Checkout *checkout,
                             const BundleCase *bundle_case) {
    g_autoptr(GPtrArray) all = suite_all_cases(checkout->bundle->suite);
    int64_t status = 0;
    bool has_case = false;
    FOR_EACH (const BundleCase, other, all) {
        if (!is_same_command(other->test_case, bundle_case->test_case))
            continue;
        has_case |= !is_guard(checkout, other);
        FOR_EACH (const Response, response, other->responses)
            status = response->side != SIDE_BUGGY && response->status ? response->status : status;
    }
    if (has_case && is_guard(checkout, bundle_case))
        g_string_append(script, "    others_may_fail\n");
    else if (status)
        g_string_append_printf(script, "    others_may_fail %" PRId64 "\n", status);
    else
        g_string_append(script, "    exits 0\n");
}

/* A runner may print only the last part of a name. Another test can share that part, so a guard,
 * which has many tests, goes by their whole names. */
static void add_suite_checks(GString *script, const Checkout *checkout,
                             const BundleCase *bundle_case) {
    static GRegex *last_part;
    GString *names = g_string_new(NULL);
    FOR_EACH (const char, name, bundle_case->test_case->failure->tests) {
        g_autofree char *valid = g_utf8_make_valid(name, -1);
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match(text_pattern(&last_part, "\\A[^ (]*[.:#](\\w+)(?:\\(\\))?\\z"), valid, 0,
                      &match);
        g_autofree char *part = g_match_info_matches(match) && !is_guard(checkout, bundle_case)
                                    ? g_match_info_fetch(match, 1)
                                    : NULL;
        g_string_append_printf(names, "%s\n", part ? part : name);
    }
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(names);
    g_autofree char *list = checkout_put_data(checkout, bytes, NULL);
    shell_add_line(script, checkout, "none_fails", list, NULL);
    add_suite_status(script, checkout, bundle_case);
}

/* Whether the output shows the recorded time, which a script cannot give the program again. */
static bool shows_time(const Case *test_case, GBytes *output) {
    static GRegex *time_of_day;
    if (!test_case->ambient || !test_case->ambient->readings)
        return false;
    g_autofree char *text =
        text_from_output(g_bytes_get_data(output, NULL), g_bytes_get_size(output));
    g_autofree char *started = text_time(ambient_started(test_case->ambient));
    started[strcspn(started, "T")] = '\0';
    return strstr(text, started) ||
           text_matches(&time_of_day, "\\d:\\d\\d:\\d\\d|\\b[12]\\d{9}(?:\\d{3})?\\b", text);
}

static void add_response(GString *text, const Checkout *checkout, const Case *test_case,
                         const Response *response) {
    /* Which status stands for an error that was a crash is the choice of whoever fixes it. */
    if (response->status && failure_is_crash(test_case->failure)) {
        g_string_append(text, "exits_with_error");
        return;
    }
    g_string_append_printf(text, "exits %" PRId64, response->status);
    g_autoptr(GBytes) output =
        bundle_blob(checkout->bundle, response->output ?: test_case->expected);
    bool has_terminal = test_case->terminals & (1 << STDOUT_FILENO) || test_case->typed;
    if (output && (test_case->expected || (!has_terminal && !shows_time(test_case, output)))) {
        g_autofree char *name = checkout_put_data(checkout, output, NULL);
        shell_add_text(g_string_append(text, " && prints"), name);
    }
    FOR_EACH (const Member, file, response->files) {
        shell_add_word(g_string_append(text, " && writes"), checkout, file->name);
        shell_add_text(text, file->sha256);
    }
}

/* An uncaught exception ends with an error status too. So if the fix turns it into an error, the
 * two are told apart by the status, or else by words that only the crash has printed. */
static void add_crash_check(GString *script, const Checkout *checkout,
                            const BundleCase *bundle_case) {
    const Failure *own = bundle_case->test_case->failure;
    const Failure *failure = own->errors ? own : checkout->bundle->manifest->failure;
    int status = (int)own->status;
    if (!failure_is_crash(own) || !WIFEXITED(status) || WEXITSTATUS(status) == 0)
        return;
    g_autofree char *errors = g_strchomp(g_strdup(failure->errors ?: ""));
    const char *last_line = strrchr(errors, '\n') ? strrchr(errors, '\n') + 1 : errors;
    const char *sign =
        failure->title && strstr(errors, failure->title) ? failure->title : last_line;
    bool has_same_status = false;
    FOR_EACH (const Response, response, bundle_case->responses) {
        has_same_status |= response->status == WEXITSTATUS(status);
        sign = response->errors && strstr(response->errors, sign) ? last_line : sign;
    }
    if (!has_same_status) {
        g_string_append_printf(script, "    exits_other_than %d\n", WEXITSTATUS(status));
    } else if (*sign) {
        shell_add_text(g_string_append(script, "    does_not_report"), sign);
        g_string_append_c(script, '\n');
    }
}

void checkout_add_checks(GString *script, const Checkout *checkout, const BundleCase *bundle_case) {
    const Case *test_case = bundle_case->test_case;
    if (case_is_of_tests(test_case)) {
        add_suite_checks(script, checkout, bundle_case);
        return;
    }
    g_string_append(script, "    no_memory_error\n");
    if (!is_guard(checkout, bundle_case))
        add_crash_check(script, checkout, bundle_case);
    if (test_case->by_test_runner || (test_case->ambient && test_case->ambient->readings))
        g_string_append(script, "    ignore_durations\n");
    if (test_case->ambient && (test_case->ambient->values || test_case->ambient->pid))
        g_string_append(script, "    output_may_vary\n");
    g_autoptr(GPtrArray) ways = strings_new();
    if (case_is_test_run(test_case) && !test_case->expected)
        g_ptr_array_add(ways, g_strdup("exits 0"));
    FOR_EACH (const Response, response, bundle_case->responses) {
        g_autoptr(GString) way = g_string_new(NULL);
        add_response(way, checkout, test_case, response);
        strings_add_once(ways, way->str);
    }
    FOR_EACH (const char, way, ways)
        g_string_append_printf(script, "    if %s; then return 0; fi\n", way);
    g_string_append(script, ways->len ? "    return 1\n" : "    exits 0\n");
}
