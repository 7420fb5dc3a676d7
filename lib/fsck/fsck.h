/* Checks all that AFID_HOME holds, each file by itself and all against each other. */
#pragma once

#include "damage.h"

/* An array of Damage, or NULL. STORE_WRITE repairs, and is for the holder of the daemon's lock.
 * STORE_READ leaves out what is only in the damage log. */
GPtrArray *fsck_run(int home, const char *home_path, StoreAccess access, GError **error);
