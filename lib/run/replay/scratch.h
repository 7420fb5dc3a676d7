/* The scratch root: all that a replay sees besides the environment, and all that it can write.
 *
 * It starts with the case's inputs. Code, and live files that the case lacks, are put there at the
 * moment that the program asks for them. The program can plant symlinks in it, so we never follow
 * one there. */
#pragma once

#include "run/replay/replay.h"

typedef struct {
    const ReplayRequest *request;
    ReplayOutcome *outcome;
    char *path;
    char *helpers; /* where SANDBOX_HELPERS really is */
    int root;
    GHashTable *inputs; /* by path */
    /* The set of paths that the program has named, which we leave alone from then on. */
    GHashTable *requested;
    GHashTable *size_only;    /* the set of files that have their size but no content so far */
    GHashTable *live_scripts; /* the set of scripts that no build has, taken from the live tree */
    GHashTable *secrets;      /* the set of files that a symlink with a secret name has led to */
    GHashTable *opened; /* by path: 1 + a descriptor of each opened input, for the Observation */
    Mask *mask;         /* of the case, and of the secret files that the program has read */
    int64_t code_time;  /* the mtime of all code, so that make finds none of it out of date */
    int last_input;     /* a descriptor of the file at Case.last_input, or -1 */
    int64_t added_bytes;
    GError *error; /* a failure of afid itself since scratch_new, which voids the replay */

} Scratch;

Scratch *scratch_new(const ReplayRequest *request, ReplayOutcome *outcome, GError **error);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

/* Whether the path belongs to the system or to a toolchain, which are read live. */
bool scratch_is_environment(const Scratch *scratch, const char *path);

/* For the redirect engine: makes the empty folders that bubblewrap would make, so that paths to the
 * environment can be walked. */
void scratch_add_mount_points(Scratch *scratch);

/* provide.c: puts the file at `path` into the scratch root, as far as `need` says. walk.c calls
 * this for each step of a path, while the program waits in its call. */
void scratch_provide(Scratch *scratch, const char *path, Need need);

/* scripts.c: if the failure is that of a missing module, adds the files that could provide it to
 * ReplayOutcome.scripts. An interpreter may look for modules in listings and never name the file,
 * so only its message tells which it wanted. */
void scratch_note_missing_module(Scratch *scratch, const Failure *failure);

/* Whether bytes were taken from the case's last input. */
bool scratch_last_input_was_read(const Scratch *scratch);

/* The bytes of a file that the program has made or changed. NULL if it has not, or if they are more
 * than `most`. */
GBytes *scratch_written_file(const Scratch *scratch, const char *path, int64_t most);

/* Masks the secrets in a failure, which may be NULL, and takes the scratch root off its paths. */
void scratch_clean_failure(const Scratch *scratch, Failure *failure);
