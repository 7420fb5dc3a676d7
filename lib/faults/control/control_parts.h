/* What the files of this folder share. */
#pragma once

#include "faults/control/control.h"

/* Whether a daemon has been spawned and does not hold its lock yet. */
bool control_is_starting(int home);

/* One attempt, which never blocks. -1 with errno set if no daemon takes the connection. */
int control_try_connect(int home);

/* Whether the process runs the daemon's program. `afid fsck` can hold the daemon's lock too. */
bool control_is_daemon(int pid);
