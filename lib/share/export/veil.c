#include "share/export/veil.h"

#include "analysis/reduce/reducer.h"
#include "share/export/prose.h"

enum {
    MIN_LINE = sizeof(guint32), /* by whose first bytes it is looked up */
    MIN_QUOTE = 8,
    MIN_WORD = 4,
    MAX_LINE = 256, /* a longer one is taken in parts */
};

struct Veil {
    GHashTable *lines;   /* a set of GBytes */
    GHashTable *printed; /* the set of those that are lines of an output */
    GHashTable *lengths; /* by their first bytes: a flag for each length that such a line has */
    GPtrArray *inputs;   /* GBytes */
};

static GHashTable *lines_new(void) {
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

Veil *veil_new(void) {
    Veil *veil = g_new0(Veil, 1);
    *veil = (Veil){lines_new(), lines_new(), g_hash_table_new_full(NULL, NULL, NULL, g_free),
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    return veil;
}

void veil_free(Veil *veil) {
    g_hash_table_unref(veil->lines);
    g_hash_table_unref(veil->printed);
    g_hash_table_unref(veil->lengths);
    g_ptr_array_unref(veil->inputs);
    g_free(veil);
}

static gpointer key_at(const char *data) {
    guint32 key;
    memcpy(&key, data, sizeof key);
    return GUINT_TO_POINTER(key);
}

static void add_line(Veil *veil, GBytes *text, gsize start, gsize end, bool is_output) {
    const char *data = g_bytes_get_data(text, NULL);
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
    GBytes *line = g_bytes_new_from_bytes(text, start, end - start);
    if (g_hash_table_add(veil->lines, line) && is_output)
        g_hash_table_add(veil->printed, g_bytes_ref(line));
    else if (!is_output)
        g_hash_table_remove(veil->printed, line);
}

static void add_lines(Veil *veil, GBytes *text, bool is_output) {
    gsize size = 0;
    const char *data = g_bytes_get_data(text, &size);
    for (gsize start = 0, end = 0; start < size; start = end + (end - start < MAX_LINE)) {
        for (end = start; end < size && end - start < MAX_LINE && data[end] && data[end] != '\n';
             end++) {
        }
        add_line(veil, text, start, end, is_output);
    }
}

/* Each of its lines as it would be between double quotes. */
static GBytes *escaped(GBytes *text) {
    gsize size = 0;
    const char *data = g_bytes_get_data(text, &size);
    GString *spelt = g_string_sized_new(size);
    for (gsize at = 0; at < size; at++) {
        if (data[at] && strchr("\"\\\t", data[at]))
            g_string_append_c(spelt, '\\');
        g_string_append_c(spelt, data[at] == '\t' ? 't' : data[at]);
    }
    return g_string_free_to_bytes(spelt);
}

static void add_spellings(Veil *veil, GBytes *text, bool is_output) {
    g_autoptr(GBytes) other = escaped(text);
    add_lines(veil, text, is_output);
    if (!g_bytes_equal(text, other))
        add_lines(veil, other, is_output);
}

void veil_add(Veil *veil, GBytes *input) {
    g_ptr_array_add(veil->inputs, g_bytes_ref(input));
    add_spellings(veil, input, false);
}

void veil_add_output(Veil *veil, GBytes *output) {
    add_spellings(veil, output, true);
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

static void spare_lines(Veil *veil, GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (gsize at = 0; at < size; at++)
        for (GBytes *line; (line = line_at(veil, data + at, size - at));)
            g_hash_table_remove(veil->lines, line);
}

void veil_spare(Veil *veil, GBytes *bytes) {
    g_autoptr(GBytes) other = escaped(bytes);
    spare_lines(veil, bytes);
    spare_lines(veil, other);
}

static bool has_word_of_input(const Veil *veil, const char *data, gsize size) {
    for (gsize start = 0, end; start < size; start = end + 1) {
        for (end = start; end < size && byte_is_in_word(data[end]); end++) {
        }
        g_autofree char *word = g_strndup(data + start, end - start);
        FOR_EACH (GBytes, input, veil->inputs)
            if (end - start >= MIN_WORD && bytes_contain(input, word))
                return true;
    }
    return false;
}

/* A plain word or an option may be one that the program knows. */
static bool is_telling(const Veil *veil, GBytes *line) {
    gsize size = 0;
    const char *data = g_bytes_get_data(line, &size);
    bool is_plain = true;
    bool is_blank = true;
    for (gsize at = 0; at < size; at++) {
        is_plain &= g_ascii_islower(data[at]) || data[at] == '_' || data[at] == '-';
        is_blank &= !byte_is_in_word(data[at]) || neutral_byte(data[at]) == data[at];
    }
    return size >= MIN_QUOTE && !is_plain && !is_blank &&
           (!g_hash_table_contains(veil->printed, line) || has_word_of_input(veil, data, size));
}

/* What follows a backslash stays, or a string would not compile. */
static void blank(char *data, gsize size) {
    for (gsize at = 0; at < size; at += 1 + (data[at] == '\\'))
        if (byte_is_in_word(data[at]))
            data[at] = neutral_byte(data[at]);
}

/* Returns how many bytes are in lines of the input. */
static gsize cover(const Veil *veil, GBytes *bytes, bool is_copy, char *covered) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree bool *is_prose = NULL;
    gsize found = 0;
    for (gsize at = 0, length; at < size; at += MAX(length, 1), found += length) {
        GBytes *line = line_at(veil, data + at, size - at);
        length = line ? g_bytes_get_size(line) : 0;
        if (line && !is_prose)
            is_prose = prose_find(bytes);
        if (line && (is_copy || (is_prose[at] && is_telling(veil, line))))
            blank(covered + at, length);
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

int64_t veil_find(const Veil *veil, GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (gsize at = 0; at < size; at++) {
        GBytes *line = line_at(veil, data + at, size - at);
        if (line && is_telling(veil, line))
            return (int64_t)at;
    }
    return -1;
}
