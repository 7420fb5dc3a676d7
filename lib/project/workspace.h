/* Tells from the developer's folders where a project's root is, and which files are sources or
 * build output. It only reads. */
#pragma once

#include "util/util.h"

/* Whether the folder is one that many projects share, like $HOME, /tmp or /. Such a "wide" folder
 * is never scanned, and as a project it owns only what was built directly in it. */
bool workspace_is_wide(const char *folder);

/* Returns the nearest folder at or above `folder` that has .afid.conf or is a linked git worktree;
 * else the nearest root of version control; else NULL. The search never goes up into a wide
 * folder. */
char *workspace_marked_root(const char *folder);

/* Whether the folder is the top of a git clone or worktree. A submodule is neither. */
bool workspace_is_checkout(const char *folder);

/* The deepest folder that holds both paths. */
char *workspace_common_folder(const char *a, const char *b);

/* The top of the output tree of CMake, Meson, Cargo or the like that holds the folder, or NULL. */
char *workspace_build_tree_of(const char *folder);

/* Whether the path lies in such an output tree below `root`. */
bool workspace_in_build_tree(const char *root, const char *path);

/* Adds to a set the paths, relative to `root`, of the files below it that are sources by their
 * names. This is for programs whose build afid did not see. */
void workspace_find_sources(const char *root, GHashTable *found);
