/* The source lines at which the cause of a fault is most likely to be. */
#pragma once

#include "util/record.h"

typedef enum {
    RANKED_BY_COVERAGE,
    RANKED_BY_STACK, /* and by the lines that changed */
} RankingMethod;

extern const char *const ranking_method_names[];

enum {
    RANKING_FULL_SCORE = 1000,
    RANKING_MAX_SUSPECTS = 30,
};

typedef struct {
    char *file; /* relative to the project's root */
    int64_t line;
    int64_t score;
    int64_t failing; /* how many failing and passing runs went through the line */
    int64_t passing;
    int64_t frame; /* 1 for the innermost of the project's own; 0 if it is not on the stack */
    bool changed;  /* since the case last passed */
} Suspect;
DECLARE_RECORD(Suspect, suspect)

typedef struct {
    RankingMethod method;
    char *revision;  /* the revision that the line numbers refer to */
    int64_t failing; /* the numbers of runs; those that took the same lines count as one */
    int64_t passing;
    GPtrArray *suspects; /* the likeliest first */
} Ranking;
DECLARE_RECORD(Ranking, ranking)
