#include "analysis/reduce/variant.h"

#include "store/blobs.h"
#include "util/sha256.h"

Variant *variant_new(const Case *test_case, int home) {
    Variant *variant = g_new0(Variant, 1);
    *variant = (Variant){record_copy(&case_schema, test_case),
                         table_new((GDestroyNotify)g_bytes_unref), home};
    return variant;
}

typedef struct {
    const Variant *from;
    const Variant *to;
} Copying;

static void copy_content(const Content *content, void *context) {
    const Copying *copying = context;
    GBytes *bytes = g_hash_table_lookup(copying->from->contents, *content->slot);
    if (bytes)
        g_hash_table_replace(copying->to->contents, g_strdup(*content->slot), g_bytes_ref(bytes));
}

Variant *variant_copy(const Variant *variant) {
    Variant *copy = variant_new(variant->test_case, variant->home);
    case_each_content(copy->test_case, copy_content, &(Copying){variant, copy});
    return copy;
}

void variant_free(Variant *variant) {
    case_free(variant->test_case);
    g_hash_table_unref(variant->contents);
    g_free(variant);
}

GBytes *variant_content(const Variant *variant, const char *content) {
    GBytes *own = content ? g_hash_table_lookup(variant->contents, content) : NULL;
    GBytes *bytes = own       ? g_bytes_ref(own)
                    : content ? blobs_read(variant->home, content, NULL)
                              : NULL;
    return bytes ? bytes : g_bytes_new_static("", 0);
}

void variant_set_content(const Variant *variant, char **content, GBytes *bytes) {
    string_replace(content, bytes_sha256(bytes));
    g_hash_table_replace(variant->contents, g_strdup(*content), g_bytes_ref(bytes));
}

bool variant_store(const Variant *variant, GError **error) {
    g_autoptr(Variant) lean = variant_copy(variant);
    FOR_EACH_ENTRY (hash, GBytes, bytes, lean->contents)
        g_free(blobs_put(variant->home, bytes, error));
    return !*error;
}

bool case_has_code_or_cwd_in(const Case *test_case, const char *path) {
    FOR_EACH (const Code, code, test_case->code)
        if (path_below(code->path, path))
            return true;
    return path_below(test_case->cwd, path);
}

static void add_slot(GArray *slots, SlotKind kind, guint index) {
    g_array_append_vals(slots, &(Slot){kind, index}, 1);
}

/* Whether the argument only starts the case's test framework, as those of `python3 -m pytest` do.
 * It is not the user's data, and no variant could do without a byte of it. */
static bool starts_framework(const Case *test_case, guint index) {
    const GPtrArray *argv = test_case->argv;
    bool is_option = strcmp(argv->pdata[index], "-m") == 0 && index + 1 < argv->len;
    return g_strcmp0(argv->pdata[index + is_option], test_case->framework) == 0;
}

GArray *variant_slots(const Variant *variant) {
    const Case *test_case = variant->test_case;
    GArray *slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    FOR_EACH (const Input, input, test_case->inputs)
        if (input->content && !case_has_code_or_cwd_in(test_case, input->path))
            add_slot(slots, SLOT_FILE, input_index);
    if (test_case->stdin_content)
        add_slot(slots, SLOT_STDIN, 0);
    FOR_EACH (const Turn, turn, test_case->dialogue)
        if (turn->size > 0)
            add_slot(slots, SLOT_ANSWER, turn_index);
    if (test_case->network && test_case->network->received)
        add_slot(slots, SLOT_NETWORK, 0);
    for (guint i = 1; i < test_case->argv->len; i++)
        if (!starts_framework(test_case, i))
            add_slot(slots, SLOT_ARGUMENT, i);
    FOR_EACH (const char, entry, test_case->variables)
        if (strchr(entry, '='))
            add_slot(slots, SLOT_VARIABLE, entry_index);
    return slots;
}

typedef struct {
    gsize start;
    gsize end;
} Span;

static Span span_of_turn(const Case *test_case, GBytes *typed, guint index) {
    Span span = {0};
    for (guint i = 0; i <= index; i++)
        span = (Span){span.end,
                      MIN(span.end + (gsize)((const Turn *)test_case->dialogue->pdata[i])->size,
                          g_bytes_get_size(typed))};
    return span;
}

static Span span_of_answer(const Case *test_case, GBytes *typed, guint index) {
    Span span = span_of_turn(test_case, typed, index);
    const char *data = g_bytes_get_data(typed, NULL);
    span.end -= span.end > span.start && (data[span.end - 1] == '\n' || data[span.end - 1] == '\r');
    return span;
}

static GBytes *read_answer(const Variant *variant, guint index) {
    g_autoptr(GBytes) typed = variant_content(variant, variant->test_case->typed);
    Span span = span_of_answer(variant->test_case, typed, index);
    return g_bytes_new_from_bytes(typed, span.start, span.end - span.start);
}

