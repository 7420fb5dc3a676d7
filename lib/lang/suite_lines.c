#include "lang/suite_lines.h"

#include "lang/report.h"

#define FILE_NAME "(?<![\\w./+-])[\\w./+-]+\\.[A-Za-z]\\w{0,3}"
#define PLACE_FIRST "(?<file>" FILE_NAME ")[:(](?<line>\\d+)(?::\\d+)?\\)?:?"
#define PLACE                                                                                      \
    "(?:\\b(?:at|in) )?(?<file>" FILE_NAME ")(?::|,? line |:\\w+\\(\\) at line )(?<line>\\d+)"     \
    "(?::\\d+)?"
#define LINE_ALONE                                                                                 \
    "(?|[(\\[](?:at )?[lL]ine (\\d+)[)\\]]|\\b(?:at|on) line (\\d+)|^[lL]ine (\\d+)(?=:|$))"
/* ERROR is also a level in logs, so it counts only after a name. */
#define WORDS "FAIL(?:ED|URE)?|PASS(?:ED)?|OK|SKIP(?:PED)?|IGNORED?|XFAIL|TODO"
#define STATUS "(?<status>" WORDS ")\\b"
#define STATUS_IN_ANY_CASE "(?<status>(?i:" WORDS "|ERROR|SUCCESS|not ok))\\b"
#define MESSAGE "(?:[\\s:!.,-]+(?<message>.*))?$"
#define FAILURE_MARKS "✗|✘|✖|❌"
#define PASS_MARKS "✓|✔|✅"

