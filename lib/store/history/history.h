/* A project's private git history: a bare repository in AFID_HOME.
 *
 * Blobs and trees are made from bytes in memory, so no attribute, filter or setting of the user's
 * can change them. Each tree is committed once, on top of the commit that was made before it.
 *
 * What a writer adds is staged, and only it can read that. history_commit puts it on the disk and
 * shows it to others; closing the history before that drops it. */
#pragma once

#include "util/util.h"

enum {
    HISTORY_REMOVED = 0, /* only among the changes for history_commit */
    HISTORY_FILE = 0100644,
    HISTORY_EXECUTABLE = 0100755,
    HISTORY_SYMLINK = 0120000,
    HISTORY_ID_SIZE = 41,
    HISTORY_MAX_OBJECT = 32 << 20, /* these two of what is imported */
    HISTORY_MAX_OBJECTS = 200000,
};

typedef struct {
    char blob[HISTORY_ID_SIZE];
    unsigned mode;
} TreeFile;

/* A Tree maps paths, relative to the project's root, to TreeFile. */
typedef GHashTable Tree;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, g_hash_table_unref)
Tree *tree_new(void);
void tree_set(Tree *tree, const char *path, const char *blob, unsigned mode);

/* The mode in a tree of a file that has this one from stat. */
unsigned tree_mode(int64_t mode);

Tree *tree_copy(Tree *tree);
/* Makes the path what it is in `from`, which may lack it. */
void tree_take(Tree *tree, Tree *from, const char *path);
bool tree_differs_at(Tree *a, Tree *b, const char *path);
/* The paths at which they differ, in order. */
GPtrArray *tree_changes(Tree *a, Tree *b);

typedef struct History History;

typedef enum {
    HISTORY_READ,      /* blobs that are added stay in memory, until it is closed */
    HISTORY_WRITE,     /* makes the repository if need be; for the daemon alone */
    HISTORY_TEMPORARY, /* in a scratch folder: objects are written at once, and nothing is synced */
} HistoryAccess;

History *history_open(const char *home_path, int64_t project, HistoryAccess access, GError **error);
void history_close(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_close)

char *history_add_blob(History *history, GBytes *bytes, GError **error);
/* The id that a blob of those bytes has, in any history. */
char *history_blob_id(GBytes *bytes);
bool history_has_blob(History *history, const char *blob);
GBytes *history_blob(History *history, const char *blob, GError **error);

/* Returns the revision that is `base`, which may be NULL, with the changes: a new commit, or the
 * one that already has this tree. A path that git refuses is left out. `time` is in nanoseconds. */
char *history_commit(History *history, const char *base, Tree *changes, const char *message,
                     int64_t time, GError **error);

/* For a temporary history: a commit of just that tree on top of `parent`, which may be NULL. No
 * branch gets it. */
char *history_commit_after(History *history, const char *parent, Tree *tree, const char *message,
                           int64_t time, GError **error);

bool history_has_revision(History *history, const char *revision);

/* `revision` may be NULL, for the empty tree. */
Tree *history_tree(History *history, const char *revision, GError **error);

/* Only those of its files whose paths are keys of `paths`, for much less in a large tree. */
Tree *history_excerpt(History *history, const char *revision, GHashTable *paths, GError **error);

/* The change from one revision or tree to another, for `git apply`. */
GString *history_patch(History *history, const char *from, const char *to, GError **error);
GString *history_patch_trees(History *history, Tree *from, Tree *to, GError **error);

/* Writes the revision's files into an empty folder. */
bool history_checkout(History *history, const char *revision, const char *folder, GError **error);
bool history_checkout_tree(History *history, Tree *tree, const char *folder, GError **error);

/* export.c: writes a git bundle with a branch at each revision. Both lists end with NULL, and the
 * first branch is HEAD. */
bool history_export(History *history, int fd, const char *const *branches,
                    const char *const *revisions, GError **error);

/* import.c: makes a history that can be opened, and has nothing. Sets errno. */
bool history_make_empty(int home, int64_t project);
/* Adds the objects of a file that history_export could have written, once they are found sound,
 * safe to check out, and no more than `most` bytes. The errors are as for bundle_unpack. */
bool history_import(History *history, int fd, const char *const *branches,
                    const char *const *revisions, int64_t most, GError **error);

/* check.c: for `afid fsck`. With HISTORY_WRITE these repair, and else they only look. */

/* Looks at each file of the repository by itself, and adds a description of each damaged one to
 * `flaws`. A repair keeps what can still be read of it, and removes the rest. */
bool history_examine_files(const char *home_path, int64_t project, HistoryAccess access,
                           GPtrArray *flaws, GError **error);

/* Offered each file whose blob is missing or damaged, a HistoryRescue returns bytes that may be the
 * right ones, or NULL. `attempt` counts from 0. */
typedef GBytes *(*HistoryRescue)(void *context, const char *path, const char *blob, int attempt);
enum {
    HISTORY_RESCUE_ATTEMPTS = 2
};

typedef enum {
    HISTORY_SOUND,
    HISTORY_REPAIRED,
    HISTORY_DAMAGED,
} HistoryHealth;

/* Reads all of a revision, but for the objects in the set `sound`, to which it adds. With `rescue`,
 * lost blobs are replaced if that can be done. */
HistoryHealth history_examine(History *history, const char *revision, GHashTable *sound,
                              HistoryRescue rescue, void *context);

/* Sees to it that references lead to each of those sound revisions, the newest of which is last,
 * and to no damaged commit, as git packs no history that has one. Adds to `flaws` if they did not.
 * This ends a repair, and puts it on the disk. */
bool history_examine_references(History *history, const GPtrArray *revisions, GHashTable *sound,
                                GPtrArray *flaws, GError **error);

/* recreate.c: makes a revision's lost commit and trees again, from guesses at what they held. A
 * guess counts only if it gives the very same id. */
typedef struct Recreator Recreator;

typedef struct {
    const char *revision;
    const char *message;
    int64_t time;
    const char *parent;  /* the revision that was made before it, or NULL */
    const char *similar; /* a sound revision, or NULL */
    Tree *sources;       /* the files that its build read; their modes need not be right */
} RevisionFacts;

/* `live` has the project's files as they are now. Their blobs need not be in the history. */
Recreator *recreator_new(History *history, Tree *live);
void recreator_free(Recreator *recreator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recreator, recreator_free)
bool recreator_try(Recreator *recreator, const RevisionFacts *facts);

/* pack.c: whether so much has been written that packing is worth it. */
bool history_is_loose(History *history);
/* Returns a child for the caller to wait for, or 0. The history stays usable meanwhile. One at a
 * time. */
GPid history_start_packing(History *history, GSpawnChildSetupFunc setup, GError **error);