static void splice_typed(const Variant *variant, Span span, GBytes *bytes) {
    GByteArray *typed = g_bytes_unref_to_array(variant_content(variant, variant->test_case->typed));
    GString *text = g_string_new_len((const char *)typed->data, typed->len);
    g_byte_array_unref(typed);
    g_string_erase(text, (gssize)span.start, (gssize)(span.end - span.start));
    if (bytes)
        g_string_insert_len(text, (gssize)span.start, g_bytes_get_data(bytes, NULL),
                            (gssize)g_bytes_get_size(bytes));
    g_autoptr(GBytes) spliced = g_string_free_to_bytes(text);
    variant_set_content(variant, &variant->test_case->typed, spliced);
}

static void write_answer(const Variant *variant, guint index, GBytes *bytes) {
    g_autoptr(GBytes) typed = variant_content(variant, variant->test_case->typed);
    Span span = span_of_answer(variant->test_case, typed, index);
    Turn *turn = variant->test_case->dialogue->pdata[index];
    turn->size += (int64_t)g_bytes_get_size(bytes) - (int64_t)(span.end - span.start);
    splice_typed(variant, span, bytes);
}

void variant_keep_turns(const Variant *variant, const bool *kept) {
    for (guint i = variant->test_case->dialogue->len; i-- > 0;) {
        if (kept[i])
            continue;
        g_autoptr(GBytes) typed = variant_content(variant, variant->test_case->typed);
        splice_typed(variant, span_of_turn(variant->test_case, typed, i), NULL);
        g_ptr_array_remove_index(variant->test_case->dialogue, i);
    }
}

GBytes *variant_read(const Variant *variant, Slot slot) {
    const Case *test_case = variant->test_case;
    const char *text = NULL;
    switch (slot.kind) {
    case SLOT_FILE:
        return variant_content(variant,
                               ((const Input *)test_case->inputs->pdata[slot.index])->content);
    case SLOT_STDIN:
        return variant_content(variant, test_case->stdin_content);
    case SLOT_ANSWER:
        return read_answer(variant, slot.index);
    case SLOT_NETWORK:
        return variant_content(variant, test_case->network->received);
    case SLOT_ARGUMENT:
        text = test_case->argv->pdata[slot.index];
        break;
    default:
        text = strchr(test_case->variables->pdata[slot.index], '=') + 1;
    }
    return g_bytes_new(text, strlen(text));
}

static void write_variable(char **entry, GBytes *bytes) {
    g_autofree char *value = bytes_as_string(bytes);
    string_replace(entry, g_strdup_printf("%.*s=%s", (int)strcspn(*entry, "="), *entry, value));
}

void variant_write(const Variant *variant, Slot slot, GBytes *bytes) {
    Case *test_case = variant->test_case;
    Input *input = slot.kind == SLOT_FILE ? test_case->inputs->pdata[slot.index] : NULL;
    switch (slot.kind) {
    case SLOT_FILE:
    case SLOT_STDIN:
        variant_set_content(variant, input ? &input->content : &test_case->stdin_content, bytes);
        *(input ? &input->size : &test_case->stdin_size) = (int64_t)g_bytes_get_size(bytes);
        break;
    case SLOT_ANSWER:
        write_answer(variant, slot.index, bytes);
        break;
    case SLOT_NETWORK:
        variant_set_content(variant, &test_case->network->received, bytes);
        break;
    case SLOT_ARGUMENT:
        string_replace((char **)&test_case->argv->pdata[slot.index], bytes_as_string(bytes));
        break;
    default:
        write_variable((char **)&test_case->variables->pdata[slot.index], bytes);
    }
}

char *variant_slot_name(const Variant *variant, Slot slot) {
    const Case *test_case = variant->test_case;
    const char *text = NULL;
    switch (slot.kind) {
    case SLOT_FILE:
        text = ((const Input *)test_case->inputs->pdata[slot.index])->path;
        return g_strdup(path_below(text, test_case->cwd) ? path_below(text, test_case->cwd) : text);
    case SLOT_STDIN:
        return g_strdup("stdin");
    case SLOT_ANSWER:
        return g_strdup_printf("answer %u", slot.index + 1);
    case SLOT_NETWORK:
        return g_strdup(CASE_NETWORK);
    case SLOT_ARGUMENT:
        return g_strdup_printf("argument %u", slot.index);
    default:
        text = test_case->variables->pdata[slot.index];
        return g_strdup_printf("$%.*s", (int)strcspn(text, "="), text);
    }
}

int64_t case_data_size(const Case *test_case) {
    int64_t size = case_size(test_case);
    for (guint i = 1; i < test_case->argv->len; i++)
        size += (int64_t)strlen(test_case->argv->pdata[i]);
    return size;
}

guint case_count_variables(const Case *test_case) {
    return test_case->variables->len + test_case->withheld->len;
}

void case_keep_variables(Case *test_case, const bool *kept) {
    guint first = test_case->variables->len;
    for (guint i = case_count_variables(test_case); i-- > 0;)
        if (!kept[i])
            g_ptr_array_remove_index(i < first ? test_case->variables : test_case->withheld,
                                     i < first ? i : i - first);
}
