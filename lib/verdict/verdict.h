/* The rule that turns replay results into a fault's state. It is one pure function. */
#pragma once

#include "record.h"

typedef enum {
    STATE_PENDING,
    STATE_OPEN,
    STATE_UNREPRODUCED,
    STATE_FIXED,
    STATE_REGRESSED,
} FaultState;

typedef enum {
    RESULT_FAIL,
    RESULT_PASS,
    RESULT_CHANGED,
    RESULT_TIMEOUT,
    RESULT_INCONCLUSIVE,
} Result;

typedef enum {
    RESOLUTION_NONE,
    RESOLUTION_FIXED,
    RESOLUTION_HANDLED,
    RESOLUTION_REVERTED,
} Resolution;

extern const char *const state_names[];
extern const char *const result_names[];
extern const char *const resolution_names[];

/* What one case did on one build. */
typedef struct {
    int64_t test;
    int64_t build;
    Result result;
    /* Of a pass. NONE: it proves no fix, as when no source changed. */
    Resolution resolution;
    bool stale;   /* the code was not made from the build's revision, so this says nothing of it */
    bool retry;   /* it met the time bound, and gets a longer one when the daemon is idle */
    char *detail; /* why, in words */
    char *flags;  /* the build flags that can change what the code does */
    GArray *code; /* the artifacts that ran */
} Verdict;
DECLARE_RECORD(Verdict, verdict)

typedef struct {
    int64_t test;
    int64_t buggy; /* builds */
    int64_t fixed;
    Resolution resolution;
} Triple;
DECLARE_RECORD(Triple, triple)

/* `verdicts` are those of one confirmed fault's cases, ordered by build. Builds after `horizon`
 * are left out, since not every case has been tried on them. Adds to `triples`, oldest first. */
FaultState verdict_decide(const GPtrArray *verdicts, int64_t horizon, GPtrArray *triples);
