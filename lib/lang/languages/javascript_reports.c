/* Reads what Node prints for an uncaught exception:
 *
 *     /home/me/a.js:3                        the place, its line of source, and a mark below that
 *         throw new RangeError("no", { cause });
 *         ^
 *
 *     RangeError: no
 *         at load (/home/me/a.js:3:11) {
 *       [cause]: TypeError: x is not a function      each cause is indented by two more spaces
 *           at parse (/home/me/a.js:1:20)
 *     }
 *
 *     Node.js v20.19.0
 *
 * An exception that the program has logged has neither the place nor the version. ts-node leaves
 * out the version, and afid's reporters for test frameworks leave out the place. */
#include "lang/languages/javascript.h"

#define VERSION_MARK "\nNode.js v"

enum {
    MAX_CAUSES = 50
};

Pattern javascript_syntax_error = {
    .needle = "Error",
    .regex = "^SyntaxError: .*\\n    at (?:Object\\.)?(?:wrapSafe|\\w*[cC]ompileFunction|"
             "compileSourceTextModule|\\w+Loader\\.moduleStrategy|ModuleJob\\.)|"
             /* Node's own reader of TypeScript, and the transforms of a test runner */
             "^SyntaxError \\[ERR_(?:\\w+_TYPESCRIPT_SYNTAX|TRANSFORM)\\]: |"
             /* ts-node and tsx */
             "^TSError: .*Unable to compile TypeScript|"
             "^Error: Transform failed with (?s:.*)^  name: 'TransformError'|"
             "^Error \\[TransformError\\]: Transform failed with "};

/* Node quotes the call of `assert` or `assert.ok` if that has no message of its own. */
static void name_assertion(const char *text, Failure *failure) {
    static GRegex *call;
    g_autoptr(GMatchInfo) match = report_search(
        &call, "falsy value:", "falsy value:\\n *\\n +(?|[\\w.]+\\((.*)\\)|(.+))$", text);
    if (match && g_match_info_get_match_count(match) > 1)
        string_replace(&failure->title, g_match_info_fetch(match, 1));
}

/* The frames of an ES module name its file by a URL. With source maps, a function without a name is
 * called <anonymous>, and one without an object may be called null.NAME. */
static void tidy_frame(const char *text, Frame *frame) {
    g_autofree char *url = g_strconcat("file://", frame->file, NULL);
    g_autofree char *path = strstr(text, url) ? g_uri_unescape_string(frame->file, NULL) : NULL;
    if (path)
        string_replace(&frame->file, g_utf8_make_valid(path, -1));
    if (frame->function && g_str_has_prefix(frame->function, "null."))
        string_replace(&frame->function, g_strdup(frame->function + strlen("null.")));
    if (g_strcmp0(frame->function, "<anonymous>") == 0)
        string_replace(&frame->function, NULL);
}

static bool has_frame_outside_libraries(const Failure *failure) {
    FOR_EACH (const Frame, frame, failure->frames)
        if (frame->file && frame->file[0] == '/' && !path_is_in_library(frame->file))
            return true;
    return false;
}

/* Reads one exception, whose text is not indented. A cause that arose in Node or in a library, such
 * as a refused connection, keeps the frames of the exception around it. */
