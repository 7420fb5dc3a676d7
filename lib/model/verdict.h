/* The rule that turns replay results into a fault's state. It is one pure function. */
#pragma once

#include "util/record.h"

typedef enum {
    STATE_PENDING,
    STATE_OPEN,
    STATE_FLAKY,
    STATE_UNREPRODUCED,
    STATE_FIXED,
    STATE_REGRESSED,
    STATE_DISMISSED,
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
    RESOLUTION_TEST_CHANGED,
} Resolution;

/* The others end a fault too, but make no triple that is worth having. */
static inline bool resolution_is_fix(Resolution resolution) {
    return resolution == RESOLUTION_FIXED || resolution == RESOLUTION_HANDLED;
}

extern const char *const state_names[];
extern const char *const result_names[];
extern const char *const resolution_names[];

/* What one case did on one build. */
typedef struct {
    int64_t case_id;
    int64_t build;
    Result result;
    /* Of a pass. NONE: it proves no fix, as when no source changed. */
    Resolution resolution;
    bool stale;   /* it says nothing of the revision: the code is from another, or the branch is */
    bool settled; /* a rebuild or the developer has ruled on it */
    bool retry;   /* it met the time bound, and gets a longer one when the daemon is idle */
    char *detail; /* why, in words */
    char *flags;  /* the build flags that can change what the code does */
    GArray *code; /* the artifacts that ran */
} Verdict;
DECLARE_RECORD(Verdict, verdict)

/* "passes", "fails another way: ..." and the like. */
char *verdict_describe(const Verdict *verdict);

/* Makes it a pass that proves no fix. */
void verdict_discredit(Verdict *verdict, const char *why);

typedef struct {
    int64_t case_id;
    int64_t buggy; /* builds */
    int64_t fixed;
    Resolution resolution;
} Triple;
DECLARE_RECORD(Triple, triple)

/* Either may be NULL. */
static inline bool triple_is(const Triple *a, const Triple *b) {
    return a && b && a->case_id == b->case_id && a->buggy == b->buggy && a->fixed == b->fixed;
}

/* `verdicts` are those of one confirmed fault's cases, ordered by build. Builds after `horizon`
 * are left out, since not every case has been tried on them. Adds to `triples`, oldest first. */
FaultState verdict_decide(const GPtrArray *verdicts, int64_t horizon, GPtrArray *triples);

/* How often a case failed on code that has its fault. */
typedef struct {
    int64_t runs;
    int64_t failures;
    int64_t schedule; /* the seed by which its threads were disturbed, or 0 */
} Steadiness;
DECLARE_RECORD(Steadiness, steadiness)

/* `steadiness` may be NULL. */
bool steadiness_is_flaky(const Steadiness *steadiness);

/* So many passes in a row would be chance less than once in a hundred times. */
int steadiness_streak(const Steadiness *steadiness);
