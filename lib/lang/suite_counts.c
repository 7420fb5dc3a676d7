/* Reads the summaries of suites, such as "3 tests, 1 failed" and "Failed: 1". */
#include "lang/suite_lines.h"

#include "lang/report.h"

#define COUNTED "(?:unit )?(?:tests?|cases?|checks?|assertions?|conditions?)(?:\\(s\\))?"
#define OUTCOME                                                                                    \
    "(?<word>fail(?:ed|ures?|s|ing)?|errors?|pass(?:ed|es|ing)?|ok|succe\\w+|skip(?:ped)?|"        \
    "ignored|total|run|ran|tests?)\\b"

static void add_count(SuiteCounts *counts, const GMatchInfo *match) {
    g_autofree char *found = report_named_group(match, "word");
    g_autofree char *word = g_ascii_strdown(found, -1);
    int64_t *slot = strchr("fe", word[0])                            ? &counts->failed
                    : strchr("po", word[0]) || str_after(word, "su") ? &counts->passed
                    : strchr("si", word[0])                          ? &counts->skipped
                                                                     : &counts->total;
    int64_t number = report_named_number(match, "count");
    /* Failures and errors add up. */
    *slot = slot == &counts->failed ? MAX(*slot, 0) + number : MAX(*slot, number);
    if (report_named_number(match, "of") > 0)
        counts->total = report_named_number(match, "of");
}

/* Reads the counts in one of the two orders, and returns what is left of the line. */
static char *take_counts(const char *text, Pattern *pattern, SuiteCounts *counts, int *found) {
    g_autoptr(GMatchInfo) match = pattern_search(pattern, text);
    char *rest = g_strdup(text);
    if (!match)
        return rest;
    for (; g_match_info_matches(match); g_match_info_next(match, NULL), ++*found)
        add_count(counts, match);
    pattern_remove(pattern, &rest);
    return rest;
}

bool suite_counts_read(const char *text, SuiteCounts *counts) {
    static Pattern word_first = {"",
                                 "(?i)\\b" OUTCOME "(?: " COUNTED
                                 ")?(?: *[:=] *|(?<![ts]t) +)(?<count>\\d++)"
                                 "(?:(?: of |/)(?<of>\\d++))?(?![\\w.:]\\w|:| - )",
                                 NULL};
    static Pattern number_first = {
        "",
        "(?i)(?<![\\w.:#-]|test |case )(?<count>\\d++)(?:(?: of | out of |/)(?<of>\\d++))?"
        "(?: \\(\\d+%\\))? +(?:" COUNTED " )?(?:have |has )?" OUTCOME "(?! *[:=] *\\d)",
        NULL};
    static GRegex *leads_with_word;
    static GRegex *filler;
    static GRegex *tests;
    if (!strpbrk(text, "0123456789"))
        return false;
    static GRegex *cunit;
    g_autoptr(GMatchInfo) row =
        report_search(&cunit, " tests ", "^ +tests +(\\d+) +\\d+ +(\\d+) +(\\d+) +(\\d+)$", text);
    if (row) { /* of CUnit's table: total, ran, passed, failed and inactive */
        *counts = (SuiteCounts){report_number(row, 1), report_number(row, 2), report_number(row, 3),
                                report_number(row, 4), true};
        return true;
    }
    int found = 0;
    /* In "passed 3 failed 0", the 3 is not the count of failures. */
    bool is_word_first =
        text_matches(&leads_with_word, "(?i)^\\D*\\b" OUTCOME " +\\d+ +[a-z]+ +\\d+$", text);
    g_autofree char *part =
        take_counts(text, is_word_first ? &word_first : &number_first, counts, &found);
    g_autofree char *rest =
        take_counts(part, is_word_first ? &number_first : &word_first, counts, &found);
    counts->names_tests = text_matches(&tests, "(?i)\\b(?:tests?|assertions?)\\b", text);
    /* With only one count, nothing may be left that could be the name of a test. */
    return found > 1 ||
           (found == 1 &&
            text_matches(&filler,
                         "(?i)^(?:[\\W\\d]|\\b(?:" COUNTED "|summary|results?|total|all|some|unit|"
                         "listed|below|ran|run|number|of|out|in|have|with|failed|passed|ok|ticks|"
                         "sec|seconds)\\b|m?s\\b)*+$",
                         rest));
}
