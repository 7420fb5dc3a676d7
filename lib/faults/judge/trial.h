/* A trial: one case on one build's code, from choosing that code to the verdict.
 *
 * trial_new and trial_judge use the store and the history; trial_run between them uses neither, so
 * it may run in another thread. Nothing here writes to the store. */
#pragma once

#include "run/replay/replay.h"
#include "store/history/history.h"
#include "store/store.h"

typedef struct {
    int home;
    const char *home_path;
    Store *store;
} Storage;

typedef struct {
    const Storage *storage;
    CaseRow *row;
    Project *project;
    Settings *settings;
    int64_t build; /* 0: the code that failed in the foreground */
    ReplayRequest request;
    GHashTable *control_code; /* of the last failure, to be run again after a pass; or NULL */
    int64_t control_build;
    Verdict *precedent;     /* if set, the trial needs no run */
    bool decides;           /* a pass could make a triple, so it is repeated */
    Steadiness steadiness;  /* the case's, or what this trial has measured */
    ReplayOutcome *outcome; /* of several runs, the one that tells most */
    ReplayOutcome *control;
    GError *error; /* why there is no outcome */
} Trial;

/* Takes `row`. */
Trial *trial_new(const Storage *storage, CaseRow *row, int64_t build);
/* The same, for a project that need not be in the store. Takes that too. */
Trial *trial_new_in(const Storage *storage, Project *project, CaseRow *row, int64_t build);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* By path: the Code of a build. `preferred`, if given, are artifacts that stand in for its own. */
GHashTable *trial_code_as_of(const Trial *trial, int64_t build, const GArray *preferred);

/* precedent.c: lets the case's last verdict stand, if its code has the same bytes in this build. */
void trial_find_precedent(Trial *trial);

/* Has a pass checked against the case's last failure, which must then fail again. */
void trial_add_control(Trial *trial);

/* series.c: runs it as often as it takes to be sure. With build 0, that measures its steadiness. */
void trial_run(Trial *trial);
/* The same for code that is expected to fail. */
void trial_run_to_fail(Trial *trial);

/* The time that a hang must outlast, given how long its fix takes. */
int64_t trial_hang_bound(int64_t fixed_duration);

/* Whether the case failed as it did outside, as far as can be told without its stack. */
bool trial_repeats(const Trial *trial, const ReplayOutcome *outcome);
/* That is worth another run: how a memory error ends depends on where things happen to lie. */
bool trial_crashes_otherwise(const Trial *trial, const ReplayOutcome *outcome);

/* How the sandbox itself may have caused the failure, or NULL. */
const char *trial_sandbox_effect(const Failure *failure);

/* Of a trial with build 0: NULL if the case failed as it did outside, else why not. */
char *trial_doubt(const Trial *trial);

/* `signature` is the fault's, or NULL for a trial with build 0 that was not doubted. Marks the
 * project's own frames in the outcome. */
Verdict *trial_judge(Trial *trial, const char *signature);

/* Only what the run itself shows, on code from that tree: a pass is credited without question. */
Verdict *trial_result(Trial *trial, Tree *tree, const char *signature);

/* Whether the loader, the Java launcher or an interpreter refused the code. */
bool trial_did_not_start(const Failure *failure);

/* lineage.c: makes the verdict stale if its build is of another line of the developer's history. */
void lineage_check(const Trial *trial, const Fault *fault, Verdict *verdict);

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

/* test_sources.c: the set of those sources of a case's `code` (artifacts) that are there only to
 * test the others. */
GHashTable *test_sources_find(const Trial *trial, History *history, const GArray *code);

/* early_exit.c: whether the newer file has more statements that are cut off by a return or an exit.
 */
bool early_exit_was_added(History *history, const char *path, const TreeFile *before,
                          const TreeFile *now);

/* credit.c: lowers the resolution of a pass that is no fix. */
void credit_pass(const Trial *trial, History *history, Verdict *verdict);
