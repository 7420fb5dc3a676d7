/* The reports of the JVM and of interpreters. */
#include "report_parsers.h"

static void parse_java_stack(const char *text, Failure *failure) {
    static GRegex *line;
    const char *first = strstr(text, "\n\tat ");
    const char *cause = strstr(text, "\nCaused by: ");
    g_autofree char *own = first && (!cause || first < cause)
                               ? g_strndup(first, cause ? (gsize)(cause - first) : strlen(first))
                               : g_strdup("");
    g_autoptr(GMatchInfo) match = report_search(
        &line, "\tat ",
        "^\\tat "
        "(?:\\S*/)?((?:([^\\s(/]*)\\.)?[^\\s.(/]+\\.[^\\s.(/]+)\\((?:([^:)]+):(\\d+)|.*)\\)$",
        own);
    for (; match && g_match_info_matches(match) && failure->frames->len < MAX_FRAMES;
         g_match_info_next(match, NULL)) {
        g_autofree char *package = report_group(match, 2);
        g_autofree char *file = report_group(match, 3);
        char *path = file && package ? g_build_filename(g_strdelimit(package, ".", '/'), file, NULL)
                                     : g_strdup(file);
        report_add_frame(failure, report_group(match, 1), path, report_number(match, 4));
    }
}

/* The fault lies with the deepest cause of the last uncaught exception. */
static bool parse_java_report(const char *text, Failure *failure) {
    static GRegex *headline;
    const char *start = g_strrstr(text, "Exception in thread \"");
    const char *cause = start ? g_strrstr(start, "\nCaused by: ") : NULL;
    g_autoptr(GMatchInfo) match =
        start ? report_search(&headline, "",
                              "^(?:Exception in thread \".*?\"|Caused by:) ([\\w.$]+)(?:: (.*))?$",
                              cause ? cause + 1 : start)
              : NULL;
    if (!match)
        return false;
    failure->title = report_group(match, 1);
    failure->detail = report_group(match, 2);
    failure->kind =
        g_str_has_suffix(failure->title, ".AssertionError") ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->overflow = strcmp(failure->title, "java.lang.StackOverflowError") == 0;
    parse_java_stack(report_rest(match), failure);
    return true;
}

static bool parse_python_report(const char *text, Failure *failure) {
    static GRegex *headline;
    static GRegex *line;
    const char *start = g_strrstr(text, "Traceback (most recent call last):\n");
    g_autoptr(GMatchInfo) match =
        start ? report_search(&headline, "", "^([A-Za-z_][\\w.]*)(?:: (.*))?$", start) : NULL;
    if (!match)
        return false;
    failure->title = report_group(match, 1);
    failure->detail = report_group(match, 2);
    failure->kind = strcmp(failure->title, "AssertionError") == 0 ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->overflow = strcmp(failure->title, "RecursionError") == 0;
    g_autoptr(GMatchInfo) frames =
        report_search(&line, "  File ", "^  File \"(.*)\", line (\\d+)(?:, in (.*))?$", start);
    for (; frames && g_match_info_matches(frames); g_match_info_next(frames, NULL)) {
        report_add_frame(failure, report_group(frames, 3), report_group(frames, 1),
                         report_number(frames, 2));
        /* Python prints the innermost last. */
        g_ptr_array_insert(failure->frames, 0,
                           g_ptr_array_steal_index(failure->frames, failure->frames->len - 1));
    }
    if (failure->frames->len > MAX_FRAMES)
        g_ptr_array_set_size(failure->frames, MAX_FRAMES);
    return true;
}

/* Only for an uncaught one does Node print the place and its line of source, and then its version.
 */
