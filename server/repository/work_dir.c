/* Keeps files and rows in step across crashes.
 *
 * Before a fault's files are stored, or its row is deleted, a marker with their stem is put into a
 * work directory. Cleaning that directory removes the marked files unless a row names them. A
 * directory is locked while it is in use, so repository_sweep can tell those of dead processes. */
#include "repository/repository_parts.h"

#include "share/bundle/bundle.h"

#include <sys/file.h>

#define MARKER_PREFIX "doubt."

enum {
    CHUNK = 1 << 16
};

WorkDir *work_dir_new(Repository *repository, GError **error) {
    /* A sweep must not find the folder between its making and its locking. */
    g_auto(Fd) incoming = folder_open_locked(repository->incoming, LOCK_SH);
    g_autofree char *path = g_build_filename(repository->incoming, "XXXXXX", NULL);
    int folder = incoming >= 0 && g_mkdtemp(path) ? folder_open_locked(path, LOCK_EX) : -1;
    if (folder >= 0)
        return g_memdup2(&(WorkDir){repository, g_steal_pointer(&path), folder}, sizeof(WorkDir));
    return FAIL_ERRNO_WITH(NULL, error, "cannot write into %s", repository->incoming);
}

bool work_dir_mark(WorkDir *work_dir, const char *stem, GError **error) {
    g_autofree char *name = g_strconcat(MARKER_PREFIX, stem, NULL);
    g_auto(Fd) fd = openat(work_dir->folder, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return fd >= 0 || FAIL_ERRNO(error, "cannot write into %s", work_dir->path);
}

void work_dir_unmark(WorkDir *work_dir, const char *stem) {
    g_autofree char *name = g_strconcat(MARKER_PREFIX, stem, NULL);
    unlinkat(work_dir->folder, name, 0);
}

int work_dir_fetch(WorkDir *work_dir, FileStore *files, const char *name, GError **error) {
    g_auto(Fd) fd = openat(work_dir->folder, "copy", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return FAIL_ERRNO_WITH(-1, error, "cannot write into %s", work_dir->path);
    g_autoptr(FileStoreReader) reader = file_store_read(files, name, 0, error);
    g_autofree char *chunk = g_malloc(CHUNK);
    ssize_t count = -1;
    while (reader && (count = file_store_reader_take(reader, chunk, CHUNK, error)) > 0)
        if (!file_write_all(fd, chunk, (size_t)count))
            return FAIL_ERRNO_WITH(-1, error, "cannot copy %s", name);
    lseek(fd, 0, SEEK_SET);
    return count == 0 ? g_steal_fd(&fd) : -1;
}

/* Removes the files of that stem, unless a row names them. */
static bool remove_if_orphaned(Repository *repository, const char *stem, GError **error) {
    g_autofree char *uid = g_strndup(stem, BUNDLE_UID_LENGTH);
    Sql *sql = sql_begin(repository->database, SQL_WRITE);
    sql_script(sql, "await_writers"); /* a dead process's commit may still be under way */
    g_autoptr(json_t) row =
        sql_first(sql, "find_fault", json_pack("{ssss}", "uid", uid, "owner", ANY_OWNER));
    g_autofree char *bundle = file_name(stem, FILE_BUNDLE);
    g_autofree char *patch = file_name(stem, FILE_PATCH);
    return sql_end(sql, error) && (g_strcmp0(field_text(row, "stem"), stem) == 0 ||
                                   (file_store_remove(repository->files, bundle, error) &&
                                    file_store_remove(repository->files, patch, error)));
}

bool work_dir_clean(WorkDir *work_dir, GError **error) {
    g_auto(Fd) folder = g_steal_fd(&work_dir->folder);
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    bool is_clean = true;
    FOR_EACH (const char, name, names) {
        const char *stem = str_after(name, MARKER_PREFIX);
        if (!stem || (is_clean = is_clean && remove_if_orphaned(work_dir->repository, stem, error)))
            tree_remove(folder, name);
    }
    if (folder >= 0)
        rmdir(work_dir->path);
    return is_clean;
}

void work_dir_free(WorkDir *work_dir) {
    work_dir_clean(work_dir, NULL);
    g_free(work_dir->path);
    g_free(work_dir);
}

/* Returns the work directory of that name, or NULL if it is in use. */
static WorkDir *take_over(Repository *repository, const char *name) {
    g_auto(Fd) incoming = folder_open_locked(repository->incoming, LOCK_EX);
    g_autofree char *path = g_build_filename(repository->incoming, name, NULL);
    int folder = incoming >= 0 ? folder_open_locked(path, LOCK_EX | LOCK_NB) : -1;
    return folder < 0
               ? NULL
               : g_memdup2(&(WorkDir){repository, g_steal_pointer(&path), folder}, sizeof(WorkDir));
}

bool repository_sweep(Repository *repository, GError **error) {
    FOR_EACH_IN_FOLDER(name, AT_FDCWD, repository->incoming) {
        g_autoptr(WorkDir) work_dir = take_over(repository, name);
        if (work_dir && !work_dir_clean(work_dir, error))
            return false;
    }
    return true;
}
