/* afidd's parts. All run in the main loop; only trials and proofs are handed to other threads. */
#pragma once

#include "listing.h"
#include "prove.h"
#include "spool.h"
#include "trial.h"

typedef struct Prover Prover;

typedef struct {
    int inotify;
    int passes_watch;
    GHashTable *code_names; /* of the watched files */
    guint quiet;            /* the timer that waits for them to settle */
} Watcher;

typedef struct {
    GHashTable *due; /* the set of projects whose histories are to be packed */
    GPid pid;
    char *trouble; /* why one could not be, or NULL */
} Packer;

typedef struct {
    GPid pid;
    int report; /* what it prints */
    int64_t upload;
} Courier;

typedef struct {
    Court court;
    GMainLoop *loop;
    guint later;         /* a pending daemon_advance */
    char *trouble;       /* why the spool cannot be ingested now, or NULL */
    GHashTable *skipped; /* spool entries of a newer afid */
    GPtrArray *waiters;  /* server.c */
    GPtrArray *running;  /* scheduler.c */
    Prover *prover;
    Packer packer;
    Courier courier;
    Watcher watcher;
    bool places_changed; /* maybe: where the code of cases lies */
    bool code_changed;   /* maybe: what lies there */
    int64_t last_busy;   /* when there last was something to take in or replay */
    int64_t last_ingest; /* when a case last came in */
    int64_t reviewed;    /* obsolete.c: the time of the last passing run that it has seen */
} Daemon;

void daemon_log(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* main.c: does whatever has become possible. */
void daemon_advance(Daemon *daemon);
void daemon_advance_later(Daemon *daemon, unsigned milliseconds);
/* A result cannot be stored: tells those who wait, and tries again after a while. */
void daemon_meet_trouble(Daemon *daemon, const GError *error);

/* ingest.c: takes all waiting entries into the store. */
void ingest_spool(Daemon *daemon);

/* scheduler.c */
void scheduler_start_trials(Daemon *daemon);
/* Whether a case is to be confirmed now, or to be tried on a build. */
bool scheduler_has_work(Daemon *daemon, bool with_retries);
void scheduler_stop(Daemon *daemon);

/* backoff.c: the build to try a waiting case on. */
int64_t backoff_next_build(Store *store, const CaseRow *row);
/* Sets the row's `repeats` and `due`. False if the verdict is to be dropped, as earlier builds have
 * to be tried first. */
bool backoff_take(Store *store, CaseRow *row, const Verdict *verdict);

/* faults.c: these run within a transaction. */
void faults_add_case(Daemon *daemon, CaseRow *row, int64_t time);
void faults_apply_trial(Daemon *daemon, Trial *trial, bool is_retry);
/* Once a run's inner cases are dealt with, drops its whole command, or lets that take their place.
 */
void faults_settle_run(Daemon *daemon, const char *run, int64_t time);

/* states.c: these run within a transaction too. */
/* Works out the fault's state from its verdicts, saves it, and tells the developer of a change. */
void states_decide(Daemon *daemon, Fault *fault);
/* An obsolete fault has failed again, in the case `test`. */
void states_revive(Daemon *daemon, Fault *fault, int64_t test);
/* Gives out numbers to the faults that are sure to stay, or have been pending for long. Returns
 * whether some are left. */
bool states_give_numbers(Daemon *daemon);

/* obsolete.c: dismisses the faults whose inputs were at fault. Returns whether others could be. */
bool obsolete_check(Daemon *daemon);

/* amendments.c: in a transaction of its own. */
bool amendment_apply(Daemon *daemon, const Amendment *amendment, GError **error);

/* prover.c: verifies and isolates one triple at a time. */
void prover_start(Daemon *daemon);
void prover_stop(Daemon *daemon);
/* The newest triple of the fault that is yet to be verified or isolated, or NULL. */
const Triple *prover_next_triple(Store *store, const Fault *fault);

/* packer.c */
void packer_consider(Daemon *daemon, int64_t project, History *history);
/* Outside a transaction: empties the caches, and has all histories packed. */
void packer_collect_all(Daemon *daemon);
void packer_start(Daemon *daemon);
bool packer_has_work(const Daemon *daemon);
void packer_stop(const Daemon *daemon);

/* uploads.c: these run within a transaction. */
/* Queues a fault's verified fix, drops what is no longer that, and withdraws what was none. */
void uploads_review(Daemon *daemon, const Fault *fault);
/* What has become of one. */
void uploads_take(Daemon *daemon, const Upload *news);

/* courier.c: has one upload or withdrawal at a time delivered. */
void courier_start(Daemon *daemon);
/* Whether one is under way or due. Has the daemon woken for the next. */
bool courier_has_work(Daemon *daemon);
void courier_stop(const Daemon *daemon);

/* idle.c: for a child that is to yield to all others, and to end with the daemon. */
void idle_step_back(gpointer unused);
/* Starts proofs, packing and uploads once there is nothing else to do. */
void idle_start_work(Daemon *daemon);

/* watcher.c */
void watcher_start(Daemon *daemon);
/* Watches the folders of all cases' code, and notes code that changed without the wrapper. */
void watcher_check(Daemon *daemon);

/* Whether a wrapped command that began at `since` or later is building. */
bool watcher_sees_build(const Daemon *daemon, int64_t since);

/* Whether a passing run is to wake the daemon. */
void watcher_watch_passes(Daemon *daemon, bool is_wanted);

/* server.c */
bool server_start(Daemon *daemon, GError **error);
void server_release_waiters(Daemon *daemon);
typedef enum {
    WAIT_FOR_REPLAYS = 1,
    WAIT_FOR_PROOFS = 2, /* and for retries and uploads */
    WAIT_FOR_PACKING = 4,
} Waiting;
bool server_has_waiter(const Daemon *daemon, Waiting what);
