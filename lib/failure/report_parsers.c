#include "report_parsers.h"

#include "text.h"

#include <signal.h>
#include <sys/wait.h>

/* `needle` must be in any match, and spares compiling the pattern while the developer waits. */
static GMatchInfo *search(GRegex **slot, const char *needle, const char *pattern,
                          const char *text) {
    GMatchInfo *match = NULL;
    if (strstr(text, needle) && g_regex_match(text_pattern(slot, pattern), text, 0, &match))
        return match;
    if (match)
        g_match_info_unref(match);
    return NULL;
}

/* NULL for an empty group. */
static char *group(const GMatchInfo *match, int number) {
    char *text = g_match_info_fetch(match, number);
    if (text && !*text)
        string_replace(&text, NULL);
    return text;
}

static int64_t number_group(const GMatchInfo *match, int number) {
    g_autofree char *text = group(match, number);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

static const char *after_match(const GMatchInfo *match) {
    int end = 0;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    return g_match_info_get_string(match) + end;
}

static Frame *add_frame(Failure *failure, char *function, char *file, int64_t line) {
    Frame *frame = frame_new();
    *frame = (Frame){.function = function, .file = file, .line = line};
    g_ptr_array_add(failure->frames, frame);
    return frame;
}

/* The first stack in the text; a later one starts at #0 again. */
static void parse_sanitizer_stack(const char *text, Failure *failure) {
    static GRegex *line;
    g_autoptr(GMatchInfo) match =
        search(&line, "#0 ",
               "^ +#(\\d+) (?:0x[0-9a-f]+ +)?(?:in )?(?:([^\\s(/][^(\\n]*?(?:\\(.*?\\)[^ "
               "\\n]*)*(?: const)?) )??"
               "(?:([/.][^:\\n]*|[^\\s:(]+):(\\d+)(?::\\d+)?|<null>|(?=\\()) "
               "?(?:\\((.*)\\+0x[0-9a-f]+\\))?"
               "(?: \\(BuildId: \\w+\\))?$",
               text);
    for (int64_t last = -1; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        if (number_group(match, 1) <= last || failure->frames->len == MAX_FRAMES)
            break;
        last = number_group(match, 1);
        add_frame(failure, group(match, 2), group(match, 3), number_group(match, 4))->module =
            group(match, 5);
    }
}

static bool parse_undefined_behaviour(const char *text, Failure *failure) {
    static GRegex *finding;
    g_autoptr(GMatchInfo) match = search(
        &finding,
        " runtime error: ", "^(.+?):(\\d+):(?:\\d+:)? runtime error: ((.)(.*?)(?::.*)?) ?$", text);
    if (!match)
        return false;
    g_autofree char *first = group(match, 4);
    g_autofree char *rest = group(match, 5);
    g_autofree char *initial = g_ascii_strdown(first, -1);
    failure->title = g_strconcat("UndefinedBehaviorSanitizer: ", initial, rest, NULL);
    failure->detail = group(match, 3);
    if (g_str_has_prefix(after_match(match), "\n    #0 ") || strstr(after_match(match), "^"))
        parse_sanitizer_stack(after_match(match), failure);
    if (failure->frames->len == 0)
        add_frame(failure, NULL, group(match, 1), number_group(match, 2));
    return true;
}

bool parse_sanitizer_report(const char *text, Failure *failure) {
    static GRegex *headline;
    g_autoptr(GMatchInfo) match = search(
        &headline, "Sanitizer: ",
        "(?:==\\d+== ?|^)(?:ERROR|WARNING): (\\w+Sanitizer: .+?)(?:(?: on | \\(|: | at ).*)?$"
        "(?:\\n(?:==\\d+==)?((?:READ|WRITE|The signal is) .*?)(?: at 0x.*)?$)?",
        text);
    if (match) {
        failure->title = group(match, 1);
        failure->detail = group(match, 2);
        failure->overflow = g_str_has_suffix(failure->title, ": stack-overflow");
        parse_sanitizer_stack(after_match(match), failure);
    } else if (!parse_undefined_behaviour(text, failure)) {
        return false;
    }
    failure->kind = KIND_SANITIZER;
    return true;
}

static bool has_aborted(const Failure *failure) {
    return WIFSIGNALED(failure->status) && WTERMSIG(failure->status) == SIGABRT;
}

/* glibc's, libstdc++'s and GLib's wordings. */
bool parse_assertion_report(const char *text, Failure *failure) {
    static GRegex *message;
    g_autoptr(GMatchInfo) match =
        search(&message, "ssertion ",
               "Assertion [`'](.*)' failed\\.$|: assertion failed:? \\((.*?)\\)(?:: .*)?$", text);
    if (!match || !has_aborted(failure))
        return false;
    failure->kind = KIND_ASSERTION;
    failure->title = group(match, g_match_info_get_match_count(match) - 1);
    return true;
}

static void parse_java_stack(const char *text, Failure *failure) {
    static GRegex *line;
    const char *first = strstr(text, "\n\tat ");
    const char *cause = strstr(text, "\nCaused by: ");
    g_autofree char *own = first && (!cause || first < cause)
                               ? g_strndup(first, cause ? (gsize)(cause - first) : strlen(first))
                               : g_strdup("");
    g_autoptr(GMatchInfo) match = search(
        &line, "\tat ",
        "^\\tat "
        "(?:\\S*/)?((?:([^\\s(/]*)\\.)?[^\\s.(/]+\\.[^\\s.(/]+)\\((?:([^:)]+):(\\d+)|.*)\\)$",
        own);
    for (; match && g_match_info_matches(match) && failure->frames->len < MAX_FRAMES;
         g_match_info_next(match, NULL)) {
        g_autofree char *package = group(match, 2);
        g_autofree char *file = group(match, 3);
        char *path = file && package ? g_build_filename(g_strdelimit(package, ".", '/'), file, NULL)
                                     : g_strdup(file);
        add_frame(failure, group(match, 1), path, number_group(match, 4));
    }
}

/* The fault lies with the deepest cause of the last uncaught exception. */
bool parse_java_report(const char *text, Failure *failure) {
    static GRegex *headline;
    const char *start = g_strrstr(text, "Exception in thread \"");
    const char *cause = start ? g_strrstr(start, "\nCaused by: ") : NULL;
    g_autoptr(GMatchInfo) match =
        start ? search(&headline, "",
                       "^(?:Exception in thread \".*?\"|Caused by:) ([\\w.$]+)(?:: (.*))?$",
                       cause ? cause + 1 : start)
              : NULL;
    if (!match)
        return false;
    failure->title = group(match, 1);
    failure->detail = group(match, 2);
    failure->kind =
        g_str_has_suffix(failure->title, ".AssertionError") ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->overflow = strcmp(failure->title, "java.lang.StackOverflowError") == 0;
    parse_java_stack(after_match(match), failure);
    return true;
}

bool parse_python_report(const char *text, Failure *failure) {
    static GRegex *headline;
    static GRegex *line;
    const char *start = g_strrstr(text, "Traceback (most recent call last):\n");
    g_autoptr(GMatchInfo) match =
        start ? search(&headline, "", "^([A-Za-z_][\\w.]*)(?:: (.*))?$", start) : NULL;
    if (!match)
        return false;
    failure->title = group(match, 1);
    failure->detail = group(match, 2);
    failure->kind = strcmp(failure->title, "AssertionError") == 0 ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->overflow = strcmp(failure->title, "RecursionError") == 0;
    g_autoptr(GMatchInfo) frames =
        search(&line, "  File ", "^  File \"(.*)\", line (\\d+)(?:, in (.*))?$", start);
    for (; frames && g_match_info_matches(frames); g_match_info_next(frames, NULL)) {
        add_frame(failure, group(frames, 3), group(frames, 1), number_group(frames, 2));
        /* Python prints the innermost last. */
        g_ptr_array_insert(failure->frames, 0,
                           g_ptr_array_steal_index(failure->frames, failure->frames->len - 1));
    }
    if (failure->frames->len > MAX_FRAMES)
        g_ptr_array_set_size(failure->frames, MAX_FRAMES);
    return true;
}

bool parse_rust_report(const char *text, Failure *failure) {
    static GRegex *headline;
    /* The message moved behind the place in Rust 1.73. */
    g_autoptr(GMatchInfo) match = search(&headline, " panicked at ",
                                         "thread '.*'(?: \\(\\d+\\))? panicked at "
                                         "(?:'(.*)(?s:.*?)', )?(.+?):(\\d+):\\d+(?::\\n(.*))?$",
                                         text);
    if (!match)
        return false;
    g_autofree char *early = group(match, 1);
    failure->detail = early ? g_steal_pointer(&early) : group(match, 4);
    const char *message = failure->detail ? failure->detail : "";
    bool asserted = g_str_has_prefix(message, "assertion ");
    failure->kind = asserted ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->title = asserted ? g_steal_pointer(&failure->detail)
                              : g_strdup_printf("panic: %.*s", (int)strcspn(message, ":"), message);
    add_frame(failure, NULL, group(match, 2), number_group(match, 3));
    return true;
}

bool parse_cxx_report(const char *text, Failure *failure) {
    static GRegex *headline;
    g_autoptr(GMatchInfo) match =
        search(&headline, "terminat",
               "(?|terminate called after throwing an instance of '(.*)'(?:\\n  what\\(\\):  (.*))?"
               "|terminating (?:with|due to) uncaught exception of type (.*?)(?:: (.*))?)$",
               text);
    if (!match || !has_aborted(failure))
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = group(match, 1);
    failure->detail = group(match, 2);
    return true;
}
