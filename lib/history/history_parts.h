/* Shared by the files of this folder that use libgit2. */
#pragma once

#include "history.h"

#include <git2.h>
#include <stdio.h>

#define HISTORY_BRANCH "refs/heads/main"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb, git_odb_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_refdb, git_refdb_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_revwalk, git_revwalk_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_signature, git_signature_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_treebuilder, git_treebuilder_free)

struct History {
    git_repository *repository;
};

/* Of what a call of libgit2 has returned. */
bool history_succeeds(int result, GError **error);

git_tree *history_root(History *history, const char *revision, GError **error);

/* commit.c: writes the folders that the changes touch. `base` may be NULL. */
git_tree *history_write_root(History *history, const git_tree *base, Tree *changes, GError **error);

/* export.c */
char *history_bundle_header(const char *const *branches, const char *const *revisions);
git_revwalk *history_walk_from(History *history, const char *const *revisions, GError **error);

/* pack_size.c: reads a pack from where the file stands. */
bool history_pack_is_small(FILE *file, int64_t most, GError **error);
