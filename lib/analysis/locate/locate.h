/* `afid locate`, but for what it prints. docs/causes.md describes the method. It blocks. */
#pragma once

#include "faults/prove/prove.h"

typedef struct {
    Ranking *ranking;
    char *obstacle;     /* why it is not by coverage, or NULL */
    char *shortfall;    /* why it stopped before the end, or NULL */
    bool knows_changes; /* a revision was found on which the case does not fail so */
} Location;
DECLARE_RECORD(Location, location)

Location *locate_fault(FaultJob *job, GError **error);
