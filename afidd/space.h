/* Keeps AFID_HOME within its quota. Space is freed well before the quota is reached, so that
 * capture need not pause. While there is damage that `afid fsck` has not reported, nothing is
 * deleted except what the developer tells afid to forget. All of this runs outside a transaction.
 */
#pragma once

#include "backup.h"
#include "packer.h"

typedef struct {
    Worker *worker;
    Backup *backup;
    Packer *packer;
    int64_t next_measure; /* monotonic */
    int64_t floor;        /* the bytes that were left when space was last freed */
    int64_t refused;      /* DiskUsage.refused at that time */
    bool must_purge;      /* store_purge has yet to finish */
} Space;

/* Deletes what has expired, measures AFID_HOME, and frees space if it is getting full. */
void space_check(Space *space);
/* For `afid gc`: frees all the space that can be had without loss, and has the histories packed. */
void space_collect(Space *space, GError **error);
/* For `afid forget`: removes all that is left of deleted rows from all files. */
void space_erase(Space *space, GError **error);

typedef enum {
    SCRATCH_OF_DEAD_PROCESSES,
    SCRATCH_ALL_UNUSED, /* also what is named after no process, which only a daemon makes */
} ScratchScope;

/* Removes what killed processes have left in the scratch folder. */
void space_clear_scratch(int home, ScratchScope scope);
