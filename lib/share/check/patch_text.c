/* Works on bytes and not on UTF-8, since the sources in a patch may have any encoding. */
#include "share/check/patch_text.h"

#define MARGIN "[ \\t>]*+"
#define COLOUR "\\e\\[[0-9;]*m"
#define HUNK_HEADER "@@ -\\d"

enum {
    MAX_PADDING = 80 /* more is left to the loose readings */
};

static GRegex *compile(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF, 0, NULL);
}

static bool has(const char *text, const char *pattern) {
    g_autoptr(GRegex) regex = compile(pattern);
    return g_regex_match(regex, text, 0, NULL);
}

static void replace(char **text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = compile(pattern);
    string_replace(text, g_regex_replace_literal(regex, *text, -1, 0, replacement, 0, NULL));
}

/* Returns the hunk header with the shortest margin, up to its "\n", or NULL. Others may be quoted
 * in a commit message, or be lines of a patch that this one edits. */
static char *find_hunk_header(const char *text) {
    g_autoptr(GRegex) regex = compile("^" MARGIN HUNK_HEADER "[^\\n]*");
    g_autoptr(GMatchInfo) match = NULL;
    char *best = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *header = g_match_info_fetch(match, 0);
        if (!best || strcspn(header, "@") < strcspn(best, "@"))
            string_replace(&best, g_steal_pointer(&header));
    }
    return best;
}

/* A blank line, or the first one of a selection, may have only a part of the margin. */
static void remove_margin(char **text, const char *header) {
    GString *rest = g_string_new(NULL);
    for (const char *line = *text; *line;) {
        for (const char *margin = header; *margin != '@' && *line == *margin; margin++)
            line++;
        size_t length = strcspn(line, "\n") + 1;
        g_string_append_len(rest, line, (gssize)length);
        line += length;
    }
    string_replace(text, g_string_free(rest, FALSE));
}

/* Removes the blanks behind the header from each line, if each has them. Further ones stay. */
static void remove_padding(char **text, const char *header) {
    size_t end = strcspn(header, "\r");
    size_t start = end;
    while (start > 0 && strchr(" \t", header[start - 1]))
        start--;
    if (start == end || end - start > MAX_PADDING)
        return;
    g_autofree char *blanks = g_strndup(header + start, end - start);
    g_autofree char *unpadded = g_strdup_printf("[^\\r\\n](?<!%s)\\r*\\n", blanks);
    g_autofree char *padding = g_strdup_printf("%s(?=\\r*\\n)", blanks);
    if (!has(*text, unpadded))
        replace(text, padding, "");
}

/* The result ends with "\n". */
static char *undecorate(const char *saved) {
    char *text = g_strdup(saved);
    if (!strchr(text, '\n'))
        g_strdelimit(text, "\r", '\n');
    if (!g_str_has_suffix(text, "\n"))
        string_replace(&text, g_strconcat(text, strstr(text, "\r\n") ? "\r\n" : "\n", NULL));
    if (!has(text, "^" HUNK_HEADER) && has(text, "^" MARGIN COLOUR HUNK_HEADER))
        replace(&text, COLOUR, "");
    g_autofree char *header = find_hunk_header(text);
    if (header) {
        remove_margin(&text, header);
        remove_padding(&text, header);
    }
    /* git cannot count the lines of a hunk that ends at a Markdown fence, but can at this word. */
    replace(&text, "^```[^\\n]*", "diff -");
    return text;
}

static void add_once(GPtrArray *readings, const char *text) {
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    if (!g_ptr_array_find_with_equal_func(readings, bytes, g_bytes_equal, NULL))
        g_ptr_array_add(readings, g_steal_pointer(&bytes));
}

/* Empty lines at the end are more often an editor's than the last hunk's. */
static void add_reading(GPtrArray *readings, const char *text) {
    g_autofree char *trimmed = g_strdup(text);
    replace(&trimmed, "(?<=[^\\r\\n]\\n|[^\\r\\n]\\r\\n)[\\r\\n]++\\z", "");
    add_once(readings, trimmed);
    add_once(readings, text);
}

static GPtrArray *readings_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

GPtrArray *patch_exact_readings(GBytes *patch) {
    GPtrArray *readings = readings_new();
    g_autofree char *saved = text_from_file(patch, NULL);
    if (!saved) { /* the source may have NUL bytes */
        g_ptr_array_add(readings, g_bytes_ref(patch));
        return readings;
    }
    g_autofree char *text = undecorate(saved);
    /* git would take the space for a part of the file's name. */
    if (has(text, "^\\+\\+\\+ [^\\t\\n]* \\r?\\n" HUNK_HEADER))
        return readings;
    /* If even a header ends in CR, the others need not be the source's. */
    if (has(text, "^" HUNK_HEADER "[^\\n]*\\r\\n")) {
        g_autofree char *unix_text = g_strdup(text);
        replace(&unix_text, "\\r\\n", "\n");
        add_reading(readings, unix_text);
    }
    add_reading(readings, text);
    return readings;
}

GPtrArray *patch_loose_readings(GBytes *patch) {
    GPtrArray *readings = readings_new();
    g_autofree char *saved = text_from_file(patch, NULL);
    if (!saved)
        return readings;
    replace(&saved, "\\xc2\\xa0", " ");
    g_autofree char *text = undecorate(saved);
    replace(&text, "(?<![ \\t\\r])[ \\t\\r]++\\n", "\n");
    add_reading(readings, text);
    return readings;
}

bool patch_check_format(GBytes *patch, GError **error) {
    g_autofree char *saved = text_from_file(patch, error);
    return saved && (has(saved, HUNK_HEADER "|diff --git ") ||
                     FAIL(error, "it has no line like \"@@ -1,3 +1,4 @@\", so it is not a unified "
                                 "diff; make one with `git diff` or `diff -u`"));
}
