/* Finds what can be varied in a case, and makes copies with one thing changed. */
#include "faults/evidence/evidence_parts.h"

#include "faults/evidence/recall.h"
#include "store/blobs.h"
#include "util/sha256.h"

enum {
    MAX_CONTENTS = 2,
    MAX_SIZE = 4 << 20,
    MAX_VALUES = 20000, /* the last ones of each text */
    MAX_DIGITS = 17,
    MAX_LETTERS = 1000,
};

GPtrArray *variants_contents(const Evidence *evidence) {
    const Case *test_case = evidence->test_case;
    GPtrArray *contents = g_ptr_array_new();
    FOR_EACH (const Input, input, test_case->inputs) {
        if (!input->content || input->size == 0 || input->use != USE_READ)
            continue;
        if (g_strcmp0(input->path, test_case->last_input) == 0)
            g_ptr_array_insert(contents, 0, input->content);
        else if (case_names_file(test_case, input->path))
            g_ptr_array_add(contents, input->content);
    }
    if (test_case->stdin_content && test_case->stdin_size > 0)
        g_ptr_array_insert(contents, g_strcmp0(test_case->last_input, CASE_STDIN) == 0 ? 0 : -1,
                           test_case->stdin_content);
    g_ptr_array_set_size(contents, (int)MIN(contents->len, MAX_CONTENTS));
    return contents;
}

GBytes *variants_read(const Evidence *evidence, const char *content, GError **error) {
    g_autoptr(GBytes) bytes =
        blobs_read(evidence->setup.buggy_runner->context->home, content, error);
    return bytes && g_bytes_get_size(bytes) <= MAX_SIZE ? g_steal_pointer(&bytes) : NULL;
}

static void value_free(Value *value) {
    g_free(value->text);
    g_free(value);
}

/* `whole` says where the text is. Bytes with a NUL among them are no text, and have no values. */
static void add_values(GPtrArray *values, Value whole, const char *text, size_t size) {
    guint first = values->len;
    for (size_t end = memchr(text, '\0', size) ? 0 : size, start;
         end > 0 && values->len - first < MAX_VALUES; end = start) {
        bool is_number = g_ascii_isdigit(text[end - 1]);
        for (start = end - 1; start > 0 && g_ascii_isalnum(text[start]) &&
                              g_ascii_isalnum(text[start - 1]) &&
                              g_ascii_isdigit(text[start - 1]) == is_number;)
            start--;
        if (!g_ascii_isalnum(text[start]) || end - start > (is_number ? MAX_DIGITS : MAX_LETTERS))
            continue;
        if (is_number && start > 0 && text[start - 1] == '-' &&
            (start == 1 || !(g_ascii_isalnum(text[start - 2]) || text[start - 2] == '-')))
            start--;
        Value *value = g_memdup2(&whole, sizeof whole);
        value->start = start;
        value->text = g_strndup(text + start, end - start);
        value->is_number = is_number;
        g_ptr_array_add(values, value);
    }
}

static bool names_path(const Case *test_case, const char *argument) {
    g_autofree char *path = g_canonicalize_filename(argument, test_case->cwd);
    FOR_EACH (const Input, input, test_case->inputs)
        if (input->type != INPUT_ABSENT && strcmp(input->path, path) == 0)
            return true;
    return false;
}

/* The words up to the one that names the program's own code are those of an interpreter. */
static guint first_own_argument(const Case *test_case) {
    const char *main = path_name(((const Code *)test_case->code->pdata[0])->path);
    g_autofree char *stem = g_strndup(main, strcspn(main, "."));
    FOR_EACH (const char, argument, test_case->argv) {
        const char *dot = strrchr(argument, '.');
        if (strcmp(path_name(argument), main) == 0 || strcmp(dot ? dot + 1 : argument, stem) == 0)
            return argument_index + 1;
    }
    return test_case->name || strings_contain(test_case->argv, "-c") ? test_case->argv->len : 1;
}

