#include "blobs.h"

#include "files.h"
#include "home.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

char *blobs_put(int home, GBytes *bytes, GError **error) {
    g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    g_autofree char *path = g_build_filename(HOME_BLOBS, hash, NULL);
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    Stamp stored = stamp_of_path(home, path, 0);
    if (stored.mode && stored.size == (int64_t)size)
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
