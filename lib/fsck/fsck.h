/* Checks the store, the blobs and the histories against each other. */
#pragma once

#include "store.h"

typedef enum {
    DAMAGE_REMAINS,
    DAMAGE_REPAIRED,
    DAMAGE_WRITTEN_OFF, /* something is lost, and the rest does without it now */
} Aftermath;

extern const char *const aftermath_names[];

typedef struct {
    char *what;
    Aftermath aftermath;
} Damage;
DECLARE_RECORD(Damage, damage)

/* An array of Damage, or NULL. STORE_WRITE repairs, and is for the holder of the daemon's lock. */
GPtrArray *fsck_run(int home, const char *home_path, StoreAccess access, GError **error);
