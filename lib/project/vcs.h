/* Reads the developer's git repository, if there is one. That is the user's own, and not afid's
 * history (store/history).
 *
 * A project need not be in git, so nothing here is an error: where the repository cannot be read,
 * no file is tracked and there are no commits. Nothing uses the network, so a partial clone can
 * lack files and folders of a commit. Most functions run git, and are too slow for a main loop. */
#pragma once

#include "util/record.h"

/* Gets the branch and the commit of the checkout that holds `folder`; either may be NULL. */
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

/* vcs_commits.c: for the checkout that holds `folder`, these return git's folder of hooks, and the
 * top folder. Both give NULL outside a checkout. */
char *vcs_hooks_folder(const char *folder);
char *vcs_top_folder(const char *folder);

typedef struct {
    unsigned mode;
    const char *folder; /* in which git knows the id: the root, or a submodule. It is interned */
    char id[];
} VcsFile;

/* By path, relative to `root`: the VcsFile of each file and symlink in a commit, and in the
 * commits that it records of the submodules that are checked out. It is empty if the commit cannot
 * be listed. */
GHashTable *vcs_commit_files(const char *root, const char *commit);

/* Whether a checkout of that file gives those bytes at the absolute `path`. They may differ from
 * its blob, by line ends or by a filter. */
bool vcs_checks_out_as(const VcsFile *file, const char *path, GBytes *bytes);

/* The set of ids of a commit's files and folders that the repository lacks. */
GHashTable *vcs_absent_objects(const char *root, const char *commit);

/* Returns the GBytes of each blob id, in order, or NULL if any is missing. */
GPtrArray *vcs_blobs(const char *root, const GPtrArray *ids);

/* Returns those of the commit and its first parents that changed anything below `root`, newest
 * first, and without the ancestors of `since` unless that is NULL. If a partial clone lacks the
 * trees to tell that, it returns all first parents. */
GPtrArray *vcs_first_parents(const char *root, const char *commit, const char *since, int most);

/* Returns the commit's parents, in order. The oldest commits of a shallow clone have none. */
GPtrArray *vcs_parents(const char *root, const char *commit);

/* The commit's date and subject, or NULL. */
char *vcs_describe(const char *root, const char *commit);

/* When it was committed, in seconds; 0 if that is not known. */
int64_t vcs_commit_time(const char *root, const char *commit);

/* vcs_history.c: a commit, with the paths below the root that it has changed. */
typedef struct {
    char *commit;
    char *subject;
    int64_t parents;  /* how many it has */
    GPtrArray *paths; /* none for a merge */
} VcsChange;
DECLARE_RECORD(VcsChange, vcs_change)

/* Returns the newest `most` commits of a range as git log takes it, oldest first. Returns NULL if
 * git does not know the range. */
GPtrArray *vcs_changes(const char *root, const char *range, int most);

/* "sha1" or "sha256". */
char *vcs_object_format(const char *root);

/* Adds the folders that hold the objects of the repository, and of its submodules. */
void vcs_add_object_folders(const char *root, GPtrArray *folders);

/* What was checked out when a build was made. Either member may be NULL. */
typedef struct {
    const char *branch;
    const char *head;
} Checkout;

/* Whether `later` is at the commit of `earlier`, descends from it, or has it amended or rebased.
 * Also true if either has no commit. */
bool vcs_continues(const char *root, Checkout earlier, Checkout later);

/* Whether an uncommitted edit at `earlier` should be in `later` too: `later` is further along the
 * same branch, or contains that branch's next commit. */
bool vcs_carries_edits(const char *root, Checkout earlier, Checkout later);
