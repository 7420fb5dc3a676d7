/* The daemon's files in AFID_HOME: its locks, its socket and its log.
 *
 * For as long as it lives, the daemon holds two locks on daemon.lock. The kernel drops them however
 * it ends.
 *
 *  - Byte 0 has an open file description lock, which keeps out any other daemon.
 *  - The byte at the offset AFID_RELEASE has a classic lock. Asking for that tells both the
 * daemon's process id and its release. Closing any descriptor of the file would drop it, so the
 * daemon must never ask.
 *
 * The first release locks the whole file, and so counts as release 0. Its commands find the lock on
 * byte 0, which names no process, and so cannot replace a newer daemon by a signal.
 *
 * A command that starts a daemon locks daemon.starting and hands that descriptor on. The daemon
 * closes it once it has its own locks. So there is no moment at which a daemon is on its way and
 * nobody can tell. */
#pragma once

#include "faults/control/control.h"

#define STARTING_FILE "daemon.starting"
#define SOCKET_FILE "daemon.socket"
/* The process name of a daemon that runs below the filter of the seccomp monitor. */
#define SUPERVISED_DAEMON CONTROL_DAEMON "-filtered"

enum {
    STARTING_FD = 3 /* the descriptor of STARTING_FILE in a new daemon */
};

typedef struct {
    int pid; /* as from control_daemon_pid */
    int64_t release;
} LockHolder;

LockHolder control_lock_holder(int home);

/* Whether a daemon has been spawned and does not hold its locks yet. */
bool control_is_starting(int home);

/* Whether the process runs the daemon's program. `afid fsck` can hold the daemon's locks too. */
bool control_is_daemon(int pid);

/* Makes one attempt, which never blocks. Returns -1 and sets errno if no daemon listens. */
int control_try_connect(int home);
