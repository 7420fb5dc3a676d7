/* A project's private git history: a bare repository in AFID_HOME.
 *
 * Blobs and trees are made from bytes in memory, so no attribute, filter or setting of the user's
 * can change them. Each tree is committed once, on top of the commit that was made before it.
 *
 * To store a build's sources, open the history with HISTORY_WRITE, call history_add_blob for each
 * changed file, and then history_commit. Until that commit, the new blobs are staged: no other
 * process sees them, and closing the history drops them. A revision is the id of a commit. */
#pragma once

#include "util/util.h"

enum {
    HISTORY_REMOVED = 0, /* only among the changes for history_commit */
    HISTORY_FILE = 0100644,
    HISTORY_EXECUTABLE = 0100755,
    HISTORY_SYMLINK = 0120000,
    HISTORY_ID_SIZE = 41,
    HISTORY_MAX_OBJECT = 32 << 20, /* the limits of history_import: bytes of one object, */
    HISTORY_MAX_OBJECTS = 200000,  /* and their number */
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

/* Returns the HISTORY_ mode for a mode from stat. */
unsigned tree_mode(int64_t mode);

Tree *tree_copy(Tree *tree);
/* Copies one path from `from` into `tree`. If `from` lacks the path, it is removed. */
void tree_take(Tree *tree, Tree *from, const char *path);
bool tree_differs_at(Tree *a, Tree *b, const char *path);
/* Returns the paths at which two trees differ, sorted. */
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
/* Returns the id that git gives to those bytes, without storing them. */
char *history_blob_id(GBytes *bytes);
bool history_has_blob(History *history, const char *blob);
GBytes *history_blob(History *history, const char *blob, GError **error);
/* Returns NULL without an error if the tree is NULL or lacks the path. */
GBytes *history_file(History *history, Tree *tree, const char *path, GError **error);

/* Applies the changes to the revision `base`, which may be NULL, and returns the resulting
 * revision. That is a new commit unless one has this tree already. A path that git refuses is left
 * out. `time` is in nanoseconds. */
char *history_commit(History *history, const char *base, Tree *changes, const char *message,
                     int64_t time, GError **error);

/* For a temporary history: commits exactly that tree on top of `parent`, which may be NULL. No
 * branch points to the commit. */
char *history_commit_after(History *history, const char *parent, Tree *tree, const char *message,
                           int64_t time, GError **error);

/* That it is missing is no error. */
bool history_has_revision(History *history, const char *revision, GError **error);

/* Returns the files of a revision. With NULL, returns the empty tree. */
Tree *history_tree(History *history, const char *revision, GError **error);

/* Returns only the files whose paths are keys of `paths`. In a large tree this is much quicker. */
Tree *history_excerpt(History *history, const char *revision, GHashTable *paths, GError **error);

/* patch.c: the change from one revision or tree to another, for `git apply`. */
GString *history_patch(History *history, const char *from, const char *to, GError **error);
GString *history_patch_trees(History *history, Tree *from, Tree *to, GError **error);

/* Writes the revision's files into an empty folder. */
bool history_checkout(History *history, const char *revision, const char *folder, GError **error);
bool history_checkout_tree(History *history, Tree *tree, const char *folder, GError **error);

/* export.c: writes a git bundle with a branch at each revision. Both lists end with NULL, and the
 * first branch is HEAD. */
bool history_export(History *history, int fd, const char *const *branches,
                    const char *const *revisions, GError **error);

/* import.c: makes an empty history to import into. Sets errno. */
bool history_make_empty(int home, int64_t project);
/* Adds the objects of an untrusted git bundle like those that history_export writes. Fails with
 * AFID_ERROR_DAMAGED unless they are sound and safe to check out, and with AFID_ERROR_TOO_LARGE if
 * they unpack to more than `most` bytes. */
bool history_import(History *history, int fd, const char *const *branches,
                    const char *const *revisions, int64_t most, GError **error);

/* check.c: for `afid fsck`. With HISTORY_WRITE these repair, and else they only look. */

/* Looks at each file of the repository by itself, and adds a description of each damaged one to
 * `flaws`. A repair keeps what can still be read of it, and removes the rest. */
bool history_examine_files(const char *home_path, int64_t project, HistoryAccess access,
                           GPtrArray *flaws, GError **error);

/* Is called for each file whose blob is missing or damaged. Returns bytes that may be the right
 * ones, or NULL. `attempt` counts from 0. */
typedef GBytes *(*HistoryRescue)(void *context, const char *path, const char *blob, int attempt);
enum {
    HISTORY_RESCUE_ATTEMPTS = 2
};

typedef enum {
    HISTORY_SOUND,
    HISTORY_REPAIRED,
    HISTORY_DAMAGED,
} HistoryHealth;

/* Reads all objects of a revision that are not yet in the set `sound`, and adds the sound ones to
 * it. Unless `rescue` is NULL, it tries to replace lost blobs. */
HistoryHealth history_examine(History *history, const char *revision, GHashTable *sound,
                              HistoryRescue rescue, void *context);

/* Checks that a reference leads to each of `revisions`, which are sound and oldest first, and that
 * none leads to a damaged commit, which would keep git from packing. Adds to `flaws` if not. Call
 * this last in a repair: it also syncs the repaired objects. */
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
bool recreator_try(Recreator *recreator, const RevisionFacts *facts);

/* pack.c: whether there are so many loose objects that packing is worth it. */
bool history_needs_packing(History *history);
/* Starts a process that packs the history, for the caller to wait for, or returns 0. The history
 * stays usable meanwhile. Only one such process may run at a time. */
GPid history_start_packing(History *history, GSpawnChildSetupFunc setup, GError **error);
