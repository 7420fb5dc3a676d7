/* Tells whether an upload could be taken now.
 *
 * Only writing shows that a database has become read-only, or that a bucket refuses files. Anybody
 * may ask about health, so a trial write is made only if no recent write has succeeded. */
#include "repository/repository_parts.h"

#define TRIAL_FILE "trial"

enum {
    TRUSTED_SECONDS = 10, /* after a write that succeeded */
    TRIAL_BYTES = 64 << 10,
};

void health_note_write(Repository *repository, bool has_succeeded) {
    repository->writable_until =
        has_succeeded ? g_get_monotonic_time() + (int64_t)TRUSTED_SECONDS * G_USEC_PER_SEC : 0;
}

/* The file always has the same name, so a store that refuses deletions keeps only one. */
static bool try_file_store(Repository *repository, const char *filler, GError **error) {
    g_autoptr(WorkDir) work_dir = work_dir_new(repository, error);
    if (!work_dir)
        return false;
    g_auto(Fd) fd = openat(work_dir->folder, TRIAL_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0 || !file_write_all(fd, filler, TRIAL_BYTES))
        return FAIL_ERRNO(error, "cannot write into %s", work_dir->path);
    return file_store_put(repository->files, TRIAL_FILE, fd, error) &&
           file_store_remove(repository->files, TRIAL_FILE, error);
}

static bool try_database(Database *database, const char *filler, GError **error) {
    g_autoptr(json_t) added =
        database_ask(database, SQL_WRITE, "add_trial", json_pack("{ss}", "filler", filler), error);
    g_autoptr(json_t) removed =
        added ? database_ask(database, SQL_WRITE, "remove_trials", NULL, error) : NULL;
    return removed != NULL;
}

static bool is_writable(Repository *repository, GError **error) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&repository->trial_lock);
    if (g_get_monotonic_time() < repository->writable_until)
        return true;
    g_autofree char *filler = g_strnfill(TRIAL_BYTES, '.');
    bool has_succeeded = try_database(repository->database, filler, error) &&
                         try_file_store(repository, filler, error);
    health_note_write(repository, has_succeeded);
    return has_succeeded;
}

bool repository_takes_uploads(Repository *repository, GError **error) {
    reserve_top_up(repository);
    if (!disk_has_room(repository, 0, error))
        return false;
    g_autoptr(json_t) format = repository_find(repository, "get_format", NULL, error);
    return format && file_store_check(repository->files, error) && is_writable(repository, error);
}
