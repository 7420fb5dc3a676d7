/* A file's name may tell as much as its content. It is changed wherever the case has it. */
#include "reducer.h"

#include "paths.h"

enum {
    MAX_EXTENSION = 4,
    LETTERS = 26,
};

typedef struct {
    GPtrArray *from;
    GPtrArray *to; /* each is as long as the other */
    const bool *kept;
} Renaming;

static bool is_in_name(char byte) {
    return g_ascii_isalnum(byte) || (byte && strchr("_-.", byte)) || (guchar)byte >= 0x80;
}

gssize name_find(const char *data, gsize size, gsize start, const char *name) {
    gsize length = strlen(name);
    for (const char *at; start < size && (at = memmem(data + start, size - start, name, length));
         start = (gsize)(at - data) + 1)
        if ((at == data || !is_in_name(at[-1])) &&
            (at + length == data + size || !is_in_name(at[length])))
            return at - data;
    return -1;
}

static void rename_in(const Renaming *renaming, char *data, gsize size) {
    FOR_EACH (const char, name, renaming->from)
        for (gssize at = -1; !renaming->kept[name_index] &&
                             (at = name_find(data, size, (gsize)(at + 1), name)) >= 0;)
            mempcpy(data + at, renaming->to->pdata[name_index], strlen(name));
}

static void rename_text(char **slot, void *context) {
    rename_in(context, *slot, strlen(*slot));
}

static void keep_names(const Variant *variant, const bool *kept, const void *context) {
    Renaming renaming = *(const Renaming *)context;
    renaming.kept = kept;
    FOR_EACH (Input, input, variant->run->inputs)
        record_each_text(&input_schema, input, rename_text, &renaming);
    if (variant->run->last_input)
        rename_text(&variant->run->last_input, &renaming);
    g_autoptr(GArray) slots = variant_slots(variant);
    for (guint i = 0; i < slots->len; i++) {
        Slot slot = g_array_index(slots, Slot, i);
        GByteArray *copy = g_bytes_unref_to_array(variant_read(variant, slot));
        rename_in(&renaming, (char *)copy->data, copy->len);
        g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(copy);
        variant_write(variant, slot, bytes);
    }
}

/* One that is not in the set, to which it is added. NULL if all of its length are. */
static char *neutral_name(const char *name, GHashTable *taken) {
    size_t extension = strlen(path_extension(name));
    size_t stem = strlen(name);
    stem -= extension > 0 && extension <= MAX_EXTENSION && extension + 1 < stem ? extension + 1 : 0;
    g_autofree char *neutral = g_strdup(name);
    for (guint number = 0;; number++) {
        guint rest = number;
        for (size_t i = stem; i-- > 0; rest /= LETTERS)
            neutral[i] = (char)('a' + ('x' - 'a' + rest % LETTERS) % LETTERS);
        if (rest > 0 || set_add(taken, neutral))
            return rest > 0 ? NULL : g_steal_pointer(&neutral);
    }
}

static void add_parts(GPtrArray *names, const char *path) {
    g_auto(GStrv) parts = g_strsplit(path + 1, "/", -1);
    for (char **part = parts; *part; part++)
        strings_add_once(names, *part);
    g_ptr_array_add(names, g_strdup(path));
}

GPtrArray *reducer_rename(Reducer *reducer) {
    const Case *run = reducer->best->run;
    GPtrArray *names = strings_new();
    add_parts(names, run->cwd);
    FOR_EACH (const Code, code, run->code)
        add_parts(names, code->path);
    g_autoptr(GHashTable) taken = table_new(NULL);
    g_autoptr(GHashTable) seen = table_new(NULL);
    FOR_EACH (const Input, input, run->inputs)
        set_add(taken, path_name(input->path));
    g_autoptr(GPtrArray) from = strings_new();
    g_autoptr(GPtrArray) to = strings_new();
    FOR_EACH (const Input, input, run->inputs) {
        const char *name = path_name(input->path);
        char *neutral = *name && !strings_contain(names, name) && set_add(seen, name)
                            ? neutral_name(name, taken)
                            : NULL;
        if (neutral) {
            g_ptr_array_add(from, g_strdup(name));
            g_ptr_array_add(to, neutral);
        }
    }
    g_autofree bool *kept = memset(g_malloc(from->len + 1), true, from->len);
    reducer_thin(
        reducer,
        &(Items){"names", from->len, .apply = keep_names, .context = &(Renaming){from, to, NULL}},
        kept);
    FOR_EACH (const char, name, to)
        if (!kept[name_index])
            g_ptr_array_add(names, g_strdup(name));
    return names;
}
