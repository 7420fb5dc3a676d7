/* The work of `afid locate`: ranks the lines at which a fault's cause is likely to be.
 * docs/searches.md describes the method. It blocks while it builds and runs. */
#pragma once

#include "faults/prove/prove.h"

typedef struct {
    Ranking *ranking;
    char *obstacle;     /* why the ranking is not by coverage, or NULL */
    char *shortfall;    /* why it stopped before the end, or NULL */
    bool knows_changes; /* a revision is known on which the case does not have this failure */
} Location;
DECLARE_RECORD(Location, location)

Location *locate_fault(FaultJob *job, GError **error);
