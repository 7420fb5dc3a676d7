/* Resolves a path as a replay's program is to see it, through the scratch root and the environment.
 * Each component is put into the scratch root as the walk reaches it (scratch_provide). */
#pragma once

#include "run/replay/scratch.h"

typedef enum {
    ZONE_SCRATCH,
    ZONE_ENVIRONMENT,
    ZONE_NAMELESS, /* a link in /proc to something without a path, like a pipe */
} Zone;

typedef struct {
    int error; /* the errno that kept the walk from the last component, or 0 */
    Zone zone;
    char *real; /* the path on this machine, with no symlink before the last component */
    /* The kernel would get to `real` by the program's own path, even under the redirect engine. */
    bool is_direct;
} Location;

void location_clear(Location *location);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Location, location_clear)

typedef struct {
    const char *start; /* the real folder that a relative path starts from */
    const char *path;
    Need need;
    bool follows; /* a symlink at the end is followed */
    /* The call makes, moves or removes it, so not even a final slash follows a symlink. */
    bool is_entry;
    int thread; /* the thread that /proc/self stands for; if 0, the walk ends at /proc */
} Walk;

Location walk_path(Scratch *scratch, const Walk *walk);

/* Turns a real path, as from a link in /proc, into the one that the program is to see. */
char *walk_seen_path(const Scratch *scratch, const char *real);

/* Whether a path from a link in /proc is that of a deleted file. */
bool walk_is_deleted(const char *real);
