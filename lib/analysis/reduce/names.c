/* Gives a case's files and folders neutral names, since a name may tell as much as a content. A
 * name is changed wherever the case has it. That is tried for the whole name, and then word by
 * word, because a program may look for `patient_*.json`. */
#include "analysis/reduce/reducer.h"

enum {
    MAX_EXTENSION = 4,
    LETTERS = 26,
    DIGITS = 10,
};

typedef struct {
    bool by_words;
    GHashTable *taken; /* the set of names, or of words, that are in use */
    GPtrArray *from;
    GPtrArray *to; /* for each of `from`, a name of the same length */
    const bool *kept;
} Renaming;

bool byte_is_in_word(char byte) {
    return g_ascii_isalnum(byte) || (guchar)byte >= 0x80;
}

static bool is_in_name(char byte) {
    return byte_is_in_word(byte) || (byte && strchr("_-.", byte));
}

static gssize find_whole(const char *data, gsize size, gsize start, const char *text,
                         bool (*continues)(char byte)) {
    gsize length = strlen(text);
    for (const char *at; start < size && (at = memmem(data + start, size - start, text, length));
         start = (gsize)(at - data) + 1)
        if ((at == data || !continues(at[-1])) &&
            (at + length == data + size || !continues(at[length])))
            return at - data;
    return -1;
}

gssize name_find(const char *data, gsize size, gsize start, const char *name) {
    return find_whole(data, size, start, name, is_in_name);
}

static void rename_in(const Renaming *renaming, char *data, gsize size) {
    FOR_EACH (const char, name, renaming->from)
        for (gssize at = -1;
             !renaming->kept[name_index] &&
             (at = find_whole(data, size, (gsize)(at + 1), name,
                              renaming->by_words ? byte_is_in_word : is_in_name)) >= 0;)
            mempcpy(data + at, renaming->to->pdata[name_index], strlen(name));
}

static void rename_text(char **slot, void *context) {
    if (*slot)
        rename_in(context, *slot, strlen(*slot));
}

static void keep_names(const Variant *variant, const bool *kept, const void *context) {
    Renaming renaming = *(const Renaming *)context;
    renaming.kept = kept;
    FOR_EACH (Input, input, variant->test_case->inputs) {
        rename_text(&input->path, &renaming);
        rename_text(&input->target, &renaming);
        for (guint i = 0; i < input->entries->len; i++)
            rename_text((char **)&input->entries->pdata[i], &renaming);
    }
    rename_text(&variant->test_case->last_input, &renaming);
    rename_text(&variant->test_case->cwd, &renaming);
    g_autoptr(GArray) slots = variant_slots(variant);
    for (guint i = 0; i < slots->len; i++) {
        Slot slot = g_array_index(slots, Slot, i);
        GByteArray *copy = g_bytes_unref_to_array(variant_read(variant, slot));
        rename_in(&renaming, (char *)copy->data, copy->len);
        g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(copy);
        variant_write(variant, slot, bytes);
    }
}

/* Returns the length without an extension like `.csv`, which tells nothing and stays. */
static size_t stem_length(const char *name) {
    const char *extension = path_extension(name);
    size_t length = strlen(extension);
    bool is_usual = length > 0 && length <= MAX_EXTENSION && length + 1 < strlen(name) &&
                    strspn(extension, G_CSET_a_2_z G_CSET_DIGITS) == length;
    return strlen(name) - (is_usual ? length + 1 : 0);
}

/* Returns a neutral name that is not taken, and marks it as taken. Returns NULL if all of that
 * length are. In a word, digits stay digits and capitals stay capitals. */
static char *neutral_name(const Renaming *renaming, const char *name) {
    g_autofree char *neutral = g_strdup(name);
    for (guint number = 0;; number++) {
        guint rest = number;
        for (size_t i = stem_length(name); i-- > 0;) {
            bool is_digit = renaming->by_words && g_ascii_isdigit(name[i]);
            int first = renaming->by_words && g_ascii_isupper(name[i]) ? 'A' : 'a';
            neutral[i] = (char)(is_digit ? '0' + rest % DIGITS
                                         : first + ('x' - 'a' + rest % LETTERS) % LETTERS);
            rest /= is_digit ? DIGITS : LETTERS;
        }
        if (rest > 0 || set_add(renaming->taken, neutral))
            return rest > 0 ? NULL : g_steal_pointer(&neutral);
    }
}

