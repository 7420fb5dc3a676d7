/* What `afid fsck` and the daemon's recovery need of the store. Errors are as in store.h. */
#pragma once

#include "store/store.h"

/* store_changes.c */

bool store_changes_file_is_damaged(const char *home_path);

/* store_copy.c */

bool store_copy_is_damaged(int home, const char *home_path);

/* The best way to recover a damaged store. */
typedef struct {
    enum {
        RECOVER_IN_PLACE, /* the store lacks changes or values, and its copy is no better */
        RECOVER_FROM_COPY,
        RECOVER_FROM_NOTHING,
    } source;
    int64_t known; /* the count of changes that the store should have, or -1 if that is unknown */
    bool is_complete; /* no change will be lost */
    int64_t copy_time;
} StoreRecovery;

bool store_plan_recovery(int home, const char *home_path, StoreRecovery *plan, GError **error);
/* For the holder of the daemon's lock, with the store closed. The damaged files are moved into
 * `damaged_folder`. If changes may be lost, the uploads that wait are held. */
bool store_recover(int home, const char *home_path, const StoreRecovery *plan,
                   const char *damaged_folder, GError **error);

/* store_check.c */

/* Makes all indexes anew from their tables. Returns whether the store is intact afterwards. */
bool store_rebuild_indexes(Store *store);

/* Calls `visit` for each kind of row that does not fit the others, such as cases of no fault. With
 * STORE_WRITE it also repairs them. */
typedef void (*StoreDamageVisit)(void *context, const char *what, bool is_repaired);
void store_examine(Store *store, StoreAccess access, StoreDamageVisit visit, void *context,
                   GError **error);

/* Returns the Edge of each source that the build read. */
GPtrArray *store_sources_of_build(Store *store, int64_t build, GError **error);
/* Returns the highest id that a project has ever had. */
int64_t store_highest_project(Store *store, GError **error);

/* Returns the paths at which a blob's bytes were built, or read by a compiler. */
GPtrArray *store_places_of_blob(Store *store, const char *hash, GError **error);
/* Removes each reference to a lost blob, except for those in cases. */
bool store_unname_blob(Store *store, const char *hash, GError **error);