static bool parse_node_report(const char *text, Failure *failure) {
    static GRegex *place;
    static GRegex *headline;
    static GRegex *line;
    g_autoptr(GMatchInfo) start = report_search(
        &place, "\nNode.js v", "^(?:file://)?(\\S.*):(\\d+)\\n.*\\n\\s*\\^*\\n", text);
    if (!start)
        return false;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, "",
        "\\A\\s*\\[?(\\w*(?:Error|Exception)\\w*)(?: \\[\\w+\\])?(?:: (.*?)(?:\\] \\{)?$)?",
        report_rest(start));
    failure->title = match ? report_group(match, 1) : g_strdup("uncaught value");
    failure->detail = match ? report_group(match, 2) : NULL;
    failure->kind = strcmp(failure->title, "AssertionError") == 0 ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->overflow = g_strcmp0(failure->detail, "Maximum call stack size exceeded") == 0;
    g_autoptr(GMatchInfo) frames = report_search(
        &line, "\n    at ",
        "^    at (?:async )?(?:(.+?) \\()?(?:file://)?([^()\\n]+?):(\\d+):\\d+\\)?(?: \\{)?$",
        report_rest(start));
    report_add_frames(failure, frames, 1, 2, 3);
    if (failure->frames->len == 0)
        report_add_frame(failure, NULL, report_group(start, 1), report_number(start, 2));
    return true;
}

static bool parse_ruby_report(const char *text, Failure *failure) {
    static GRegex *headline;
    static GRegex *line;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, ":in ",
        "^\\S.*?:\\d+:in [`'].*?': (?:(.*) \\()?([A-Z][\\w:]*|unhandled exception)\\)?$", text);
    if (!match)
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = report_group(match, 2);
    failure->detail = report_group(match, 1);
    failure->overflow = strcmp(failure->title, "SystemStackError") == 0;
    int start = 0;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    g_autoptr(GMatchInfo) frames = report_search(
        &line, "", "^(?:\\tfrom )?(\\S.*?):(\\d+):in [`'](?:block (?:\\(.*?\\) )?in )?(.*?)'",
        text + start);
    report_add_frames(failure, frames, 3, 1, 2);
    return true;
}

/* `die` names a place unless its message ends a line, which makes it an orderly exit. */
static bool parse_perl_report(const char *text, Failure *failure) {
    static GRegex *headline;
    static GRegex *line;
    g_autoptr(GMatchInfo) match =
        report_search(&headline, " line ",
                      "^(\\S.*) at (.+?) line (\\d+)(?:, <\\S*> (?:line|chunk) "
                      "\\d+)?\\.\\n((?:\\t.* called at .*\\n)*)\\z",
                      text);
    if (!match)
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = report_group(match, 1);
    report_add_frame(failure, NULL, report_group(match, 2), report_number(match, 3));
    g_autofree char *callers = report_group(match, 4);
    g_autoptr(GMatchInfo) frames =
        callers ? report_search(&line, "", "^\\t().* called at (.+?) line (\\d+)", callers) : NULL;
    report_add_frames(failure, frames, 1, 2, 3);
    return true;
}

bool parse_interpreter_report(const char *text, Failure *failure) {
    return parse_java_report(text, failure) || parse_python_report(text, failure) ||
           parse_node_report(text, failure) || parse_ruby_report(text, failure) ||
           parse_perl_report(text, failure);
}

bool failure_is_compile_error(const Failure *failure) {
    static const struct {
        const char *needle;
        const char *pattern;
    } signs[] = {
        {"Error: ", "^  File \"[^<\\n].*\", line \\d+\\n(?:    "
                    ".*\\n)*(?:Syntax|Indentation|Tab)Error: .*\\n\\z"},
        {"SyntaxError: ",
         "^SyntaxError: .*\\n    at (?:Object\\.)?(?:wrapSafe|\\w*[cC]ompileFunction|"
         "compileSourceTextModule|\\w+Loader\\.moduleStrategy|ModuleJob\\.)"},
        {"syntax error", "^\\S.*:\\d+: syntax errors?(?:,| found)|^syntax error at .* line \\d+|"
                         ": line \\d+: syntax error(?: near|: unexpected end)"},
        {"Syntax error: ", ": \\d+: (?:\\S+: )?Syntax error: "},
        {"compilation", "aborted due to compilation errors\\.$|^error: compilation failed$"},
    };
    static GRegex *patterns[G_N_ELEMENTS(signs)];
    for (size_t i = 0; failure->errors && i < G_N_ELEMENTS(signs); i++) {
        g_autoptr(GMatchInfo) match =
            report_search(&patterns[i], signs[i].needle, signs[i].pattern, failure->errors);
        if (match)
            return true;
    }
    return false;
}
