#include "util/files.h"

#include "base/copy.h"
#include "base/hash.h"
#include "base/paths.h"
#include "base/proc.h"
#include "util/sync.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_DEPTH = 256
};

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

GPtrArray *folder_names(int dir, const char *path) {
    GPtrArray *names = strings_new();
    int fd = openat(dir, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return names;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            g_ptr_array_add(names, g_strdup(entry->d_name));
    closedir(folder);
    return names;
}

int folder_open_parent(int root, const char *path) {
    g_autofree char *parent = g_path_get_dirname(path);
    struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
                           .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS};
    int fd = (int)syscall(SYS_openat2, root, parent, &how, sizeof how);
    if (fd >= 0 || errno != ENOENT || strlen(parent) == 1)
        return fd;
    g_auto(Fd) above = folder_open_parent(root, parent);
    mkdirat(above, path_name(parent), 0755);
    return (int)syscall(SYS_openat2, root, parent, &how, sizeof how);
}

static int open_folder(int dir, const char *path) {
    return openat(dir, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Folders are moved up into `top` and emptied there, so no depth of nesting can exhaust the stack
 * or the descriptors. */
static bool empty_one_level(int top, const char *name, unsigned *moved) {
    if (unlinkat(top, name, 0) == 0)
        return true;
    fchmodat(top, name, 0700, 0);
    g_auto(Fd) folder = open_folder(top, name);
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    FOR_EACH (char, child, names) {
        if (unlinkat(folder, child, 0) == 0 || errno != EISDIR)
            continue;
        g_autofree char *lifted = g_strdup_printf(".afid-lifted-%u", ++*moved);
        fchmodat(folder, child, 0700, 0);
        (void)renameat(folder, child, top, lifted);
    }
    return unlinkat(top, name, AT_REMOVEDIR) == 0;
}

void tree_remove(int dir, const char *path) {
    if (unlinkat(dir, path, 0) == 0 || errno != EISDIR)
        return;
    fchmodat(dir, path, 0700, 0);
    g_auto(Fd) top = open_folder(dir, path);
    unsigned moved = 0;
    for (bool progress = top >= 0; progress;) {
        g_autoptr(GPtrArray) names = folder_names(top, ".");
        progress = false;
        FOR_EACH (char, name, names)
            progress |= empty_one_level(top, name, &moved);
    }
    unlinkat(dir, path, AT_REMOVEDIR);
}

void folder_empty(int dir, const char *path) {
    g_auto(Fd) folder = open_folder(dir, path);
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    FOR_EACH (const char, name, names)
        tree_remove(folder, name);
}

/* A folder that can be written but not listed is made readable for as long as that takes. */
static GPtrArray *names_by_force(int folder, mode_t mode) {
    ProcPath handle = proc_fd_path(0, folder);
    bool is_forced = !(mode & S_IRUSR) && chmod(handle.text, (mode & ALLPERMS) | S_IRUSR) == 0;
    GPtrArray *names = folder_names(folder, ".");
    if (is_forced)
        chmod(handle.text, mode & ALLPERMS);
    return names;
}

static int64_t size_below(int dir, const char *path, int depth) {
    struct stat st;
    if (fstatat(dir, path, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return 0;
    int64_t size = st.st_blocks * 512;
    if (!S_ISDIR(st.st_mode) || depth == MAX_DEPTH)
        return size / (int64_t)MAX(st.st_nlink, 1);
    g_auto(Fd) folder = openat(dir, path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    g_autoptr(GPtrArray) names = names_by_force(folder, st.st_mode);
    FOR_EACH (char, name, names)
        size += size_below(folder, name, depth + 1);
    return size;
}

int64_t tree_size(int dir, const char *path) {
    return size_below(dir, path, 0);
}

int64_t bytes_checksum(GBytes *bytes) {
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    return (int64_t)(hash_long_bytes(data, size) >> 1 | 1);
}

static uint64_t checksum_below(int dir, const char *path, int depth) {
    Stamp stamp = stamp_of_path(dir, path, AT_SYMLINK_NOFOLLOW);
    g_autoptr(GBytes) bytes = S_ISREG(stamp.mode) ? file_read_steady(dir, path, &(Stamp){0}) : NULL;
    uint64_t sum = bytes ? (uint64_t)bytes_checksum(bytes) : 0;
    if (!S_ISDIR(stamp.mode) || depth == MAX_DEPTH)
        return sum;
    g_auto(Fd) folder = open_folder(dir, path);
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    FOR_EACH (const char, name, names)
        sum += hash_bytes(checksum_below(folder, name, depth + 1), name, strlen(name));
    return sum;
}

uint64_t tree_checksum(int dir, const char *path) {
    return checksum_below(dir, path, 0);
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

bool folder_make_empty(const char *path, GError **error) {
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, path);
    if (names->len > 0)
        return FAIL(error, "%s is not empty; name a new folder", path);
    return g_mkdir_with_parents(path, 0777) == 0 || FAIL_ERRNO(error, "cannot make %s", path);
}
