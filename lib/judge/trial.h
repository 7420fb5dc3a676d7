/* A trial: one case on one build's code, from choosing that code to the verdict.
 *
 * trial_new and trial_judge use the store and the history; trial_run between them uses neither, so
 * it may run in another thread. Nothing here writes to the store. */
#pragma once

#include "history.h"
#include "replay.h"
#include "store.h"

typedef struct {
    int home;
    const char *home_path;
    Store *store;
} Court;

typedef struct {
    const Court *court;
    CaseRow *row;
    Project *project;
    Settings *settings;
    int64_t build; /* 0: the code that failed in the foreground */
    ReplayRequest request;
    GHashTable *control_code; /* of the last failure, to be run again after a pass; or NULL */
    int64_t control_build;
    ReplayOutcome *outcome;
    ReplayOutcome *control;
    GError *error; /* why there is no outcome */
} Trial;

/* Takes `row`. */
Trial *trial_new(const Court *court, CaseRow *row, int64_t build);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* Has a pass checked against the case's last failure, which must then fail again. */
void trial_add_control(Trial *trial);

void trial_run(Trial *trial);

/* How the sandbox itself may have caused the failure, or NULL. */
const char *trial_sandbox_effect(const Failure *failure);

/* Of a trial with build 0: NULL if the case failed as it did outside, else why not. */
char *trial_doubt(const Trial *trial);

/* `signature` is the fault's, or NULL for a trial with build 0 that was not doubted. Marks the
 * project's own frames in the outcome. */
Verdict *trial_judge(Trial *trial, const char *signature);

/* provenance.c: what the artifacts of a replay were made from. */
typedef struct {
    GHashTable *sources;  /* by path: the blob that was read, or "" if that is in doubt */
    GHashTable *prebuilt; /* by path: its hash */
    char *flags;
    int64_t newest_build;
} Provenance;

Provenance *provenance_new(Store *store, const GArray *artifacts);
void provenance_free(Provenance *provenance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Provenance, provenance_free)

/* A source that the tree has in another version, or NULL. */
const char *provenance_stale_source(const Provenance *provenance, Tree *tree);
