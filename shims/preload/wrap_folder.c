/* Wraps the calls that list folders. What nftw and fts list is not seen until the confirming
 * replay. */
#include "interpose.h"
#include "monitor.h"
#include "monitor/observer/access.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>

WRAP(DIR *, opendir, (const char *path)) {
    DIR *folder = REAL(opendir)(path);
    access_note_listing(monitor_files(), (PathAt){AT_FDCWD, path}, folder ? dirfd(folder) : -1);
    return folder;
}

WRAP(DIR *, fdopendir, (int fd)) {
    DIR *folder = REAL(fdopendir)(fd);
    if (folder)
        access_note_listing(monitor_files(), (PathAt){fd, ""}, fd);
    return folder;
}

WRAP(int, closedir, (DIR * folder)) {
    if (folder)
        access_note_close(monitor_files(), dirfd(folder));
    return REAL(closedir)(folder);
}

#define WRAP_READDIR(name)                                                                         \
    WRAP(struct dirent *, name, (DIR * folder)) {                                                  \
        struct dirent *entry = REAL(name)(folder);                                                 \
        if (entry)                                                                                 \
            access_note_entry(monitor_files(), dirfd(folder), entry->d_name, entry->d_type);       \
        return entry;                                                                              \
    }

WRAP_READDIR(readdir)
WRAP_READDIR(readdir64)

/* scandir lists inside libc, unseen. So the folder is listed again, through the wrappers. */
static void list_again(const char *path) {
    DIR *folder = monitor_files() ? wrap_opendir(path) : NULL;
    if (!folder)
        return;
    while (wrap_readdir(folder)) {
    }
    wrap_closedir(folder);
}

#define WRAP_SCANDIR(name)                                                                         \
    WRAP(int, name, (const char *path, void *entries, void *filter, void *order)) {                \
        int count = REAL(name)(path, entries, filter, order);                                      \
        if (count >= 0)                                                                            \
            list_again(path);                                                                      \
        else                                                                                       \
            access_note_listing(monitor_files(), (PathAt){AT_FDCWD, path}, -1);                    \
        return count;                                                                              \
    }

WRAP_SCANDIR(scandir)
WRAP_SCANDIR(scandir64)

/* glob also lists inside libc, but can be told to use the wrappers. Returns the flag for that, or
 * 0. */
static int with_our_functions(glob_t *found, int flags) {
    if ((flags & GLOB_ALTDIRFUNC) || !found || !monitor_files())
        return 0;
    found->gl_opendir = (void *)wrap_opendir;
    found->gl_readdir = (void *)wrap_readdir;
    found->gl_closedir = (void *)wrap_closedir;
    found->gl_stat = stat;
    found->gl_lstat = lstat;
    return GLOB_ALTDIRFUNC;
}

#define WRAP_GLOB(name)                                                                            \
    WRAP(int, name, (const char *pattern, int flags, void *on_error, glob_t *found)) {             \
        int added = with_our_functions(found, flags);                                              \
        int result = REAL(name)(pattern, flags | added, on_error, found);                          \
        if (added)                                                                                 \
            found->gl_flags &= ~added;                                                             \
        return result;                                                                             \
    }

WRAP_GLOB(glob)
WRAP_GLOB(glob64)
