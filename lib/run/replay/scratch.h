/* The scratch root: all that a replay sees besides the environment, and all that it can write.
 *
 * It starts with the case's inputs. Code, and files that the case lacks, are put there at the
 * moment the program asks for them. The program can plant symlinks in it, so none is ever followed.
 */
#pragma once

#include "run/replay/replay.h"

typedef struct {
    const ReplayRequest *request;
    ReplayOutcome *outcome;
    char *path;
    char *helpers; /* where SANDBOX_HELPERS really is */
    int root;
    GHashTable *inputs;  /* by path */
    GHashTable *settled; /* paths that the program has touched, which are left alone from then on */
    GHashTable *hollow;  /* paths of files that have only their size so far */
    GHashTable *live_scripts; /* paths of scripts that no build has, taken from the live tree */
    GHashTable *secrets;      /* paths of files that a symlink with a secret name has led to */
    GHashTable *opened; /* by path: 1 + a descriptor of an input that was opened, if it observes */
    Mask *mask;         /* of the case, and of the secret files that the program has read */
    int64_t code_time;  /* the mtime of all code, so that make finds none of it out of date */
    int last_input;     /* the file that stands at Case.last_input */
    int64_t added_bytes;
} Scratch;

Scratch *scratch_new(const ReplayRequest *request, ReplayOutcome *outcome, GError **error);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

/* Whether a path is one of those that are read live. */
bool scratch_is_environment(const Scratch *scratch, const char *path);

/* Makes the empty folders that bubblewrap would, so that the way to the environment can be walked.
 */
void scratch_add_mount_points(Scratch *scratch);

/* Called while the program waits in a call, for each step of its path (walk.h). */
void scratch_provide(Scratch *scratch, const char *path, Need need);

/* The same for a listing. Returns the order to give, or NULL if any will do. */
const GPtrArray *scratch_provide_listing(Scratch *scratch, const char *path);

/* Python finds no module that a listing lacks, so only its message tells which file it wanted. */
void scratch_note_missing_module(Scratch *scratch, const Failure *failure);

/* Whether bytes were taken from the case's last input. */
bool scratch_last_input_was_read(const Scratch *scratch);
