#include "share/bundle/bundle_parts.h"

#include "base/str.h"
#include "util/fields.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

/* Parsed, two bytes of JSON can take two hundred. */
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

static void *read_record(int folder, const Schema *schema, const char *name, GError **error) {
    g_autoptr(json_t) json = read_json(folder, name, error);
    return to_record(schema, json, name, error);
}

Manifest *unpack_manifest(int folder, GError **error) {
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

static bool check_members(const Manifest *manifest, GHashTable *members, GError **error) {
    static const char *const needed[] = {BUNDLE_CASES, BUNDLE_RECIPE, BUNDLE_SOURCES, BUNDLE_FIX,
                                         BUNDLE_FULL_PATCH};
    g_autoptr(GHashTable) listed = table_new(NULL);
    set_add(listed, BUNDLE_MANIFEST);
    FOR_EACH (const Member, wanted, manifest->files) {
        const Member *found = g_hash_table_lookup(members, wanted->name);
        const char *content = str_after(wanted->name, BLOB_PREFIX);
        if (!found || !set_add(listed, wanted->name))
            return FAIL_DAMAGED(error, found ? "it lists %.200s twice" : "it lacks %.200s",
                                wanted->name);
        if (found->size != wanted->size || strcmp(found->sha256, wanted->sha256) != 0 ||
            (content && strcmp(found->sha256, content) != 0))
            return FAIL_DAMAGED(error, "its member %s does not match its hash", found->name);
    }
    FOR_EACH_ENTRY (name, void, member, members)
        if (!g_hash_table_contains(listed, name))
            return FAIL_DAMAGED(error, "its manifest does not list the member %s", name);
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
        if (!g_hash_table_contains(members, needed[i]))
            return FAIL_DAMAGED(error, "it lacks %s", needed[i]);
    return true;
}

static bool read_members(Bundle *bundle, GHashTable *members, GError **error) {
    g_clear_pointer(&bundle->suite, suite_free);
    g_clear_pointer(&bundle->recipes, recipe_list_free);
    return (bundle->manifest ||
            FAIL_DAMAGED(error, "it is no bundle: it has no " BUNDLE_MANIFEST)) &&
           check_members(bundle->manifest, members, error) &&
           (bundle->suite = read_record(bundle->folder, &suite_schema, BUNDLE_CASES, error)) &&
           (bundle->recipes =
                read_record(bundle->folder, &recipe_list_schema, BUNDLE_RECIPE, error)) &&
           check_bundle(bundle, members, error);
}

/* A tree of JSON can take a hundred times the size of its text, so threads take turns at the
 * cases and the recipe. */
static bool read_members_alone(Bundle *bundle, GHashTable *members, GError **error) {
    static GMutex turn;
    g_mutex_lock(&turn);
    bool is_read = read_members(bundle, members, error);
    g_mutex_unlock(&turn);
    return is_read;
}

static bool read_sources(const Bundle *bundle, int64_t most, GError **error) {
    g_auto(Fd) fd = openat(bundle->folder, BUNDLE_SOURCES, O_RDONLY | O_CLOEXEC);
    g_autoptr(History) history = bundle_history(bundle, HISTORY_READ, error);
    if (!history || !history_import(history, fd, BUNDLE_BRANCHES, BUNDLE_COMMITS(bundle->manifest),
                                    most, error))
        return false;
    FOR_EACH (const TimelineEntry, moment, bundle->manifest->timeline)
        if (moment->revision && !history_has_revision(history, moment->revision))
            return FAIL_DAMAGED(error, "its timeline names a revision that it lacks");
    return true;
}

Bundle *bundle_unpack(int fd, const char *path, int64_t most, GError **error) {
    g_autoptr(Bundle) bundle = bundle_new(path, error);
    if (!bundle)
        return NULL;
    g_clear_pointer(&bundle->manifest, manifest_free);
    g_autoptr(GHashTable) members =
        extract_members(fd, bundle->folder, most, &bundle->manifest, error);
    if (!members || !read_members_alone(bundle, members, error) ||
        !read_sources(bundle, most, error))
        return NULL;
    const Member *manifest = g_hash_table_lookup(members, BUNDLE_MANIFEST);
    bundle->uid = g_strdup(manifest->sha256);
    return g_steal_pointer(&bundle);
}
