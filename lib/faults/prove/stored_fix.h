/* A stored triple with all that it takes to rebuild its sides: their trees, verdicts and recipes.
 * Verifying, isolating and exporting start from one. */
#pragma once

#include "faults/evidence/evidence.h"
#include "faults/prove/fault_job.h"

enum {
    STORED_FIX_MAX_TEST_PROGRAMS = 50
};

typedef struct {
    FaultJob *job;
    Triple triple;
    Tree *buggy;
    Tree *fixed;
    Tree *with_old_tests; /* `fixed` with the test code of `buggy`; see stored_fix_restore_tests */
    Verdict *failure;     /* of the triple's case, on the buggy build */
    GPtrArray *passes;    /* the Verdict of each of the job's cases, on the fixed build */
    GArray *code;         /* the artifacts that those passes ran */
    GPtrArray *later_failures;  /* from failing_tests_on_fix */
    GPtrArray *edited_programs; /* as in an EvidenceSetup; see stored_fix_add_test_programs */
    Recipe *buggy_recipe;       /* as recorded. They are copied for use */
    Recipe *fixed_recipe;
} StoredFix;

/* Gives the job the cases that the fixed build has fixed, the triple's first. Returns false if the
 * job has stopped. The fix has to be cleared either way. */
bool stored_fix_open(StoredFix *fix, FaultJob *job, const Triple *triple);
void stored_fix_clear(StoredFix *fix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StoredFix, stored_fix_clear)

/* Whether the same failure with that build as its fix was found to be PROOF_MOOT. */
bool stored_fix_was_moot(const StoredFix *fix, int64_t build);

/* Returns the set of leaves that an edited file feeds (see recipe_find_fed_leaves). */
GHashTable *stored_fix_fed_leaves(const StoredFix *fix);

static inline BuildMode proof_build_mode(const Proof *proof) {
    return proof && proof->by_command ? BUILD_BY_COMMAND : BUILD_BY_CALLS;
}

/* Returns the recipes to try: the fixed side's, and then the buggy side's if it has other calls.
 * Both have the buggy side's leaves, so that only the sources differ between two builds. */
GPtrArray *stored_fix_recipes(const StoredFix *fix, BuildMode mode);
/* Returns a new runner with those recipes. */
Runner *stored_fix_runner(const StoredFix *fix, BuildMode mode);

/* Returns the test code among the sources of either side. */
TestCode *stored_fix_tests(const StoredFix *fix);

/* Returns an update for the triple, to which the caller adds the proof. */
StoreUpdate *stored_fix_update(const StoredFix *fix);

/* skipped.c: moves the two sides towards each other, over the builds that got no verdict. */
void stored_fix_narrow(StoredFix *fix, BuildMode mode, StoreUpdate *update);

/* masking.c: returns why the edit only hides a memory error, or NULL. It also sets the proof's
 * `sanitized`, or its `reason` if the check cannot be made. */
char *stored_fix_check_masking(const StoredFix *fix, Proof *proof);

/* other_tests.c */

/* Returns a Case for each of the project's other test programs, or for those whose paths are in
 * `only` unless that is NULL. From then on, the fix's recipes build those too. */
GPtrArray *stored_fix_add_test_programs(StoredFix *fix, const GPtrArray *only);

/* Returns the paths of those that are evidence: they build on the buggy side. One that the
 * developer had to change along with the code is not among them. It needs `with_old_tests`. */
GPtrArray *stored_fix_usable_test_programs(const StoredFix *fix, BuildMode mode);

/* Returns a Case for each other test that the fix must not break: the `programs`, as for
 * stored_fix_add_test_programs, the commands of test runners, and the `later_failures`. */
GPtrArray *stored_fix_other_tests(StoredFix *fix, BuildMode mode, const GPtrArray *programs);

/* stored_evidence.c */

/* Sets `with_old_tests`, which the functions below need. */
void stored_fix_restore_tests(StoredFix *fix);
/* Returns the buggy tree with the edit that the proof is of, which has no edit of test code. */
Tree *stored_fix_edit(const StoredFix *fix, const Proof *proof);

/* An Evidence, with what its setup points to. */
typedef struct {
    Evidence *evidence;
    Runner *runner;         /* for the trees that are judged */
    TestNames *fixed_tests; /* the suite's results on the fixed build, or NULL */
    Runner *buggy_runner;
    GPtrArray *test_programs;
    GPtrArray *passing_runs;
    CaseRow *suite;
} StoredEvidence;

/* It uses the two runners, which may be the same, unless it has further programs to build. */
StoredEvidence *stored_evidence_new(StoredFix *fix, const Proof *proof, Runner *buggy,
                                    Runner *fixed);
void stored_evidence_free(StoredEvidence *stored);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredEvidence, stored_evidence_free)

/* Judges the edit, or else the largest part of it that is a fix. It then sets the proof's `part`
 * and `reason`. Returns NULL if the job has stopped. */
Judgement *stored_fix_judge(StoredFix *fix, Proof *proof, Runner *buggy, Runner *fixed);
