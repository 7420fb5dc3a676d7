/* The reports of Node, Ruby and Perl, and any interpreter's refusal of a source. */
#include "lang/report_parsers.h"

/* Node quotes the call of `assert` or `assert.ok` if that has no message of its own. */
static void name_node_assertion(const char *text, Failure *failure) {
    static GRegex *call;
    g_autoptr(GMatchInfo) match = report_search(
        &call, "falsy value:", "falsy value:\\n\\n +(?|[\\w.]+\\((.*)\\)|(.+))$", text);
    if (match && g_match_info_get_match_count(match) > 1)
        string_replace(&failure->title, g_match_info_fetch(match, 1));
}

/* The frames of an ES module name it by a URL. */
static void decode_urls(const char *text, Failure *failure) {
    FOR_EACH (Frame, frame, failure->frames) {
        g_autofree char *url = g_strconcat("file://", frame->file, NULL);
        g_autofree char *path = strstr(text, url) ? g_uri_unescape_string(frame->file, NULL) : NULL;
        if (path)
            string_replace(&frame->file, g_utf8_make_valid(path, -1));
    }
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
        "\\A\\s*\\[?(\\w*(?:Error|Exception)\\w*|[A-Z]\\w*(?=(?: \\[\\w+\\])?(?:: .*)?\\n    at ))"
        "(?: \\[\\w+\\])?(?:: (.*?)(?:\\] \\{)?$)?",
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
    decode_urls(text, failure);
    if (failure->kind == KIND_ASSERTION)
        name_node_assertion(report_rest(start), failure);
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
