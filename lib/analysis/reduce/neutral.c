/* Replaces the user's bytes by neutral ones of the same class, such as `x` for a letter. Equal
 * words are first replaced together, since a name that an input defines has to match its uses. */
#include "analysis/reduce/reducer.h"

#define NO_ITEM G_MAXUINT

enum {
    PATIENCE = 512, /* high, since a byte that the search passes over stays in the case */
    LETTERS = 22,   /* from b to w */
};

DEFINE_RECORD(Remnant, remnant, FIELD(Remnant, input, NAME), FIELD(Remnant, offset, NUMBER),
              FIELD(Remnant, size, NUMBER), FIELD(Remnant, text, NAME));

/* The sets of neutral bytes, in the order in which they are tried. */
typedef enum {
    PALETTE_FIRST,
    PALETTE_SECOND, /* for what must not be zero, or ASCII, or like its neighbour */
    PALETTE_LAST,   /* for what must be large */
    PALETTE_OWN,    /* each word gets another letter */
} Palette;

/* The bytes of all slots of a case, one slot after the other. */
typedef struct {
    Reducer *reducer;
    GArray *slots;
    GArray *ends; /* the offset at which each slot ends */
    GByteArray *bytes;
    bool *is_original; /* for each byte: it is still the user's */
    bool *is_alike;    /* for each byte: its word was replaced, but it happened to stay the same */
} CaseBytes;

/* One attempt to replace the bytes that are still original. Those of one item go together. */
typedef struct {
    const CaseBytes *all;
    guint *items;    /* for each byte: the item that it belongs to, or NO_ITEM */
    guint8 *neutral; /* for each byte: its replacement */
    guint count;     /* of items */
} ReplacePass;

/* Characters beyond ASCII stay valid UTF-8. */
static guint8 other_high_byte(guint8 byte) {
    return byte < 0xc0 ? 0xa0 : byte < 0xe0 ? 0xc3 : byte < 0xf0 ? 0xe2 : 0xf0;
}

static guint8 neutral_of(guint8 byte, Palette palette, guint item) {
    guint8 letter = palette == PALETTE_OWN ? 'b' + item % LETTERS : (guint8) "xaz"[palette];
    if (g_ascii_isalpha(byte))
        return g_ascii_isupper(byte) ? (guint8)g_ascii_toupper((char)letter) : letter;
    if (g_ascii_isdigit(byte))
        return palette == PALETTE_OWN ? '2' + item % 7 : (guint8) "019"[palette];
    if (byte >= 0x80)
        return palette == PALETTE_SECOND ? other_high_byte(byte)
               : palette == PALETTE_LAST ? byte
                                         : letter;
    if (palette > PALETTE_SECOND)
        return byte;
    return g_ascii_isspace(byte)   ? (guint8) " \t"[palette]
           : g_ascii_ispunct(byte) ? (guint8) ".-"[palette]
                                   : palette;
}

char neutral_byte(char byte) {
    return (char)neutral_of((guint8)byte, PALETTE_FIRST, 0);
}

static gsize end_of(const CaseBytes *all, guint slot) {
    return g_array_index(all->ends, gsize, slot);
}

static gsize start_of(const CaseBytes *all, guint slot) {
    return slot ? end_of(all, slot - 1) : 0;
}

static bool is_replaced(const ReplacePass *pass, const bool *kept, gsize at) {
    return pass->items[at] != NO_ITEM && !kept[pass->items[at]];
}

static void keep_items(const Variant *variant, const bool *kept, const void *context) {
    const ReplacePass *pass = context;
    const CaseBytes *all = pass->all;
    for (guint slot = 0; slot < all->slots->len; slot++) {
        gsize start = start_of(all, slot);
        gsize size = end_of(all, slot) - start;
        guint8 *data = g_malloc(size + 1);
        for (gsize i = 0; i < size; i++)
            data[i] =
                (is_replaced(pass, kept, start + i) ? pass->neutral : all->bytes->data)[start + i];
        g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
        variant_write(variant, g_array_index(all->slots, Slot, slot), bytes);
    }
}

typedef enum {
    BY_WORDS,
    BY_BYTES,
    /* An original byte may equal the neutral one by chance. To learn whether the failure depends on
     * it, another is tried in its place, and then taken back. */
    BY_PROBING,
} PassKind;

