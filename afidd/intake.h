/* Taking one build, or code that afid did not see built, into the history and the store. */
#pragma once

#include "daemon.h"
#include "store/history/ledger.h"

typedef struct {
    Daemon *daemon;
    Store *store;
    const SpoolReader *reader; /* NULL for code that the watcher found */
    Project *project;
    Settings *settings;
    History *history;
    Mask *mask;     /* of the secret values that its builds were given */
    Ledger *ledger; /* intake_ledger */
    Tree *exact;    /* the files whose bytes are known for sure */
    bool has_damaged_base;
    GError **error; /* if it is set in the end, the project is postponed */
} Intake;

/* Takes `root`, and makes its project if need be. */
bool intake_open(Intake *intake, char *root);
void intake_clear(Intake *intake);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Intake, intake_clear)

/* The mask for what the project's builds make. */
Mask *intake_load_mask(const Daemon *daemon, int64_t project);

/* Adds a file to the history and the tree, and returns its entry there. NULL if `bytes` is. */
const TreeFile *intake_add_file(Intake *intake, Tree *tree, const char *path, GBytes *bytes,
                                int64_t mode);

/* The project's newest revision, or NULL if there is none that a new one could start from. */
char *intake_base(const Intake *intake);

/* After an error in reading that revision: clears the error and has the new one start from nothing.
 * False if that would not help. */
bool intake_drop_base(Intake *intake);

/* Of that revision. NULL after an error. */
Ledger *intake_ledger(Intake *intake);

/* snapshot.c: commits the project's tree as it was at `build->time`, and saves the build with that
 * revision. `candidates` are paths to take in besides the tracked and earlier ones. */
bool snapshot_commit(Intake *intake, BuildRow *build, GHashTable *candidates);

/* build_root.c */
char *build_root_find(Store *store, const Entry *entry);

/* intake_build.c */
void intake_build(Intake *intake);

/* intake_code.c: makes one build of code that no recorded call made, and sets its artifacts. */
void intake_unseen_code(Intake *intake, const GPtrArray *code, const GPtrArray *command,
                        int64_t time);

/* intake_case.c */
void intake_case(Daemon *daemon, const SpoolReader *reader, const char *run, Case *test_case,
                 CaseStatus status, GError **error);
