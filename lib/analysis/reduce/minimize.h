/* The work of `afid minimize`: finds the smallest variant of a fault's case that fails alike. */
#pragma once

#include "faults/prove/prove.h"

typedef struct {
    int64_t size_before; /* of the case that the developer ran, as case_data_size counts */
    int64_t size_after;
    int64_t variables_before;
    int64_t variables_after;
    int64_t replays;
    char *shortfall;     /* why it stopped before the end, or NULL */
    StoreUpdate *update; /* NULL if nothing could be removed. Its contents are blobs already */
} Minimum;
DECLARE_RECORD(Minimum, minimum)

/* Goes on from the fault's minimized case, if it has one. If another search has `found` a
 * candidate, whose contents must be blobs, only that is tried. */
Minimum *minimize_fault(FaultJob *job, const Case *found, GError **error);
