/* Checks all that AFID_HOME holds, each file by itself and all against each other. */
#pragma once

#include "store/fsck/damage.h"

/* A folder of AFID_HOME whose entries afid can make again, so that a damaged one is removed. */
typedef struct {
    const char *folder;
    bool (*has_damage)(int home, const char *home_path, const char *path);
} FsckCache;

/* `caches` are those that code above this group keeps, and end with an empty one.
 *
 * Returns an array of Damage, or NULL. STORE_WRITE repairs, and is for the holder of the daemon's
 * lock. STORE_READ leaves out what is only in the damage log. */
GPtrArray *fsck_run(int home, const char *home_path, StoreAccess access, const FsckCache *caches,
                    GError **error);
