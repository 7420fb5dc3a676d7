/* What each case did on each build, and the pure rule that turns those verdicts into a fault's
 * state. */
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
    RESOLUTION_SUPPRESSED,
    RESOLUTION_UNDECIDED, /* only of a verdict: a rebuild has yet to show whether it is a fix */
} Resolution;

/* Whether the resolution is a real fix. The others also end a fault, but their triples are not
 * worth sharing. */
static inline bool resolution_is_fix(Resolution resolution) {
    return resolution == RESOLUTION_FIXED || resolution == RESOLUTION_HANDLED;
}

/* Whether the bug is still in the code, and only no longer shows. A later fix replaces that. */
static inline bool resolution_hides_fault(Resolution resolution) {
    return resolution == RESOLUTION_TEST_CHANGED || resolution == RESOLUTION_SUPPRESSED;
}

/* For such a resolution: words that follow "only because". */
static inline const char *resolution_hiding_cause(Resolution resolution) {
    return resolution == RESOLUTION_SUPPRESSED ? "a handler swallows its error"
                                               : "its test changed";
}

extern const char *const state_names[];
extern const char *const result_names[];
extern const char *const resolution_names[];

/* What one case did on one build. */
typedef struct {
    int64_t case_id;
    int64_t build;
    Result result;
    /* For a pass: how it ends the fault. RESOLUTION_NONE if it proves no fix, as when no source
     * changed. */
    Resolution resolution;
    bool stale; /* it is ignored: the code was built from another revision, or the branch lacks the
                   fix */
    bool settled; /* a rebuild or the developer has decided it, so it is not judged again */
    bool retry;   /* it met the time bound, and gets a longer one when the daemon is idle */
    char *detail; /* why, in words */
    char *flags;  /* the build flags that can change what the code does */
    GArray *code; /* the artifacts that ran */
} Verdict;
DECLARE_RECORD(Verdict, verdict)

/* The detail of a verdict whose test was not run. */
#define VERDICT_LEFT_OUT "its test was skipped, or is no longer in the suite"
/* The detail of an undecided pass that verifying is to decide. */
#define VERDICT_TO_BE_VERIFIED "it may be no fix, and is yet to be verified"
/* The start of the detail of a pass that stops short: it reports an error before it has read the
 * case's input. That is a fix only if the evidence says so. */
#define VERDICT_STOPS_SHORT "it reports an error without reading "
/* Follows the path of an edited Code.was_input, as the reason why a pass is no verified fix. */
#define VERDICT_EDITED_INPUT " was edited, which may be the program's input"
/* Two reasons for verdict_discredit that say nothing of the edit. */
#define VERDICT_REJECTED "rejected"
#define VERDICT_MOOT "the buggy revision passes too when it is built as the fixed one was"

bool verdict_stops_short(const Verdict *verdict);
/* Whether it is a pass that verifying has found to be no fix. */
bool verdict_is_refuted(const Verdict *verdict);
/* Whether the developer may say that its build has the fix. */
bool verdict_may_be_accepted(const Verdict *verdict);

/* "passes", "fails another way: ..." and the like. */
char *verdict_describe(const Verdict *verdict);

/* Turns the verdict into a pass that proves no fix, for that reason. */
void verdict_discredit(Verdict *verdict, const char *why);

/* A case, the last build on which it failed, and the build that fixed it. */
typedef struct {
    int64_t case_id;
    int64_t buggy;
    int64_t fixed;
    Resolution resolution;
} Triple;
DECLARE_RECORD(Triple, triple)

/* Whether both have the same case and builds. False if either is NULL. */
static inline bool triple_is(const Triple *a, const Triple *b) {
    return a && b && a->case_id == b->case_id && a->buggy == b->buggy && a->fixed == b->fixed;
}

/* Returns the state of a confirmed fault, and adds a Triple for each time that it was fixed, oldest
 * first.
 *
 * `verdicts` are those of all its cases, ordered by build. Builds after `horizon` are left out,
 * since not every case has been tried on them. A build fixes the fault if a case that failed before
 * passes with a resolution, and no case fails in any way or times out. After a fix, only the
 * fault's own failure is a regression.
 *
 * A change of the tests or a suppression is provisional. Its triple is dropped when the fault fails
 * again, and is replaced by a later fix that a rebuild has settled. */
FaultState verdict_decide(const GPtrArray *verdicts, int64_t horizon, GPtrArray *triples);

/* How often a case failed on code that has its fault. */
typedef struct {
    int64_t runs;
    int64_t failures;
    int64_t schedule; /* the seed with which its threads were delayed, or 0 */
} Steadiness;
DECLARE_RECORD(Steadiness, steadiness)

/* `steadiness` may be NULL. */
bool steadiness_is_flaky(const Steadiness *steadiness);

/* The number of passes in a row that the faulty code would reach by chance less than once in a
 * hundred times. */
int steadiness_streak(const Steadiness *steadiness);
