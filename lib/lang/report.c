#include "lang/report.h"

#include <sys/wait.h>

GMatchInfo *report_search(GRegex **slot, const char *needle, const char *regex, const char *text) {
    g_autoptr(GMatchInfo) match = NULL;
    bool found = strstr(text, needle) && g_regex_match(text_pattern(slot, regex), text, 0, &match);
    return found ? g_steal_pointer(&match) : NULL;
}

GMatchInfo *pattern_search(Pattern *pattern, const char *text) {
    return pattern ? report_search(&pattern->compiled, pattern->needle, pattern->regex, text)
                   : NULL;
}

bool pattern_matches(Pattern *pattern, const char *text) {
    g_autoptr(GMatchInfo) match = pattern_search(pattern, text);
    return match != NULL;
}

void report_rewrite(char **text, GRegex **slot, const char *regex, const char *replacement) {
    char *changed = g_regex_replace(text_pattern(slot, regex), *text, -1, 0, replacement, 0, NULL);
    if (changed)
        string_replace(text, changed);
}

void pattern_remove(Pattern *pattern, char **text) {
    if (pattern && strstr(*text, pattern->needle))
        report_rewrite(text, &pattern->compiled, pattern->regex, "");
}

char *report_group(const GMatchInfo *match, int number) {
    char *text = g_match_info_fetch(match, number);
    if (text && !*text)
        string_replace(&text, NULL);
    return text;
}

int64_t report_number(const GMatchInfo *match, int number) {
    g_autofree char *text = report_group(match, number);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

char *report_named_group(const GMatchInfo *match, const char *name) {
    int number = g_regex_get_string_number(g_match_info_get_regex(match), name);
    char *text = number > 0 ? report_group(match, number) : NULL;
    if (text && !*g_strstrip(text))
        string_replace(&text, NULL);
    return text;
}

int64_t report_named_number(const GMatchInfo *match, const char *name) {
    g_autofree char *text = report_named_group(match, name);
    return text ? CLAMP(g_ascii_strtoll(text, NULL, 10), 0, G_MAXINT32) : 0;
}

const char *report_rest(const GMatchInfo *match) {
    int end = 0;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    return g_match_info_get_string(match) + end;
}

char *report_until(const char *text, const char *end) {
    const char *found = strstr(text, end);
    return found ? g_strndup(text, (gsize)(found - text)) : g_strdup(text);
}

char *report_panic_title(const char *message) {
    g_autofree char *steady = report_until(message, ": ");
    return g_strconcat(PANIC_PREFIX, steady, NULL);
}

bool report_has_aborted(const Failure *failure) {
    return WIFSIGNALED(failure->status) && WTERMSIG(failure->status) == SIGABRT;
}

Frame *report_add_frame(Failure *failure, char *function, char *file, int64_t line) {
    Frame *frame = frame_new();
    *frame = (Frame){.function = function, .file = file, .line = line};
    g_ptr_array_add(failure->frames, frame);
    return frame;
}

void report_add_frames(Failure *failure, GMatchInfo *match, int function, int file, int line) {
    for (; match && g_match_info_matches(match) && failure->frames->len < REPORT_MAX_FRAMES;
         g_match_info_next(match, NULL))
        report_add_frame(failure, report_group(match, function), report_group(match, file),
                         report_number(match, line));
}
