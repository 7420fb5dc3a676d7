/* A fault's trees, recipes and cases, gathered from the store for those that work on a fault
 * whether it has a fix or not: minimize, locate, export and try. */
#pragma once

#include "faults/judge/test_code.h"
#include "faults/prove/prove.h"
#include "faults/prove/recorded_recipe.h"

typedef struct {
    /* These belong to the job. */
    const Storage *storage;
    const RunContext *context;
    const Budget *budget;
    const Project *project;
    const Fault *fault;
    const GPtrArray *cases; /* CaseRow: first a minimized one, or else that of the triple */

    Triple triple; /* for a fault without a fix, both builds are the last that fails */
    Proof *proof;  /* may be NULL */
    Tree *buggy;
    Tree *fixed;
    BuildMode mode;
    GPtrArray *recipes;       /* to be tried in order */
    GPtrArray *test_programs; /* Case: others that pass on both sides; may be NULL */
    TestCode *tests;
    bool is_test; /* the program is a test, so an error status is never a handled error */
} RebuildPlan;

typedef enum {
    PLAN_OF_FIX,     /* of the newest fix, or of the last failure if there is no fix */
    PLAN_OF_PRESENT, /* the same, but of the last failure if the fault has come back since */
    PLAN_WITH_TEST_PROGRAMS, /* as the first, but its recipes also build the test_programs */
} RebuildPlanKind;

RebuildPlan *rebuild_plan_new(FaultJob *job, RebuildPlanKind kind, GError **error);
void rebuild_plan_free(RebuildPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RebuildPlan, rebuild_plan_free)

static inline bool rebuild_plan_has_fix(const RebuildPlan *plan) {
    return plan->triple.buggy != plan->triple.fixed;
}

/* Returns a runner with the stored code on which the case got that verdict, which is from one of
 * the plan's two builds. */
Runner *rebuild_plan_stored_runner(const RebuildPlan *plan, const CaseRow *row,
                                   const Verdict *verdict, GError **error);
