#include "util/sync.h"

#include <stdatomic.h>

enum {
    MAX_THREADS = 8,
    /* For more files than this, syncing the whole file system is quicker. */
    MAX_SINGLE_SYNCS = 256,
};

typedef struct {
    int dir;
    const GPtrArray *paths;
    atomic_uint next;
    atomic_int cause;
} Batch;

bool sync_path(int dir, const char *path) {
    g_auto(Fd) fd = openat(dir, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    /* EINVAL: some file systems have no way to sync a folder. */
    return fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);
}

bool sync_file_system(int dir) {
    g_auto(Fd) fd = openat(dir, ".", O_RDONLY | O_CLOEXEC);
    return fd >= 0 && syncfs(fd) == 0;
}

static gpointer sync_next_paths(gpointer data) {
    Batch *batch = data;
    for (guint i; (i = batch->next++) < batch->paths->len;)
        if (!sync_path(batch->dir, batch->paths->pdata[i]))
            batch->cause = errno;
    return NULL;
}

/* Syncs that wait at the same time share one commit of the journal and one flush of the disk. */
bool sync_paths(int dir, const GPtrArray *paths) {
    if (paths->len > MAX_SINGLE_SYNCS)
        return sync_file_system(dir);
    Batch batch = {.dir = dir, .paths = paths};
    GThread *threads[MAX_THREADS] = {0};
    for (guint i = 1; i < MIN(paths->len, MAX_THREADS); i++)
        threads[i] = g_thread_try_new("sync", sync_next_paths, &batch, NULL);
    sync_next_paths(&batch);
    for (guint i = 0; i < MAX_THREADS; i++)
        if (threads[i])
            g_thread_join(threads[i]);
    errno = batch.cause;
    return errno == 0;
}

bool sync_rename(int dir, const char *from, const char *to) {
    g_autofree char *folder = g_path_get_dirname(to);
    return sync_path(dir, from) && renameat(dir, from, dir, to) == 0 && sync_path(dir, folder);
}

bool sync_replace(int dir, const char *path, const void *bytes, size_t size) {
    g_autofree char *temporary = g_strconcat(path, ".new", NULL);
    g_auto(Fd) fd = openat(dir, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    return fd >= 0 && file_write_all(fd, bytes, size) && sync_rename(dir, temporary, path);
}