/* The first that matches counts. A form without a name is a LINE_CHECK or a LINE_VERDICT. */
static Pattern forms[] = {
    /* Unity: "t.c:12:test_add:FAIL: Expected 4", after the dots of earlier tests */
    {":",
     "^(?:[.!]++(?!/))?(?<file>[^\\s:]+):(?<line>\\d+):(?<name>[^:\\s][^:]*):"
     "(?<status>PASS|FAIL|IGNORE)" MESSAGE,
     NULL},
    /* Its verbose fixtures: "TEST(Group, Add)t.c:12::FAIL: Expected 4" */
    {"TEST(", "^(?<name>TEST\\(.*?\\))(?<file>[^\\s:]+):(?<line>\\d+)::" STATUS MESSAGE, NULL},
    /* Check: "t.c:12:F:Core:test_add:0: Assertion failed" */
    {":", "^" PLACE_FIRST "(?<status>[PFE]):[^:]*:(?<name>[^:]+):\\d+:" MESSAGE, NULL},
    /* CUnit: "Suite sum, Test add had failures:" */
    {"had failures", "^Suite .*?, Test (?<name>.+) had (?<status>fail)ures:$", NULL},
    /* CppUTest: "t.cc:12: error: Failure in TEST(Sum, Add)" */
    {"Failure in ",
     "^\\.*" PLACE_FIRST "(?: error:)? (?<status>Failure) in (?<name>\\w*TEST\\(.*\\))$", NULL},
    /* doctest: "t.cc:12: ERROR: CHECK( a == b ) is NOT correct!" */
    {"NOT correct",
     "^" PLACE_FIRST " (?:FATAL )?(?<status>ERROR): \\w+\\( (?<message>.*) \\) is NOT", NULL},
    /* "t.c:12: FAIL: a == b" and "t.c:12: test_add: FAILED" */
    {"", "^\\s*" PLACE_FIRST "\\s*(?:(?<name>\\w+)(?:\\(\\))?:\\s*)?\\[?" STATUS "\\]?" MESSAGE,
     NULL},
    /* "t.c:12: check failed: a == b", and acutest's "t.c:12: a == b... failed" */
    {"",
     "^\\s*(?:Error: |\\[-+\\] )?" PLACE_FIRST
     "\\s*(?|(?<status>Failure)$|(?i:(?:check|assert\\w*|test|expect\\w*) )"
     "(?<status>(?i:failed))[:\\s]*(?<message>.*)|(?=.*?\\.\\.\\. (?<status>failed))"
     "(?<message>.*?)\\.\\.\\. )",
     NULL},
    /* "FAIL", "ALL TESTS PASSED" and "Some tests failed!" */
    {"",
     "^(?:\\[doctest\\])?\\W*(?i:(?:(?:overall|final|test) )?(?:result|status): *|success: *)?"
     "(?i:(?:all|some|one or more) (?:\\d+ |unit )?(?:\\w+ )?(?:have |are |were )?|tests )?"
     "(?<status>(?i:FAIL(?:ED|URE)?|PASS(?:ED)?|OK|SUCCESS(?:FUL)?|SUCCEEDED|GOOD|DONE))"
     "[\\W\\d]*$",
     NULL},
    /* "FAIL: add", greatest's "FAIL add: a != b (t.c:12)", "[  FAILED  ] add" and "not ok add" */
    {"",
     "^[\\s*=-]*(?:(?:" FAILURE_MARKS "|" PASS_MARKS ")\\s*)?(?:(?i:test) )?(?|\\[\\s*" STATUS
     "\\s*\\]|" STATUS "|\\[(?<status>(?i:fail|pass)(?:ed)?|ok)\\]|(?<status>not ok|ok)(?= )|"
     "(?<status>(?i:fail(?:ed)?|pass(?:ed)?))(?=:))(?<colon>:)?[\\s:!-]*(?<text>\\S.*)$",
     NULL},
    /* munit's "/add [ FAIL ] [ 0.01 / 0.01 CPU ]", and acutest's "Test add... [ FAILED ]" */
    {"[", "^(?<name>.*?[^\\s.:])[\\s.:]*+\\[\\s*" STATUS_IN_ANY_CASE "\\s*\\](?<message>.*)$",
     NULL},
    /* "add ... FAILED" and "add ... ok" */
    {"..", "^(?<name>.*?[^\\s.])\\s*+\\.{2,}+\\s*" STATUS_IN_ANY_CASE MESSAGE, NULL},
    {"Test interrupted", "^(?<name>.*?)\\.\\.\\.\\s*(?<message>Test (?<status>interrupted).*)$",
     NULL},
    /* "add: FAIL", "add - FAILED (got 3)" and "add PASSED [ 50%]" */
    {"",
     "^(?<name>.*?[^\\s:=>-])[\\s:=>-]++" STATUS "(?:[!.]*$|\\s*(?<message>[:(\\[,-].*|at .*)$)",
     NULL},
    /* "add: ok", "Test add failed", and minunit's "add failed:" */
    {": ", "^(?<name>[^:]+): +(?<status>(?i:fail(?:ed)?|pass(?:ed)?|ok))$", NULL},
    {"", "^\\s*(?<name>(?i:test) \\S+|\\w*(?i:test)\\w*) (?<status>failed|passed)" MESSAGE, NULL},
    {" failed:", "^(?<name>\\w+) (?<status>failed):$", NULL},
    {"\xe2", "^\\s*(?<status>" FAILURE_MARKS "|" PASS_MARKS ")\\s*(?<text>\\S.*)$", NULL},
};

void suite_line_clear(SuiteLine *line) {
    g_free(line->name);
    g_free(line->message);
    g_free(line->file);
}

char *suite_text_place(const char *text, int64_t *line) {
    static GRegex *place;
    g_autoptr(GMatchInfo) match = report_search(&place, ".", PLACE, text);
    *line = match ? report_named_number(match, "line") : 0;
    return match ? report_named_group(match, "file") : NULL;
}

static TestStatus status_of(const char *word) {
    static GRegex *failed;
    static GRegex *skipped;
    return text_matches(&failed, "(?i)^(?:f|e|not|interrupted|" FAILURE_MARKS ")", word)
               ? TEST_FAILED
           : text_matches(&skipped, "(?i)^(?:skip|ignore|xfail|todo)", word) ? TEST_SKIPPED
                                                                             : TEST_PASSED;
}

/* Takes the place and any duration out of a name or a message. */
static void take_place(SuiteLine *line, char **text) {
    static GRegex *noise;
    static GRegex *edges;
    static GRegex *number;
    if (!*text)
        return;
    if (!line->file && line->line == 0)
        line->file = suite_text_place(*text, &line->line);
    g_autoptr(GMatchInfo) bare =
        line->line == 0 ? report_search(&number, "ine ", LINE_ALONE, *text) : NULL;
    if (bare)
        line->line = report_number(bare, 1);
    report_rewrite(text, &noise,
                   " ?(?:[(\\[]?" PLACE
                   "[)\\]]?|[(\\[][\\d ,./]++(?:ticks, [\\d.]+ sec|[mnuµ]?s|sec|CPU|%) "
                   "?[)\\]]|" LINE_ALONE ")",
                   "");
    report_rewrite(text, &edges, "^[\\s:,!-]+|[\\s:,]+$", "");
    if (!**text)
        string_replace(text, NULL);
}

