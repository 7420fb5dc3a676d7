/* Writes a Bundle as a tar.zst file. The same content always gives the same bytes. */
#include "share/bundle/bundle_parts.h"

#include "util/sha256.h"

static int create(const Bundle *bundle, const char *name) {
    return openat(bundle->folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

static bool write_record(const Bundle *bundle, const char *name, const Schema *schema,
                         const void *record, GError **error) {
    g_autoptr(json_t) json = record_to_json(schema, record);
    g_autofree char *text = json_dumps(json, JSON_INDENT(1));
    g_auto(Fd) fd = create(bundle, name);
    return (fd >= 0 && file_write_all(fd, text, strlen(text)) && file_write_all(fd, "\n", 1)) ||
           FAIL_ERRNO(error, "cannot write %s/%s", bundle->path, name);
}

static bool write_sources(const Bundle *bundle, GError **error) {
    g_autoptr(History) history = bundle_history(bundle, HISTORY_READ, error);
    g_auto(Fd) fd = create(bundle, BUNDLE_SOURCES);
    return history &&
           history_export(history, fd, BUNDLE_BRANCHES, BUNDLE_COMMITS(bundle->manifest), error);
}

static void note_blob(const Content *content, void *names) {
    g_hash_table_add(names, g_strconcat(BLOB_PREFIX, *content->slot, NULL));
}

static bool list_member(Bundle *bundle, const char *name, GError **error) {
    g_autoptr(GBytes) bytes = bundle_member(bundle, name);
    if (!bytes)
        return FAIL_ERRNO(error, "cannot read %s/%s", bundle->path, name);
    Member *member = member_new();
    *member = (Member){g_strdup(name), (int64_t)g_bytes_get_size(bytes), bytes_sha256(bytes)};
    g_ptr_array_add(bundle->manifest->files, member);
    return true;
}

static bool list_members(Bundle *bundle, GError **error) {
    const char *const names[] = {BUNDLE_CASES,   BUNDLE_RECIPE,
                                 BUNDLE_FIX,     BUNDLE_FULL_PATCH,
                                 BUNDLE_SOURCES, bundle->manifest->licence ? BUNDLE_LICENCE : NULL};
    g_autoptr(GHashTable) blobs = table_new(NULL);
    suite_each_content(bundle->suite, note_blob, blobs);
    recipe_list_each_content(bundle->recipes, note_blob, blobs);
    g_autoptr(GPtrArray) sorted = table_sorted_keys(blobs);
    g_ptr_array_set_size(bundle->manifest->files, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i] && !list_member(bundle, names[i], error))
            return false;
    FOR_EACH (const char, name, sorted)
        if (!list_member(bundle, name, error))
            return false;
    return true;
}

/* Members get no owner and a fixed time, which would otherwise tell of the user and make each
 * export differ. */
static bool add_member(const Bundle *bundle, Archive *archive, const char *name) {
    g_autoptr(GBytes) bytes = bundle_member(bundle, name);
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, 1, 0); /* tar warns of 0 */
    bool is_added = bytes && archive_write_header(archive, entry) == ARCHIVE_OK &&
                    (size == 0 || archive_write_data(archive, data, size) == (la_ssize_t)size);
    archive_entry_free(entry);
    return is_added;
}

static bool write_archive(const Bundle *bundle, int fd, GError **error) {
    g_autoptr(Archive) archive = archive_write_new();
    archive_write_set_format_ustar(archive);
    archive_write_set_bytes_in_last_block(archive, 1);
    bool is_written = archive_write_add_filter_zstd(archive) == ARCHIVE_OK &&
                      archive_write_open_fd(archive, fd) == ARCHIVE_OK &&
                      add_member(bundle, archive, BUNDLE_MANIFEST);
    FOR_EACH (const Member, member, bundle->manifest->files)
        is_written = is_written && add_member(bundle, archive, member->name);
    if (is_written && archive_write_close(archive) == ARCHIVE_OK)
        return true;
    error_set(error, AFID_ERROR_FAILED, MAX(archive_errno(archive), 0), "cannot write the bundle");
    return false;
}

/* The other members are in the folder, as the manifest lists them. */
static bool seal(Bundle *bundle, int fd, GError **error) {
    if (!write_record(bundle, BUNDLE_MANIFEST, &manifest_schema, bundle->manifest, error))
        return false;
    g_autoptr(GBytes) manifest = bundle_member(bundle, BUNDLE_MANIFEST);
    if (g_bytes_get_size(manifest) > BUNDLE_MAX_JSON)
        return FAIL(error, "its " BUNDLE_MANIFEST " is larger than %d MB", BUNDLE_MAX_JSON >> 20);
    string_replace(&bundle->uid, bytes_sha256(manifest));
    return write_archive(bundle, fd, error);
}

bool bundle_pack(Bundle *bundle, int fd, GError **error) {
    return write_record(bundle, BUNDLE_CASES, &suite_schema, bundle->suite, error) &&
           write_record(bundle, BUNDLE_RECIPE, &recipe_list_schema, bundle->recipes, error) &&
           write_sources(bundle, error) && list_members(bundle, error) && seal(bundle, fd, error);
}

bool bundle_repack(Bundle *bundle, const Origin *origin, int fd, GError **error) {
    if (origin && !check_origin(origin, error))
        return false;
    origin_free(bundle->manifest->origin);
    bundle->manifest->origin = record_copy(&origin_schema, origin);
    return seal(bundle, fd, error);
}
