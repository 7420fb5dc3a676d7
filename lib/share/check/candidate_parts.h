/* The steps of `afid try` that decide what of a candidate is built and run. */
#pragma once

#include "share/check/checker_parts.h"

/* One candidate while it is judged. Paths are relative to the root. */
typedef struct {
    BundleChecker *checker;
    Tree *tree;         /* without the edits that are undone */
    GPtrArray *changes; /* the paths at which that differs from the buggy tree */
    GBytes *patch;      /* that it was given as, or NULL */
    GPtrArray *skipped; /* Report.skipped */
    GError **error;
} Candidate;

static inline bool candidate_adds(const Candidate *candidate, const char *path) {
    return g_hash_table_contains(candidate->tree, path) &&
           !g_hash_table_contains(candidate->checker->trees[SIDE_BUGGY], path);
}

/* candidate.c: returns the file as valid UTF-8, which is empty if the tree lacks it. */
char *checker_file_text(const BundleChecker *checker, Tree *tree, const char *path, GError **error);

/* script_edits.c */

/* Returns what the candidate says in build scripts, also in those that the bundle has left out. */
char *script_edits_text(const Candidate *candidate);
/* For a recipe that runs the build scripts: undoes each edit of one that does more than name files
 * and libraries, and adds it to `skipped`. */
void script_edits_restrict(Candidate *candidate);

/* candidate_build.c: returns a runner that has built the candidate, or has a `build_failure`. Adds
 * the paths that the build follows to the set `used`, if it knows of them. */
Runner *candidate_build(const Candidate *candidate, GHashTable *used);

/* added_files.c */

/* Returns the absolute paths of the new files that runs are to find: scripts and data. */
GPtrArray *added_files_find(const Candidate *candidate);
/* Returns why the new data files among `used` are no fix, or NULL. */
char *added_files_check(const Candidate *candidate, GHashTable *used);
