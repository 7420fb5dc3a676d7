/* What afid reads from the developer's folders and version control. It writes to neither. */
#pragma once

#include "util/util.h"

/* Whether the folder holds more than one project's worth, like $HOME, /tmp or /. Such a folder is
 * never scanned, and owns only what was built right in it. */
bool workspace_is_wide(const char *folder);

/* The nearest folder at or above `folder` with .afid.conf or of a linked worktree, else the nearest
 * root of version control, else NULL. A wide folder counts only for itself. */
char *workspace_marked_root(const char *folder);

/* Whether it is the top of a clone or a worktree, as opposed to a submodule. */
bool workspace_is_checkout(const char *folder);

/* The deepest folder that holds both paths. */
char *workspace_common_folder(const char *a, const char *b);

/* The top of the build tool's own output tree that the folder is in, or NULL. */
char *workspace_build_tree_of(const char *folder);

/* Whether the path lies in a build tool's own output tree below `root`. */
bool workspace_in_build_tree(const char *root, const char *path);

/* Whether the path is a cache or scratch file that no case should hold or ask for. */
bool workspace_is_noise(const char *path);

/* Whether the name is that of something to compile or include. */
bool workspace_is_source(const char *path);

/* Adds to a set the files below `root` that are sources by their names, relative to it. This is
 * for code that afid did not see compiled. */
void workspace_find_sources(const char *root, GHashTable *found);
