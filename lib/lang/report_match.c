#include "lang/report_parsers.h"

#include "util/text.h"

GMatchInfo *report_search(GRegex **slot, const char *needle, const char *pattern,
                          const char *text) {
    GMatchInfo *match = NULL;
    if (strstr(text, needle) && g_regex_match(text_pattern(slot, pattern), text, 0, &match))
        return match;
    if (match)
        g_match_info_unref(match);
    return NULL;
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

const char *report_rest(const GMatchInfo *match) {
    int end = 0;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    return g_match_info_get_string(match) + end;
}

char *report_until(const char *text, const char *end) {
    const char *found = strstr(text, end);
    return found ? g_strndup(text, (gsize)(found - text)) : g_strdup(text);
}

Frame *report_add_frame(Failure *failure, char *function, char *file, int64_t line) {
    Frame *frame = frame_new();
    *frame = (Frame){.function = function, .file = file, .line = line};
    g_ptr_array_add(failure->frames, frame);
    return frame;
}

void report_add_frames(Failure *failure, GMatchInfo *match, int function, int file, int line) {
    for (; match && g_match_info_matches(match) && failure->frames->len < MAX_FRAMES;
         g_match_info_next(match, NULL))
        report_add_frame(failure, report_group(match, function), report_group(match, file),
                         report_number(match, line));
}
