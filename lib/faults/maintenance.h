/* Repairs AFID_HOME and frees space in it, while its daemon may be running. `caches` are as for
 * fsck_run. */
#pragma once

#include "faults/afid_home.h"
#include "store/fsck/fsck.h"

/* Returns an array of Damage. Stops the daemon for a moment only if there is something to repair.
 */
GPtrArray *maintenance_fsck(const AfidHome *home, const FsckCache *caches, GError **error);

/* Has the daemon pack the histories, and drop what can be rebuilt or has expired. Refuses if
 * anything is damaged. Sets the bytes that AFID_HOME takes before and after. */
bool maintenance_gc(const AfidHome *home, const FsckCache *caches, int64_t *before, int64_t *after,
                    GError **error);
