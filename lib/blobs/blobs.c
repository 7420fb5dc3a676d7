#include "blobs.h"

#include "files.h"
#include "home.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* A hold locks the byte at the offset of its time. */
#define HOLDS_FILE "blobs.lock"

enum {
    CLOCK_TICK_MS = 20 /* by which a file's time may lag */
};

char *blobs_put(int home, GBytes *bytes, GError **error) {
    g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    g_autofree char *path = g_build_filename(HOME_BLOBS, hash, NULL);
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    Stamp stored = stamp_of_path(home, path, 0);
    if (stored.mode && stored.size == (int64_t)size && utimensat(home, path, NULL, 0) == 0)
        return g_steal_pointer(&hash);
    mkdirat(home, HOME_BLOBS, 0700);
    g_autofree char *temporary = g_strdup_printf(HOME_SCRATCH "/blob-%d", gettid());
    g_auto(Fd) fd = openat(home, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd >= 0 && file_write_all(fd, data, size) && fsync(fd) == 0 &&
        renameat(home, temporary, home, path) == 0)
        return g_steal_pointer(&hash);
    error_set(error, AFID_ERROR_FAILED, errno, "cannot store a file in AFID_HOME");
    unlinkat(home, temporary, 0);
    return NULL;
}

void blobs_remove(int home, const char *hash) {
    g_autofree char *path = g_strconcat(HOME_BLOBS "/", hash, NULL);
    unlinkat(home, path, 0);
}

int blobs_open(int home, const char *hash, GError **error) {
    g_autofree char *path = g_strconcat(HOME_BLOBS "/", hash, NULL);
    Stamp stamp;
    int fd = file_open_regular(home, path, &stamp);
    if (fd < 0)
        error_set(error, AFID_ERROR_FAILED, errno, "cannot read the stored file %s", path);
    return fd;
}

GBytes *blobs_get(int home, const char *hash) {
    g_auto(Fd) fd = hash ? blobs_open(home, hash, NULL) : -1;
    return file_map(fd);
}

int blobs_hold(int home) {
    int fd = openat(home, HOLDS_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    int64_t since = clock_now(CLOCK_REALTIME) - CLOCK_TICK_MS * NS_PER_MS;
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK, .l_start = since, .l_len = 1});
    return fd;
}

static int64_t oldest_hold(int home) {
    g_auto(Fd) fd = openat(home, HOLDS_FILE, O_RDONLY | O_CLOEXEC);
    for (int64_t oldest = INT64_MAX;;) {
        struct flock lock = {.l_type = F_WRLCK, .l_len = oldest};
        if (fcntl(fd, F_OFD_GETLK, &lock) < 0 || lock.l_type == F_UNLCK)
            return oldest;
        oldest = lock.l_start;
    }
}

void blobs_sweep(int home, GHashTable *wanted) {
    int64_t held = oldest_hold(home);
    g_auto(Fd) folder = openat(home, HOME_BLOBS, O_PATH | O_DIRECTORY | O_CLOEXEC);
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    FOR_EACH (const char, hash, names)
        if (!g_hash_table_contains(wanted, hash) && stamp_of_path(folder, hash, 0).mtime < held)
            unlinkat(folder, hash, 0);
}
