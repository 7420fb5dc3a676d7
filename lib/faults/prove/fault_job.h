/* What the files of this folder share. */
#pragma once

#include "faults/judge/trial.h"
#include "faults/prove/prove.h"
#include "run/build/builder.h"

struct FaultJob {
    Storage storage;
    Site site;
    Budget *budget;
    Fault *fault;
    Project *project;
    GPtrArray *cases;   /* the CaseRows to run, all of which must pass for a pass */
    int64_t build;      /* whose code is replaced with what is rebuilt */
    int64_t time_bound; /* in place of a case's own, or 0 */
    bool by_chance;     /* as in a Proof */
    int64_t rebuilds;
    GError *error;
};

/* What came of one tree. */
typedef struct {
    char *complaint;  /* why it does not build. If this is NULL, the rest are set */
    Verdict *verdict; /* of the first case that did not pass, or else of the first */
    Failure *failure; /* of that run, or NULL */
    bool repeats;    /* it failed much as it did at first, if maybe in a function of another name */
    bool was_served; /* the run met no bound, and got all that it asked for */
    int64_t duration;
} Finding;

void finding_free(Finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, finding_free)

static inline bool finding_is(const Finding *finding, Result result) {
    return finding->verdict && finding->verdict->result == result;
}

/* "fails", "does not build: ..." and the like. */
char *finding_describe(const Finding *finding);

typedef enum {
    EXPECT_PASS,    /* so a pass is repeated */
    EXPECT_FAILURE, /* so steadiness is measured; only the first case is run */
    EXPECT_EITHER,
} Expectation;

/* Ways to build a tree, to be tried in order. */
typedef GPtrArray Builders;
Builders *builders_new(void);
/* Takes `recipe`. */
void builders_add(Builders *builders, const FaultJob *job, Recipe *recipe, Way way);

/* Builds the tree in the first builder that can, and runs the cases. Once the job has stopped,
 * no tree builds. */
Finding *fault_job_try(FaultJob *job, const Builders *builders, Tree *tree,
                       Expectation expectation);

/* Whether it has been cancelled, is out of time, or has met trouble. */
bool fault_job_has_stopped(FaultJob *job);

/* An empty tree, with the job stopped, if it cannot be read. */
Tree *fault_job_tree(FaultJob *job, int64_t build);

Recipe *fault_job_recipe(const FaultJob *job, const GArray *artifacts);

/* claim.c: a triple, as it is examined. */
typedef struct {
    FaultJob *job;
    Triple triple;
    Tree *buggy;
    Tree *fixed;
    Verdict *failure;
    GPtrArray *passes; /* the credited Verdict of each of the job's cases */
    GArray *code;      /* the artifacts that those ran */
} Claim;

/* Makes the cases that pass on the fixed build those of the job. False if that stopped it. */
bool claim_open(Claim *claim, FaultJob *job, const Triple *triple);
void claim_clear(Claim *claim);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Claim, claim_clear)

/* Whether its buggy side passed when that build was verified: the fault may only have hidden. */
bool claim_was_moot(const Claim *claim, int64_t build);

/* The prebuilt leaves that differ between the two sides; those that an edited file feeds. */
GHashTable *claim_changed_leaves(const Claim *claim);
GHashTable *claim_fed_leaves(const Claim *claim);

/* Any tree is built as the fixed one was, or if that fails, as the buggy one was. The calls always
 * get the buggy side's prebuilt leaves, so that nothing differs but the sources. */
GPtrArray *claim_recipes(const Claim *claim, Way way);
Builders *claim_builders(const Claim *claim, Way way);

/* The set of test sources of its first case, which runs those artifacts. */
GHashTable *fault_job_tests(const FaultJob *job, const GArray *code);

/* The test sources that differ between the two sides. */
GPtrArray *claim_edited_tests(const Claim *claim);

StoreUpdate *claim_update(const Claim *claim);

/* skipped.c: moves the claim to the first revision that passes, among those that got no verdict. */
void claim_narrow(Claim *claim, Way way, StoreUpdate *update);

/* masking.c: why the fix only hides a memory error, or NULL. Notes what else it finds in the proof.
 */
char *claim_check_masking(const Claim *claim, Proof *proof);
