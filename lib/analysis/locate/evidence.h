/* All that is known about a failure, from which its suspect lines are ranked. */
#pragma once

#include "analysis/locate/coverage_map.h"
#include "analysis/reduce/reducer.h"

typedef struct {
    const RebuildPlan *plan;
    Failure *failure;      /* on the plan's buggy revision */
    GPtrArray *hunks;      /* the changes since the case last passed, or NULL */
    CoverageMap *coverage; /* NULL without coverage */
    GHashTable *failing;   /* the spectra of failing and of passing runs, as sets */
    GHashTable *passing;
} Evidence;

/* spectra.c: rebuilds with coverage the code that `stored` runs, and fills in `coverage`, `failing`
 * and `passing`. Returns why that cannot be done, or NULL. */
char *evidence_gather(Evidence *evidence, const Reducer *stored, const CaseRow *row,
                      const Recipe *recipe, GError **error);

/* rank.c */
Ranking *evidence_rank(const Evidence *evidence, GError **error);