/* Replaces as many of the `texts` as it can, and leaves in that array those that have to stay. The
 * `others` are neither replaced nor used as replacements. */
static void rename_all(Reducer *reducer, GPtrArray *texts, const GPtrArray *others, bool by_words) {
    g_autoptr(GHashTable) taken = table_new(NULL);
    g_autoptr(GPtrArray) from = strings_new();
    g_autoptr(GPtrArray) to = strings_new();
    g_autoptr(GPtrArray) fresh = strings_new();
    Renaming renaming = {by_words, taken, from, to, NULL};
    set_add_all(taken, others);
    FOR_EACH (const char, text, texts)
        if (set_add(taken, text))
            g_ptr_array_add(fresh, g_strdup(text));
    g_ptr_array_set_size(texts, 0);
    FOR_EACH (const char, text, fresh) {
        char *neutral = neutral_name(&renaming, text);
        g_ptr_array_add(neutral ? from : texts, g_strdup(text));
        if (neutral)
            g_ptr_array_add(to, neutral);
    }
    g_autofree bool *kept = memset(g_malloc(from->len + 1), true, from->len);
    reducer_thin(reducer, &(Items){"names", from->len, .apply = keep_names, .context = &renaming},
                 kept);
    FOR_EACH (const char, text, from)
        if (kept[text_index])
            g_ptr_array_add(texts, g_strdup(text));
}

static void add_parts(GPtrArray *names, const char *path) {
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    for (char **part = parts; *part; part++)
        if (**part)
            g_ptr_array_add(names, g_strdup(*part));
}

static GPtrArray *words_of(const GPtrArray *names) {
    GPtrArray *words = strings_new();
    FOR_EACH (const char, name, names)
        for (size_t start = 0, end, stem = stem_length(name); start < stem; start = end + 1) {
            for (end = start; end < stem && byte_is_in_word(name[end]); end++) {
            }
            if (end > start)
                g_ptr_array_add(words, g_strndup(name + start, end - start));
        }
    return words;
}

static GPtrArray *names_of(const Case *test_case) {
    GPtrArray *names = strings_new();
    add_parts(names, test_case->cwd);
    FOR_EACH (const Input, input, test_case->inputs) {
        add_parts(names, input->path);
        strings_add_all(names, input->entries);
    }
    return names;
}

static bool has_one_of(const char *name, const GPtrArray *words) {
    FOR_EACH (const char, word, words)
        if (find_whole(name, strlen(name), 0, word, byte_is_in_word) >= 0)
            return true;
    return false;
}

/* Returns the case's names that are in neither list. */
static GPtrArray *new_names(const Case *test_case, const GPtrArray *some, const GPtrArray *others) {
    g_autoptr(GPtrArray) all = names_of(test_case);
    g_autoptr(GHashTable) seen = table_new(NULL);
    GPtrArray *names = strings_new();
    set_add_all(seen, some);
    set_add_all(seen, others);
    FOR_EACH (const char, name, all)
        if (set_add(seen, name))
            g_ptr_array_add(names, g_strdup(name));
    return names;
}

GPtrArray *reducer_rename(Reducer *reducer, const char *root, GPtrArray *revealing) {
    GPtrArray *harmless = strings_new();
    add_parts(harmless, root);
    FOR_EACH (const Code, code, reducer->best->test_case->code) {
        add_parts(harmless, code->path);
        g_ptr_array_add(harmless, g_strdup(code->path));
    }
    g_autoptr(GPtrArray) needed = names_of(reducer->best->test_case);
    rename_all(reducer, needed, harmless, false);
    g_ptr_array_extend_and_steal(harmless, new_names(reducer->best->test_case, harmless, needed));

    g_autoptr(GPtrArray) harmless_words = words_of(harmless);
    g_autoptr(GPtrArray) words = words_of(needed);
    rename_all(reducer, words, harmless_words, true);
    g_autoptr(GPtrArray) left = new_names(reducer->best->test_case, harmless, revealing);
    FOR_EACH (const char, name, left)
        g_ptr_array_add(has_one_of(name, words) ? revealing : harmless, g_strdup(name));
    g_ptr_array_add(harmless, g_strdup(reducer->best->test_case->cwd));
    return harmless;
}
