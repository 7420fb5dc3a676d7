/* The work of `afid fsck`: checks each file in AFID_HOME, and that they all fit together. */
#pragma once

#include "store/fsck/damage.h"

/* A folder of AFID_HOME whose entries afid can make again, so that a damaged one is removed. */
typedef struct {
    const char *folder;
    bool (*has_damage)(int home, const char *home_path, const char *path);
} FsckCache;

/* Returns an array of Damage. Fails only if the store is of a newer version.
 *
 * STORE_WRITE repairs, and is for the holder of the daemon's lock. STORE_READ only looks, and
 * leaves out what is only in the damage log. `caches` are those of the groups that this one cannot
 * include, and end with an empty one. */
GPtrArray *fsck_run(int home, const char *home_path, StoreAccess access, const FsckCache *caches,
                    GError **error);
