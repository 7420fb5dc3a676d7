#include "util/util.h"

G_DEFINE_QUARK(afid_error, afid_error)
G_DEFINE_QUARK(afid_storage_error, storage_error)

static G_GNUC_PRINTF(5, 0) void set_first(GError **error, GQuark domain, int code, int cause,
                                          const char *format, va_list arguments) {
    if (!error || *error)
        return; /* the first cause is the one to report */
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_set_error(error, domain, code, "%s%s%s", message, cause ? ": " : "",
                cause ? g_strerror(cause) : "");
}

void error_set(GError **error, AfidError code, int cause, const char *format, ...) {
    bool is_disk =
        code == AFID_ERROR_FAILED && (cause == ENOSPC || cause == EDQUOT || cause == EIO);
    va_list arguments;
    va_start(arguments, format);
    set_first(error, is_disk ? STORAGE_ERROR : AFID_ERROR,
              is_disk ? STORAGE_ERROR_UNAVAILABLE : (int)code, cause, format, arguments);
    va_end(arguments);
}

bool storage_fails(GError **error, StorageError code, int cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_first(error, STORAGE_ERROR, (int)code, cause, format, arguments);
    va_end(arguments);
    return false;
}

void error_pass(GError **error, const GError *cause) {
    if (cause && error && !*error)
        *error = g_error_copy(cause);
}

bool error_pass_storage(GError **error, const GError *cause) {
    if (error_is_storage(cause))
        error_pass(error, cause);
    return error_is_storage(cause);
}

bool error_is_storage(const GError *error) {
    return error && error->domain == STORAGE_ERROR;
}

bool error_is_damaged_storage(const GError *error) {
    return error_is_storage(error) && error->code == STORAGE_ERROR_DAMAGED;
}

bool error_is(const GError *error, AfidError code) {
    return error && error->domain == AFID_ERROR && error->code == (int)code;
}

bool error_blames_data(const GError *error) {
    return error_is(error, AFID_ERROR_DAMAGED) || error_is(error, AFID_ERROR_NEWER) ||
           error_is(error, AFID_ERROR_TOO_LARGE);
}

GHashTable *table_new(GDestroyNotify free_value) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

bool set_add(GHashTable *set, const char *text) {
    return !g_hash_table_contains(set, text) && g_hash_table_add(set, g_strdup(text));
}

void set_add_keys(GHashTable *set, GHashTable *table) {
    FOR_EACH_ENTRY (key, void, value, table)
        set_add(set, key);
}

void set_add_all(GHashTable *set, const GPtrArray *strings) {
    FOR_EACH (const char, text, strings)
        set_add(set, text);
}

void strings_add_missing(GPtrArray *strings, const GPtrArray *others) {
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (char, text, strings)
        g_hash_table_add(known, text);
    FOR_EACH (char, text, others)
        if (g_hash_table_add(known, text))
            g_ptr_array_add(strings, g_strdup(text));
}

int strings_compare(gconstpointer a, gconstpointer b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *table_sorted_keys(GHashTable *table) {
    GPtrArray *keys = g_ptr_array_new();
    FOR_EACH_ENTRY (key, void, value, table)
        g_ptr_array_add(keys, (char *)key);
    g_ptr_array_sort(keys, strings_compare);
    return keys;
}

GPtrArray *strings_new(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

bool strings_contain(const GPtrArray *strings, const char *text) {
    return g_ptr_array_find_with_equal_func((GPtrArray *)strings, text, g_str_equal, NULL);
}

const char *strings_after(const GPtrArray *strings, const char *text) {
    for (guint i = 1; i < strings->len; i++)
        if (strcmp(strings->pdata[i - 1], text) == 0)
            return strings->pdata[i];
    return NULL;
}

void strings_add_once(GPtrArray *strings, const char *text) {
    if (!strings_contain(strings, text))
        g_ptr_array_add(strings, g_strdup(text));
}

char **strings_as_vector(const GPtrArray *strings) {
    char **vector = g_new0(char *, strings->len + 1);
    for (guint i = 0; i < strings->len; i++)
        vector[i] = strings->pdata[i];
    return vector;
}

void string_replace(char **slot, char *text) {
    g_free(*slot);
    *slot = text;
}

void fd_clear(Fd *fd) {
    int saved_errno = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved_errno;
}

char *bytes_as_string(GBytes *bytes) {
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return bytes ? g_strndup(size ? data : "", size) : NULL;
}

bool bytes_contain(GBytes *bytes, const char *text) {
    gsize size = 0;
    const void *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return data && memmem(data, size, text, strlen(text));
}

void strings_add_all(GPtrArray *strings, const GPtrArray *others) {
    FOR_EACH (const char, text, others)
        g_ptr_array_add(strings, g_strdup(text));
}
