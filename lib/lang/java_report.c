/* The JVM's report of an uncaught exception. */
#include "lang/report_parsers.h"

#define CAUSE "\nCaused by: "
#define OVERFLOW "java.lang.StackOverflowError"

enum {
    DEEP_STACK = 200
};

/* Replaces the frames, which are those of the exception that this one caused. Of them the JVM
 * leaves out the outer ones that both share. */
static void parse_stack(const char *text, Failure *failure) {
    static GRegex *line;
    static GRegex *omission;
    g_autofree char *own = report_until(text, CAUSE);
    g_autoptr(GMatchInfo) more =
        report_search(&omission, " more", "^\\t\\.\\.\\. (\\d+) more$", own);
    g_autoptr(GPtrArray) shared = failure->frames;
    guint kept = more ? (guint)MIN(report_number(more, 1), shared->len) : 0;
    g_ptr_array_remove_range(shared, 0, shared->len - kept);
    failure->frames = g_ptr_array_new_with_free_func((GDestroyNotify)frame_free);
    g_autoptr(GMatchInfo) match = report_search(
        &line, "\tat ",
        "^\\tat "
        "(?:\\S*/)?((?:([^\\s(/]*)\\.)?[^\\s.(/]+\\.[^\\s.(/]+)\\((?:([^:)\\n]+):(\\d+)|.*)\\)$",
        own);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *package = report_group(match, 2);
        g_autofree char *file = report_group(match, 3);
        char *path = file && package ? g_build_filename(g_strdelimit(package, ".", '/'), file, NULL)
                                     : g_strdup(file);
        report_add_frame(failure, report_group(match, 1), path, report_number(match, 4));
    }
    g_ptr_array_extend_and_steal(failure->frames, g_steal_pointer(&shared));
}

/* The fault lies with the deepest cause of the last uncaught exception. */
static bool parse_whole_report(const char *text, Failure *failure) {
    static GRegex *headline;
    const char *start = g_strrstr(text, "Exception in thread \"");
    const char *cause = start ? g_strrstr(start, CAUSE) : NULL;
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
    failure->overflow = strcmp(failure->title, OVERFLOW) == 0;
    for (const char *next = start; next; next = strstr(next + 1, CAUSE))
        parse_stack(next + 1, failure);
    return true;
}

/* Only the end of stderr is kept, and only an overflow fills that with nothing but one stack. */
static bool parse_headless_overflow(const char *text, Failure *failure) {
    int depth = 0;
    for (const char *end = strchr(text, '\n'); end && end[1]; end = strchr(end + 1, '\n'), depth++)
        if (strncmp(end, "\n\tat ", 5) != 0)
            return false;
    if (depth < DEEP_STACK || strstr(text, "Error\n") || strstr(text, ": "))
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = g_strdup(OVERFLOW);
    failure->overflow = true;
    parse_stack(text, failure);
    return true;
}

bool parse_java_report(const char *text, Failure *failure) {
    if (!parse_whole_report(text, failure) && !parse_headless_overflow(text, failure))
        return false;
    if (failure->frames->len > MAX_FRAMES)
        g_ptr_array_set_size(failure->frames, MAX_FRAMES);
    return true;
}
