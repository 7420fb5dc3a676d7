/* Writes an event about a path, unless the path belongs to the system or a toolchain. */
#pragma once

#include "monitor/observer/observer.h"

/* A path as the *at calls take it. */
typedef struct {
    int dir; /* the folder of a relative path, or AT_FDCWD */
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

/* Whether the path is known not to be worth noting. It makes no system call, so it can judge only
 * absolute paths. */
bool path_event_is_ignored(const Observer *observer, const char *path);

/* Returns the event, or NULL if nothing was noted. For a probe or a read that this process has
 * noted recently, returns the earlier event. */
LogEvent *path_event_add(Observer *observer, const PathEvent *facts);
