/* Parses a settings file into lines, each with its text as it was, so that the file can be
 * edited. */
#include "project/settings/settings_parts.h"

enum {
    MAX_FILE_SIZE = 1 << 20,
};

static void line_free(Line *line) {
    g_free(line->raw);
    g_free(line->group);
    g_free(line->folder);
    g_free(line->key);
    g_free(line->value);
    g_free(line->comment);
    g_free(line);
}

static char *fetch(const GMatchInfo *match, int part) {
    char *text = g_match_info_fetch(match, part);
    return text ? text : g_strdup("");
}

static void parse_header(Line *line, const char *text) {
    static GRegex *header;
    g_autoptr(GMatchInfo) match = NULL;
    line->is_header = true;
    string_replace(&line->folder, NULL);
    if (!g_regex_match(text_pattern(&header, "^\\[ *([^] ]+)(?: +(.*?))? *\\] *(?:[#;].*)?$"), text,
                       0, &match)) {
        string_replace(&line->group, g_strdup("?"));
        line->mistake = "a group's name stands alone in square brackets, as in [capture]";
        return;
    }
    g_autofree char *name = fetch(match, 1);
    g_autofree char *folder = fetch(match, 2);
    string_replace(&line->group, g_ascii_strdown(name, -1));
    line->folder = *folder ? g_steal_pointer(&folder) : NULL;
}

/* A comment begins after a space, and not within quotes. */
static void parse_assignment(Line *line, const char *text) {
    static GRegex *assignment;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(
            text_pattern(&assignment, "^([^=]*[^= ]) *= *?((?:\"[^\"]*+\"|.)*?)( +[#;].*)?$"), text,
            0, &match)) {
        line->mistake = "it is no `key = value`, no [group] and no comment";
        return;
    }
    line->key = fetch(match, 1);
    line->value = g_strstrip(fetch(match, 2));
    line->comment = fetch(match, 3);
}

/* Takes `raw`. */
static Line *parse_line(char *raw, const Line *before) {
    Line *line = g_new0(Line, 1);
    *line = (Line){.raw = raw,
                   .group = before ? g_strdup(before->group) : NULL,
                   .folder = before ? g_strdup(before->folder) : NULL};
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    g_autofree char *text = g_strstrip(text_without_typography(valid));
    if (!*text || strchr("#;", *text))
        return line;
    if (!g_utf8_validate(raw, -1, NULL))
        line->mistake = "it is not UTF-8";
    else
        (*text == '[' ? parse_header : parse_assignment)(line, text);
    return line;
}

GPtrArray *lines_parse(const char *text) {
    GPtrArray *lines = g_ptr_array_new_with_free_func((GDestroyNotify)line_free);
    for (const Line *before = NULL; *text; before = lines->pdata[lines->len - 1]) {
        size_t length = strcspn(text, "\r\n");
        length += g_str_has_prefix(text + length, "\r\n") ? 2 : text[length] != '\0';
        g_ptr_array_add(lines, parse_line(g_strndup(text, length), before));
        text += length;
    }
    return lines;
}

static bool read_text(const char *path, char **text, GError **error) {
    Stamp stamp;
    g_auto(Fd) fd = file_open_regular(AT_FDCWD, path, &stamp);
    if (fd < 0 && errno == EINVAL)
        return FAIL(error, "%s: it is no plain file", path);
    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR || FAIL_ERRNO(error, "%s: cannot read it", path);
    if (stamp.size > MAX_FILE_SIZE)
        return FAIL(error, "%s: it is larger than 1 MB", path);
    return (*text = text_load(path, error)) != NULL;
}

GPtrArray *lines_read(const char *path, GError **error) {
    g_autofree char *text = NULL;
    return read_text(path, &text, error) ? lines_parse(text ? text : "") : NULL;
}

char *line_name(const Line *line) {
    return line->group && !strchr(line->key, '.') ? g_strconcat(line->group, ".", line->key, NULL)
                                                  : g_strdup(line->key);
}
