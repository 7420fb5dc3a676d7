/* The steps of minimizing: whole things first, and then ever finer parts of those that stay. */
#include "analysis/reduce/reducer.h"

enum {
    MAX_PIECES = 1 << 20 /* of one slot. A larger one is cut into longer pieces at first */
};

static void keep_variables(const Variant *variant, const bool *kept, const void *context) {
    (void)context;
    case_keep_variables(variant->test_case, kept);
}

static bool thin_variables(Reducer *reducer) {
    guint count = case_count_variables(reducer->best->test_case);
    return reducer_thin(reducer, &(Items){"variables", count, .apply = keep_variables}, NULL);
}

void reducer_drop_unused(Reducer *reducer) {
    for (int from_listings = 1; from_listings >= 0; from_listings--) {
        Variant *variant = variant_copy(reducer->best);
        case_drop_unread_contents(variant->test_case, reducer->touched);
        case_drop_untouched(variant->test_case, reducer->touched, from_listings);
        if (reducer_try(reducer, variant))
            break;
    }
    thin_variables(reducer);
}

static void keep_arguments(const Variant *variant, const bool *kept, const void *context) {
    (void)context;
    for (guint i = variant->test_case->argv->len; i-- > 1;)
        if (!kept[i - 1])
            g_ptr_array_remove_index(variant->test_case->argv, i);
}

static void keep_turns(const Variant *variant, const bool *kept, const void *context) {
    (void)context;
    variant_keep_turns(variant, kept);
}

static bool is_removable(const Case *test_case, const Input *input) {
    return (input->type == INPUT_FILE || input->type == INPUT_SYMLINK) &&
           !case_has_code_or_cwd_in(test_case, input->path);
}

/* A file that goes is noted as absent, or a replay would take the live one. */
static void keep_files(const Variant *variant, const bool *kept, const void *context) {
    (void)context;
    const Case *test_case = variant->test_case;
    g_autoptr(GHashTable) gone = table_new(NULL);
    FOR_EACH (Input, input, test_case->inputs) {
        if (!is_removable(test_case, input) || *kept++)
            continue;
        set_add(gone, input->path);
        string_replace(&input->content, NULL);
        string_replace(&input->target, NULL);
        *input = (Input){.path = input->path,
                         .type = INPUT_ABSENT,
                         .entries = input->entries,
                         .holes = g_array_set_size(input->holes, 0)};
    }
    FOR_EACH (const Input, folder, test_case->inputs)
        for (guint i = folder->entries->len; i-- > 0;) {
            g_autofree char *path = g_build_filename(folder->path, folder->entries->pdata[i], NULL);
            if (g_hash_table_contains(gone, path))
                g_ptr_array_remove_index(folder->entries, i);
        }
}

static bool thin_wholes(Reducer *reducer) {
    bool has_progress = reducer_thin(reducer,
                                     &(Items){"arguments", reducer->best->test_case->argv->len - 1,
                                              true, .apply = keep_arguments},
                                     NULL);
    guint files = 0;
    FOR_EACH (const Input, input, reducer->best->test_case->inputs)
        files += is_removable(reducer->best->test_case, input);
    has_progress |= reducer_thin(reducer, &(Items){"files", files, .apply = keep_files}, NULL);
    has_progress |= reducer_thin(
        reducer,
        &(Items){"answers", reducer->best->test_case->dialogue->len, true, .apply = keep_turns},
        NULL);
    return thin_variables(reducer) || has_progress;
}

typedef enum {
    GRAIN_LINES,
    GRAIN_WORDS, /* and single bytes between them */
    GRAIN_BYTES,
    GRAINS,
} Grain;

typedef struct {
    Slot slot;
    const char *data;
    GArray *ends; /* of each piece */
} Pieces;

static bool is_in_word(char byte) {
    return byte_is_in_word(byte) || byte == '_';
}

static GArray *find_ends(const char *data, gsize size, Grain grain) {
    GArray *ends = g_array_new(FALSE, FALSE, sizeof(gsize));
    for (gsize end = 1, last = 0; end <= size; end++) {
        bool is_between =
            end < size && end - last > size / MAX_PIECES &&
            (grain == GRAIN_LINES
                 ? data[end - 1] == '\n'
                 : grain == GRAIN_BYTES || !is_in_word(data[end - 1]) || !is_in_word(data[end]));
        if (end == size || is_between)
            g_array_append_vals(ends, &(gsize){last = end}, 1);
    }
    return ends;
}

static void keep_pieces(const Variant *variant, const bool *kept, const void *context) {
    const Pieces *pieces = context;
    GString *text = g_string_new(NULL);
    gsize start = 0;
    for (guint i = 0; i < pieces->ends->len; i++) {
        gsize end = g_array_index(pieces->ends, gsize, i);
        if (kept[i])
            g_string_append_len(text, pieces->data + start, (gssize)(end - start));
        start = end;
    }
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
    variant_write(variant, pieces->slot, bytes);
}

/* Whether the slot holds a path. Those are not cut, since a part of one would lead nowhere. */
static bool is_path(const Case *test_case, Slot slot) {
    if (slot.kind != SLOT_ARGUMENT)
        return slot.kind == SLOT_VARIABLE && strchr(test_case->variables->pdata[slot.index], '/');
    g_autofree char *path =
        g_canonicalize_filename(test_case->argv->pdata[slot.index], test_case->cwd);
    FOR_EACH (const Input, input, test_case->inputs)
        if (input->type != INPUT_ABSENT && strcmp(input->path, path) == 0)
            return true;
    return case_has_code_or_cwd_in(test_case, path);
}

static bool thin_slot(Reducer *reducer, Slot slot, Grain grain) {
    static const char *const grain_names[] = {"lines", "words", "bytes"};
    if (slot.kind == SLOT_NETWORK || is_path(reducer->best->test_case, slot) || reducer->error)
        return false;
    g_autoptr(GBytes) bytes = variant_read(reducer->best, slot);
    const char *data = g_bytes_get_data(bytes, NULL);
    g_autoptr(GArray) ends = find_ends(data, g_bytes_get_size(bytes), grain);
    g_autofree char *where = variant_slot_name(reducer->best, slot);
    g_autofree char *name = g_strconcat(grain_names[grain], " of ", where, NULL);
    return reducer_thin(reducer,
                        &(Items){name, ends->len, grain != GRAIN_BYTES, 0, keep_pieces,
                                 &(Pieces){slot, data, ends}},
                        NULL);
}

void reducer_shrink(Reducer *reducer, void *context) {
    (void)context;
    reducer_drop_unused(reducer);
    for (bool has_progress = true; has_progress;) {
        has_progress = thin_wholes(reducer);
        g_autoptr(GArray) slots = variant_slots(reducer->best);
        for (Grain grain = 0; grain < GRAINS; grain++)
            for (guint i = 0; i < slots->len; i++)
                has_progress |= thin_slot(reducer, g_array_index(slots, Slot, i), grain);
    }
}
