/* Builds trees of a project by one recipe, in the sandbox, at the paths where they were built
 * before. The first build is a clean one; later ones by the calls repeat only what an edit affects.
 * It blocks, and may run in any thread that has a store and a history of its own. */
#pragma once

#include "run/build/recipe.h"
#include "run/replay/replay.h"
#include "store/history/history.h"

typedef struct {
    int home;
    const char *home_path;
    Store *store;
    History *history;
    const Settings *settings;
    GHashTable *revised; /* paths that are in some revision, and so are never taken live */
    int cancel_fd;
    /* If set, nothing is taken from the live tree, and the leaves are as new as these files. */
    Tree *sealed;
    bool observes; /* which paths a build touches */
} Site;

typedef enum {
    WAY_CALLS,
    WAY_SANITIZED, /* the calls, under AddressSanitizer */
    WAY_COVERED,   /* the calls, unoptimised, with lines and counters of blocks and comparisons */
    WAY_COVERED_AS_BUILT, /* as optimised as they were, and with counters of blocks alone */
    WAY_COMMAND, /* the top-level command, with what configuring has left in the live tree */
} Way;

typedef struct Builder Builder;

/* Takes `recipe`. */
Builder *builder_new(const Site *site, Recipe *recipe, Way way);
void builder_free(Builder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builder, builder_free)

Way builder_way(const Builder *builder);

/* Whether WAY_SANITIZED would add anything: the recipe compiles C or C++, and not with a sanitizer
 * of memory or threads. */
bool builder_can_sanitize(const Recipe *recipe);

/* Whether it compiles C or C++. */
bool builder_can_cover(const Recipe *recipe);

/* On false, either `complaint` says why the tree does not build, or `error` why afid cannot tell.
 */
bool builder_build(Builder *builder, Tree *tree, char **complaint, GError **error);

/* Starts from a copy of a stage on which the same recipe has built the tree. False if there is
 * none at `path`, or it has gone meanwhile. */
bool builder_load(Builder *builder, Tree *tree, const char *path);
/* Copies the stage there, for that. */
bool builder_save(const Builder *builder, const char *path);

/* As Observation.touched, of all builds so far, if the site observes. */
GHashTable *builder_touched(const Builder *builder);
/* The set of paths that were taken from the live tree. */
GHashTable *builder_leftovers(const Builder *builder);

/* Puts what was last built, scripts included, in place of the request's code. */
void builder_offer(const Builder *builder, ReplayRequest *request);

/* Whether the code is of those. */
bool builder_made(const Code *code);
