/* What the files of a builder share. */
#pragma once

#include "run/build/builder.h"

#define BUILDER_STAGE "root"
#define BUILDER_SCRIPT "/tmp/.afid/recipe"

struct Builder {
    const Site *site;
    Recipe *recipe;
    Way way;
    char *folder; /* holds the stage, which is the sandbox's root */
    int stage;
    Tree *tree;        /* what is on the stage; NULL before the first build */
    GHashTable *dirty; /* paths that have changed since the last build that succeeded */
    GHashTable *touched;
    GHashTable *leftovers;
};

/* stage.c. A build can plant symlinks on the stage, so none is ever followed. */

/* Starts afresh, with the tree and all else that the recipe needs. */
bool stage_set(Builder *builder, Tree *tree, GError **error);
bool stage_update(Builder *builder, Tree *tree, GError **error);
/* `mtime` may be 0, for now. */
bool stage_put(const Builder *builder, const char *path, GBytes *bytes, unsigned mode,
               int64_t mtime, GError **error);
void stage_make_folder(const Builder *builder, const char *path);
void stage_remove(const Builder *builder, const char *path);
/* The mode of a regular file, or 0. */
unsigned stage_file_mode(const Builder *builder, const char *path);

/* leftovers.c: adds the live files that the top-level command may need, and that no build remakes.
 */
void leftovers_add(const Builder *builder);

/* flags.c: the array owns none of its words. */
void flags_adapt(Way way, const Step *step, GPtrArray *words);

/* script.c: the shell script that builds what is on the stage. Removes the outputs that it remakes.
 */
char *script_write(const Builder *builder);
