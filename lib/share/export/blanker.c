#include "share/export/blanker.h"

#include "analysis/reduce/reducer.h"
#include "lang/lexer.h"

enum {
    MIN_LINE = sizeof(guint32), /* a line is looked up by its first four bytes */
    MIN_QUOTE = 8,
    MIN_WORD = 4,
    MAX_LINE = 256, /* a longer one is taken in parts */
};

struct Blanker {
    GHashTable *lines;   /* a set of GBytes */
    GHashTable *printed; /* the set of those that are lines of an output */
    /* By the first bytes of a line: a bit for each length that such a line has. */
    GHashTable *lengths;
    GPtrArray *inputs; /* GBytes */
};

static GHashTable *lines_new(void) {
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

Blanker *blanker_new(void) {
    Blanker *blanker = g_new0(Blanker, 1);
    *blanker = (Blanker){lines_new(), lines_new(), g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    return blanker;
}

void blanker_free(Blanker *blanker) {
    g_hash_table_unref(blanker->lines);
    g_hash_table_unref(blanker->printed);
    g_hash_table_unref(blanker->lengths);
    g_ptr_array_unref(blanker->inputs);
    g_free(blanker);
}

static gpointer key_at(const char *data) {
    guint32 key;
    memcpy(&key, data, sizeof key);
    return GUINT_TO_POINTER(key);
}

static void add_line(Blanker *blanker, GBytes *text, gsize start, gsize end, bool is_output) {
    const char *data = g_bytes_get_data(text, NULL);
    while (start < end && g_ascii_isspace(data[start]))
        start++;
    while (start < end && g_ascii_isspace(data[end - 1]))
        end--;
    if (end - start < MIN_LINE)
        return;
    guint8 *flags = g_hash_table_lookup(blanker->lengths, key_at(data + start));
    if (!flags)
        g_hash_table_insert(blanker->lengths, key_at(data + start),
                            flags = g_malloc0(MAX_LINE / CHAR_BIT + 1));
    flags[(end - start) / CHAR_BIT] |= 1U << (end - start) % CHAR_BIT;
    GBytes *line = g_bytes_new_from_bytes(text, start, end - start);
    if (g_hash_table_add(blanker->lines, line) && is_output)
        g_hash_table_add(blanker->printed, g_bytes_ref(line));
    else if (!is_output)
        g_hash_table_remove(blanker->printed, line);
}

static void add_lines(Blanker *blanker, GBytes *text, bool is_output) {
    gsize size = 0;
    const char *data = g_bytes_get_data(text, &size);
    for (gsize start = 0, end = 0; start < size; start = end + (end - start < MAX_LINE)) {
        for (end = start; end < size && end - start < MAX_LINE && data[end] && data[end] != '\n';
             end++) {
        }
        add_line(blanker, text, start, end, is_output);
    }
}

/* The text with the escapes that a string literal would have. */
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

static void add_spellings(Blanker *blanker, GBytes *text, bool is_output) {
    g_autoptr(GBytes) other = escaped(text);
    add_lines(blanker, text, is_output);
    if (!g_bytes_equal(text, other))
        add_lines(blanker, other, is_output);
}

void blanker_add_input(Blanker *blanker, GBytes *input) {
    g_ptr_array_add(blanker->inputs, g_bytes_ref(input));
    add_spellings(blanker, input, false);
}

void blanker_add_output(Blanker *blanker, GBytes *output) {
    add_spellings(blanker, output, true);
}

/* The longest known line that the bytes start with, or NULL. The blanker owns it. */
static GBytes *line_at(const Blanker *blanker, const char *data, gsize size) {
    const guint8 *flags =
        size >= MIN_LINE ? g_hash_table_lookup(blanker->lengths, key_at(data)) : NULL;
    GBytes *line = NULL;
    for (gsize length = MIN(size, MAX_LINE); flags && !line && length >= MIN_LINE; length--) {
        g_autoptr(GBytes) part = flags[length / CHAR_BIT] >> length % CHAR_BIT & 1
                                     ? g_bytes_new_static(data, length)
                                     : NULL;
        line = part ? g_hash_table_lookup(blanker->lines, part) : NULL;
    }
    return line;
}

static void exempt_lines(Blanker *blanker, GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (gsize at = 0; at < size; at++)
        for (GBytes *line; (line = line_at(blanker, data + at, size - at));)
            g_hash_table_remove(blanker->lines, line);
}

void blanker_exempt(Blanker *blanker, GBytes *bytes) {
    g_autoptr(GBytes) other = escaped(bytes);
    exempt_lines(blanker, bytes);
    exempt_lines(blanker, other);
}

static bool has_word_of_input(const Blanker *blanker, const char *data, gsize size) {
    for (gsize start = 0, end; start < size; start = end + 1) {
        for (end = start; end < size && byte_is_in_word(data[end]); end++) {
        }
        g_autofree char *word = g_strndup(data + start, end - start);
        FOR_EACH (GBytes, input, blanker->inputs)
            if (end - start >= MIN_WORD && bytes_contain(input, word))
                return true;
    }
    return false;
}

/* Whether the line must have come from the input. A short line, a single word or an option may just
 * as well be one that the program knows. */
static bool is_distinctive(const Blanker *blanker, GBytes *line) {
    gsize size = 0;
    const char *data = g_bytes_get_data(line, &size);
    bool is_one_word = true;
    bool is_blank = true;
    for (gsize at = 0; at < size; at++) {
        is_one_word &= g_ascii_islower(data[at]) || data[at] == '_' || data[at] == '-';
        is_blank &= !byte_is_in_word(data[at]) || neutral_byte(data[at]) == data[at];
    }
    return size >= MIN_QUOTE && !is_one_word && !is_blank &&
           (!g_hash_table_contains(blanker->printed, line) ||
            has_word_of_input(blanker, data, size));
}

/* The letter after a backslash stays, or a string literal might no longer compile. */
static void blank(char *data, gsize size) {
    for (gsize at = 0; at < size; at += 1 + (data[at] == '\\'))
        if (byte_is_in_word(data[at]))
            data[at] = neutral_byte(data[at]);
}

/* Blanks the lines in `blanked`, a copy of `bytes`. Returns how many bytes belong to known
 * lines. */
static gsize blank_lines(const Blanker *blanker, GBytes *bytes, bool is_copy, char *blanked) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree bool *is_text = NULL;
    gsize found = 0;
    for (gsize at = 0, length; at < size; at += MAX(length, 1), found += length) {
        GBytes *line = line_at(blanker, data + at, size - at);
        length = line ? g_bytes_get_size(line) : 0;
        if (line && !is_text)
            is_text = lexer_find_text(NULL, bytes);
        if (line && (is_copy || (is_text[at] && is_distinctive(blanker, line))))
            blank(blanked + at, length);
    }
    return found;
}

GBytes *blanker_apply(const Blanker *blanker, GBytes *bytes) {
    gsize size = g_bytes_get_size(bytes);
    char *blanked = g_memdup2(g_bytes_get_data(bytes, NULL), size);
    if (2 * blank_lines(blanker, bytes, false, blanked) > size)
        blank_lines(blanker, bytes, true, blanked);
    return g_bytes_new_take(blanked, size);
}

int64_t blanker_find(const Blanker *blanker, GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (gsize at = 0; at < size; at++) {
        GBytes *line = line_at(blanker, data + at, size - at);
        if (line && is_distinctive(blanker, line))
            return (int64_t)at;
    }
    return -1;
}
