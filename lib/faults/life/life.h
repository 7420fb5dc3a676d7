/* The life of a fault: the rules by which cases, verdicts and the developer's decisions change the
 * faults in the store. docs/verdicts.md states them for users.
 *
 *     cases_add          A failing run arrives, and gets a pending fault of its own.
 *     cases_confirm      Its replay fails too. It joins the fault that has its signature, or its
 *                        own fault becomes open. Otherwise cases_mark_unconfirmed is called.
 *     cases_add_verdict  The case was replayed on a later build. The fault may become fixed or
 *                        regressed, and a fix then waits to be verified.
 *     updates_apply      A proof has come, or the developer rejects, dismisses or forgets.
 *
 * A run whose tests each have a result takes the same steps for each failing test (suites.h).
 *
 * Nothing here replays a case, starts a thread or sets a timer: the daemon does that, and passes
 * the results in. Only the holder of the daemon's lock may call these functions, from one thread.
 * Unless its comment says otherwise, each is called between life_begin and life_commit. As with the
 * store's queries, `error` must not be NULL, and nothing is changed once it is set. */
#pragma once

#include "faults/judge/trial.h"
#include "faults/store_update.h"
#include "store/changed_faults.h"

/* What the owner of a FaultLife is told. Either function may be NULL. */
typedef struct {
    /* After a transaction that saved or deleted faults. `faults` has one ChangedFault for each. */
    void (*committed)(void *context, const GArray *faults);
    /* Before a project's paths are rewritten. Work that has copies of its rows must be stopped. */
    void (*moving)(void *context);
    void *context;
} LifeListener;

typedef struct {
    Storage storage;
    LifeListener listener;
    /* Set when the code of some case may have changed while nobody watched it, for example because
     * the case is new. The owner clears it when it has checked that code. */
    bool has_unwatched_code;

    GArray *changed;       /* the ChangedFault of the open transaction */
    int64_t last_arrival;  /* the time at which a case was last added */
    int64_t reviewed_pass; /* the time of the last passing run that obsolete_review has seen */
} FaultLife;

/* life.c. The store is open for writing, and stays the caller's. Close it before life_free. */
FaultLife *life_new(const Storage *storage, LifeListener listener, GError **error);
void life_free(FaultLife *life);

void life_begin(FaultLife *life, GError **error);
/* Rolls back instead if `error` is set. */
bool life_commit(FaultLife *life, GError **error);
/* The same for a transaction whose rows may name new blobs, which must reach the disk first. */
bool life_commit_with_blobs(FaultLife *life, GError **error);

