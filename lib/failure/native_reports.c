/* The reports of compiled programs. */
#include "report_parsers.h"

#include <signal.h>
#include <sys/wait.h>

/* The first stack in the text; a later one starts at #0 again. */
static void parse_sanitizer_stack(const char *text, Failure *failure) {
    static GRegex *line;
    g_autoptr(GMatchInfo) match =
        report_search(&line, "#0 ",
                      "^ +#(\\d+) (?:0x[0-9a-f]+ +)?(?:in )?(?:([^\\s(/][^(\\n]*?(?:\\(.*?\\)[^ "
                      "\\n]*)*(?: const)?) )??"
                      "(?:([/.][^:\\n]*|[^\\s:(]+):(\\d+)(?::\\d+)?|<null>|(?=\\()) "
                      "?(?:\\((.*)\\+0x[0-9a-f]+\\))?"
                      "(?: \\(BuildId: \\w+\\))?$",
                      text);
    for (int64_t last = -1; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        if (report_number(match, 1) <= last || failure->frames->len == MAX_FRAMES)
            break;
        last = report_number(match, 1);
        report_add_frame(failure, report_group(match, 2), report_group(match, 3),
                         report_number(match, 4))
            ->module = report_group(match, 5);
    }
}

static bool parse_undefined_behaviour(const char *text, Failure *failure) {
    static GRegex *finding;
    g_autoptr(GMatchInfo) match = report_search(
        &finding,
        " runtime error: ", "^(.+?):(\\d+):(?:\\d+:)? runtime error: ((.)(.*?)(?::.*)?) ?$", text);
    if (!match)
        return false;
    g_autofree char *first = report_group(match, 4);
    g_autofree char *rest = report_group(match, 5);
    g_autofree char *initial = g_ascii_strdown(first, -1);
    failure->title = g_strconcat("UndefinedBehaviorSanitizer: ", initial, rest, NULL);
    failure->detail = report_group(match, 3);
    if (g_str_has_prefix(report_rest(match), "\n    #0 ") || strstr(report_rest(match), "^"))
        parse_sanitizer_stack(report_rest(match), failure);
    if (failure->frames->len == 0)
        report_add_frame(failure, NULL, report_group(match, 1), report_number(match, 2));
    return true;
}

bool parse_sanitizer_report(const char *text, Failure *failure) {
    static GRegex *headline;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, "Sanitizer: ",
        "(?:==\\d+== ?|^)(?:ERROR|WARNING): (\\w+Sanitizer: .+?)(?:(?: on | \\(|: | at ).*)?$"
        "(?:\\n(?:==\\d+==)?((?:READ|WRITE|The signal is) .*?)(?: at 0x.*)?$)?",
        text);
    if (match) {
        failure->title = report_group(match, 1);
        failure->detail = report_group(match, 2);
        failure->overflow = g_str_has_suffix(failure->title, ": stack-overflow");
        parse_sanitizer_stack(report_rest(match), failure);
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
    g_autoptr(GMatchInfo) match = report_search(
        &message, "ssertion ",
        "Assertion [`'](.*)' failed\\.$|: assertion failed:? \\((.*?)\\)(?:: .*)?$", text);
    if (!match || !has_aborted(failure))
        return false;
    failure->kind = KIND_ASSERTION;
    failure->title = report_group(match, g_match_info_get_match_count(match) - 1);
    return true;
}

/* What follows a colon is a value, which varies. */
static char *panic_title(const char *message) {
    const char *value = strstr(message, ": ");
    return g_strdup_printf("panic: %.*s",
                           (int)(value ? (size_t)(value - message) : strlen(message)), message);
}

bool parse_rust_report(const char *text, Failure *failure) {
    static GRegex *headline;
    /* The message moved behind the place in Rust 1.73. */
    g_autoptr(GMatchInfo) match =
        report_search(&headline, " panicked at ",
                      "thread '.*'(?: \\(\\d+\\))? panicked at "
                      "(?:'(.*)(?s:.*?)', )?(.+?):(\\d+):\\d+(?::\\n(.*))?$",
                      text);
    if (!match)
        return false;
    g_autofree char *early = report_group(match, 1);
    failure->detail = early ? g_steal_pointer(&early) : report_group(match, 4);
    const char *message = failure->detail ? failure->detail : "";
    bool asserted = g_str_has_prefix(message, "assertion ");
    failure->kind = asserted ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->title = asserted ? g_steal_pointer(&failure->detail) : panic_title(message);
    report_add_frame(failure, NULL, report_group(match, 2), report_number(match, 3));
    return true;
}

bool parse_cxx_report(const char *text, Failure *failure) {
    static GRegex *headline;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, "terminat",
        "(?|terminate called after throwing an instance of '(.*)'(?:\\n  what\\(\\):  (.*))?"
        "|terminating (?:with|due to) uncaught exception of type (.*?)(?:: (.*))?)$",
        text);
    if (!match || !has_aborted(failure))
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = report_group(match, 1);
    failure->detail = report_group(match, 2);
    return true;
}

static void parse_go_stack(const char *text, Failure *failure) {
    static GRegex *line;
    const char *start = strstr(text, "\ngoroutine ");
    const char *end = start ? strstr(start, "\n\n") : NULL;
    g_autofree char *first = !start ? NULL
                             : end  ? g_strndup(start, (gsize)(end - start))
                                    : g_strdup(start);
    g_autoptr(GMatchInfo) match =
        first ? report_search(&line, "\n\t", "^(\\S+)\\([^()\\n]*\\)\\n\\t(.+?):(\\d+)(?: .*)?$",
                              first)
              : NULL;
    report_add_frames(failure, match, 1, 2, 3);
}

bool parse_go_report(const char *text, Failure *failure) {
    static GRegex *headline;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, "\ngoroutine ",
        "^(?:(panic: runtime error: [^\\[\\n]*?(?= \\[|$)|fatal error: .*)|panic: )(.*?)"
        "(?: \\[recovered.*\\])?$",
        text);
    if (!match)
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = report_group(match, 1);
    failure->detail = report_group(match, 2);
    const char *message = failure->detail ? g_strchug(failure->detail) : "";
    if (!failure->title)
        failure->title = panic_title(message);
    failure->overflow = strcmp(failure->title, "fatal error: stack overflow") == 0;
    parse_go_stack(report_rest(match), failure);
    return true;
}

/* Go's, GoogleTest's and pytest's. The first test that failed names the fault. */
bool parse_test_report(const char *text, Failure *failure) {
    static GRegex *headline;
    g_autoptr(GMatchInfo) match =
        report_search(&headline, "FAIL",
                      "^(?|--- FAIL: (\\S+) .*(?:\\n +(\\S+\\.go:\\d+: .*))?"
                      "|\\[  FAILED  \\] ([^\\s,]+).*|FAILED (\\S+::\\S+)(?: - (.*))?.*)$",
                      text);
    if (!match)
        return false;
    g_autofree char *name = report_group(match, 1);
    failure->title = g_strconcat(name, " failed", NULL);
    failure->detail = report_group(match, 2);
    return true;
}
