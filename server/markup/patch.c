/* Reads a patch into the files and rows that the page of a fault shows. */
#include "markup/highlight.h"

enum {
    MAX_COLUMNS = 1000
};

typedef struct {
    json_t *files;
    json_t *file; /* the last of those */
    bool is_in_hunk;
    json_int_t before; /* the numbers of the next line */
    json_int_t after;
    Highlighter highlighter;
} Reader;

/* `names` is "a/NAME b/NAME", as a bundle has no renames. */
static void start_file(Reader *reader, const char *names) {
    const char *second = strstr(names + strlen(names) / 2, "b/");
    const char *name = second ? second + 2 : names;
    g_autofree char *bare = g_str_has_suffix(name, "\"") ? g_strndup(name, strlen(name) - 1) : NULL;
    g_autofree char *bytes = bare ? g_strcompress(bare) : g_strdup(name);
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    reader->file = json_pack("{sss[]}", "name", text, "rows");
    json_array_append_new(reader->files, reader->file);
    reader->is_in_hunk = false;
    reader->highlighter = highlighter_for(text);
}

static json_t *note_row(const char *line) {
    return json_pack("{ssss}", "style", "hunk", "note", line);
}

static json_int_t number_after(const char *line, char sign) {
    const char *mark = strchr(line, sign);
    return mark ? (json_int_t)MIN(g_ascii_strtoull(mark + 1, NULL, 10), G_MAXINT32) : 0;
}

static json_t *start_hunk(Reader *reader, const char *line) {
    reader->is_in_hunk = true;
    reader->before = number_after(line, '-');
    reader->after = number_after(line, '+');
    reader->highlighter.open = NULL;
    return note_row(line);
}

static json_t *source_row(Reader *reader, const char *line) {
    const char *style = *line == '+' ? "added" : *line == '-' ? "removed" : "kept";
    json_t *row = json_pack("{ssss#so}", "style", style, "sign", line, 1, "code",
                            highlight_line(&reader->highlighter, line + 1));
    if (*line != '+')
        field_set_number(row, "before", reader->before++);
    if (*line != '-')
        field_set_number(row, "after", reader->after++);
    return row;
}

/* NULL for a line that is not shown. */
static json_t *read_line(Reader *reader, const char *line) {
    const char *names = str_after(line, "diff --git ");
    if (names || !reader->file)
        start_file(reader, names ? names : "");
    if (g_str_has_prefix(line, "@@"))
        return start_hunk(reader, line);
    if (reader->is_in_hunk && *line)
        return strchr("+- ", *line) ? source_row(reader, line) : note_row(line);
    return g_str_has_prefix(line, "GIT binary") || strstr(line, " mode ") ? note_row(line) : NULL;
}

static char *cut_line(const char *start, size_t length) {
    length -= length > 0 && start[length - 1] == '\r';
    if (length <= MAX_COLUMNS)
        return g_strndup(start, length);
    const char *end = g_utf8_find_prev_char(start, start + MAX_COLUMNS);
    return g_strdup_printf("%.*s\u2026", (int)(end - start), start);
}

json_t *highlight_patch(const char *patch, int most, bool *is_cut) {
    Reader reader = {.files = json_array()};
    for (size_t rows = 0; *patch && rows + json_array_size(reader.files) < (size_t)most;) {
        size_t length = strcspn(patch, "\n");
        g_autofree char *line = cut_line(patch, length);
        json_t *row = read_line(&reader, line);
        rows += json_array_append_new(json_object_get(reader.file, "rows"), row) == 0;
        patch += length + (patch[length] == '\n');
    }
    *is_cut = *patch != '\0';
    return reader.files;
}
