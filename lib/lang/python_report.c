/* Python's traceback. */
#include "lang/report_parsers.h"
#include "util/text.h"

#define HEADER "Traceback (most recent call last):\n"
#define CAUSED "\nThe above exception was the direct cause of the following exception:\n\n"

static GMatchInfo *find_headline(const char *traceback) {
    static GRegex *headline;
    return report_search(&headline, "", "^([A-Za-z_][\\w.<>]*)(?:: (.*))?$", traceback);
}

/* Puts the traceback's frames before those that are known, and returns the innermost's source. */
static char *parse_stack(const char *traceback, const GMatchInfo *headline, Failure *failure) {
    static GRegex *line;
    g_autofree char *own = g_strndup(traceback, (gsize)(report_rest(headline) - traceback));
    g_autoptr(GMatchInfo) match = report_search(
        &line, "  File ", "^  File \"(.*)\", line (\\d+)(?:, in (.*))?$(?:\\n    (.*))?", own);
    char *source = NULL;
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        report_add_frame(failure, report_group(match, 3), report_group(match, 1),
                         report_number(match, 2));
        /* Python prints the innermost last. */
        g_ptr_array_insert(failure->frames, 0,
                           g_ptr_array_steal_index(failure->frames, failure->frames->len - 1));
        string_replace(&source, report_group(match, 4));
    }
    return source;
}

/* The condition of an `assert` without its message or comment, or the call of one of unittest's
 * checks. NULL if the line is neither, or only the start of one. */
static char *expression_of(const char *source) {
    static GRegex *statement;
    g_autoptr(GMatchInfo) match = report_search(
        &statement, "assert",
        "(?(DEFINE)(?<text>\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+')"
        "(?<nest>[(\\[{](?:[^][(){}\"']|(?&text)|(?&nest))*+[])}]))"
        "(?|(?:\\A|[:;] *)assert\\b *((?:[^][(){}\"',#;]|(?&text)|(?&nest))++)(?![(\\[{])|"
        "\\A(self\\.assert\\w+(?&nest)))",
        source);
    return match ? g_strstrip(g_match_info_fetch(match, 3)) : NULL;
}

/* The traceback of what the one at `start` was raised from, or NULL. */
static const char *cause_of(const char *text, const char *start) {
    size_t before = (size_t)(start - text);
    return before > strlen(CAUSED) && g_str_has_prefix(start - strlen(CAUSED), CAUSED)
               ? g_strrstr_len(text, (gssize)before, HEADER)
               : NULL;
}

/* That of a long recursion may have lost its start, as only the end of stderr is kept. */
static const char *last_traceback(const char *text) {
    const char *start = g_strrstr(text, HEADER);
    return start || !strstr(text, "\nRecursionError: ") ? start : strstr(text, "\n  File \"");
}

/* The fault lies with the deepest cause of the last exception. */
static bool parse_tracebacks(const char *text, Failure *failure) {
    g_autofree char *source = NULL;
    for (const char *start = last_traceback(text); start; start = cause_of(text, start)) {
        g_autoptr(GMatchInfo) match = find_headline(start);
        if (!match)
            break;
        /* A cause's stack ends in the function that caught it. */
        if (failure->frames->len > 0)
            g_ptr_array_remove_index(failure->frames, 0);
        string_replace(&failure->title, report_group(match, 1));
        string_replace(&failure->detail, report_group(match, 2));
        string_replace(&source, parse_stack(start, match, failure));
    }
    if (!failure->title)
        return false;
    failure->kind = strcmp(failure->title, "AssertionError") == 0 ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->overflow = strcmp(failure->title, "RecursionError") == 0;
    char *expression = failure->kind == KIND_ASSERTION && source ? expression_of(source) : NULL;
    if (expression)
        string_replace(&failure->title, expression);
    if (failure->frames->len > MAX_FRAMES)
        g_ptr_array_set_size(failure->frames, MAX_FRAMES);
    return true;
}

/* The members of an exception group are drawn in boxes. */
bool parse_python_report(const char *text, Failure *failure) {
    static GRegex *margin;
    g_autofree char *plain =
        strstr(text, "Exception Group " HEADER)
            ? g_regex_replace_literal(text_pattern(&margin, "^ +\\| ?"), text, -1, 0, "", 0, NULL)
            : NULL;
    return parse_tracebacks(plain ? plain : text, failure);
}
