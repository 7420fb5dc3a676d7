/* The steps of a build. builder.c has stage.c lay out the files, has script.c write a shell
 * script of the calls that are due, and runs that script in the sandbox. */
#pragma once

#include "run/build/builder.h"

#define BUILDER_STAGE "root"
#define BUILDER_SCRIPT "/tmp/.afid/recipe"

/* stage.c. A build can leave symlinks on the stage, so these functions follow none. */

/* Empties the stage, and puts the tree, the leaves and the recipe's links on it. */
bool stage_set(Builder *builder, Tree *tree, GError **error);
/* Changes only the files in which the tree differs from the last. */
bool stage_update(Builder *builder, Tree *tree, GError **error);
/* Copies the saved stage, and sets the builder's tree if that works. */
void stage_load(Builder *builder);
/* An `mtime` of 0 stands for now. */
bool stage_put(const Builder *builder, const char *path, GBytes *bytes, unsigned mode,
               int64_t mtime, GError **error);
/* The same for a file that the build may do without. Only a STORAGE_ERROR sets `error`. */
bool stage_offer(const Builder *builder, const char *path, GBytes *bytes, unsigned mode,
                 int64_t mtime, GError **error);
void stage_make_folder(const Builder *builder, const char *path);
void stage_remove(const Builder *builder, const char *path);
/* Returns the mode of a regular file, or 0. */
unsigned stage_file_mode(const Builder *builder, const char *path);
/* Returns the paths of the classes in the recipe's folders of bytecode. The tree may define some
 * that the recorded build did not have. */
GPtrArray *stage_classes(const Builder *builder);

/* build_cache.c. Returns the Builder.key of the tree on the stage, which the others go by. */
char *build_cache_key(const Builder *builder, bool is_clean);
/* Returns whether there is an entry. It then either sets `failure`, or puts the entry's files on
 * the stage. `dirty` stays, because the calls may have made other files that the next ones need. */
bool build_cache_restore(const Builder *builder, char **failure);
/* After a build that has succeeded. */
void build_cache_add(const Builder *builder, bool is_clean);
void build_cache_add_failure(const Builder *builder, const char *failure);

/* leftovers.c: adds the live files that the top-level command may need, and no build remakes. */
void leftovers_add(const Builder *builder, GError **error);

/* flags.c: changes the words of a call as the mode needs. The array owns none of them. */
void flags_adapt(BuildMode mode, const Step *step, GPtrArray *words);

/* script.c: returns the shell script that builds what is on the stage. It also removes the outputs
 * that the script will make again. */
char *script_write(const Builder *builder, GError **error);

/* script.c: whether the changes since the last build have each call repeated. */
bool script_remakes_all(const Builder *builder);

/* warnings.c: call it after the script has run, and before `dirty` is cleared. */
void warnings_update(const Builder *builder, const char *errors, bool is_clean);
