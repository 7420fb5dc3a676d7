#include "markup/template.h"

#include "markup/formats.h"

/* Literal text, and then one tag. */
typedef struct {
    const char *text;
    size_t length;
    char sign;   /* the tag's first character if that is one of "~#?^>"; else 0 */
    char **path; /* of the value; NULL if there is no tag */
    Format format;
    Template *inner;
} Piece;

struct Template {
    GArray *pieces;
};

static void clear_piece(void *pointer) {
    Piece *piece = pointer;
    g_strfreev(piece->path);
    g_clear_pointer(&piece->inner, template_free);
}

void template_free(Template *template) {
    g_array_unref(template->pieces);
    g_free(template);
}

static Template *parse(const char **at, const char *section, const char *body);

static void parse_tag(Piece *piece, const char *tag, const char **at, const char *body) {
    if (strchr("~#?^>", *tag))
        piece->sign = *tag++;
    g_auto(GStrv) parts = g_strsplit(tag, "|", 2);
    piece->path = g_strsplit(strcmp(parts[0], ".") == 0 ? "" : parts[0], ".", -1);
    piece->format = parts[1] ? format_find(parts[1]) : NULL;
    if (piece->sign && piece->sign != '~')
        piece->inner = piece->sign == '>' ? parse(&body, NULL, "") : parse(at, tag, body);
}

/* Parses up to the closing tag of `section`, or with NULL to the end of the text. */
static Template *parse(const char **at, const char *section, const char *body) {
    Template *template = g_new(Template, 1);
    template->pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_array_set_clear_func(template->pieces, clear_piece);
    for (bool is_over = false; !is_over;) {
        const char *open = strstr(*at, "{{");
        const char *close = open ? strstr(open, "}}") : NULL;
        Piece piece = {*at, .length = close ? (size_t)(open - *at) : strlen(*at)};
        g_autofree char *tag = close ? g_strndup(open + 2, (size_t)(close - open - 2)) : NULL;
        *at = close ? close + 2 : *at + piece.length;
        is_over = !tag || *tag == '/';
        if (is_over)
            g_assert_cmpstr(tag ? tag + 1 : NULL, ==, section);
        else
            parse_tag(&piece, tag, at, body);
        g_array_append_val(template->pieces, piece);
    }
    return template;
}

Template *template_new(const char *frame, const char *body) {
    return parse(&frame, NULL, body);
}

typedef struct Scope {
    const json_t *value;
    const struct Scope *outer;
} Scope;

static const json_t *look_up(const Scope *scope, char *const *path) {
    while (*path && scope->outer && !json_object_get(scope->value, *path))
        scope = scope->outer;
    const json_t *value = scope->value;
    for (; *path; path++)
        value = json_object_get(value, *path);
    return value;
}

static bool is_set(const json_t *value) {
    return json_is_object(value) || json_is_true(value) || json_integer_value(value) != 0 ||
           json_array_size(value) > 0 || json_string_length(value) > 0;
}

static void append_value(GString *html, const json_t *value, Format format) {
    g_autofree char *formatted = format ? format(value) : NULL;
    const char *text = formatted ? formatted : json_string_value(value);
    if (text)
        html_append(html, text, strlen(text));
    else if (json_is_integer(value))
        g_string_append_printf(html, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
}

static void append_coloured(GString *html, const json_t *line) {
    const char *text = json_string_value(json_array_get(line, 0));
    const char *colours = json_string_value(json_array_get(line, 1));
    for (size_t at = 0, length = 0; text && text[at]; at += length) {
        const char colour[] = {colours[at], '\0'};
        length = strspn(colours + at, colour);
        if (*colour != ' ')
            g_string_append(g_string_append(g_string_append(html, "<span class=\""), colour),
                            "\">");
        html_append(html, text + at, length);
        if (*colour != ' ')
            g_string_append(html, "</span>");
    }
}

static void fill(GString *html, const Template *template, const Scope *scope);

static void fill_tag(GString *html, const Piece *piece, const Scope *scope) {
    const json_t *value = look_up(scope, piece->path);
    if (!piece->sign) {
        append_value(html, value, piece->format);
    } else if (piece->sign == '~') {
        append_coloured(html, value);
    } else if (piece->sign == '#' && json_is_array(value)) {
        FOR_EACH_JSON (element, value)
            fill(html, piece->inner, &(Scope){element, scope});
    } else if (piece->sign == '>' || is_set(value) == (piece->sign != '^')) {
        fill(html, piece->inner, piece->sign == '#' ? &(Scope){value, scope} : scope);
    }
}

static void fill(GString *html, const Template *template, const Scope *scope) {
    for (guint i = 0; i < template->pieces->len; i++) {
        const Piece *piece = &g_array_index(template->pieces, Piece, i);
        g_string_append_len(html, piece->text, (gssize)piece->length);
        if (piece->path)
            fill_tag(html, piece, scope);
    }
}

GString *template_fill(const Template *template, const json_t *values) {
    GString *html = g_string_new(NULL);
    fill(html, template, &(Scope){values, NULL});
    return html;
}