/* Moves what follows the first match of the pattern from the name to the message. */
static void split_name(SuiteLine *line, Pattern *pattern) {
    g_autoptr(GMatchInfo) match = line->name ? pattern_search(pattern, line->name) : NULL;
    int start = 0;
    if (!match || !g_match_info_fetch_pos(match, 0, &start, NULL))
        return;
    string_replace(&line->message, g_strconcat(report_rest(match), line->message ? " " : NULL,
                                               line->message, NULL));
    string_replace(&line->name, start > 0 ? g_strndup(line->name, (gsize)start) : NULL);
}

/* Leaves out of the name what changes from run to run, or when another test is added. */
static void tidy(SuiteLine *line) {
    static GRegex *prefix;
    static Pattern values = {"", "(?i)(?:^|[\\s:,;(-]++)(?=(?:expected|got|wanted|actual)\\b:? )",
                             NULL};
    take_place(line, &line->name);
    take_place(line, &line->message);
    if (line->name)
        report_rewrite(&line->name, &prefix,
                       "^(?:(?:Running (?:test:? )?|Testing |Test:? |TEST:? )++(?!#?\\d+$))?"
                       "(?:[#\\[]?\\d+(?:/\\d+)?[\\].:)]? ++(?:- )?)?(?=\\S)",
                       "");
    if (line->status == TEST_FAILED)
        split_name(line, &values);
    if (line->kind == LINE_RESULT && !line->name)
        line->kind = line->file || line->line > 0 ? LINE_CHECK : LINE_VERDICT;
}

static SuiteLine fields_of(const GMatchInfo *match, TestStatus status) {
    return (SuiteLine){.kind = LINE_RESULT,
                       .status = status,
                       .name = report_named_group(match, "name"),
                       .message = report_named_group(match, "message"),
                       .file = report_named_group(match, "file"),
                       .line = report_named_number(match, "line")};
}

SuiteLine suite_line_from_match(const GMatchInfo *match, TestStatus status) {
    SuiteLine line = fields_of(match, status);
    if (!line.name && !line.file && !line.message)
        line.name = report_group(match, 1);
    if (!line.name && !line.file)
        line.name = g_strstrip(g_strdup(g_match_info_get_string(match)));
    line.kind = line.name ? LINE_RESULT : status == TEST_FAILED ? LINE_CHECK : LINE_OTHER;
    return line;
}

static SuiteLine read_form(const GMatchInfo *match) {
    static Pattern separator = {"", ": +| - ", NULL};
    g_autofree char *word = report_named_group(match, "status");
    SuiteLine line = fields_of(match, status_of(word));
    char *text = report_named_group(match, "text");
    if (text) {
        g_autofree char *colon = report_named_group(match, "colon");
        line.name = text;
        take_place(&line, &line.name);
        /* In "FAIL add: wrong sum" a message follows. In "FAIL: parse: empty" it may not. */
        if (!colon && line.status != TEST_PASSED && strcmp(word, "not ok") != 0)
            split_name(&line, &separator);
        line.may_have_message = line.status == TEST_FAILED && line.name;
    }
    tidy(&line);
    if (line.kind == LINE_CHECK && line.status != TEST_FAILED)
        line.kind = LINE_OTHER;
    return line;
}

SuiteLine suite_line_read(const char *text) {
    static GRegex *sign;
    SuiteLine line = {.counts = SUITE_NO_COUNTS};
    if (!text_matches(&sign,
                      "(?i)fail|pass|ok|skip|ignore|todo|error|succe|test|total|good|done|:[PFE]:"
                      "|" FAILURE_MARKS "|" PASS_MARKS,
                      text))
        return line;
    if (suite_counts_read(text, &line.counts)) {
        line.kind = LINE_COUNTS;
        return line;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GMatchInfo) match = pattern_search(&forms[i], text);
        if (match)
            return read_form(match);
    }
    return line;
}
