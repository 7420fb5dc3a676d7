#include "faults/maintenance.h"

#include "faults/control/control.h"
#include "monitor/home/home.h"
#include "project/quota.h"

enum {
    LOCK_ATTEMPTS = 10
};

/* Only the holder of the daemon's lock may write, so this stops the daemon and takes the lock. */
static GPtrArray *repair(const AfidHome *home, const FsckCache *caches, GError **error) {
    int lock = -1;
    for (int attempt = 0; lock < 0 && attempt < LOCK_ATTEMPTS; attempt++) {
        if (!control_stop_daemon(home->path, error))
            return NULL;
        lock = control_lock(home->fd);
    }
    if (lock < 0)
        return FAIL_ERRNO_WITH(NULL, error,
                               "there is damage, but no repair can begin, as %s cannot be locked",
                               home->path);
    umask(077);
    mkdirat(home->fd, HOME_SCRATCH, 0700);
    GPtrArray *damages = fsck_run(home->fd, home->path, STORE_WRITE, caches, error);
    close(lock);
    control_start_daemon(home->fd, home->path, NULL);
    return damages;
}

GPtrArray *maintenance_fsck(const AfidHome *home, const FsckCache *caches, GError **error) {
    g_autoptr(GPtrArray) damages = fsck_run(home->fd, home->path, STORE_READ, caches, error);
    if (!damages || (damages->len == 0 && !damage_is_unexplained(home->fd)))
        return g_steal_pointer(&damages);
    /* The repair checks again with the daemon stopped, so a file that the daemon had just removed
     * is not reported as damage. */
    return repair(home, caches, error);
}

/* Nothing is deleted from a damaged AFID_HOME, since a repair may need it. */
static bool is_sound(const AfidHome *home, const FsckCache *caches, GError **error) {
    /* A file that the running daemon has just removed looks like damage, but only once. */
    for (int looks = 0; looks < 2; looks++) {
        g_autoptr(GPtrArray) damages = fsck_run(home->fd, home->path, STORE_READ, caches, error);
        if (!damages || damages->len == 0)
            return damages && (!damage_is_unexplained(home->fd) || FAIL(error, DAMAGE_BARS_GC));
    }
    damage_note(home->fd, DAMAGE_REMAINS, "`afid gc` has found damage");
    return FAIL(error, DAMAGE_BARS_GC);
}

bool maintenance_gc(const AfidHome *home, const FsckCache *caches, int64_t *before, int64_t *after,
                    GError **error) {
    if (!is_sound(home, caches, error))
        return false;
    *before = quota_measure(home->fd);
    if (!afid_home_ask(CONTROL_GC, 0, error))
        return false;
    *after = quota_measure(home->fd);
    return true;
}
