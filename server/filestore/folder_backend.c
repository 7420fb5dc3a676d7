/* The file store in a local folder. */
#include "filestore/backend.h"

#include "base/copy.h"

typedef struct {
    FileStore files;
    int fd;
} Folder;

typedef struct {
    FileStoreReader reader;
    int fd;
} FileReader;

static bool check(FileStore *files, GError **error) {
    return access(files->place, R_OK | X_OK) == 0 ||
           FAIL_ERRNO(error, "cannot read %s", files->place);
}

static bool put(FileStore *files, const char *name, int from, GError **error) {
    int folder = ((Folder *)files)->fd;
    g_auto(Fd) to = openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    int64_t copied = to < 0 ? -errno : copy_range(from, 0, stamp_of_fd(from).size, to);
    if (copied >= 0 && fsync(to) == 0 && fsync(folder) == 0)
        return true;
    errno = copied < 0 ? (int)-copied : errno;
    return FAIL_ERRNO(error, "cannot write into %s", files->place);
}

static bool remove_file(FileStore *files, const char *name, GError **error) {
    int folder = ((Folder *)files)->fd;
    return (unlinkat(folder, name, 0) == 0 ? fsync(folder) == 0 : errno == ENOENT) ||
           FAIL_ERRNO(error, "cannot remove %s/%s", files->place, name);
}

static ssize_t take(FileStoreReader *reader, char *bytes, size_t size, GError **error) {
    ssize_t count = TEMP_FAILURE_RETRY(read(((FileReader *)reader)->fd, bytes, size));
    if (count < 0)
        error_set(error, AFID_ERROR_FAILED, errno, "cannot read a stored file");
    return count;
}

static void clear_reader(FileStoreReader *reader) {
    fd_clear(&((FileReader *)reader)->fd);
}

static FileStoreReader *read_file(FileStore *files, const char *name, int64_t offset,
                                  GError **error) {
    g_auto(Fd) fd = openat(((Folder *)files)->fd, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || lseek(fd, offset, SEEK_SET) < 0)
        return FAIL_ERRNO_WITH(NULL, error, "cannot read %s/%s", files->place, name);
    FileReader *reader = g_new(FileReader, 1);
    *reader = (FileReader){{take, clear_reader}, g_steal_fd(&fd)};
    return &reader->reader;
}

static void clear(FileStore *files) {
    fd_clear(&((Folder *)files)->fd);
}

FileStore *folder_store_new(const char *path, GError **error) {
    int fd =
        g_mkdir_with_parents(path, 0700) < 0 ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO_WITH(NULL, error, "cannot use the folder %s", path);
    Folder *folder = g_new(Folder, 1);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    *folder = (Folder){{path_resolve(absolute), check, put, remove_file, read_file, clear}, fd};
    return &folder->files;
}
