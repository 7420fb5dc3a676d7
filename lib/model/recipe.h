/* A recipe: the commands that lead from a project's sources to some of its code, in an order in
 * which they can be run again. It is plain data, and a bundle holds it as JSON
 * (docs/bundle-format.md).
 * faults/prove/recorded_recipe.h makes one from the builds in the store. */
#pragma once

#include "model/case.h"
#include "model/link.h"

typedef struct {
    char *path;
    CodeKind kind;
    char *written_as; /* where the step writes it, if that is elsewhere */
} StepOutput;
DECLARE_RECORD(StepOutput, step_output)

/* One command of a build. */
typedef struct {
    GPtrArray *argv;
    char *cwd;
    GPtrArray *variables;
    char *tool;
    GPtrArray *inputs;  /* absolute paths */
    GPtrArray *outputs; /* StepOutput */
    GPtrArray *moved;   /* Link: it reads an earlier step's output under another path */
    bool reworks;       /* its outputs are its inputs too, as with ar and strip */
} Step;
DECLARE_RECORD(Step, step)

/* A prebuilt leaf: a file that the build reads, and that is neither a source nor made by a step.
 * Examples are config.h and an object from before afid was in use. */
typedef struct {
    char *path;
    char *content; /* a blob, or "" if the file could not be kept */
    bool executable;
} Leaf;
DECLARE_RECORD(Leaf, leaf)

typedef struct {
    GPtrArray *calls;    /* Step: the calls of compilers and linkers. Scripts need none */
    Step *command;       /* the top-level command that made those calls, such as make; or NULL */
    GPtrArray *prebuilt; /* Leaf */
    GPtrArray *links;    /* Link: the symlinks that the build goes through */
    GPtrArray *folders;  /* those that the top-level command expects to be there */
    GPtrArray *wanted;   /* the paths that a build must make */
    GPtrArray *toolchains;

    /* A bundle has none of these. */
    GPtrArray *sources;  /* the paths that the calls read, relative to the root and sorted */
    GPtrArray *withheld; /* the paths of leaves that the top-level command is to make anew */
    char *obstacle;      /* why the recipe cannot be followed, or NULL */
} Recipe;
DECLARE_RECORD(Recipe, recipe)

/* Returns a copy with only what a bundle holds. In a bundle, a recipe that has a top-level command
 * is built by that, so the command is left out unless `by_command` is set. */
Recipe *recipe_for_bundle(const Recipe *recipe, bool by_command);

bool recipe_has_source(const Recipe *recipe, const char *path);
bool recipe_has_same_calls(const Recipe *a, const Recipe *b);

/* Where both have a leaf at one path, `recipe` gets the content of the other's. The paths at which
 * that makes a difference are added to the set `changed`, which may be NULL. */
void recipe_take_leaves(Recipe *recipe, const Recipe *other, GHashTable *changed);

/* Moves the leaves whose paths are in the set from `prebuilt` to `withheld`. */
void recipe_withhold(Recipe *recipe, GHashTable *leaves);

/* Returns a new string that is equal for steps with the same words and folder. */
char *step_key(const Step *step);
