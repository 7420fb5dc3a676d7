/* The developer's git repository, if there is one. Where it cannot be read, nothing is
 * tracked and there are no commits. Nothing here uses the network, so a partial clone can lack
 * files and folders of a commit. */
#pragma once

#include "util/util.h"

/* Reads the branch and commit of the checkout that holds `folder` straight from its files, as
 * this happens while the developer waits. Either may come back NULL. */
void vcs_read_head(const char *folder, char **branch, char **commit);

/* One of git's settings, such as user.name, or NULL. `root` need not be in a repository. */
char *vcs_setting(const char *root, const char *key);

/* vcs_files.c: the set of tracked paths, relative to `root`. It has the files of each submodule
 * that is checked out, but not those of other repositories below `root`. */
GHashTable *vcs_tracked_files(const char *root);
/* The same, one by one and in order. */
typedef void (*VcsVisit)(void *context, const char *path);
void vcs_each_tracked_file(const char *root, VcsVisit visit, void *context);

/* The set of those `paths` (relative to `root`) that git ignores. A file counts as ignored if a
 * repository on the way to it, a submodule too, ignores it under its given name or under the name
 * that its symlinks lead to. So does any untracked file about which git gives no answer. */
GHashTable *vcs_ignored_files(const char *root, const GPtrArray *paths);

/* A regular file's content in a commit, or NULL. */
GBytes *vcs_committed_file(const char *root, const char *commit, const char *path);

/* vcs_commits.c: where git looks for hooks, and the top of the checkout that holds `folder`; or
 * NULL. */
char *vcs_hooks_folder(const char *folder);
char *vcs_top_folder(const char *folder);

typedef struct {
    unsigned mode;
    char id[];
} VcsFile;

/* By path, relative to `root`: the VcsFile of each file and symlink in a commit. It is empty if
 * the commit cannot be listed. */
GHashTable *vcs_commit_files(const char *root, const char *commit);

/* The set of ids of a commit's files and folders that the repository lacks. */
GHashTable *vcs_absent_objects(const char *root, const char *commit);

/* The GBytes of each of those ids, in order. NULL if one cannot be had. */
GPtrArray *vcs_blobs(const char *root, const GPtrArray *ids);

/* The commit and its first parents that changed anything below `root`, newest first. Where a
 * partial clone lacks the folders to tell that, all first parents. */
GPtrArray *vcs_first_parents(const char *root, const char *commit, int most);

/* Its date and subject, or NULL. */
char *vcs_describe(const char *root, const char *commit);

/* When it was committed, in seconds; 0 if that is not known. */
int64_t vcs_commit_time(const char *root, const char *commit);

/* What a build's checkout was. Either may be NULL. */
typedef struct {
    const char *branch;
    const char *head;
} Checkout;

/* Whether `later` is at `earlier`'s commit, descends from it, or is its amend or rebase. Without
 * commits, everything does. */
bool vcs_continues(const char *root, Checkout earlier, Checkout later);

/* Whether `later` should hold an edit that was in the working tree at `earlier`: it is further on
 * that branch, or has that branch's next commit. */
bool vcs_carries_edits(const char *root, Checkout earlier, Checkout later);
