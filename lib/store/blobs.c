#include "store/blobs.h"

#include "monitor/home/home.h"
#include "util/sha256.h"
#include "util/sync.h"

/* blobs_hold locks one byte of this file. The offset of that byte is the time at which it began. */
#define HOLDS_FILE "blobs.lock"

enum {
    CLOCK_TICK_MS = 20, /* by so much a file's time may lag behind the clock */
    MAX_VERIFIED = 2048,
};

/* By hash: the Stamp that a blob had when this process found it sound. Hashing a large program for
 * each of its replays would take longer than they do. */
static GHashTable *verified;
G_LOCK_DEFINE_STATIC(verified);

static void note_verified(const char *hash, Stamp stamp) {
    G_LOCK(verified);
    verified = verified ? verified : table_new(g_free);
    if (g_hash_table_size(verified) >= MAX_VERIFIED)
        g_hash_table_remove_all(verified);
    g_hash_table_replace(verified, g_strdup(hash), g_memdup2(&stamp, sizeof stamp));
    G_UNLOCK(verified);
}

static bool was_verified(const char *hash, const Stamp *stamp) {
    G_LOCK(verified);
    const Stamp *known = verified ? g_hash_table_lookup(verified, hash) : NULL;
    bool is_same = known && stamp_same_version(known, stamp) && known->ctime == stamp->ctime;
    G_UNLOCK(verified);
    return is_same;
}

static bool file_has_bytes(int home, const char *path, GBytes *bytes) {
    g_auto(Fd) fd = file_open_regular(home, path, &(Stamp){0});
    g_autoptr(GBytes) stored = file_map(fd);
    return stored && g_bytes_equal(stored, bytes);
}

static bool write_blob(int home, const char *path, GBytes *bytes, GError **error) {
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    bool has_folder = mkdirat(home, HOME_BLOBS, 0700) < 0 || sync_path(home, ".");
    g_autofree char *temporary = g_strdup_printf(HOME_SCRATCH "/blob-%d", gettid());
    g_auto(Fd) fd =
        has_folder ? openat(home, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) : -1;
    if (fd >= 0 && file_write_all(fd, data, size) && fsync(fd) == 0 &&
        renameat(home, temporary, home, path) == 0)
        return true;
    storage_fails(error, STORAGE_ERROR_UNAVAILABLE, errno, "cannot store a file in AFID_HOME");
    unlinkat(home, temporary, 0);
    return false;
}

char *blobs_put(int home, GBytes *bytes, GError **error) {
    g_autofree char *hash = bytes_sha256(bytes);
    g_autofree char *path = g_build_filename(HOME_BLOBS, hash, NULL);
    bool is_stored = file_has_bytes(home, path, bytes) && utimensat(home, path, NULL, 0) == 0;
    if (!is_stored && !write_blob(home, path, bytes, error))
        return NULL;
    note_verified(hash, stamp_of_path(home, path, 0));
    return g_steal_pointer(&hash);
}

bool blobs_sync(int home, GError **error) {
    return sync_path(home, HOME_BLOBS) || errno == ENOENT ||
           storage_fails(error, STORAGE_ERROR_UNAVAILABLE, errno,
                         "cannot store a file in AFID_HOME");
}

void blobs_remove(int home, const char *hash) {
    g_autofree char *path = g_strconcat(HOME_BLOBS "/", hash, NULL);
    unlinkat(home, path, 0);
}

int blobs_open(int home, const char *hash, GError **error) {
    g_autofree char *path = g_strconcat(HOME_BLOBS "/", hash, NULL);
    Stamp stamp;
    g_auto(Fd) fd = file_open_regular(home, path, &stamp);
    if (fd >= 0 && was_verified(hash, &stamp))
        return g_steal_fd(&fd);
    g_autoptr(GBytes) bytes = file_map(fd);
    g_autofree char *actual = bytes ? bytes_sha256(bytes) : NULL;
    if (g_strcmp0(actual, hash) == 0) {
        note_verified(hash, stamp);
        return g_steal_fd(&fd);
    }
    /* A missing blob need not be damage: it may have been swept since its row was read. */
    if (bytes)
        storage_fails(error, STORAGE_ERROR_DAMAGED, 0,
                      "the stored file %.12s is damaged; run `afid fsck`", hash);
    else
        storage_fails(error, STORAGE_ERROR_UNAVAILABLE, 0,
                      "cannot read the stored file %.12s: %s; run `afid fsck`", hash,
                      g_strerror(errno));
    return -1;
}

GBytes *blobs_read(int home, const char *hash, GError **error) {
    g_auto(Fd) fd = blobs_open(home, hash, error);
    GBytes *bytes = file_map(fd);
    if (fd >= 0 && !bytes)
        storage_fails(error, STORAGE_ERROR_UNAVAILABLE, errno, "cannot read the stored file %.12s",
                      hash);
    return bytes;
}

int blobs_hold(int home) {
    int fd = openat(home, HOLDS_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    int64_t since = clock_now(CLOCK_REALTIME) - CLOCK_TICK_MS * NS_PER_MS;
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK, .l_start = since, .l_len = 1});
    return fd;
}

/* F_OFD_GETLK names any one lock in the range, so the range is narrowed until there is none. */
static int64_t oldest_hold(int home) {
    g_auto(Fd) fd = openat(home, HOLDS_FILE, O_RDONLY | O_CLOEXEC);
    for (int64_t oldest = INT64_MAX;;) {
        struct flock lock = {.l_type = F_WRLCK, .l_len = oldest};
        if (fcntl(fd, F_OFD_GETLK, &lock) < 0 || lock.l_type == F_UNLCK)
            return oldest;
        oldest = lock.l_start;
    }
}

void blobs_sweep(int home, GHashTable *wanted, int64_t since) {
    int64_t held = oldest_hold(home);
    g_auto(Fd) folder = openat(home, HOME_BLOBS, O_PATH | O_DIRECTORY | O_CLOEXEC);
    FOR_EACH_IN_FOLDER (hash, folder, ".") {
        if (g_hash_table_contains(wanted, hash))
            continue;
        int64_t put = stamp_of_path(folder, hash, 0).mtime;
        if (put < since || put >= held)
            continue;
        g_debug("the stored file %.12s is removed: no case or build needs it", hash);
        unlinkat(folder, hash, 0);
    }
}

char *blobs_path(const char *home_path, const char *hash) {
    return g_build_filename(home_path, HOME_BLOBS, hash, NULL);
}
