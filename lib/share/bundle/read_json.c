/* Parses the JSON members of an untrusted bundle, within limits on memory. */
#include "share/bundle/bundle_parts.h"

#include "util/fields.h"

/* Counts the values before parsing, because two bytes of JSON can take two hundred in memory. */
static bool has_few_values(const char *text, size_t size) {
    int values = 0;
    bool is_in_string = false;
    for (size_t i = 0; i < size && values <= BUNDLE_MAX_JSON_VALUES; i++) {
        if (text[i] == '"')
            is_in_string = !is_in_string;
        else if (is_in_string)
            i += text[i] == '\\';
        else
            values += text[i] == ',' || text[i] == '[' || text[i] == '{';
    }
    return values <= BUNDLE_MAX_JSON_VALUES;
}

static json_t *read_json(int folder, const char *name, GError **error) {
    g_auto(Fd) fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    g_autoptr(GBytes) bytes = file_map(fd);
    if (!bytes) {
        error_set(error, errno == ENOENT ? AFID_ERROR_DAMAGED : AFID_ERROR_FAILED, 0,
                  "it is no bundle: it has no %s", name);
        return NULL;
    }
    gsize size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    if (!has_few_values(text, size)) {
        error_set(error, AFID_ERROR_TOO_LARGE, 0, "its %s has more than %d values", name,
                  BUNDLE_MAX_JSON_VALUES);
        return NULL;
    }
    json_error_t mistake;
    json_t *json = json_loadb(size ? text : "", size, JSON_REJECT_DUPLICATES, &mistake);
    if (!json)
        error_set(error, AFID_ERROR_DAMAGED, 0, "its %s is not JSON: line %d: %s", name,
                  mistake.line, mistake.text);
    return json;
}

static void *to_record(const Schema *schema, const json_t *json, const char *name, GError **error) {
    g_autoptr(GError) cause = NULL;
    void *record = json ? record_from_json(schema, json, &cause) : NULL;
    if (cause)
        error_set(error, AFID_ERROR_DAMAGED, 0, "in its %s, %s", name, cause->message);
    return record;
}

void *bundle_read_record(int folder, const Schema *schema, const char *name, GError **error) {
    g_autoptr(json_t) json = read_json(folder, name, error);
    return to_record(schema, json, name, error);
}

Manifest *bundle_read_manifest(int folder, GError **error) {
    g_autoptr(json_t) json = read_json(folder, BUNDLE_MANIFEST, error);
    int64_t version = field_number(json, "version");
    if (version > BUNDLE_VERSION)
        error_set(error, AFID_ERROR_NEWER, 0,
                  "it has the newer format version %" PRId64
                  ", and this afid reads up to %d; upgrade afid",
                  version, BUNDLE_VERSION);
    else if (version < 1)
        error_set(error, AFID_ERROR_DAMAGED, 0,
                  "it is no bundle: its " BUNDLE_MANIFEST " has no format version");
    else
        return to_record(&manifest_schema, json, BUNDLE_MANIFEST, error);
    return NULL;
}
