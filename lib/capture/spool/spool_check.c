/* Finds and repairs damage to a spool entry. After a power cut, an entry that was not synced can
 * have files that are cut short or hold zeros. The files that they were copied from are often still
 * there. */
#include "capture/spool/spool.h"

#include "util/sync.h"

/* Where a kept file was copied from. */
typedef struct {
    const char *path;
    const char *version; /* only of a source that a build read */
} Origin;

typedef struct {
    GHashTable *origins; /* by the name of a kept file */
    const Case *test_case;
} Search;

static void add_origin(GHashTable *origins, const char *name, Origin origin) {
    if (name && origin.path && !g_hash_table_contains(origins, name))
        g_hash_table_insert(origins, g_strdup(name), g_memdup2(&origin, sizeof origin));
}

static void add_content(const Content *content, void *context) {
    const Search *search = context;
    add_origin(search->origins, *content->slot,
               (Origin){.path = case_content_origin(search->test_case, content)});
}

static void add_case(GHashTable *origins, Case *test_case) {
    case_each_content(test_case, add_content, &(Search){origins, test_case});
    FOR_EACH (const Code, code, test_case->code)
        add_origin(origins, code->content, (Origin){.path = code->path});
}

static GHashTable *find_origins(const Entry *entry) {
    GHashTable *origins = table_new(g_free);
    for (guint i = 0; entry->build && i < entry->build->files->len; i++) {
        const BuildFile *file = entry->build->files->pdata[i];
        add_origin(origins, file->content, (Origin){file->path, file->call ? NULL : file->version});
    }
    FOR_EACH (Case, test_case, entry->cases)
        add_case(origins, test_case);
    if (entry->fallback)
        add_case(origins, entry->fallback);
    return origins;
}

/* The bytes of a source that has not been touched since before the command began, or NULL. */
static GBytes *untouched_source(const Entry *entry, const Origin *origin) {
    Stamp stamp;
    g_autoptr(GBytes) bytes =
        origin && origin->version ? file_read_steady(AT_FDCWD, origin->path, &stamp) : NULL;
    g_autofree char *version = bytes ? stamp_version(&stamp) : NULL;
    return version && strcmp(version, origin->version) == 0 && stamp.ctime < entry->started
               ? g_steal_pointer(&bytes)
               : NULL;
}

/* If the file is damaged and the right bytes can be had, sets *right to them. */
static bool is_damaged(const SpoolReader *reader, const KeptFile *file, const Origin *origin,
                       GBytes **right) {
    struct stat kept = {0};
    bool is_shared = fstatat(reader->folder, file->name, &kept, 0) == 0 && kept.st_nlink > 1;
    Stamp stamp = {0};
    g_autoptr(GBytes) bytes = file_read_steady(reader->folder, file->name, &stamp);
    bool is_intact = spool_file_is_intact(file, bytes, &stamp);
    /* A copy that builds share (run_folder_copy_source) may have been damaged before its checksum
     * was taken. */
    *right = is_shared || !is_intact ? untouched_source(reader->entry, origin) : NULL;
    if (*right)
        return !is_intact || !g_bytes_equal(*right, bytes);
    if (is_intact)
        return false;
    g_autoptr(GBytes) live =
        origin && file->checksum ? file_read_steady(AT_FDCWD, origin->path, &stamp) : NULL;
    if (spool_file_is_intact(file, live, &stamp))
        *right = g_steal_pointer(&live);
    /* The developer may write to a file that the entry links to. That loses the content, but is no
     * damage. */
    return *right || (!is_shared && (file->checksum || kept.st_size < file->size));
}

SpoolDamage spool_examine(const SpoolReader *reader) {
    SpoolDamage damage = {0};
    g_autoptr(GHashTable) origins = find_origins(reader->entry);
    FOR_EACH (const KeptFile, file, reader->entry->files) {
        g_autoptr(GBytes) right = NULL;
        if (is_damaged(reader, file, g_hash_table_lookup(origins, file->name), &right))
            ++*(right ? &damage.restorable : &damage.lost);
    }
    return damage;
}

static bool restore(const SpoolReader *reader, KeptFile *file, GBytes *bytes) {
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    file->size = (int64_t)size;
    file->checksum = bytes_checksum(bytes);
    return sync_replace(reader->folder, file->name, data, size);
}

bool spool_repair(SpoolReader *reader, GError **error) {
    GPtrArray *files = reader->entry->files;
    g_autoptr(GHashTable) origins = find_origins(reader->entry);
    bool is_written = true;
    for (guint i = files->len; is_written && i-- > 0;) {
        KeptFile *file = files->pdata[i];
        g_autoptr(GBytes) right = NULL;
        if (!is_damaged(reader, file, g_hash_table_lookup(origins, file->name), &right))
            continue;
        if (right) {
            is_written = restore(reader, file, right);
        } else {
            g_hash_table_remove(reader->files, file->name);
            g_ptr_array_remove_index(files, i);
        }
    }
    g_autofree char *text = record_to_text(&entry_schema, reader->entry);
    return (is_written && sync_replace(reader->folder, "entry.json", text, strlen(text))) ||
           FAIL_ERRNO(error, "cannot repair a spool entry");
}
