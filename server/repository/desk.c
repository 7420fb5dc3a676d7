#include "repository_parts.h"

#include "base/str.h"
#include "share/bundle/bundle.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define NOTE_PREFIX "doubt."

int folder_open_locked(const char *path, int how) {
    g_auto(Fd) fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, how)) == 0 ? g_steal_fd(&fd) : -1;
}

Desk *desk_new(Repository *repository, GError **error) {
    /* A sweep must not find the folder between its making and its locking. */
    g_auto(Fd) incoming = folder_open_locked(repository->incoming, LOCK_SH);
    g_autofree char *path = g_build_filename(repository->incoming, "XXXXXX", NULL);
    int folder = incoming >= 0 && g_mkdtemp(path) ? folder_open_locked(path, LOCK_EX) : -1;
    if (folder >= 0)
        return g_memdup2(&(Desk){repository, g_steal_pointer(&path), folder}, sizeof(Desk));
    error_set(error, AFID_ERROR_FAILED, errno, "cannot write into %s", repository->incoming);
    return NULL;
}

bool desk_doubt(Desk *desk, const char *stem, GError **error) {
    g_autofree char *name = g_strconcat(NOTE_PREFIX, stem, NULL);
    g_auto(Fd) fd = openat(desk->folder, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return fd >= 0 || FAIL_ERRNO(error, "cannot write into %s", desk->path);
}

void desk_confirm(Desk *desk, const char *stem) {
    g_autofree char *name = g_strconcat(NOTE_PREFIX, stem, NULL);
    unlinkat(desk->folder, name, 0);
}

static bool settle(Repository *repository, const char *stem, GError **error) {
    g_autofree char *uid = g_strndup(stem, BUNDLE_UID_LENGTH);
    Sql *sql = sql_begin(repository->database, SQL_WRITE);
    sql_script(sql, "await_writers"); /* a dead process's commit may still be under way */
    g_autoptr(json_t) row =
        sql_first(sql, "find_fault", json_pack("{ssss}", "uid", uid, "owner", ANY_OWNER));
    g_autofree char *bundle = file_name(stem, FILE_BUNDLE);
    g_autofree char *patch = file_name(stem, FILE_PATCH);
    return sql_end(sql, error) && (g_strcmp0(field_text(row, "stem"), stem) == 0 ||
                                   (shelf_remove(repository->shelf, bundle, error) &&
                                    shelf_remove(repository->shelf, patch, error)));
}

bool desk_clear(Desk *desk, GError **error) {
    g_auto(Fd) folder = g_steal_fd(&desk->folder);
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    bool is_settled = true;
    FOR_EACH (const char, name, names) {
        const char *stem = str_after(name, NOTE_PREFIX);
        if (!stem || (is_settled = is_settled && settle(desk->repository, stem, error)))
            tree_remove(folder, name);
    }
    if (folder >= 0)
        rmdir(desk->path);
    return is_settled;
}

void desk_free(Desk *desk) {
    desk_clear(desk, NULL);
    g_free(desk->path);
    g_free(desk);
}

/* NULL if it is in use. */
static Desk *take_over(Repository *repository, const char *name) {
    g_auto(Fd) incoming = folder_open_locked(repository->incoming, LOCK_EX);
    g_autofree char *path = g_build_filename(repository->incoming, name, NULL);
    int folder = incoming >= 0 ? folder_open_locked(path, LOCK_EX | LOCK_NB) : -1;
    return folder < 0
               ? NULL
               : g_memdup2(&(Desk){repository, g_steal_pointer(&path), folder}, sizeof(Desk));
}

bool repository_sweep(Repository *repository, GError **error) {
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, repository->incoming);
    FOR_EACH (const char, name, names) {
        g_autoptr(Desk) desk = take_over(repository, name);
        if (desk && !desk_clear(desk, error))
            return false;
    }
    return true;
}
