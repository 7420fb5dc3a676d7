/* Follows a path as a replay's program is to see it: through the scratch root and the environment,
 * with each step put there on the way (scratch.h). */
#pragma once

#include "run/replay/scratch.h"

typedef enum {
    ZONE_SCRATCH,
    ZONE_ENVIRONMENT,
    ZONE_NAMELESS, /* behind a link in /proc to what has no path: a pipe, a deleted file */
} Zone;

typedef struct {
    int error; /* why the walk did not come to the last component, or 0 */
    Zone zone;
    char *real; /* where that is on this machine, with no symlink before the last component */
    /* With no namespaces, and its directory in the scratch root, the program would get there too.
     */
    bool is_direct;
} Location;

void location_clear(Location *location);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Location, location_clear)

typedef struct {
    const char *start; /* the folder that a relative path begins at, as /proc tells it */
    const char *path;
    Need need;
    bool follows;  /* a symlink at the end */
    bool is_entry; /* to be made, moved or removed: then not even a final slash follows one */
    int thread;    /* that is meant by /proc/self; 0: the walk ends at /proc */
} Walk;

Location walk_path(Scratch *scratch, const Walk *walk);

/* How the program is to see a path that /proc tells. */
char *walk_seen_path(const Scratch *scratch, const char *real);

/* Whether a path that /proc tells is that of something deleted. */
bool walk_is_deleted(const char *real);
