/* Under `make CC="afid gcc"` each compiler call is an entry of its own. They are held back until
 * their build system has ended, so that a build makes one revision and is judged as a whole. */
#pragma once

#include "daemon.h"

typedef struct {
    char *system; /* as in the names of its parts */
    SpoolJoin *join;
    int64_t last_sign; /* of life */
} Gathering;

void gathering_free(Gathering *gathering);

/* Adds the entry to the one of its system, which is made if need be. */
Gathering *gather_add(Daemon *daemon, const char *name, Entry *part);

/* One that has to be taken in before that entry, or NULL. */
Gathering *gather_find_earlier(const Daemon *daemon, const char *name, const Entry *entry);

/* Whether its system, though it has not ended, seems to have gone on to other things. */
bool gather_has_stalled(const Daemon *daemon, Gathering *gathering);

/* The set of the names of all held entries. It does not own them. */
GHashTable *gather_names(const Daemon *daemon);
