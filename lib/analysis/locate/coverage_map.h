/* Maps the basic blocks of code that was rebuilt with counters to source lines, and so tells which
 * lines a run went through. */
#pragma once

#include "run/replay/replay.h"
#include "store/history/history.h"

/* A line, one outcome of a condition in it, or one edge of a comparison. */
typedef struct {
    const char *file; /* relative to the project's root */
    int line;
    bool opens_function;
    bool is_detail; /* an outcome or an edge */
} Place;

/* "LINE FILE" */
char *place_key(const char *file, int64_t line);

typedef struct {
    const char *root;
    Tree *tree;
    GArray *places;
    GHashTable *numbers; /* by "LINE FILE": 1 + the index of its place */
    GHashTable *modules; /* by the path of its counts */
} CoverageMap;

/* Only the lines of the tree's files count. */
CoverageMap *coverage_map_new(const char *root, Tree *tree);
void coverage_map_free(CoverageMap *coverage);

/* Adds an executable or library. A file without counters or line numbers adds nothing. */
void coverage_map_add_module(CoverageMap *coverage, int fd);

/* 1 + the index of the line's place, or 0 if it has no code. */
guint coverage_map_number_of(const CoverageMap *coverage, const char *file, int64_t line);

/* The run's spectrum: one byte for each place, set if the run went through it. */
GBytes *coverage_map_spectrum(const CoverageMap *coverage, const ReplayOutcome *outcome);

/* Whether the first spectrum has all lines of the second, and more. False if the second has none.
 */
bool coverage_map_goes_beyond(const CoverageMap *coverage, GBytes *first, GBytes *second);
