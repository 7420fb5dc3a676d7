#include "veil.h"

#include "reducer.h"

enum {
    MIN_LINE = sizeof(guint32), /* by whose first bytes it is looked up */
    MIN_QUOTE = 8,
    MAX_LINE = 256, /* a longer one is taken in parts */
};

struct Veil {
    GHashTable *lines;   /* a set of GBytes */
    GHashTable *lengths; /* by their first bytes: a flag for each length that such a line has */
};

Veil *veil_new(void) {
    Veil *veil = g_new0(Veil, 1);
    *veil = (Veil){
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return veil;
}

void veil_free(Veil *veil) {
    g_hash_table_unref(veil->lines);
    g_hash_table_unref(veil->lengths);
    g_free(veil);
}

static gpointer key_at(const char *data) {
    guint32 key;
    memcpy(&key, data, sizeof key);
    return GUINT_TO_POINTER(key);
}

static void add_line(Veil *veil, GBytes *input, gsize start, gsize end) {
    const char *data = g_bytes_get_data(input, NULL);
    while (start < end && g_ascii_isspace(data[start]))
        start++;
    while (start < end && g_ascii_isspace(data[end - 1]))
        end--;
    if (end - start < MIN_LINE)
        return;
    guint8 *flags = g_hash_table_lookup(veil->lengths, key_at(data + start));
    if (!flags)
        g_hash_table_insert(veil->lengths, key_at(data + start),
                            flags = g_malloc0(MAX_LINE / CHAR_BIT + 1));
    flags[(end - start) / CHAR_BIT] |= 1U << (end - start) % CHAR_BIT;
    g_hash_table_add(veil->lines, g_bytes_new_from_bytes(input, start, end - start));
}

void veil_add(Veil *veil, GBytes *input) {
    gsize size = 0;
    const char *data = g_bytes_get_data(input, &size);
    for (gsize start = 0, end = 0; start < size; start = end + (end - start < MAX_LINE)) {
        for (end = start; end < size && end - start < MAX_LINE && data[end] && data[end] != '\n';
             end++) {
        }
        add_line(veil, input, start, end);
    }
}

/* The longest that the bytes start with, or NULL. It is the veil's. */
static GBytes *line_at(const Veil *veil, const char *data, gsize size) {
    const guint8 *flags =
        size >= MIN_LINE ? g_hash_table_lookup(veil->lengths, key_at(data)) : NULL;
    GBytes *line = NULL;
    for (gsize length = MIN(size, MAX_LINE); flags && !line && length >= MIN_LINE; length--) {
        g_autoptr(GBytes) part = flags[length / CHAR_BIT] >> length % CHAR_BIT & 1
                                     ? g_bytes_new_static(data, length)
                                     : NULL;
        line = part ? g_hash_table_lookup(veil->lines, part) : NULL;
    }
    return line;
}

void veil_spare(Veil *veil, GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (gsize at = 0; at < size; at++)
        for (GBytes *line; (line = line_at(veil, data + at, size - at));)
            g_hash_table_remove(veil->lines, line);
}

bool source_is_prose_at(const char *data, size_t at) {
    const char *newline = memrchr(data, '\n', at);
    const char *start = newline ? newline + 1 : data;
    g_autofree char *before = g_strchug(g_strndup(start, (gsize)(data + at - start)));
    int quotes = 0;
    for (const char *byte = before; *byte; byte++)
        quotes += *byte == '"';
    return (quotes % 2 == 1 && !g_str_has_prefix(before, "#include")) || strstr(before, "//") ||
           strstr(before, "/*") || strstr(before, "# ") || g_str_has_prefix(before, "* ");
}

/* A plain word or an option may be one that the program knows. */
static bool is_quoted(const char *data, gsize at, gsize length) {
    gsize plain = 0;
    while (plain < length && (g_ascii_islower(data[at + plain]) || data[at + plain] == '_' ||
                              data[at + plain] == '-'))
        plain++;
    return length >= MIN_QUOTE && plain < length &&
           (source_is_prose_at(data, at) || (at > 0 && data[at - 1] == '\'') ||
            (at > 1 && data[at - 2] == '\\' && data[at - 1] == 'n'));
}

/* Returns how many bytes are in lines of the input. */
static gsize cover(const Veil *veil, GBytes *bytes, bool is_copy, char *covered) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    gsize found = 0;
    for (gsize at = 0, length; at < size; at += MAX(length, 1), found += length) {
        GBytes *line = line_at(veil, data + at, size - at);
        length = line ? g_bytes_get_size(line) : 0;
        if (!line || !(is_copy || is_quoted(data, at, length)))
            continue;
        for (gsize i = at; i < at + length; i++)
            if (g_ascii_isalnum(data[i]) || (guchar)data[i] >= 0x80)
                covered[i] = neutral_byte(data[i]);
    }
    return found;
}

GBytes *veil_cover(const Veil *veil, GBytes *bytes) {
    gsize size = g_bytes_get_size(bytes);
    char *covered = g_memdup2(g_bytes_get_data(bytes, NULL), size);
    if (2 * cover(veil, bytes, false, covered) > size)
        cover(veil, bytes, true, covered);
    return g_bytes_new_take(covered, size);
}
