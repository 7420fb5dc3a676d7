/* What the files of this folder share: all that is known of a failure, to rank lines by. */
#pragma once

#include "analysis/locate/coverage_map.h"
#include "analysis/reduce/reducer.h"

typedef struct {
    const RebuildPlan *plan;
    Failure *failure;      /* on the plan's buggy revision */
    GPtrArray *hunks;      /* to that from the last on which the case passed; or NULL */
    CoverageMap *coverage; /* NULL without coverage */
    GHashTable *failing;   /* sets of the coverage's spectra */
    GHashTable *passing;
} Evidence;

/* spectra.c: rebuilds the case's code, which `stored` runs, with coverage, and fills in the last
 * three. Returns why that cannot be done, or NULL. */
char *evidence_gather(Evidence *evidence, const Reducer *stored, const CaseRow *row,
                      const Recipe *recipe, GError **error);

/* rank.c */
Ranking *evidence_rank(const Evidence *evidence);
