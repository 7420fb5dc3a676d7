/* Puts stand-ins in the place of secret values. Each digit of a number becomes 1, so
 * that it still compiles and parses. Anything else gets CREDENTIAL_STAND_IN. */
#include "model/mask/secret_table.h"

static size_t hex_prefix(const char *value, size_t length) {
    return length > 2 && value[0] == '0' && g_ascii_tolower(value[1]) == 'x' ? 2 : 0;
}

bool value_is_number(const char *value, size_t length) {
    size_t prefix = hex_prefix(value, length);
    for (size_t i = prefix; i < length; i++)
        if (!(prefix ? g_ascii_isxdigit(value[i]) : g_ascii_isdigit(value[i])))
            return false;
    return true;
}

bool value_is_stand_in(const char *value, size_t length) {
    size_t ones = hex_prefix(value, length);
    while (ones < length && value[ones] == '1')
        ones++;
    return ones == length ||
           memmem(value, length, CREDENTIAL_STAND_IN, strlen(CREDENTIAL_STAND_IN)) != NULL;
}

typedef struct {
    const Mask *mask;
    const char *bytes;
    size_t size;
    GArray *spans;
} Search;

static void search_clear(Search *search) {
    g_array_unref(search->spans);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static void add_span(const Credential *found, void *context) {
    const Search *search = context;
    Span span = {(size_t)(found->start - search->bytes), found->length, NULL,
                 value_is_number(found->start, found->length)};
    if (!value_is_stand_in(found->start, found->length) &&
        !mask_calls_harmless(search->mask, found->start, found->length))
        g_array_append_val(search->spans, span);
}

static Search search_for(const Mask *mask, MaskReach reach, const char *bytes, size_t size) {
    Search search = {mask, bytes, size, g_array_new(FALSE, FALSE, sizeof(Span))};
    mask_search(mask, reach, bytes, size, search.spans);
    if (reach == MASK_OUTPUT)
        credentials_by_shape(bytes, size, add_span, &search);
    /* A value that is replaced in input must be replaced in a replay's secret files too, so it gets
     * a fingerprint. */
    for (guint i = 0; reach == MASK_INPUT && i < search.spans->len; i++) {
        Secret *secret = g_array_index(search.spans, Span, i).secret;
        secret->reach = MASK_SECRET_FILE;
        secret->has_fingerprint |= !secret->is_typed;
    }
    return search;
}

static int by_start(gconstpointer a, gconstpointer b) {
    const Span *first = a;
    const Span *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

/* Returns the span at *index, joined with those that overlap it, and moves *index past them. */
static Span next_span(const GArray *spans, guint *index) {
    Span span = g_array_index(spans, Span, (*index)++);
    for (; *index < spans->len; ++*index) {
        const Span *other = &g_array_index(spans, Span, *index);
        if (other->start >= span.start + span.length)
            break;
        span.length = MAX(span.length, other->start + other->length - span.start);
        span.is_number &= other->is_number;
    }
    return span;
}

static void add_stand_in(GString *result, const Search *search, Span span, bool keeps_length) {
    const char *value = search->bytes + span.start;
    size_t end = result->len + span.length;
    bool ends_string = span.start + span.length < search->size && !value[span.length];
    if (span.is_number)
        g_string_append_len(result, value, (gssize)hex_prefix(value, span.length));
    else
        g_string_append(result, CREDENTIAL_STAND_IN);
    if (!keeps_length && !span.is_number)
        return;
    while (result->len < end)
        g_string_append_c(result, span.is_number ? '1' : ends_string ? '\0' : '-');
    g_string_truncate(result, end);
}

/* NULL if nothing was found. */
static GString *replaced(const Search *search, bool keeps_length) {
    if (search->spans->len == 0)
        return NULL;
    g_array_sort(search->spans, by_start);
    GString *result = g_string_sized_new(search->size);
    size_t at = 0;
    for (guint index = 0; index < search->spans->len;) {
        Span span = next_span(search->spans, &index);
        g_string_append_len(result, search->bytes + at, (gssize)(span.start - at));
        add_stand_in(result, search, span, keeps_length);
        at = span.start + span.length;
    }
    return g_string_append_len(result, search->bytes + at, (gssize)(search->size - at));
}

static bool replace_text(const Search *search, char **text) {
    GString *result = replaced(search, false);
    if (result)
        string_replace(text, g_string_free(result, FALSE));
    return result != NULL;
}

bool mask_text(Mask *mask, MaskReach reach, char **text) {
    if (!*text)
        return false;
    g_auto(Search) search = search_for(mask, reach, *text, strlen(*text));
    return replace_text(&search, text);
}

static GString *masked_copy(Mask *mask, MaskReach reach, const char *bytes, size_t size,
                            bool keeps_length) {
    g_auto(Search) search = search_for(mask, reach, bytes, size);
    return replaced(&search, keeps_length || (search.spans->len > 0 && memchr(bytes, '\0', size)));
}

static bool take_copy(GString *bytes, GString *copy) {
    g_autoptr(GString) owned = copy;
    if (owned)
        g_string_append_len(g_string_truncate(bytes, 0), owned->str, (gssize)owned->len);
    return owned != NULL;
}

bool mask_string(Mask *mask, MaskReach reach, GString *bytes) {
    return take_copy(bytes, masked_copy(mask, reach, bytes->str, bytes->len, false));
}

bool mask_in_place(Mask *mask, GString *bytes) {
    return take_copy(bytes, masked_copy(mask, MASK_INPUT, bytes->str, bytes->len, true));
}

bool mask_bytes(Mask *mask, MaskReach reach, GBytes **bytes) {
    gsize size = 0;
    const char *data = *bytes ? g_bytes_get_data(*bytes, &size) : NULL;
    GString *copy = size > 0 ? masked_copy(mask, reach, data, size, false) : NULL;
    if (copy) {
        g_bytes_unref(*bytes);
        *bytes = g_string_free_to_bytes(copy);
    }
    return copy != NULL;
}

bool mask_arguments(Mask *mask, GPtrArray *arguments) {
    bool any = false;
    /* Backwards, because each argument is judged by the unmasked one before it. */
    for (guint i = arguments->len; i-- > 0;) {
        char **argument = (char **)&arguments->pdata[i];
        g_auto(Search) search = search_for(mask, MASK_INPUT, *argument, strlen(*argument));
        if (i > 0 && mask->knows_values)
            credentials_in_argument(i > 1 ? arguments->pdata[i - 1] : NULL, *argument, add_span,
                                    &search);
        any |= replace_text(&search, argument);
    }
    return any;
}

static void note_stand_in(const Credential *found, void *has_one) {
    *(bool *)has_one |= value_is_stand_in(found->start, found->length);
}

bool mask_has_stand_in(const GPtrArray *arguments) {
    bool has_one = false;
    FOR_EACH (const char, argument, arguments) {
        has_one |= strstr(argument, CREDENTIAL_STAND_IN) != NULL;
        credentials_in_argument(argument_index ? arguments->pdata[argument_index - 1] : NULL,
                                argument, note_stand_in, &has_one);
    }
    return has_one;
}

void mask_variables(Mask *mask, const GPtrArray *entries, GPtrArray *kept, GPtrArray *withheld) {
    FOR_EACH (const char, entry, entries) {
        size_t length = strcspn(entry, "=");
        bool is_plain = g_hash_table_lookup(mask->seen, entry);
        if (!is_plain && credential_withholds_variable(entry)) {
            g_ptr_array_add(withheld, g_strndup(entry, length));
            continue;
        }
        char *copy = g_strdup(entry);
        g_auto(Search) search = search_for(mask, MASK_INPUT, copy + length, strlen(copy + length));
        for (guint i = 0; i < search.spans->len; i++)
            g_array_index(search.spans, Span, i).start += length;
        search = (Search){mask, copy, strlen(copy), search.spans};
        if (mask->knows_values && !is_plain)
            credentials_in_variable(copy, add_span, &search);
        replace_text(&search, &copy);
        g_ptr_array_add(kept, copy);
    }
}
