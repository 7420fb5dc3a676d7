/* Notes an event about a path, unless the path is the system's. */
#pragma once

#include "monitor/observer/observer.h"

typedef struct {
    int dir; /* as for the *at calls */
    const char *path;
} PathAt;

typedef struct {
    EventType type;
    PathAt at;
    Stamp stamp;
    unsigned flags;
    int value;
    uint32_t saved_file;
    PathAt second; /* a rename's new path; with dir -1, a symlink's target */
} PathEvent;

/* A quick test that needs no system call: an absolute path that is not worth noting. */
bool path_event_is_ignored(const Observer *observer, const char *path);

/* A probe or a read that this process has noted before gives the earlier event. NULL if nothing
 * was noted. */
LogEvent *path_event_add(Observer *observer, const PathEvent *facts);
