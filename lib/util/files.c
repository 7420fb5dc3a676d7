/* Reads and writes single files, and resolves paths. */
#include "util/files.h"

#include "base/copy.h"
#include "base/hash.h"
#include "util/util.h"

#include <linux/openat2.h>
#include <sys/mman.h>
#include <sys/syscall.h>

int file_open_regular(int dir, const char *path, Stamp *stamp) {
    int fd = openat(dir, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    *stamp = fd < 0 ? (Stamp){0} : stamp_of_fd(fd);
    if (fd < 0 || S_ISREG(stamp->mode))
        return fd;
    close(fd);
    errno = EINVAL;
    return -1;
}

bool file_copy(int from, int dir, const char *path, unsigned mode, GError **error) {
    g_auto(Fd) to = openat(dir, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int64_t copied = to < 0 ? -errno : copy_range(from, 0, stamp_of_fd(from).size, to);
    if (copied >= 0 && fchmod(to, mode) == 0)
        return true;
    errno = copied < 0 ? (int)-copied : errno;
    return FAIL_ERRNO(error, "cannot write %s", path);
}

GBytes *file_read_steady(int dir, const char *path, Stamp *stamp) {
    g_auto(Fd) fd = file_open_regular(dir, path, stamp);
    g_autofree char *bytes = fd < 0 ? NULL : g_try_malloc((gsize)stamp->size + 1);
    int64_t done = 0;
    for (ssize_t count = 1; bytes && done < stamp->size && count > 0; done += MAX(count, 0))
        count = TEMP_FAILURE_RETRY(read(fd, bytes + done, (size_t)(stamp->size - done)));
    Stamp after = bytes ? stamp_of_fd(fd) : (Stamp){0};
    if (!bytes || done != stamp->size || !stamp_same_version(stamp, &after))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), (gsize)done);
}

GBytes *file_map(int fd) {
    g_autoptr(GMappedFile) file = fd < 0 ? NULL : g_mapped_file_new_from_fd(fd, FALSE, NULL);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

bool file_write_all(int fd, const void *bytes, size_t size) {
    for (const char *at = bytes; size > 0;) {
        ssize_t count = write(fd, at, size);
        if (count < 0 && errno != EINTR)
            return false;
        at += MAX(count, 0);
        size -= (size_t)MAX(count, 0);
    }
    return true;
}

int64_t bytes_checksum(GBytes *bytes) {
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    return (int64_t)(hash_long_bytes(data, size) >> 1 | 1);
}

bool path_has_no_symlink(const char *path) {
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    g_auto(Fd) fd =
        path[0] == '/' ? (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how) : -1;
    return fd >= 0;
}

char *path_resolve(const char *path) {
    if (path_has_no_symlink(path))
        return g_canonicalize_filename(path + strspn(path, "/"), "/");
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? g_strdup(resolved) : path_resolve_parent(path);
}

char *path_resolve_parent(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *whole = g_strdup(path);
    for (size_t length = strlen(whole); length > 1 && whole[length - 1] == '/'; length--)
        whole[length - 1] = '\0';
    g_autofree char *parent = g_path_get_dirname(whole);
    g_autofree char *resolved =
        strlen(parent) < strlen(whole) ? path_resolve(parent) : g_strdup("/");
    return g_canonicalize_filename(name, resolved);
}

bool path_is_in_any(const char *path, const GPtrArray *folders) {
    FOR_EACH (const char, folder, folders)
        if (path_below(path, folder))
            return true;
    return false;
}

char *stamp_version(const Stamp *stamp) {
    return g_strdup_printf("%" PRIx64 "-%" PRIx64 "-%" PRId64 "-%" PRId64, stamp->device,
                           stamp->inode, stamp->size, stamp->mtime);
}

int file_in_memory(const void *bytes, size_t size) {
    g_auto(Fd) fd = memfd_create("afid-replay", MFD_CLOEXEC);
    return fd >= 0 && file_write_all(fd, bytes, size) && lseek(fd, 0, SEEK_SET) == 0
               ? g_steal_fd(&fd)
               : -1;
}