GPtrArray *variants_find_values(const Evidence *evidence, GError **error) {
    const Case *test_case = evidence->test_case;
    GPtrArray *values = g_ptr_array_new_with_free_func((GDestroyNotify)value_free);
    for (guint i = test_case->argv->len; i-- > first_own_argument(test_case);) {
        const char *argument = test_case->argv->pdata[i];
        if (!names_path(test_case, argument))
            add_values(values, (Value){.argument = i}, argument, strlen(argument));
    }
    g_autoptr(GPtrArray) contents = variants_contents(evidence);
    FOR_EACH (const char, content, contents) {
        g_autoptr(GBytes) bytes = variants_read(evidence, content, error);
        if (bytes)
            add_values(values, (Value){.content = content}, g_bytes_get_data(bytes, NULL),
                       g_bytes_get_size(bytes));
    }
    return values;
}

bool variants_find_text(const Evidence *evidence, const char *text, Value *found, GError **error) {
    FOR_EACH (const Value, value, evidence->values) {
        if (!g_str_has_prefix(text, value->text))
            continue;
        g_autoptr(GBytes) bytes =
            value->content ? variants_read(evidence, value->content, error) : NULL;
        g_autofree char *content = bytes_as_string(bytes);
        const char *whole = content ? content : evidence->test_case->argv->pdata[value->argument];
        const char *rest = *error ? NULL : str_after(whole + value->start, text);
        if (rest && !g_ascii_isalpha(*rest)) {
            *found = *value;
            found->text = (char *)text;
            return true;
        }
    }
    return false;
}

Case *variant_unchanged(const Evidence *evidence) {
    const Case *test_case = evidence->test_case;
    Case *variant = case_blank(test_case);
    /* A replay needs the failure to know a hang, and a cause that an exception wraps. */
    if (test_case->failure->kind != KIND_OUTPUT) {
        failure_free(variant->failure);
        variant->failure = record_copy(&failure_schema, test_case->failure);
    }
    variant->duration = test_case->duration;
    variant->last_input = g_strdup(test_case->last_input);
    variant->last_input_consumed = test_case->last_input_consumed;
    return variant;
}

typedef struct {
    const char *original;
    const char *hash;
    int64_t size;
} Replacement;

static void replace_content(const Content *content, void *context) {
    const Replacement *replacement = context;
    if (content->is_rigid || !content->size || strcmp(*content->slot, replacement->original) != 0)
        return;
    string_replace(content->slot, g_strdup(replacement->hash));
    *content->size = replacement->size;
}

Case *variant_with_content(const Evidence *evidence, const char *content, GBytes *bytes) {
    Case *variant = variant_unchanged(evidence);
    g_autofree char *hash = bytes_sha256(bytes);
    case_each_content(variant, replace_content,
                      &(Replacement){content, hash, (int64_t)g_bytes_get_size(bytes)});
    g_hash_table_replace(evidence->contents, g_steal_pointer(&hash), g_bytes_ref(bytes));
    return variant;
}

Case *variant_with_value(const Evidence *evidence, const Value *value, const char *text,
                         GError **error) {
    g_autoptr(GBytes) original =
        value->content ? variants_read(evidence, value->content, error) : NULL;
    if (value->content && !original)
        return variant_unchanged(evidence);
    GString *changed = original ? g_string_new_len(g_bytes_get_data(original, NULL),
                                                   (gssize)g_bytes_get_size(original))
                                : g_string_new(evidence->test_case->argv->pdata[value->argument]);
    g_string_erase(changed, (gssize)value->start, (gssize)strlen(value->text));
    g_string_insert(changed, (gssize)value->start, text);
    if (original) {
        g_autoptr(GBytes) bytes = g_string_free_to_bytes(changed);
        return variant_with_content(evidence, value->content, bytes);
    }
    Case *variant = variant_unchanged(evidence);
    string_replace((char **)&variant->argv->pdata[value->argument], g_string_free(changed, FALSE));
    return variant;
}
