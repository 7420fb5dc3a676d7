/* The runs of one variant: on the buggy code and, if it fails there, on the code that has the fix.
 * The fix check judges each run. This adds what it takes for the variant to fail in the same way.
 */
#pragma once

#include "analysis/reduce/reducer.h"

typedef struct {
    const Reducer *reducer;
    Variant *variant;
    int sides;          /* how many of the reducer's runners to use, at most */
    RunGoal goal;       /* on the buggy code */
    int64_t time_bound; /* on the buggy code; 0 stands for the usual one */

    RunResult *results[REDUCER_SIDES]; /* NULL where it was not run */
    int64_t replays;
    GError *error;
} VariantRun;

/* Takes `variant`. The goal is RUN_SINGLE. */
VariantRun *variant_run_new(const Reducer *reducer, Variant *variant, int sides,
                            int64_t time_bound);
void variant_run_free(VariantRun *run);

/* Runs all of them at once, each in a thread. */
void variant_runs_execute(const GPtrArray *runs);

/* These are for a run without an error. */
Verdict *variant_run_verdict(const VariantRun *run, int side);
VariantOutcome variant_run_outcome(const VariantRun *run);
/* After VARIANT_FAILS_ALIKE: returns how the code with the fix does not pass it, or NULL. */
char *variant_run_flaw_on_fix(const VariantRun *run);
/* Adds to the set the files that the variant got from the live tree. */
void variant_run_find_live(const VariantRun *run, GHashTable *paths);
/* Returns the variant, which now has the failure and the last input of this run. */
Variant *variant_run_take_variant(VariantRun *run);

/* Return the reducer's fix check, set up for a variant, and a case as that check takes it. */
FixCheck reducer_check_for(const Reducer *reducer, const Variant *variant);
CheckedCase reducer_case_for(const Reducer *reducer, const Case *test_case, int side);
