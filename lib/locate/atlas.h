/* Which source lines the basic blocks of rebuilt code have, and so which lines a run went through.
 */
#pragma once

#include "history.h"
#include "replay.h"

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
} Atlas;

/* Only the lines of the tree's files count. */
Atlas *atlas_new(const char *root, Tree *tree);
void atlas_free(Atlas *atlas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Atlas, atlas_free)

/* A file that is no ELF file with counters and lines adds nothing. */
void atlas_add_module(Atlas *atlas, int fd);

/* 1 + the index of the line's place, or 0 if it has no code. */
guint atlas_number_of(const Atlas *atlas, const char *file, int64_t line);

/* One byte for each place: whether the run went through it. */
GBytes *atlas_spectrum(const Atlas *atlas, const ReplayOutcome *outcome);

/* Whether the first run went through all lines of the second, which has some, and through more. */
bool atlas_goes_beyond(const Atlas *atlas, GBytes *first, GBytes *second);
