/* A throw-away AFID_HOME with a daemon of its own, for runs that must leave nothing behind.
 *
 * It lies in the scratch folder of the user's, so it is on the same file system, and the user's
 * next daemon removes it should this process be killed. */
#pragma once

#include "util/util.h"

typedef struct {
    char *path; /* NULL until it is made */
    int fd;
    int daemon;      /* its process id */
    int64_t idle_at; /* the daemon's own processor time when it last had nothing to do */
    bool was_left_busy;
} TempHome;

/* `user_home` is NULL if the user's cannot be written to. The daemon is a child of this process,
 * and so no part of any run. */
bool temp_home_open(TempHome *home, const char *user_home, GError **error);

/* Waits until the daemon has finished the work of the last run, so that this cannot slow the next
 * one down. After TEMP_HOME_MAX_WAIT_S it sets `was_left_busy`, and never waits again. */
bool temp_home_await_idle(TempHome *home, int cancel_fd, GError **error);
enum {
    TEMP_HOME_MAX_WAIT_S = 60
};

/* Returns the nanoseconds of CPU time that the daemon and its replays have used, or NAN. */
double temp_home_daemon_time(const TempHome *home);

/* Stops the daemon, and removes the folder. */
void temp_home_clear(TempHome *home);
