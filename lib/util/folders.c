/* Lists, makes, measures and removes folders. */
#include "util/util.h"

#include "base/hash.h"
#include "base/proc.h"

#include <dirent.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

enum {
    MAX_DEPTH = 256 /* deeper folders are left out of sizes and checksums */
};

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
    FOR_EACH_IN_FOLDER (child, folder, ".") {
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
    FOR_EACH_IN_FOLDER (name, folder, ".")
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

static uint64_t checksum_below(int dir, const char *path, int depth) {
    Stamp stamp = stamp_of_path(dir, path, AT_SYMLINK_NOFOLLOW);
    g_autoptr(GBytes) bytes = S_ISREG(stamp.mode) ? file_read_steady(dir, path, &(Stamp){0}) : NULL;
    uint64_t sum = bytes ? (uint64_t)bytes_checksum(bytes) : 0;
    if (!S_ISDIR(stamp.mode) || depth == MAX_DEPTH)
        return sum;
    g_auto(Fd) folder = open_folder(dir, path);
    FOR_EACH_IN_FOLDER (name, folder, ".")
        sum += hash_bytes(checksum_below(folder, name, depth + 1), name, strlen(name));
    return sum;
}

uint64_t tree_checksum(int dir, const char *path) {
    return checksum_below(dir, path, 0);
}

bool folder_make_empty(const char *path, GError **error) {
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, path);
    if (names->len > 0)
        return FAIL(error, "%s is not empty; name a new folder", path);
    return g_mkdir_with_parents(path, 0777) == 0 || FAIL_ERRNO(error, "cannot make %s", path);
}
