#include "util/text.h"

#include "util/util.h"

char *text_from_file(GBytes *content, GError **error) {
    g_autofree char *text = bytes_as_string(content);
    if (strlen(text) == g_bytes_get_size(content))
        return g_strdup(str_after(text, BYTE_ORDER_MARK) ?: text);
    error_set(error, AFID_ERROR_FAILED, 0, "it has NUL bytes, as UTF-16 does; save it as UTF-8");
    return NULL;
}

char *text_load(const char *path, GError **error) {
    char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return NULL;
    g_autoptr(GBytes) content = g_bytes_new_take(bytes, size);
    char *text = text_from_file(content, error);
    if (!text)
        g_prefix_error(error, "%s:1: ", path);
    return text;
}

char *text_without_typography(const char *text) {
    static const char *const pairs[][2] = {
        {BYTE_ORDER_MARK, ""}, {"\u200b", ""},   {"\u00a0", " "},  {"\u202f", " "},
        {"\t", " "},           {"\u201c", "\""}, {"\u201d", "\""}, {"\u201e", "\""},
        {"\u00ab", "\""},      {"\u00bb", "\""}};
    GString *plain = g_string_new(text);
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        g_string_replace(plain, pairs[i][0], pairs[i][1], 0);
    /* Only in pairs: the closing one is also the apostrophe, which a file's name may have. */
    static GRegex *quoted;
    g_autofree char *rest = g_string_free(plain, FALSE);
    return g_regex_replace(text_pattern(&quoted, "\u2018([^\u2018\u2019]*+)\u2019"), rest, -1, 0,
                           "'\\1'", 0, NULL);
}

/* `special` lists the ASCII characters that get a backslash. */
static void append_escaped(GString *text, const char *bytes, const char *special) {
    while (*bytes) {
        if (g_ascii_isprint(*bytes) && !*special) {
            g_string_append_c(text, *bytes++);
            continue;
        }
        gunichar character = g_utf8_get_char_validated(bytes, -1);
        bool valid = character < (gunichar)-2;
        if (valid && g_unichar_isprint(character)) {
            if (character < 0x80 && strchr(special, (int)character))
                g_string_append_c(text, '\\');
            g_string_append_unichar(text, character);
            bytes = g_utf8_next_char(bytes);
            continue;
        }
        if (*bytes == '\n' || *bytes == '\t')
            g_string_append(text, *bytes == '\n' ? "\\n" : "\\t");
        else
            g_string_append_printf(text, "\\x%02x", (unsigned char)*bytes);
        bytes++;
    }
}

char *text_printable(const char *bytes) {
    GString *text = g_string_new(NULL);
    append_escaped(text, bytes, "");
    return g_string_free(text, FALSE);
}

char *text_printable_format(const char *format, va_list arguments) {
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    const char *end = message;
    while (g_ascii_isprint(*end))
        end++;
    return *end ? text_printable(message) : g_steal_pointer(&message);
}

static void append_word(GString *line, const char *word) {
    g_autofree char *printable = text_printable(word);
    if (strcmp(printable, word) != 0) {
        g_string_append(line, "$'");
        append_escaped(line, word, "\\'");
        g_string_append_c(line, '\'');
    } else if (!*word || strpbrk(word, " !\"#$&'()*;<>?[\\]^`{|}~")) {
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append(line, quoted);
    } else {
        g_string_append(line, word);
    }
}

char *text_command(const GPtrArray *words) {
    GString *line = g_string_new(NULL);
    FOR_EACH (const char, word, words) {
        if (line->len > 0)
            g_string_append_c(line, ' ');
        append_word(line, word);
    }
    return g_string_free(line, FALSE);
}

char *text_from_output(const char *bytes, size_t size) {
    static GRegex *decoration;
    g_autofree char *valid = g_utf8_make_valid(size ? bytes : "", (gssize)size);
    return g_regex_replace_literal(text_pattern(&decoration, "\\e\\[[0-9;?]*[A-Za-z]|\\r"), valid,
                                   -1, 0, "", 0, NULL);
}

char *text_size(int64_t bytes) {
    static const char *const units[] = {"bytes", "KB", "MB", "GB", "TB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
        value /= 1024;
    bool whole = value >= 100 || value == (double)(int64_t)value;
    return g_strdup_printf("%.*f %s", whole ? 0 : 1, value, bytes == 1 ? "byte" : units[unit]);
}

char *text_time(int64_t time) {
    struct tm moment = {0};
    gmtime_r(&(time_t){time / NS_PER_S}, &moment);
    char text[sizeof "2000-01-01T00:00:00Z"] = "";
    (void)strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &moment);
    return g_strdup(text);
}

const char *text_plural(int64_t count) {
    return count == 1 ? "" : "s";
}

void text_complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *printable = text_printable_format(format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "afid: %s\n", printable);
}

GRegex *text_pattern(GRegex **slot, const char *pattern) {
    GRegex *regex = g_atomic_pointer_get(slot);
    if (regex)
        return regex;
    regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF, 0, NULL);
    g_assert(regex);
    if (!g_atomic_pointer_compare_and_exchange(slot, NULL, regex))
        g_regex_unref(regex);
    return g_atomic_pointer_get(slot);
}

bool text_matches(GRegex **slot, const char *pattern, const char *text) {
    return g_regex_match(text_pattern(slot, pattern), text, 0, NULL);
}

static bool is_in_name(char letter) {
    return g_ascii_isalnum(letter) || (letter && strchr("._-+~", letter)) || (guchar)letter >= 0x80;
}

/* Whether a path starts at `at`, which may be right after an option's letters, as in -I/folder. */
static bool starts_path(const char *text, const char *at) {
    const char *word = at;
    while (word > text && is_in_name(word[-1]))
        word--;
    return (word == at || *word == '-') && (word == text || word[-1] != '/');
}

char *text_with_moved_paths(const char *text, const char *from, const char *to) {
    GString *moved = g_string_new(NULL);
    const char *rest = text;
    for (const char *at; (at = strstr(rest, from)); rest = at + strlen(from)) {
        g_string_append_len(moved, rest, at - rest);
        g_string_append(moved, starts_path(text, at) && !is_in_name(at[strlen(from)]) ? to : from);
    }
    return g_string_free(g_string_append(moved, rest), FALSE);
}