static void read_exception(const char *text, Failure *failure) {
    static GRegex *headline;
    static GRegex *line;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, "",
        "\\A\\s*\\[?(\\w*(?:Error|Exception)\\w*|[A-Z]\\w*(?=(?: \\[\\w+\\])?(?:: .*)?\\n    at ))"
        "(?: \\[\\w+\\])?(?:: (.*?)(?:\\] \\{)?$)?",
        text);
    string_replace(&failure->title, match ? report_group(match, 1) : g_strdup("uncaught value"));
    string_replace(&failure->detail, match ? report_group(match, 2) : NULL);
    failure->kind = strcmp(failure->title, "AssertionError") == 0 ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->overflow = g_strcmp0(failure->detail, "Maximum call stack size exceeded") == 0;
    if (failure->kind == KIND_ASSERTION)
        name_assertion(text, failure);

    g_autoptr(GPtrArray) outer = failure->frames;
    failure->frames = g_ptr_array_new_with_free_func((GDestroyNotify)frame_free);
    g_autoptr(GMatchInfo) frames = report_search(
        &line, "\n    at ",
        "^    at (?:async )?(?:(.+?) \\()?(?:file://)?([^()\\n]+?):(\\d+):\\d+\\)?(?: \\{|,)?$",
        text);
    report_add_frames(failure, frames, 1, 2, 3);
    FOR_EACH (Frame, frame, failure->frames)
        tidy_frame(text, frame);
    if (!has_frame_outside_libraries(failure))
        g_ptr_array_extend_and_steal(failure->frames, g_steal_pointer(&outer));
    g_ptr_array_set_size(failure->frames, (int)MIN(failure->frames->len, REPORT_MAX_FRAMES));
}

/* The text of an AggregateError's first member, worded as a cause. NULL if there is none. */
static char *member_as_cause(const char *text) {
    static GRegex *list;
    static GRegex *indentation;
    g_autoptr(GMatchInfo) match = report_search(
        &list, "[errors]: [", "^  \\[errors\\]: \\[\\n    (.*(?:\\n      .*|\\n    \\})*+)", text);
    g_autofree char *member = match ? report_group(match, 1) : NULL;
    if (!member)
        return NULL;
    report_rewrite(&member, &indentation, "\\n  ", "\n");
    return g_strconcat("  cause: ", member, NULL);
}

/* The text of the exception's cause, without its indentation. NULL unless that is an exception. */
static char *cause_of(const char *text) {
    static GRegex *member;
    static GRegex *indentation;
    g_autofree char *first = member_as_cause(text);
    g_autoptr(GMatchInfo) match =
        report_search(&member, "cause",
                      "^  (?:\\[cause\\]|cause): ([A-Z]\\w*(?: \\[\\w+\\])?(?:: .*)?"
                      "(?:\\n(?:  .*)?)*?\\n      at .*+(?:\\n  (?:  .*|\\}.*|)$)*+)",
                      first ? first : text);
    char *cause = match ? report_group(match, 1) : NULL;
    if (cause)
        report_rewrite(&cause, &indentation, "\\n  ", "\n");
    return cause;
}

static GMatchInfo *find_place(const char *text) {
    static GRegex *with_version;
    static GRegex *without;
    if (strstr(text, VERSION_MARK))
        return report_search(&with_version, "", "^(?:file://)?(\\S.*):(\\d+)\\n.*\\n\\s*\\^*\\n",
                             text);
    return report_search(&without, "^\n",
                         "^(/.*\\.[cm]?[jt]sx?):(\\d+)\\n.*\\n\\s*\\^\\n"
                         "(?=(?s:.*)\\n(?:    at .*|\\})\\n*\\z)",
                         text);
}

/* The fault lies with the deepest cause. */
bool javascript_read_report(const char *text, Failure *failure) {
    static GRegex *bare;
    g_autoptr(GMatchInfo) without_place =
        report_search(&bare, VERSION_MARK,
                      "\\A[\\w$]+(?: \\[\\w+\\])?: (?s:.*)\\n\\nNode\\.js v\\S+\\n\\z", text);
    g_autoptr(GMatchInfo) place = find_place(text);
    if (!place && !without_place)
        return false;
    char *exception = g_strdup(place ? report_rest(place) : text);
    for (int depth = 0; exception && depth <= MAX_CAUSES; depth++) {
        read_exception(exception, failure);
        string_replace(&exception, cause_of(exception));
    }
    g_free(exception);
    if (failure->frames->len == 0 && place)
        tidy_frame(
            text, report_add_frame(failure, NULL, report_group(place, 1), report_number(place, 2)));
    return true;
}
