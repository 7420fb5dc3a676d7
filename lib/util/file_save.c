/* Writes a file that the user has named, so that a failure leaves the old one as it was. */
#include "util/files.h"

#include "util/sync.h"

bool file_save(const char *path, GBytes *bytes, int mode, GError **error) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    Stamp stamp = stamp_of_path(AT_FDCWD, path, 0);
    if (stamp.mode && !S_ISREG(stamp.mode)) {
        g_auto(Fd) fd = open(path, O_WRONLY | O_CLOEXEC);
        return (fd >= 0 && file_write_all(fd, data, size)) ||
               FAIL_ERRNO(error, "cannot write %s", path);
    }
    g_autofree char *real = path_resolve(path);
    g_autofree char *temporary = g_strconcat(real, ".XXXXXX", NULL);
    g_auto(Fd) fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, mode);
    if (fd >= 0 && file_write_all(fd, data, size) && fsync(fd) == 0 &&
        rename(temporary, real) == 0) {
        g_autofree char *folder = g_path_get_dirname(real);
        sync_path(AT_FDCWD, folder); /* the user may be allowed to write to it, and not to read */
        return true;
    }
    error_set(error, AFID_ERROR_FAILED, errno, "cannot write %s", path);
    if (fd >= 0)
        unlink(temporary);
    return false;
}

bool file_save_text(const char *path, const char *text, int mode, GError **error) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    return file_save(path, bytes, mode, error);
}

bool file_rewrite(const char *path, GBytes *bytes, int mode, GError **error) {
    Stamp stamp;
    g_autoptr(GBytes) old = file_read_steady(AT_FDCWD, path, &stamp);
    if (old && g_bytes_equal(old, bytes))
        return true;
    if (old && access(path, W_OK) < 0)
        return FAIL_ERRNO(error, "cannot write %s", path);
    return file_save(path, bytes, old ? 0600 : mode, error) &&
           (!old || chmod(path, stamp.mode & ALLPERMS) == 0 ||
            FAIL_ERRNO(error, "cannot write %s", path));
}
