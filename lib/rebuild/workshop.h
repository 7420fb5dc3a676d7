/* Builds trees of a project by one recipe, in the sandbox, at the paths where they were built
 * before. The first build is a clean one; later ones by the calls repeat only what an edit affects.
 * It blocks, and may run in any thread that has a store and a history of its own. */
#pragma once

#include "history.h"
#include "recipe.h"
#include "replay.h"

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

typedef struct Workshop Workshop;

/* Takes `recipe`. */
Workshop *workshop_new(const Site *site, Recipe *recipe, Way way);
void workshop_free(Workshop *workshop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workshop, workshop_free)

Way workshop_way(const Workshop *workshop);

/* Whether WAY_SANITIZED would add anything: the recipe compiles C or C++, and not with a sanitizer
 * of memory or threads. */
bool workshop_can_sanitize(const Recipe *recipe);

/* Whether it compiles C or C++. */
bool workshop_can_cover(const Recipe *recipe);

/* On false, either `complaint` says why the tree does not build, or `error` why afid cannot tell.
 */
bool workshop_build(Workshop *workshop, Tree *tree, char **complaint, GError **error);

/* Starts from a copy of a stage on which the same recipe has built the tree. False if there is
 * none at `path`, or it has gone meanwhile. */
bool workshop_load(Workshop *workshop, Tree *tree, const char *path);
/* Copies the stage there, for that. */
bool workshop_save(const Workshop *workshop, const char *path);

/* As Conduct.touched, of all builds so far, if the site observes. */
GHashTable *workshop_touched(const Workshop *workshop);
/* The set of paths that were taken from the live tree. */
GHashTable *workshop_leftovers(const Workshop *workshop);

/* Puts what was last built, scripts included, in place of the request's code. */
void workshop_offer(const Workshop *workshop, ReplayRequest *request);

/* Whether the code is of those. */
bool workshop_made(const Code *code);
