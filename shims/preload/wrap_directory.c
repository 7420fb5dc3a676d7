/* Wraps the calls that change the current directory, to invalidate its cache (directory.h). chdir
 * also looks at a path, and is in wrap_probe.c. */
#include "interpose.h"
#include "monitor.h"

#include <fts.h>
#include <ftw.h>

#define WRAP_MOVE(name, parameters, arguments)                                                     \
    WRAP(int, name, parameters) {                                                                  \
        int result = CALL_REAL(name, arguments);                                                   \
        monitor_note_directory_change();                                                           \
        return result;                                                                             \
    }

WRAP_MOVE(fchdir, (int fd), (fd))
WRAP_MOVE(chroot, (const char *path), (path))
WRAP_MOVE(daemon, (int stays, int keeps_streams), (stays, keeps_streams))

#define WRAP_WALKS(nftw, fts_open)                                                                 \
    WRAP(int, nftw, (const char *path, void *visit, int descriptors, int flags)) {                 \
        monitor.observer.directory.is_uncacheable |= (flags & FTW_CHDIR) != 0;                     \
        return REAL(nftw)(path, visit, descriptors, flags);                                        \
    }                                                                                              \
    WRAP(void *, fts_open, (char *const *paths, int flags, void *order)) {                         \
        monitor.observer.directory.is_uncacheable |= !(flags & FTS_NOCHDIR);                       \
        return REAL(fts_open)(paths, flags, order);                                                \
    }

WRAP_WALKS(nftw, fts_open)
WRAP_WALKS(nftw64, fts64_open)
