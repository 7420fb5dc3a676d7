/* The reports of compiled programs. */
#include "lang/function_names.h"
#include "lang/report_parsers.h"

#include <signal.h>
#include <sys/wait.h>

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
    g_autofree char *steady = report_until(message, ": ");
    return g_strconcat("panic: ", steady, NULL);
}

/* The panic's own place is known even without a stack or debugging information, and is spelled from
 * the workspace, where the stack's files are spelled from the current folder. */
static void parse_rust_stack(const char *text, Failure *failure, char *file, int64_t line) {
    static GRegex *entry;
    g_autofree char *own = report_until(text, "' panicked at ");
    const char *start = strstr(own, "\nstack backtrace:\n");
    g_autoptr(GMatchInfo) match =
        start ? report_search(&entry, "",
                              "^ +\\d+: (?: *0x[0-9a-f]+ - )?(.+)"
                              "(?:\\n +at (?:\\./)?(.+?):(\\d+)(?::\\d+)?$)?",
                              start)
              : NULL;
    report_add_frames(failure, match, 1, 2, 3);
    FOR_EACH (Frame, frame, failure->frames) {
        if (frame->file ? frame->line == line && g_str_has_suffix(file, frame->file)
                        : !function_is_runtime(frame)) {
            string_replace(&frame->file, file);
            frame->line = line;
            return;
        }
    }
    if (failure->frames->len == 0)
        report_add_frame(failure, NULL, file, line);
    else
        g_free(file);
}

/* The runtime catches the signal, says this and aborts. */
static bool parse_rust_overflow(const char *text, Failure *failure) {
    if (!has_aborted(failure) || !strstr(text, "\nfatal runtime error: stack overflow"))
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = g_strdup(STACK_OVERFLOW_TITLE);
    return true;
}

bool parse_rust_report(const char *text, Failure *failure) {
    static GRegex *headline;
    /* The message moved behind the place in Rust 1.73. */
    g_autoptr(GMatchInfo) match = report_search(
        &headline, " panicked at ",
        "thread '.*'(?: \\(\\d+\\))? panicked at "
        "(?:'(.*?)(?:\\n(?s:.*?)){0,1}?', )?((?:(?!', ).)+?):(\\d+):\\d+(?::\\n(.*))?$",
        text);
    if (!match)
        return parse_rust_overflow(text, failure);
    g_autofree char *early = report_group(match, 1);
    failure->detail = early ? g_steal_pointer(&early) : report_group(match, 4);
    const char *message = failure->detail ? failure->detail : "";
    bool asserted = g_str_has_prefix(message, "assertion ");
    failure->kind = asserted ? KIND_ASSERTION : KIND_EXCEPTION;
    /* What follows the comparison of an assert_eq! is the program's own message. */
    failure->title = !asserted                                  ? panic_title(message)
                     : g_str_has_prefix(message, "assertion `") ? report_until(message, ": ")
                                                                : g_steal_pointer(&failure->detail);
    parse_rust_stack(report_rest(match), failure, report_group(match, 2), report_number(match, 3));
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
    g_autofree char *first = start ? report_until(start, "\n\n") : NULL;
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
