/* Splits text into search terms. That is not left to the database, so that SQLite and PostgreSQL
 * find the same faults. */
#include "metadata/metadata_parts.h"

enum {
    MAX_TERM = 80, /* bytes; a longer word is known by its start */
    MAX_TERMS = 2000,
};

static void add_term(Terms *terms, const char *start, const char *end) {
    while (start < end && *start == '_')
        start++;
    while (start < end && end[-1] == '_')
        end--;
    if (end - start > MAX_TERM)
        end = g_utf8_find_prev_char(start, start + MAX_TERM + 1);
    if (start < end && g_hash_table_size(terms) < MAX_TERMS)
        g_hash_table_add(terms, g_utf8_casefold(start, end - start));
}

/* Whether a new part of a name starts here, as in parse_row, parseRow and HTTPServer. */
static bool starts_part(const char *at) {
    return *at == '_' ||
           (g_ascii_isupper(*at) && (g_ascii_islower(at[-1]) || g_ascii_isdigit(at[-1]) ||
                                     (g_ascii_isupper(at[-1]) && g_ascii_islower(at[1]))));
}

/* NullPointerException is also found by Pointer and by NullPointer. */
static void add_with_parts(Terms *terms, const char *start, const char *end) {
    const char *part = start;
    for (const char *at = start + 1; at <= end; at++) {
        if (at < end && !starts_part(at))
            continue;
        add_term(terms, part, at);
        add_term(terms, start, at);
        part = at;
    }
}

static bool is_in_word(gunichar character) {
    return character == '_' || g_unichar_isalnum(character) || g_unichar_ismark(character);
}

/* In scripts that have no spaces, each character is a word. */
static const char *word_end(const char *start) {
    const char *at = start;
    while (is_in_word(g_utf8_get_char(at)) && !g_unichar_iswide(g_utf8_get_char(at)))
        at = g_utf8_next_char(at);
    return at == start ? g_utf8_next_char(at) : at;
}

static void add_words(Terms *terms, const char *text,
                      void (*add)(Terms *terms, const char *start, const char *end)) {
    g_autofree char *normal =
        g_str_is_ascii(text) ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    for (const char *at = normal ? normal : text; *at && g_hash_table_size(terms) < MAX_TERMS;) {
        const char *end = word_end(at);
        if (is_in_word(g_utf8_get_char(at)))
            add(terms, at, end);
        at = end;
    }
}

void terms_add_query(Terms *terms, const char *text) {
    add_words(terms, text, add_term);
}

void terms_add_json(Terms *terms, const json_t *json) {
    const char *key;
    json_t *value;
    if (json_is_string(json))
        add_words(terms, json_string_value(json), add_with_parts);
    FOR_EACH_JSON (element, json)
        terms_add_json(terms, element);
    json_object_foreach ((json_t *)json, key, value)
        terms_add_json(terms, value);
}

void terms_add_label(Terms *terms, const char *facet, const char *value) {
    if (!value || !*value)
        return;
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, value, -1);
    g_hash_table_add(terms, g_strdup_printf("%s:%.32s", facet, hash));
}

char *terms_join(Terms *terms) {
    g_autofree char **all = (char **)g_hash_table_get_keys_as_array(terms, NULL);
    return g_strjoinv(" ", all);
}
