/* Puts a spool entry together and publishes it, for afid-record. */
#include "capture/spool/spool.h"

#include "base/copy.h"
#include "monitor/eventlog/run_folder.h"
#include "monitor/home/home.h"
#include "util/holes.h"
#include "util/sync.h"

struct SpoolWriter {
    int home;
    char *path; /* of the run's folder, relative to `home` */
    int folder;
    unsigned made;
    GHashTable *uses;  /* by name: how often it was handed out */
    GHashTable *kept;  /* by name: KeptFile */
    GHashTable *links; /* the names of hard links to files that are too large to copy or checksum */
    int failure;       /* the first errno */
};

SpoolWriter *spool_writer_new(int home, const char *run, GError **error) {
    g_autoptr(SpoolWriter) writer = g_new0(SpoolWriter, 1);
    writer->home = home;
    writer->path = g_build_filename(RUNS_FOLDER, run, NULL);
    writer->uses = table_new(NULL);
    writer->links = table_new(NULL);
    writer->kept = table_new((GDestroyNotify)kept_file_free);
    writer->folder = mkdirat(home, writer->path, 0700) < 0 && errno != EEXIST
                         ? -1
                         : openat(home, writer->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (writer->folder >= 0)
        return g_steal_pointer(&writer);
    return FAIL_ERRNO_WITH(NULL, error, "cannot write to AFID_HOME");
}

void spool_writer_free(SpoolWriter *writer) {
    fd_clear(&writer->folder);
    tree_remove(writer->home, writer->path);
    g_hash_table_unref(writer->uses);
    g_hash_table_unref(writer->kept);
    g_hash_table_unref(writer->links);
    g_free(writer->path);
    g_free(writer);
}

static int add_uses(SpoolWriter *writer, const char *name, int change) {
    int uses = GPOINTER_TO_INT(g_hash_table_lookup(writer->uses, name)) + change;
    g_hash_table_replace(writer->uses, g_strdup(name), GINT_TO_POINTER(uses));
    return uses;
}

static char *keep(SpoolWriter *writer, const char *name, const Stamp *stamp) {
    KeptFile *file = kept_file_new();
    *file = (KeptFile){g_strdup(name), stamp->size, stamp->mtime, 0};
    g_hash_table_replace(writer->kept, g_strdup(name), file);
    add_uses(writer, name, 1);
    return g_strdup(name);
}

static char *next_name(SpoolWriter *writer) {
    return g_strdup_printf("r%u", ++writer->made);
}

static int create(const SpoolWriter *writer, const char *name) {
    return openat(writer->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static char *note_failure(SpoolWriter *writer, int cause) {
    if (!writer->failure)
        writer->failure = cause;
    return NULL;
}

char *spool_keep_range(SpoolWriter *writer, int fd, int64_t offset, int64_t size) {
    g_autofree char *name = next_name(writer);
    g_auto(Fd) copy = create(writer, name);
    if (copy < 0)
        return note_failure(writer, errno);
    Stamp source = stamp_of_fd(fd);
    int64_t copied = source.hole_mb && offset == 0 && size <= source.size
                         ? copy_sparse(fd, size, copy)
                         : copy_range(fd, offset, size, copy);
    if (copied < 0)
        return note_failure(writer, (int)-copied);
    Stamp stamp = stamp_of_fd(copy);
    return copied == size ? keep(writer, name, &stamp) : NULL;
}

char *spool_keep_bytes(SpoolWriter *writer, const void *bytes, size_t size) {
    g_autofree char *name = next_name(writer);
    g_auto(Fd) fd = create(writer, name);
    if (fd < 0 || !file_write_all(fd, bytes, size))
        return note_failure(writer, errno);
    Stamp stamp = stamp_of_fd(fd);
    return keep(writer, name, &stamp);
}

char *spool_keep_link(SpoolWriter *writer, const char *path, const Stamp *stamp) {
    g_autofree char *name = next_name(writer);
    if (linkat(AT_FDCWD, path, writer->folder, name, AT_SYMLINK_FOLLOW) < 0)
        return NULL;
    set_add(writer->links, name);
    Stamp linked = stamp_of_path(writer->folder, name, 0);
    return stamp_same_version(&linked, stamp) ? keep(writer, name, stamp) : NULL;
}

char *spool_keep_saved(SpoolWriter *writer, uint32_t number, const Stamp *stamp, int64_t size) {
    g_autofree char *name = g_strdup_printf("%" PRIu32, number);
    Stamp found = stamp_of_path(writer->folder, name, AT_SYMLINK_NOFOLLOW);
    if (!S_ISREG(found.mode) || found.size != stamp->size || found.mtime != stamp->mtime)
        return NULL;
    if (size == found.size)
        return keep(writer, name, stamp);
    g_auto(Fd) fd = file_open_regular(writer->folder, name, &found);
    return fd < 0 ? NULL : spool_keep_range(writer, fd, 0, size);
}

char *spool_keep_rest(SpoolWriter *writer, const char *name, int64_t offset) {
    Stamp stamp;
    g_auto(Fd) fd = file_open_regular(writer->folder, name, &stamp);
    return fd < 0 ? NULL : spool_keep_range(writer, fd, offset, stamp.size - offset);
}

int64_t spool_remove_holes(SpoolWriter *writer, char **name, GArray *holes) {
    Stamp stamp;
    g_auto(Fd) sparse = file_open_regular(writer->folder, *name, &stamp);
    g_autofree char *packed = next_name(writer);
    g_auto(Fd) fd = create(writer, packed);
    bool is_packed = sparse >= 0 && fd >= 0 && holes_remove(sparse, fd, holes);
    if (!is_packed)
        note_failure(writer, errno);
    spool_drop(writer, name);
    stamp = stamp_of_fd(fd);
    *name = is_packed ? keep(writer, packed, &stamp) : NULL;
    return stamp.size;
}

GBytes *spool_kept_bytes(const SpoolWriter *writer, const char *name) {
    Stamp stamp;
    return file_read_steady(writer->folder, name, &stamp);
}

void spool_drop(SpoolWriter *writer, char **name) {
    if (*name && add_uses(writer, *name, -1) == 0)
        g_hash_table_remove(writer->kept, *name);
    string_replace(name, NULL);
}

int64_t spool_kept_size(const SpoolWriter *writer) {
    int64_t size = 0;
    FOR_EACH_ENTRY (name, const KeptFile, file, writer->kept)
        size += file->size;
    return size;
}

/* Returns 0 for a large link, and for a file that has been written to since it was kept. */
static int64_t checksum_of(const SpoolWriter *writer, const KeptFile *file) {
    Stamp stamp;
    g_autoptr(GBytes) bytes = g_hash_table_contains(writer->links, file->name)
                                  ? NULL
                                  : file_read_steady(writer->folder, file->name, &stamp);
    return bytes && stamp.size == file->size && stamp.mtime == file->mtime ? bytes_checksum(bytes)
                                                                           : 0;
}

static bool sync_files(int home, const char *path) {
    g_auto(Fd) folder = openat(home, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    g_ptr_array_add(names, g_strdup("."));
    return sync_paths(folder, names);
}

/* Syncs the folders that lead to the entry. AFID_HOME itself may have just been made. */
static bool sync_names(int home) {
    gpointer folders[] = {HOME_SPOOL, "."};
    sync_path(home, ".."); /* may fail: the user need not be allowed to read it */
    return sync_paths(home, &(GPtrArray){folders, G_N_ELEMENTS(folders)});
}

bool spool_sync(int home, const char *name) {
    g_autofree char *path = g_build_filename(HOME_SPOOL, name, NULL);
    return sync_files(home, path) && sync_path(home, HOME_SPOOL);
}

bool spool_publish(SpoolWriter *writer, Entry *entry, SpoolSync sync, GError **error) {
    FOR_EACH_IN_FOLDER (name, writer->folder, ".") {
        KeptFile *file = g_hash_table_lookup(writer->kept, name);
        if (file) {
            file->checksum = checksum_of(writer, file);
            g_ptr_array_add(entry->files, record_copy(&kept_file_schema, file));
        } else if (strcmp(name, RUN_BUILD_MARK) != 0) {
            unlinkat(writer->folder, name, 0);
        }
    }
    entry->version = ENTRY_VERSION;
    g_autofree char *text = record_to_text(&entry_schema, entry);
    g_auto(Fd) fd = create(writer, "entry.json");
    g_autofree char *system =
        entry->system
            ? g_strdup_printf("+%" PRId64 "-%" PRId64, entry->system->pid, entry->system->started)
            : g_strdup("");
    g_autofree char *published = g_strdup_printf(HOME_SPOOL "/%020" PRId64 "-%d%s",
                                                 clock_now(CLOCK_REALTIME), getpid(), system);
    errno = writer->failure;
    if (writer->failure || fd < 0 || !file_write_all(fd, text, strlen(text)) ||
        (sync == SPOOL_SYNC_NOW && !sync_files(writer->home, writer->path)) ||
        renameat(writer->home, writer->path, writer->home, published) < 0)
        return FAIL_ERRNO(error, "cannot write to AFID_HOME");
    /* The daemon may already have the entry, so a failure here is only a warning. */
    if (sync == SPOOL_SYNC_NOW && !sync_names(writer->home))
        text_complain("a power cut could lose this failure: cannot sync AFID_HOME: %s",
                      g_strerror(errno));
    return true;
}
