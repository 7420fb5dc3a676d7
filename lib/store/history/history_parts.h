/* The inside of a History: its repository's layout, and the functions that use libgit2 types. */
#pragma once

#include "store/history/history.h"

#include <git2.h>

#if __has_include(<git2/sys/errors.h>)
#include <git2/sys/errors.h>
#endif

#define HISTORY_BRANCH "refs/heads/main"
#define HISTORY_HEAD "ref: " HISTORY_BRANCH "\n"
/* refs/trees/TREE-ID names the commit that has this tree, so that no tree is committed twice. */
#define HISTORY_TREES "refs/trees/"
#define HISTORY_PACKS "objects/pack"
/* Where a writer's objects and references are until they are on the disk. */
#define HISTORY_STAGE "incoming"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_indexer, git_indexer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb, git_odb_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb_object, git_odb_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_refdb, git_refdb_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_revwalk, git_revwalk_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_treebuilder, git_treebuilder_free)

struct History {
    git_repository *repository;
    git_odb *objects;
    char *path;
    int folder;
    HistoryAccess access;
    GHashTable *staged; /* by id: the LooseObject, without its data, of each in HISTORY_STAGE */
    bool has_stage;     /* HISTORY_STAGE exists, and holds nothing that an earlier writer left */
};

/* The class of libgit2's error by which objects.c reports a damaged object. Its result would not
 * do, because libgit2 makes that -1 on the way out of some calls. */
enum {
    HISTORY_CLASS_DAMAGED = 1000
};

/* library.c */
void history_start_library(void);
/* Returns whether a result of libgit2 is a success, and sets `error` if not. That is a
 * STORAGE_ERROR, unless the object is missing: a revision may be lost for good. */
bool history_succeeds(int result, GError **error);
/* Sets `error` from errno after a failed write, and returns false. */
bool history_fails(const History *history, GError **error);

/* history.c. The first returns the path of a project's repository. */
char *history_path(const char *home_path, int64_t project);
History *history_open_at(const char *path, HistoryAccess access, GError **error);
/* Returns the top tree of a revision. */
git_tree *history_root(History *history, const char *revision, GError **error);

/* layout.c: the repository's folders, HEAD and config, which never change. */
bool layout_is_sound(int folder);
/* Makes whichever of them are missing or damaged, or a whole new repository. Sets errno. */
bool layout_restore(const char *path);

/* loose.c: one object in a file of its own. */
typedef struct {
    git_object_t type;
    size_t size;
    void *data; /* from malloc */
} LooseObject;

typedef enum {
    LOOSE_HEADER, /* leaves `data` NULL */
    LOOSE_WHOLE,
} LoosePart;

/* The path below the repository of the object with that id. */
char *loose_path(const char *id);
/* Returns 0 or an errno, which is EBADMSG if the file is damaged. */
int loose_read(int dir, const char *path, LoosePart part, LooseObject *object);
/* Sets errno. */
bool loose_write(int dir, const char *path, const LooseObject *object);

/* objects.c: makes the history's `objects`. Returns a result of libgit2. */
int objects_open(History *history);

/* stage.c: adds an object, even if the history has it. Sets errno. */
bool stage_object(History *history, const char *id, const LooseObject *object);
/* Puts the staged objects on the disk, and then the references. These are pairs of a name and an
 * id in one array, which may be NULL. */
bool stage_publish(History *history, const GPtrArray *references, GError **error);
void stage_drop(History *history);

/* commit.c: writes the folders that the changes touch. `base` may be NULL. */
git_tree *history_write_root(History *history, const git_tree *base, Tree *changes, GError **error);

/* Returns the text of a commit object. `parent` may be NULL. */
char *history_commit_text(const git_oid *tree, const char *parent, const char *message,
                          int64_t time);
/* Adds that commit. Returns a result of libgit2. */
int history_write_commit(History *history, const char *text, git_oid *id);

/* export.c */
char *history_bundle_header(const char *const *branches, const char *const *revisions);
git_revwalk *history_walk_from(History *history, const char *const *revisions, GError **error);

/* pack_size.c: whether the pack at the file's position unpacks to at most `most` bytes, and keeps
 * the limits in history.h. */
bool history_pack_is_small(FILE *file, int64_t most, GError **error);
