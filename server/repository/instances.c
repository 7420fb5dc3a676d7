/* Makes a fault's line of the data set from its bundle. Nothing of that is kept, so a fault that
 * any release has stored gets the same line as `afid export --all` would write today. */
#include "repository/repository_parts.h"

#include "share/bundle/instance.h"

/* All exports together unpack one bundle at a time, which bounds the disk, memory and processor
 * time that readers can take from those who upload. */
static json_t *instance_of(Repository *repository, const StoredFile *file, GError **error) {
    static GMutex turn;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&turn);
    g_autoptr(WorkDir) work_dir = work_dir_new(repository, error);
    g_auto(Fd) fd = work_dir ? work_dir_fetch(work_dir, repository->files, file->name, error) : -1;
    if (fd < 0)
        return NULL;
    int64_t most = disk_room_to_unpack(repository, stamp_of_fd(fd).size);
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
