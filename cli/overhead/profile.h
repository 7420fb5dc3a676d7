/* Splits the processor time of wrapped runs among the program and afid's parts.
 *
 * A process is the wrapper's for as long as it runs one of the wrapper's programs. Its time is
 * exact and includes the kernel's, since it comes from the records of context switches. The preload
 * library has the samples that fall into its code, in the other processes. The rest is the
 * program's. */
#pragma once

#include "overhead/perf/ring.h"

typedef enum {
    PART_PROGRAM,
    PART_PRELOAD,
    PART_WRAPPER,
    PART_COUNT,
} Part;

typedef struct {
    Part part;
    const char *file;     /* a path; NULL if unknown. Both are interned */
    const char *function; /* NULL for all of the file that has no symbol */
    uint64_t samples;
} HotSpot;

typedef struct {
    uint64_t samples[PART_COUNT];
    int64_t time[PART_COUNT]; /* nanoseconds */
    uint64_t lost;            /* records that found a ring full */
    GArray *spots;            /* afid's, hottest first; the caller frees it */
} TimeSplit;

typedef struct Profile Profile;

/* The paths have no symlinks. `wrappers` ends with NULL. */
Profile *profile_new(const char *preload, const char *const *wrappers);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Takes the records of any number of runs, in the order of their times. */
void profile_add(Profile *profile, const RingRecord *record);

/* Ends the profile. A sample stands for `interval` nanoseconds. */
TimeSplit profile_split(Profile *profile, int64_t interval);

/* Returns the part's fraction of all the time, or NAN if nothing was seen of the part. */
double split_share(const TimeSplit *split, Part part);
