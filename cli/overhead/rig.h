/* A throw-away AFID_HOME with a daemon of its own, for runs that must leave nothing behind.
 *
 * It lies in the scratch folder of the user's, so it is on the same file system, and the user's
 * next daemon removes it should this process be killed. */
#pragma once

#include "util/util.h"

typedef struct {
    char *path; /* NULL until it is made */
    int home;
    int daemon;
    int64_t idle_at; /* the daemon's own processor time when it last had nothing to do */
    bool was_left_busy;
} Rig;

/* `user_home` is NULL if the user's cannot be written to. The daemon is a child of this process,
 * and so no part of any run. */
bool rig_open(Rig *rig, const char *user_home, GError **error);

/* Waits until the daemon has done what the last run gave it to do, so that this cannot slow the
 * next one down. After RIG_MAX_WAIT_S it sets `was_left_busy`, and never waits again. */
bool rig_settle(Rig *rig, int cancel_fd, GError **error);
enum {
    RIG_MAX_WAIT_S = 60
};

/* Nanoseconds that the daemon and its replays have computed so far, or NAN. */
double rig_daemon_time(const Rig *rig);

/* Stops the daemon, and removes the folder. */
void rig_clear(Rig *rig);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_clear)
