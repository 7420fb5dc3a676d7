/* Builds trees of a project by one recipe, in the sandbox, at the paths where they were built
 * before. A Runner (run/runner.h) has a builder for each of its recipes.
 *
 * A builder keeps a folder, the stage, which is the root of the sandbox. The first build starts
 * from an empty stage. A later build by the calls repeats only those that the edit affects. */
#pragma once

#include "model/recipe.h"
#include "run/build/build_cache.h"
#include "run/replay/replay_cache.h"
#include "store/history/history.h"
#include "util/budget.h"

/* Where builds and runs find their files, and when they have to end. It owns nothing. */
typedef struct {
    int home;              /* the folder that has the blobs of recipes and cases */
    const char *home_path; /* AFID_HOME, in which the scratch folders are made */
    const char *root;      /* of the project, as recipes and cases name it */
    const Settings *settings;
    const Budget *budget; /* may be NULL if nothing is built */
    ReplayCache *replays; /* may be NULL, and must be if `cache` is */

    /* Only builds need the rest. */
    History *history;  /* has the contents of the trees */
    bool observes;     /* record which paths a build touches */
    BuildCache *cache; /* may be NULL, and must be if builds are observed */
    /* The top-level command gets files from the live tree, but not those in these two sets. */
    GHashTable *versioned; /* the relative paths that some revision has */
    GHashTable *programs;  /* the absolute paths at which builds have made code */
    /* If set, a build gets nothing from the live tree, and the recipe's leaves count as up to date
     * with the files of this tree. */
    Tree *sealed;
    /* The absolute paths of files that no case knows of, and that a run is to find if its tree has
     * them. May be NULL. */
    const GPtrArray *added_files;
} RunContext;

typedef enum {
    BUILD_BY_CALLS,
    BUILD_SANITIZED,     /* the calls, with AddressSanitizer */
    BUILD_WITH_COVERAGE, /* the calls, unoptimised, with counters of blocks and comparisons */
    BUILD_WITH_COVERAGE_OPTIMIZED, /* as optimised as they were, with counters of blocks alone */
    BUILD_BY_COMMAND, /* the top-level command, with what configuring has left in the live tree */
} BuildMode;

/* Whether BUILD_SANITIZED would add anything: a compiler of the recipe has AddressSanitizer, and no
 * call uses a sanitizer of memory or threads already. */
bool builder_can_sanitize(const Recipe *recipe);

/* Whether a compiler of the recipe can add the counters for coverage. */
bool builder_can_cover(const Recipe *recipe);

/* Callers may read the members, and set none. */
typedef struct {
    const RunContext *context;
    Recipe *recipe;
    BuildMode mode;
    char *folder; /* holds the stage */
    int stage;
    char *key;         /* by which the context's caches know the last build; NULL if it has none */
    Tree *tree;        /* the sources that are on the stage; NULL before the first build */
    GHashTable *dirty; /* the paths that have changed since the last build that succeeded */
    GHashTable *touched;   /* as in an Observation, of all builds so far, if the context observes */
    GHashTable *leftovers; /* the set of paths that were taken from the live tree */
    GHashTable *warnings;  /* the set of the tree's compiler warnings, as "FILE NAME: MESSAGE" */
    char *saved_stage;     /* these two are from builder_start_from */
    Tree *saved_tree;
} Builder;

/* Takes `recipe`. */
Builder *builder_new(const RunContext *context, Recipe *recipe, BuildMode mode);
void builder_free(Builder *builder);

/* On false, either `failure` says why the tree does not build, or `error` why afid cannot tell. */
bool builder_build(Builder *builder, Tree *tree, char **failure, GError **error);

/* Copies the stage to `path`, where it appears by one rename. */
bool builder_save(const Builder *builder, const char *path);
/* Has the first build start from a stage that was saved after the same recipe had built `tree`. If
 * that has gone by then, the build is a clean one. The tree must outlive the builder. */
void builder_start_from(Builder *builder, const char *path, Tree *tree);

/* Puts what was last built into a table of Code by path. The tree's files that the case would
 * load as scripts count as built, and so do the context's `added_files`. The new contents are not
 * blobs, but files in the builder's folder. */
void builder_replace_code(const Builder *builder, GHashTable *table, const Case *test_case);

/* Whether the code is from a builder, or has no content at all. */
bool builder_made(const Code *code);
