#include "markup/formats.h"

enum {
    SHORT_LENGTH = 12,
    DATE_LENGTH = 10,
    CLOCK_LENGTH = 5,
};

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

static char *as_url(const json_t *value) {
    return g_uri_escape_string(text_of(value), NULL, FALSE);
}

static char *as_count(const json_t *value) {
    GString *digits = g_string_new(NULL);
    g_string_printf(digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    return g_string_free(digits, FALSE);
}

static char *as_size(const json_t *value) {
    return text_size(json_integer_value(value));
}

/* The value is a time in RFC 3339, in UTC. */
static char *as_date(const json_t *value) {
    const char *time = text_of(value);
    return strlen(time) <= DATE_LENGTH ? g_strdup(time)
                                       : g_strdup_printf("%.*s %.*s UTC", DATE_LENGTH, time,
                                                         CLOCK_LENGTH, time + DATE_LENGTH + 1);
}

/* The value is a number of seconds. */
static char *as_span(const json_t *value) {
    static const struct {
        int64_t seconds;
        const char *name;
    } units[] = {{86400, "day"}, {3600, "hour"}, {60, "minute"}, {1, "second"}};
    int64_t seconds = json_integer_value(value);
    size_t i = 0;
    while (units[i].seconds > 1 && seconds < 2 * units[i].seconds)
        i++;
    int64_t count = seconds / units[i].seconds;
    return g_strdup_printf("%" PRId64 " %s%s", count, units[i].name, text_plural(count));
}

static char *as_plural(const json_t *value) {
    return g_strdup(text_plural(json_integer_value(value)));
}

/* Gives the start of a hash. */
static char *as_short(const json_t *value) {
    return g_strndup(text_of(value), SHORT_LENGTH);
}

Format format_find(const char *name) {
    static const char *const names[] = {"url",  "count",  "size",  "date",
                                        "span", "plural", "short", NULL};
    static const Format formats[] = {as_url,  as_count,  as_size, as_date,
                                     as_span, as_plural, as_short};
    int index = choice_find(names, name);
    g_assert(index >= 0);
    return formats[index];
}

static bool is_plain(char byte) {
    return (byte >= ' ' && byte <= '~' && byte != '<' && byte != '>' && byte != '&' &&
            byte != '"' && byte != '\'') ||
           byte == '\n' || byte == '\t';
}

static bool is_deceptive(gunichar character) {
    return g_unichar_iscntrl(character) || (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static void append_special(GString *html, gunichar character) {
    if (is_deceptive(character))
        g_string_append_printf(html, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
    else if (character == '<' || character == '>' || character == '&')
        g_string_append(html, character == '<' ? "&lt;" : character == '>' ? "&gt;" : "&amp;");
    else if (character == '"' || character == '\'')
        g_string_append(html, character == '"' ? "&quot;" : "&#39;");
    else
        g_string_append_unichar(html, character);
}

void html_append(GString *html, const char *text, size_t size) {
    for (const char *end = text + size; text < end; text = g_utf8_next_char(text)) {
        const char *start = text;
        while (text < end && is_plain(*text))
            text++;
        g_string_append_len(html, start, text - start);
        if (text == end)
            break;
        if (!g_str_has_prefix(text, "\r\n"))
            append_special(html, g_utf8_get_char(text));
    }
}
