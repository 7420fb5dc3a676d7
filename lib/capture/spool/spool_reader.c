/* Lists, reads and removes spool entries, for the daemon. */
#include "capture/spool/spool.h"

#include "base/proc.h"
#include "monitor/home/home.h"
#include "util/fields.h"

#define MAX_ENTRY_SIZE (INT64_C(1) << 30)

GPtrArray *spool_list(int home) {
    GPtrArray *names = folder_names(home, HOME_SPOOL);
    g_ptr_array_sort(names, strings_compare);
    return names;
}

const char *spool_system_of(const char *name) {
    return strchr(name, '+') ? strchr(name, '+') + 1 : NULL;
}

bool spool_system_runs(const char *system) {
    char *rest = NULL;
    int pid = (int)g_ascii_strtoll(system, &rest, 10);
    ProcStat stat = pid > 0 && *rest ? proc_stat(pid) : (ProcStat){0};
    return stat.state && stat.state != 'Z' && stat.started == g_ascii_strtoull(rest + 1, NULL, 10);
}

static json_t *load_json(int folder, GError **error) {
    Stamp stamp;
    g_auto(Fd) fd = folder < 0 ? -1 : file_open_regular(folder, "entry.json", &stamp);
    if (fd < 0) {
        bool passing = errno == EMFILE || errno == ENFILE || errno == ENOMEM;
        error_set(error, passing ? AFID_ERROR_FAILED : AFID_ERROR_DAMAGED, errno,
                  "cannot read entry.json");
        return NULL;
    }
    g_autoptr(GBytes) bytes = stamp.size <= MAX_ENTRY_SIZE ? file_map(fd) : NULL;
    json_error_t problem = {.text = "it is empty or larger than 1 GB"};
    json_t *json = bytes && stamp.size > 0
                       ? json_loadb(g_bytes_get_data(bytes, NULL), (size_t)stamp.size, 0, &problem)
                       : NULL;
    if (!json)
        error_set(error, AFID_ERROR_DAMAGED, 0, "entry.json: %s", problem.text);
    return json;
}

SpoolReader *spool_open(int home, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(HOME_SPOOL, name, NULL);
    g_autoptr(SpoolReader) reader = g_new0(SpoolReader, 1);
    reader->files = g_hash_table_new(g_str_hash, g_str_equal);
    reader->folder = openat(home, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    g_autoptr(json_t) json = load_json(reader->folder, error);
    if (!json)
        return NULL;
    json_int_t version = field_number(json, "version");
    if (version > ENTRY_VERSION) {
        error_set(error, AFID_ERROR_NEWER, 0,
                  "it has format version %lld, and this afid reads up to %d", version,
                  ENTRY_VERSION);
        return NULL;
    }
    reader->entry = record_from_json(&entry_schema, json, error);
    if (!reader->entry || !entry_check(reader->entry, error))
        return NULL;
    FOR_EACH (KeptFile, file, reader->entry->files)
        g_hash_table_replace(reader->files, file->name, file);
    return g_steal_pointer(&reader);
}

void spool_close(SpoolReader *reader) {
    fd_clear(&reader->folder);
    g_hash_table_unref(reader->files);
    entry_free(reader->entry);
    g_free(reader);
}

bool spool_file_is_intact(const KeptFile *file, GBytes *bytes, const Stamp *stamp) {
    return bytes && stamp->size == file->size &&
           (file->checksum ? bytes_checksum(bytes) == file->checksum : stamp->mtime == file->mtime);
}

GBytes *spool_content(const SpoolReader *reader, const char *name) {
    const KeptFile *file = name ? g_hash_table_lookup(reader->files, name) : NULL;
    Stamp stamp = {0};
    g_autoptr(GBytes) bytes = file ? file_read_steady(reader->folder, name, &stamp) : NULL;
    return spool_file_is_intact(file, bytes, &stamp) ? g_steal_pointer(&bytes) : NULL;
}

void spool_remove(int home, const char *name) {
    g_autofree char *path = g_build_filename(HOME_SPOOL, name, NULL);
    tree_remove(home, path);
}

bool spool_set_aside(int home, const char *name) {
    g_autofree char *from = g_build_filename(HOME_SPOOL, name, NULL);
    g_autofree char *to = g_build_filename(HOME_DAMAGED, name, NULL);
    mkdirat(home, HOME_DAMAGED, 0700);
    tree_remove(home, to);
    return renameat(home, from, home, to) == 0;
}