/* Writes a line about the fault to the debug log. */
void life_explain(const Fault *fault, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* cases.c. `row` stays the caller's. Each call saves it, and may change its `id` and `fault`. */

/* `time` is when the run failed. A repeat of a known run only counts as one more occurrence. */
void cases_add(FaultLife *life, CaseRow *row, int64_t time, GError **error);
/* `failure` is how the replay failed, and `verdict` names the build whose code it ran. */
void cases_confirm(FaultLife *life, CaseRow *row, const Failure *failure, Verdict *verdict,
                   GError **error);
/* Deletes a tentative case that its replay has shown to be no fault. */
void cases_drop(FaultLife *life, const CaseRow *row, const char *reason, GError **error);
/* Lists the case as unreproduced, for that reason. A tentative case is deleted instead if the
 * developer has not seen it fail, or if a program that failed in it is listed. */
void cases_mark_unconfirmed(FaultLife *life, CaseRow *row, const char *reason, GError **error);
/* `is_retry`: the case had met the time bound on this build, and was given a longer one. Returns
 * whether the verdict was taken. */
bool cases_add_verdict(FaultLife *life, CaseRow *row, Verdict *verdict, bool is_retry,
                       GError **error);
/* A command such as `make test` is kept in reserve while the programs that failed below it are
 * replayed. Once they all have been, it becomes a case itself if none was confirmed, and is dropped
 * otherwise. `run` is the name of its spool entry. */
void cases_settle_reserve(FaultLife *life, const char *run, int64_t time, GError **error);

/* The steps of those, for suites and other failures. */

/* Returns the fault that a new case has to itself, not yet saved. */
Fault *cases_pending_fault(const CaseRow *row, int64_t time);
/* A whole command that is confirmed replaces the unreproduced cases of its programs. */
void cases_drop_inner(FaultLife *life, const CaseRow *whole, GError **error);
/* Takes `own`, which becomes the case's fault unless another has the failure's signature. */
void cases_join(FaultLife *life, CaseRow *row, Fault *own, const Failure *failure, Verdict *verdict,
                GError **error);
/* Moves the row on to the verdict's build. Returns false as backoff_accept does. */
bool cases_advance(FaultLife *life, CaseRow *row, Verdict *verdict, bool is_retry, GError **error);
/* Keeps the case and its verdicts, and ends its replays. `row` itself stays as it is. */
void cases_retire(Store *store, const CaseRow *row, GError **error);
/* Does not overrule what a rebuild or the developer has settled. */
void cases_save_verdict(FaultLife *life, const Fault *fault, const Verdict *verdict,
                        GError **error);

/* other_failure.c: if the trial's case has failed in another way, adds that as a new case. */
void other_failure_add(FaultLife *life, const Trial *trial, const Verdict *verdict, GError **error);
/* Whether the verdict is of another failure, and the case's verdict before it was not. */
bool other_failure_is_new(Store *store, const Verdict *verdict, GError **error);

/* renaming.c: for the trial of a case that awaits renaming. */
void renaming_apply(FaultLife *life, Trial *trial, Fault *fault, GError **error);
/* Gives the case a copy of a failure that a replay has named. */
void renaming_rename_case(Case *test_case, const Failure *failure);

/* trial_result.c: judges a trial that has run, and calls the right one of the functions above. */
void trial_result_apply(FaultLife *life, Trial *trial, bool is_retry, GError **error);

/* states.c: works out the fault's state from its verdicts, saves the fault, and leaves a notice for
 * the developer if the state has changed. */
void states_decide(FaultLife *life, Fault *fault, GError **error);
/* Reopens an obsolete fault, whose case `case_id` has failed again. */
void states_revive(FaultLife *life, Fault *fault, int64_t case_id, GError **error);
/* Numbers the faults that can no longer join another, or have been pending for a second at the time
 * `now`. Returns whether others are waiting for that second to pass. */
bool states_give_numbers(FaultLife *life, int64_t now, GError **error);
/* The fault's newest triple that is yet to be verified or isolated, or NULL. */
const Triple *states_unproven_triple(Store *store, const Fault *fault, GError **error);

/* backoff.c: the build on which a waiting case is to be replayed next. Needs no transaction. */
int64_t backoff_next_build(Store *store, const CaseRow *row, GError **error);
/* Updates the row's `repeats` and `due` for a new verdict. Returns false if the verdict must be
 * dropped, because it is news and the builds that were skipped have to be replayed first. */
bool backoff_accept(Store *store, CaseRow *row, const Verdict *verdict, GError **error);

/* obsolete.c: for the faults whose command has passed after an edit of an input, dismisses them or
 * sets their reason. It does nothing yet if `has_due_replays`. Returns whether a passing run could
 * still change some fault. */
bool obsolete_review(FaultLife *life, bool has_due_replays, GError **error);

/* fix_commits.c: the developer has made a commit in the repository whose top is `folder`. */
void fix_commits_add(FaultLife *life, const char *folder, const char *commit, GError **error);
/* Sets the fault's `fixed_commit` if a known commit has its fix. Does not save the fault. */
void fix_commits_link(const FaultLife *life, Fault *fault, GError **error);

/* upload_queue.c: makes the queue agree with the fault. It queues a verified fix, drops one that no
 * longer stands, and withdraws one that was sent and has turned out to be no fix. */
void upload_queue_review(FaultLife *life, const Fault *fault, GError **error);
/* Returns the id of an upload or withdrawal that is due at the time `now`. If none is, returns 0
 * and sets `next` to the time of the first that will be, or to INT64_MAX. Needs no transaction. */
int64_t upload_queue_find_due(Store *store, int64_t now, int64_t *next, GError **error);
/* After a failed attempt: sets the time of the next. Does not save the upload. */
void upload_queue_put_off(Upload *upload, int64_t now);
/* Stores the result of an attempt to send or withdraw. */
void upload_queue_update(FaultLife *life, const Upload *result, GError **error);

/* mined.c: stores the faults of one commit, unless it has some already. */
void mined_add(FaultLife *life, const char *root, const GPtrArray *faults, GError **error);

/* forget.c: deletes the fault's rows. The caller then removes the blobs that no row names. */
void forget_fault(FaultLife *life, const Fault *fault, GError **error);
/* Outside a transaction: deletes a project's rows and its history. */
bool forget_project(FaultLife *life, const char *root, GError **error);
/* Outside a transaction: deletes the histories that belong to no project. */
void forget_orphaned_histories(FaultLife *life, GError **error);

/* moves.c, outside a transaction: if a project has moved to the folder or above it, rewrites the
 * project's paths in the store. */
bool moves_follow(FaultLife *life, const char *folder, GError **error);

/* updates.c, outside a transaction. Fails with AFID_ERROR_GONE if the fault is gone. */
bool updates_apply(FaultLife *life, const StoreUpdate *update, GError **error);
