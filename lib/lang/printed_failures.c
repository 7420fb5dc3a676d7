#include "lang/printed_failures.h"

#include "lang/printed_results.h"

/* The lines by which frameworks tell people of a failed test. Group 1 has its name, in whatever way
 * the framework spells that, among other words. */
static const char FAILURE_LINE[] =
    "^(?:\\d+: )?[ \\t]*(?|" /* CTest numbers the lines */
    "(?:(?:--- )?FAIL(?:ED)?\\b|ERROR(?=: \\w+ \\(| \\S+::)|\\[ *FAIL(?:ED)? *\\]|✕|✖|×|●)(.*)|"
    "_{3,} (.*) _{3,}$|"
    "(?:\\d+\\) )?(?:Failure|Error):\\n(.*)|"
    "-{79}\\n(\\S.*)\\n(?:  .*\\n)*-{79}\\n(?:(?!-{79}).*\\n)*?.*: FAILED:|"
    "(.*?) (?:FAIL(?:ED)?\\b|<<< (?:FAILURE|ERROR)!|\\[X\\]|✘))";

static bool is_in_word(char letter) {
    return g_ascii_isalnum(letter) || letter == '_';
}

static bool has_whole(const char *text, const char *part) {
    for (const char *at = text; *part && (at = strstr(at, part)); at++)
        if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[strlen(part)]))
            return true;
    return false;
}

/* Returns the end of the name, without its file, class or group. */
static const char *short_name(const char *name) {
    bool has_titles = strstr(name, " > ") != NULL;
    const char *start = name;
    for (const char *at = name; *at && (has_titles || !strchr("[( ", *at)); at++)
        if (has_titles ? g_str_has_prefix(at, " > ") : strchr(":#.", *at) != NULL)
            start = at + (has_titles ? strlen(" > ") : 1);
    return start;
}

/* The test that a line names best: in full if any, and then by the most letters. */
typedef struct {
    const char *name;
    const char *found; /* the name or its end */
    bool has_passed;
} Match;

static void find_match(const char *line, const GPtrArray *names, bool have_passed, Match *best) {
    FOR_EACH (const char, name, names) {
        const char *found = has_whole(line, name) ? name : short_name(name);
        bool is_full = found == name;
        bool was_full = best->found && best->found == best->name;
        bool is_better =
            is_full != was_full ? is_full : !best->found || strlen(found) > strlen(best->found);
        if (is_better && has_whole(line, found))
            *best = (Match){name, found, have_passed};
    }
}

/* A test that holds other tests is printed as failing along with them. */
static bool holds_any(const char *outer, const GPtrArray *names) {
    FOR_EACH (const char, name, names) {
        const char *at = strstr(name, outer);
        const char *rest = at ? at + strlen(outer) : "";
        if (*rest == '/' || g_str_has_prefix(rest, " > "))
            return true;
    }
    return false;
}

static char *failure_lines(const char *printed) {
    static GRegex *failure_line;
    GString *lines = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(text_pattern(&failure_line, FAILURE_LINE), printed, 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *line = g_match_info_fetch(match, 1);
        g_string_append_printf(lines, "%s\n", line);
    }
    return g_string_free(lines, FALSE);
}

static void add_from_lines(const char *printed, const TestNames *replayed, GHashTable *found) {
    g_autofree char *text = failure_lines(printed);
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    FOR_EACH (char, name, replayed->passed)
        if (has_whole(text, short_name(name)))
            g_ptr_array_add(named, name);
    g_auto(GStrv) lines = g_strsplit(named->len > 0 ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        Match best = {0};
        find_match(*line, replayed->failed, false, &best);
        find_match(*line, replayed->skipped, false, &best);
        find_match(*line, named, true, &best);
        if (best.has_passed && !holds_any(best.found, replayed->failed))
            set_add(found, best.name);
    }
}

GPtrArray *printed_unrepeated_failures(const Case *test_case, const TestNames *replayed) {
    GPtrArray *names = strings_new();
    if (!test_case->printed)
        return names;
    g_autoptr(GHashTable) found = table_new(NULL);
    add_from_lines(test_case->printed, replayed, found);
    Case as_test = {.role = ROLE_TEST,
                    .fail_pattern = test_case->fail_pattern,
                    .pass_pattern = test_case->pass_pattern};
    g_autoptr(TestReport) listed = printed_results_read(&(TestOutput){
        .test_case = &as_test, .output = test_case->printed, .errors = "", .has_exited = true});
    FOR_EACH (const char, name, replayed->passed) {
        const TestResult *test = listed ? test_report_find(listed, name) : NULL;
        if (test && test->status != TEST_NO_RESULT
                ? test->status == TEST_FAILED && !holds_any(name, replayed->failed)
                : g_hash_table_contains(found, name))
            g_ptr_array_add(names, g_strdup(name));
    }
    return names;
}
