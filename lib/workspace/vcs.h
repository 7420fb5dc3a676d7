/* The developer's git repository, if there is one. Where it cannot be read, all is empty. */
#pragma once

#include "util.h"

/* Reads the branch and commit of the checkout that holds `folder` straight from its files, as
 * this happens while the developer waits. Either may come back NULL. */
void vcs_read_head(const char *folder, char **branch, char **commit);

/* The set of tracked paths, relative to `root`. */
GHashTable *vcs_tracked_files(const char *root);

/* The set of those `paths` (relative to `root`) that git ignores. */
GHashTable *vcs_ignored_files(const char *root, const GPtrArray *paths);

/* A regular file's content in a commit, or NULL. */
GBytes *vcs_committed_file(const char *root, const char *commit, const char *path);
