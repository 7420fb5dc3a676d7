/* JavaScript and TypeScript, as Node runs them. */
#include "lang/language.h"

static const KnownNames names = {
    .interpreters = "node nodejs ",
    .loaded_extensions = "js mjs cjs ts mts cts ",
    .value_options = "-r --require --import ",
    .public_extensions = "js mjs cjs ts ",
    .package_folders = "node_modules ",
};

/* Node quotes the call of `assert` or `assert.ok` if that has no message of its own. */
static void name_assertion(const char *text, Failure *failure) {
    static GRegex *call;
    g_autoptr(GMatchInfo) match = report_search(
        &call, "falsy value:", "falsy value:\\n\\n +(?|[\\w.]+\\((.*)\\)|(.+))$", text);
    if (match && g_match_info_get_match_count(match) > 1)
        string_replace(&failure->title, g_match_info_fetch(match, 1));
}

/* The frames of an ES module name its file by a URL. */
static void decode_urls(const char *text, Failure *failure) {
    FOR_EACH (Frame, frame, failure->frames) {
        g_autofree char *url = g_strconcat("file://", frame->file, NULL);
        g_autofree char *path = strstr(text, url) ? g_uri_unescape_string(frame->file, NULL) : NULL;
        if (path)
            string_replace(&frame->file, g_utf8_make_valid(path, -1));
    }
}

/* Only for an uncaught exception does Node print the place, its line of source, and at the end its
 * own version. That tells it from an exception that the program has logged. */
static bool read_report(const char *text, Failure *failure) {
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
        name_assertion(report_rest(start), failure);
    return true;
}

const Language javascript_language = {
    .name = "javascript",
    .names = &names,
    .extensions = "js mjs cjs ",
    .manager_folders = "HOME/.nvm HOME/.volta NVM_DIR ",
    .read_report = read_report,
    .syntax_error =
        PATTERN("SyntaxError: ",
                "^SyntaxError: .*\\n    at (?:Object\\.)?(?:wrapSafe|\\w*[cC]ompileFunction|"
                "compileSourceTextModule|\\w+Loader\\.moduleStrategy|ModuleJob\\.)"),
    .child_error = PATTERN("Command failed", "Command failed"),
    .frame_extensions = "js mjs cjs ts ",
    /* The object and the name through which it was called depend on how it was imported. */
    .call_notes =
        PATTERN("", "^(?:Object|Module|(?:module\\.)?exports)\\.(?!<anonymous>)| \\[as .*\\]$"),
    .top_level_names = "Object.<anonymous> ",
    .marks = MARKS(SLASH_COMMENTS, QUOTED_STRINGS, {MARK_LONG_STRING, "`", "`"}),
    .keywords = "async await catch class const delete extends finally function import let new null "
                "this throw try var yield ",
    .exit_statement = "process\\.exit *\\(",
    .paces_by_clock = true,
};
