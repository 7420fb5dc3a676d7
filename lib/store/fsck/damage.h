/* Keeps track of damage in AFID_HOME that the user has yet to be told of.
 *
 * The daemon makes only the two repairs that it cannot work without: of the store, and of a spool
 * entry. It notes these, and any other damage that it comes across, in the damage log. Until
 * `afid fsck` has reported that log and removed it, the damage is unexplained, and nothing is
 * deleted to make room. */
#pragma once

#include "capture/spool/spool.h"
#include "store/store.h"

typedef enum {
    DAMAGE_REMAINS,
    DAMAGE_REPAIRED,
    DAMAGE_WRITTEN_OFF, /* something is lost for good, and nothing refers to it any more */
} DamageOutcome;

extern const char *const damage_outcome_names[];

typedef struct {
    char *what;
    DamageOutcome outcome;
} Damage;
DECLARE_RECORD(Damage, damage)

/* damage_log.c. `what` must not name the user's files, as `afid forget` does not erase the log. */
void damage_note(int home, DamageOutcome outcome, const char *what);
/* Removes the log. Each Damage in it that was repaired or lost is added to `damages`. */
void damage_take_log(int home, GPtrArray *damages);
bool damage_is_unexplained(int home);

#define DAMAGE_BARS_GC "stored data is damaged, and nothing is deleted until `afid fsck` has run"

typedef enum {
    CHECK_HEADER,
    CHECK_ALL_PAGES,
} StoreCheck;

/* recovery.c: these three are for the holder of the daemon's lock, and note what they do. */
/* Opens the store for writing. One that is found damaged is recovered first. */
Store *recovery_open_store(int home, const char *home_path, StoreCheck check, GError **error);
/* Recovers a store that the caller has found damaged, and has closed. */
bool recovery_restore_store(int home, const char *home_path, GError **error);
/* Opens a spool entry and restores its damaged files. Fails as spool_open does, and has then moved
 * a damaged entry to HOME_DAMAGED. */
SpoolReader *recovery_open_entry(int home, const char *name, GError **error);

/* `name` is in HOME_DAMAGED. If it is the folder of a damaged store, returns the time of that
 * recovery, and else 0. While such a folder exists, older blobs are kept even if no row names them.
 */
int64_t recovery_time_of(const char *name);