/* A number is a word of its own. */
static bool is_in_word(const CaseBytes *all, gsize start, gsize at) {
    const guint8 *data = all->bytes->data;
    return all->is_original[at] && byte_is_in_word((char)data[at]) &&
           g_ascii_isdigit(data[at]) == g_ascii_isdigit(data[start]);
}

static void add_words(ReplacePass *pass, guint slot, Palette palette, GHashTable *numbers) {
    const CaseBytes *all = pass->all;
    const guint8 *data = all->bytes->data;
    for (gsize start = start_of(all, slot), end; start < end_of(all, slot);
         start = MAX(end, start + 1)) {
        bool differs = false;
        for (end = start; end < end_of(all, slot) && is_in_word(all, start, end); end++)
            differs |= palette == PALETTE_OWN || neutral_of(data[end], palette, 0) != data[end];
        if (!differs || end - start < 1 + (palette == PALETTE_OWN))
            continue;
        g_autofree char *word = g_strndup((const char *)data + start, end - start);
        if (!g_hash_table_contains(numbers, word))
            g_hash_table_insert(numbers, g_strdup(word), GUINT_TO_POINTER(pass->count++));
        guint item = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, word));
        for (gsize at = start; at < end; at++) {
            pass->items[at] = item;
            pass->neutral[at] = neutral_of(data[at], palette, item);
        }
    }
}

static void add_bytes(ReplacePass *pass, guint slot, Palette palette, PassKind kind) {
    const CaseBytes *all = pass->all;
    bool ends_at_nul = g_array_index(all->slots, Slot, slot).kind >= SLOT_ARGUMENT;
    for (gsize at = start_of(all, slot); at < end_of(all, slot); at++) {
        guint8 byte = all->bytes->data[at];
        pass->neutral[at] = neutral_of(byte, palette, 0);
        if (all->is_alike[at] && pass->neutral[at] == byte)
            pass->neutral[at] = neutral_of(byte, PALETTE_FIRST, 0);
        bool is_neutral = all->is_alike[at] || neutral_of(byte, PALETTE_FIRST, 0) == byte;
        if (all->is_original[at] && pass->neutral[at] != byte &&
            is_neutral == (kind == BY_PROBING) && (pass->neutral[at] || !ends_at_nul))
            pass->items[at] = pass->count++;
    }
}

static void run_pass(const CaseBytes *all, PassKind kind, Palette palette) {
    Reducer *reducer = all->reducer;
    gsize size = all->bytes->len;
    g_autofree guint *items = memset(g_new(guint, size + 1), 0xff, size * sizeof(guint));
    g_autofree guint8 *neutral = g_malloc0(size + 1);
    g_autoptr(GHashTable) numbers = table_new(NULL);
    ReplacePass pass = {all, items, neutral, 0};
    for (guint slot = 0; slot < all->slots->len; slot++)
        if (kind == BY_WORDS)
            add_words(&pass, slot, palette, numbers);
        else
            add_bytes(&pass, slot, palette, kind);
    g_autofree bool *kept = memset(g_malloc(pass.count + 1), true, pass.count);
    g_autoptr(Variant) before = variant_copy(reducer->best);
    reducer_thin(reducer,
                 &(Items){kind == BY_WORDS ? "neutral words" : "neutral bytes", pass.count, false,
                          PATIENCE, keep_items, &pass},
                 kept);
    for (gsize at = 0; at < size; at++) {
        if (!is_replaced(&pass, kept, at))
            continue;
        all->is_original[at] = false;
        all->is_alike[at] = all->bytes->data[at] == neutral[at];
        if (kind != BY_PROBING)
            all->bytes->data[at] = neutral[at];
    }
    if (kind == BY_PROBING) {
        variant_free(reducer->best);
        reducer->best = g_steal_pointer(&before);
    }
}

/* Marks the words that renaming has changed as no longer original. Renaming changes no length, so
 * the offsets still match. */
