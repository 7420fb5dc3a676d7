/* The recorded calls that lead from a project's sources to some of its code, in an order in which
 * they can be made again. They may come from many builds. */
#pragma once

#include "capture/spool/entry.h"
#include "store/store.h"

typedef struct {
    CallRow *call;
    GPtrArray *outputs; /* Artifact */
    GHashTable *inputs; /* the absolute paths that it read */
    GPtrArray *moved;   /* Link: it read an earlier step's output under another path */
    bool reworks;       /* its outputs are its inputs too */
} Step;

typedef struct {
    char *root;
    GPtrArray *steps;
    GHashTable *sources;  /* paths relative to the root */
    GHashTable *prebuilt; /* by absolute path: a blob, or "" if it could not be kept */
    GHashTable *withheld; /* prebuilt leaves that the top-level command is to make anew */
    GHashTable *runnable; /* prebuilt leaves that can be executed */
    GPtrArray *folders;   /* that the top-level command expects to be there */
    GPtrArray *wanted;    /* the places of the code that it is for */
    GPtrArray *links;
    GPtrArray *toolchains;
    BuildRow *build; /* the newest of them, whose command is the fallback; NULL with no steps */
    char *obstacle;  /* why it is of no use, or NULL */
} Recipe;

/* For code that was built without the wrapper, the nearest recorded build of it stands in. Scripts
 * need no steps. */
Recipe *recipe_new(Store *store, const char *root, const GArray *artifacts);
Recipe *recipe_empty(const char *root);
/* It is freed along with its last reference. */
Recipe *recipe_ref(Recipe *recipe);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

bool recipe_has_same_calls(const Recipe *a, const Recipe *b);

/* Where both have a prebuilt leaf, `recipe` gets the other's. Adds the paths at which that makes a
 * difference to the set `changed`, which may be NULL. */
void recipe_take_leaves(Recipe *recipe, const Recipe *other, GHashTable *changed);

/* Adds to the set those leaves that, going by their names, are made from one of `paths`. */
void recipe_find_fed_leaves(const Recipe *recipe, const GPtrArray *paths, GHashTable *fed);

void recipe_withhold(Recipe *recipe, GHashTable *leaves);

/* The variables of a call or a build; none if that blob cannot be read. */
Variables *recipe_read_variables(int home, const char *blob);

/* Takes `call`. */
Step *step_new(CallRow *call);

/* Whether its tool is in a word list (base/str.h), leaving aside a target and a version. */
bool step_uses(const Step *step, const char *tools);

/* The absolute path that a word of its command would name. */
char *step_path(const Step *step, const char *word);
