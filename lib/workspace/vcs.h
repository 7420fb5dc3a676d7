/* The developer's git repository, if there is one. Where it cannot be read, all is empty. */
#pragma once

#include "util.h"

/* Reads the branch and commit of the checkout that holds `folder` straight from its files, as
 * this happens while the developer waits. Either may come back NULL. */
void vcs_read_head(const char *folder, char **branch, char **commit);

/* The set of tracked paths, relative to `root`. */
GHashTable *vcs_tracked_files(const char *root);
/* The same, one by one and in order. */
typedef void (*VcsVisit)(void *context, const char *path);
void vcs_each_tracked_file(const char *root, VcsVisit visit, void *context);

/* The set of those `paths` (relative to `root`) that git ignores. */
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

/* By path, relative to `root`: the VcsFile of each file and symlink in a commit. */
GHashTable *vcs_commit_files(const char *root, const char *commit);

/* The GBytes of each of those ids, in order. NULL if one cannot be had. */
GPtrArray *vcs_blobs(const char *root, const GPtrArray *ids);

/* The commit and its first parents that changed anything below `root`, newest first. */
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
