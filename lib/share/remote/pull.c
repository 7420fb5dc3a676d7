/* Downloads a bundle, so that an interrupted download can go on where it stopped. */
#include "share/remote/transfer.h"

#include <sys/file.h>

static bool is_bundle(const char *home_path, const char *file, const char *uid, GError **error) {
    g_autoptr(TempBundle) bundle = temp_bundle_open(home_path, file, error);
    return bundle &&
           (strcmp(bundle->uid, uid) == 0 ||
            FAIL_DAMAGED(error, "the server has sent %.12s in place of %.12s", bundle->uid, uid));
}

/* The server may have packed the bundle anew since an earlier attempt, whose bytes then do not fit
 * the rest. So a resumed download that turns out damaged is tried once more from the start. */
static bool download(Remote *remote, const char *home_path, const char *uid, const char *part,
                     int fd, GError **error) {
    g_autofree char *route = g_strconcat("/api/v1/faults/", uid, "/bundle", NULL);
    bool is_resumed = stamp_of_fd(fd).size > 0;
    if (!remote_fetch(remote, route, fd, BUNDLE_MAX_UNPACKED, error))
        return false;
    if (is_bundle(home_path, part, uid, error))
        return true;
    if (ftruncate(fd, 0) < 0 || !is_resumed)
        return false;
    g_clear_error(error);
    return download(remote, home_path, uid, part, fd, error);
}

bool transfer_pull(Remote *remote, const char *home_path, const char *uid, const char *file,
                   GError **error) {
    Stamp stamp = stamp_of_path(AT_FDCWD, file, 0);
    if (stamp.mode && !S_ISREG(stamp.mode))
        return FAIL(error, "cannot write %s: it is no plain file", file);
    if (stamp.mode && is_bundle(home_path, file, uid, NULL))
        return true;
    g_autofree char *part = g_strconcat(file, ".part", NULL);
    g_auto(Fd) fd = open(part, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) < 0)
        return errno == EWOULDBLOCK ? FAIL(error, "another afid is writing %s", file)
                                    : FAIL_ERRNO(error, "cannot write %s", file);
    if (download(remote, home_path, uid, part, fd, error))
        return rename(part, file) == 0 || FAIL_ERRNO(error, "cannot write %s", file);
    if (stamp_of_fd(fd).size == 0)
        unlink(part);
    return false;
}
