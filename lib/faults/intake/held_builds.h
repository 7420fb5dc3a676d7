/* Under `make CC="afid gcc"`, each compiler call is a spool entry of its own. These entries are
 * held back until their build system has ended, so that one build makes one revision and is judged
 * as a whole. */
#pragma once

#include "capture/spool/spool.h"
#include "faults/intake/intake.h"

typedef struct {
    char *system; /* spool_system_of the names of its entries */
    SpoolJoin *join;
    int64_t last_activity; /* monotonic */
} HeldBuild;

void held_build_free(HeldBuild *build);

/* Adds the entry to the held build of its build system, which is made if there is none yet. */
HeldBuild *held_builds_add(Intake *intake, const char *name, Entry *part);

/* Returns the held build that must be stored before this entry, or NULL if there is none. */
HeldBuild *held_builds_find_earlier(const Intake *intake, const char *name, const Entry *entry);

/* Whether its build system, which still runs, has not compiled anything for a minute. */
bool held_build_has_stalled(const Intake *intake, HeldBuild *build);

/* The set of the names of all held entries. It does not own them. */
GHashTable *held_builds_names(const Intake *intake);
