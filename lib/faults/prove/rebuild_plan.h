/* What the store knows of how to rebuild a fault's sides and run its cases, for use elsewhere. */
#pragma once

#include "faults/judge/trial.h"
#include "faults/prove/prove.h"
#include "run/build/builder.h"

typedef struct {
    /* These are the job's. */
    const Storage *storage;
    const Site *site;
    const Budget *budget;
    const Project *project;
    const Fault *fault;
    const GPtrArray *cases; /* CaseRow: first a minimized one, or else that of the triple */

    Triple triple; /* for a fault without a fix, both builds are the last that fails */
    Proof *proof;  /* may be NULL */
    Tree *buggy;
    Tree *fixed;
    Way way;
    GPtrArray *recipes; /* to be tried in order */
    GHashTable *tests;  /* the set of sources that are there only to test the others */
} RebuildPlan;

typedef enum {
    PLAN_OF_FIX,     /* the newest, or if there is none, of the last failure */
    PLAN_OF_PRESENT, /* the same, but of the last failure if it is back */
} RebuildPlanKind;

RebuildPlan *rebuild_plan_new(FaultJob *job, RebuildPlanKind kind, GError **error);
void rebuild_plan_free(RebuildPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RebuildPlan, rebuild_plan_free)

static inline bool rebuild_plan_has_fix(const RebuildPlan *plan) {
    return plan->triple.buggy != plan->triple.fixed;
}
