/* Makes a fault's line of the data set from its bundle. Nothing of that is kept, so a fault that
 * any release has stored gets the same line as `afid export --all` would write today. */
#include "repository/repository_parts.h"

#include "share/bundle/instance.h"

enum {
    CHUNK = 1 << 16,
    SHARE_OF_FREE = 3, /* of the disk, that one bundle may unpack to */
};

static bool download(Repository *repository, const StoredFile *file, int fd, GError **error) {
    g_autoptr(FileStoreReader) reader = repository_read(repository, file, 0, error);
    g_autofree char *chunk = g_malloc(CHUNK);
    ssize_t count = -1;
    while (reader && (count = file_store_reader_take(reader, chunk, CHUNK, error)) > 0)
        if (!file_write_all(fd, chunk, (size_t)count))
            return FAIL_ERRNO(error, "cannot write into %s", repository->incoming);
    return count == 0 && lseek(fd, 0, SEEK_SET) == 0;
}

/* All exports together unpack one bundle at a time, which bounds the disk, memory and processor
 * time that readers can take from those who upload. */
static json_t *instance_of(Repository *repository, const StoredFile *file, GError **error) {
    static GMutex turn;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&turn);
    g_autoptr(WorkDir) work_dir = work_dir_new(repository, error);
    g_auto(Fd) fd =
        work_dir ? openat(work_dir->folder, "download", O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (fd < 0 || !download(repository, file, fd, error))
        return FAIL_ERRNO_WITH(NULL, error, "cannot write into %s", repository->incoming);
    int64_t most = MIN(disk_free(repository) / SHARE_OF_FREE, BUNDLE_MAX_UNPACKED);
    g_autoptr(Bundle) bundle = bundle_unpack(fd, work_dir->path, most, error);
    return bundle ? bundle_instance(bundle, error) : NULL;
}

json_t *repository_instance(Repository *repository, const char *uid, GError **error) {
    g_autoptr(StoredFile) file = repository_file(repository, uid, ANY_OWNER, FILE_BUNDLE, error);
    g_autoptr(GError) cause = NULL;
    json_t *instance = file ? instance_of(repository, file, &cause) : NULL;
    /* The fault may have been deleted meanwhile, which is no error. */
    g_autoptr(StoredFile) now =
        cause ? repository_file(repository, uid, ANY_OWNER, FILE_BUNDLE, error) : NULL;
    if (now && strcmp(now->name, file->name) == 0) {
        g_prefix_error(&cause, "the bundle of fault %s: ", uid);
        error_pass(error, cause);
    }
    return instance;
}