static void exempt_renamed(const CaseBytes *all, guint slot, const Variant *original) {
    g_autoptr(GBytes) bytes = variant_read(original, g_array_index(all->slots, Slot, slot));
    gsize size = 0;
    const char *before = g_bytes_get_data(bytes, &size);
    gsize first = start_of(all, slot);
    for (gsize start = 0, end; start < size; start = end) {
        for (end = start + 1;
             end < size && byte_is_in_word(before[start]) && byte_is_in_word(before[end]); end++) {
        }
        if (memcmp(before + start, all->bytes->data + first + start, end - start) != 0)
            memset(all->is_original + first + start, false, end - start);
    }
}

static void exempt_names(const CaseBytes *all, guint slot, const GPtrArray *names) {
    gsize start = start_of(all, slot);
    const char *data = (const char *)all->bytes->data + start;
    gsize size = end_of(all, slot) - start;
    /* In a file, the name of a folder on the way is more likely a word of the user's. */
    bool is_word = g_array_index(all->slots, Slot, slot).kind >= SLOT_ARGUMENT;
    FOR_EACH (const char, name, names)
        for (gssize at = -1; (is_word || strpbrk(name, "./")) &&
                             (at = name_find(data, size, (gsize)(at + 1), name)) >= 0;)
            memset(all->is_original + start + at, false, strlen(name));
}

static char *printable_bytes(const guint8 *data, gsize size) {
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    GString *shown = g_string_new(NULL);
    for (gsize at = 0; at < size; at += strlen(text->str + at) + 1) {
        g_autofree char *part = text_printable(text->str + at);
        g_string_append_printf(shown, "%s%s", part,
                               at + strlen(text->str + at) < size ? "\\x00" : "");
    }
    return g_string_free(shown, FALSE);
}

static void add_remnants(const CaseBytes *all, guint slot, GPtrArray *remnants) {
    for (gsize start = start_of(all, slot), end; start < end_of(all, slot); start = end + 1) {
        for (end = start; end < end_of(all, slot) && all->is_original[end]; end++) {
        }
        if (end == start)
            continue;
        Remnant *remnant = remnant_new();
        *remnant =
            (Remnant){variant_slot_name(all->reducer->best, g_array_index(all->slots, Slot, slot)),
                      (int64_t)(start - start_of(all, slot)), (int64_t)(end - start),
                      printable_bytes(all->bytes->data + start, end - start)};
        g_ptr_array_add(remnants, remnant);
    }
}

GPtrArray *reducer_neutralize(Reducer *reducer, const Variant *original, const GPtrArray *names) {
    g_autoptr(GArray) slots = variant_slots(reducer->best);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(gsize));
    g_autoptr(GByteArray) bytes = g_byte_array_sized_new(1);
    for (guint slot = 0; slot < slots->len; slot++) {
        g_autoptr(GBytes) own = variant_read(reducer->best, g_array_index(slots, Slot, slot));
        g_byte_array_append(bytes, g_bytes_get_data(own, NULL), (guint)g_bytes_get_size(own));
        g_array_append_vals(ends, &(gsize){bytes->len}, 1);
    }
    g_autofree bool *is_original = memset(g_malloc(bytes->len + 1), true, bytes->len);
    g_autofree bool *is_alike = g_new0(bool, bytes->len + 1);
    CaseBytes all = {reducer, slots, ends, bytes, is_original, is_alike};
    for (guint slot = 0; slot < slots->len; slot++)
        exempt_renamed(&all, slot, original);
    /* A word may be one of those names by chance. */
    run_pass(&all, BY_WORDS, PALETTE_FIRST);
    for (guint slot = 0; slot < slots->len; slot++)
        exempt_names(&all, slot, names);
    run_pass(&all, BY_WORDS, PALETTE_SECOND);
    run_pass(&all, BY_WORDS, PALETTE_OWN);
    for (Palette palette = PALETTE_FIRST; palette <= PALETTE_LAST; palette++)
        run_pass(&all, BY_BYTES, palette);
    for (gsize at = 0; at < bytes->len; at++)
        is_original[at] |= is_alike[at];
    run_pass(&all, BY_PROBING, PALETTE_SECOND);
    GPtrArray *remnants = g_ptr_array_new_with_free_func((GDestroyNotify)remnant_free);
    for (guint slot = 0; slot < slots->len; slot++)
        add_remnants(&all, slot, remnants);
    return remnants;
}
