/* afidd's parts. All run in the main loop; only trials and proofs are handed to other threads. */
#pragma once

#include "capture/spool/spool.h"
#include "faults/judge/trial.h"
#include "faults/prove/prove.h"

typedef struct Prover Prover;

typedef struct {
    int inotify;
    int passes_watch;
    bool is_blind; /* a folder could not be watched */
    bool has_places;
    GHashTable *code_names; /* of the watched files */
    guint quiet;            /* the timer that waits for them to settle */
} Watcher;

typedef struct {
    GHashTable *due; /* the set of projects whose histories are to be packed */
    GPid pid;
    guint watch;
    char *trouble; /* why one could not be, or NULL */
} Packer;

typedef struct {
    GPid pid;
    int report; /* what it prints */
    int64_t upload;
} Courier;

typedef struct {
    bool has_changed; /* maybe, since it was measured */
    int64_t next_measure;
    int64_t floor;   /* what was left after making room */
    int64_t refused; /* as in the Tally that room was last made for */
    bool must_purge;
} Space;

typedef struct {
    GThread *thread;
    atomic_bool cancelled;
    GError *error;
    int64_t changes; /* store_changes, when the last copy was begun */
    int64_t started;
    int64_t earliest; /* for the next */
    int64_t due;      /* 0 while the copy is up to date */
} Backup;

/* Work that has to wait, while that of other projects goes on. */
typedef struct {
    GHashTable *blocked; /* by a project's root: why nothing can be added to it */
    GHashTable *entries; /* the set of the spool entries of those */
    GHashTable *synced;  /* the set of those that are safe from a power cut */
    GHashTable *damaged; /* by a project's root: why some of its faults are postponed */
    bool has_blocked;    /* postpone_project sets this */
    int64_t retry;       /* when the blocked are tried again */
} Postponed;

typedef enum {
    LEAVING_NOT,
    LEAVING_IDLE,
    LEAVING_UPGRADED,
    LEAVING_TO_RECOVER,
} Leaving;

typedef struct {
    bool stays; /* even when idle */
    guint timer;
    int64_t last_request;
    Leaving leaving;
} Lifetime;

typedef struct {
    Storage storage;
    GMainLoop *loop;
    guint later;           /* a pending daemon_advance */
    char *trouble;         /* why the spool cannot be ingested now, or NULL */
    GHashTable *skipped;   /* spool entries of a newer afid */
    GPtrArray *gatherings; /* gather.c */
    GPtrArray *waiters;    /* server.c */
    GPtrArray *running;    /* scheduler.c */
    Prover *prover;
    Packer packer;
    Courier courier;
    Watcher watcher;
    Space space;
    Backup backup;
    Postponed postponed;
    Lifetime lifetime;
    int mishaps;         /* scheduler.c: results in a row that a failing disk has spoiled */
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

/* Puts any damage that the main thread has met into the damage log. */
void daemon_note_damage(Daemon *daemon);
/* Commits a transaction that may have named new blobs. */
bool daemon_commit_with_blobs(Daemon *daemon, GError **error);

/* postpone.c: keeps one project's trouble from holding up the others. */
void postpone_start(Daemon *daemon);
/* Nothing more is added to that project until postpone_retry, as its builds must stay in order. */
void postpone_project(Daemon *daemon, const char *root, const GError *why);
/* Leaves those entries in the spool until then, and syncs them. */
void postpone_entries(Daemon *daemon, const GPtrArray *names);
/* Only syncs them. */
void postpone_sync(Daemon *daemon, const GPtrArray *names);
void postpone_retry(Daemon *daemon);
/* Passes over a fault whose replay or proof has met `damage`, until postpone_resume_faults. */
void postpone_fault(Daemon *daemon, int64_t id, const char *damage);
/* After an entry, which may have replaced damaged files. */
void postpone_resume_faults(Daemon *daemon);
/* Why work of the project at the folder is postponed, or NULL. Outside a project, that of any. */
const char *postpone_reason(const Daemon *daemon, const char *folder);

/* backup.c: keeps the copy of the store recent. */
void backup_start(Daemon *daemon);
void backup_review(Daemon *daemon);
bool backup_has_work(const Daemon *daemon);
void backup_stop(Daemon *daemon);
/* Brings the copy up to date before it returns. */
bool backup_now(Daemon *daemon, GError **error);

/* lifetime.c: has the loop end once the daemon has been idle for long, or afid is upgraded. */
void lifetime_review(Daemon *daemon);
void lifetime_check_program(Daemon *daemon);
/* The store is damaged: has the loop end, and a new daemon recover it. */
void lifetime_recover_store(Daemon *daemon);
/* After the loop has ended: takes `lock`, and returns the exit status. */
int lifetime_end(const Daemon *daemon, int lock);

/* ingest.c: takes the waiting entries into the store, but for the parts of builds that go on. */
void ingest_spool(Daemon *daemon);
/* The same, with those of the build that this process belongs to. */
void ingest_for(Daemon *daemon, int pid);
/* Whether the spool has entries other than those that cannot be taken in for now. */
bool ingest_has_work(const Daemon *daemon);

/* moves.c: if a project has moved to or above the folder, follows it there. */
bool moves_follow(Daemon *daemon, const char *folder, GError **error);

/* commits.c: these run within a transaction. */
void commits_take(Daemon *daemon, const char *folder, const char *commit);
/* Sets the `fixed_commit` of a fault that is yet to be saved. */
void commits_link(const Daemon *daemon, Fault *fault);

/* space.c: keeps AFID_HOME within its quota. These run outside a transaction. */
void space_check(Daemon *daemon);
/* Gives back all the space that can be had without loss, and has the histories packed. */
void space_collect(Daemon *daemon, GError **error);
/* After forgetting: removes all that is left of deleted rows from all files. */
void space_erase(Daemon *daemon, GError **error);
/* What killed commands have left. */
void space_clear_scratch(const Daemon *daemon, bool is_starting);

/* forget.c: within a transaction, with nothing running for it. */
void forget_fault(Daemon *daemon, const Fault *fault);
/* Removes the histories that belong to no project. */
void forget_histories(Daemon *daemon, GError **error);
/* In a transaction of its own. */
bool forget_project(Daemon *daemon, const char *root, GError **error);

/* scheduler.c */
void scheduler_start_trials(Daemon *daemon);
/* Whether a case is to be confirmed now, or to be tried on a build. */
bool scheduler_has_work(Daemon *daemon, bool with_retries);
/* Ends all trials at once. They stay in the queue. */
void scheduler_stop(Daemon *daemon);
/* Whether a result has to be dropped and sought again, as the disk may have spoiled it. */
bool scheduler_distrusts(Daemon *daemon, bool met_disk_trouble);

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
void states_revive(Daemon *daemon, Fault *fault, int64_t case_id);
/* Gives out numbers to the faults that are sure to stay, or have been pending for long. Returns
 * whether some are left. */
bool states_give_numbers(Daemon *daemon);

/* obsolete.c: dismisses the faults whose inputs were at fault. Returns whether others could be. */
bool obsolete_check(Daemon *daemon);

/* updates.c: in a transaction of its own. */
bool store_update_apply(Daemon *daemon, const StoreUpdate *update, GError **error);

/* prover.c: verifies and isolates one triple at a time. */
void prover_start(Daemon *daemon);
void prover_stop(Daemon *daemon);
/* The newest triple of the fault that is yet to be verified or isolated, or NULL. */
const Triple *prover_next_triple(Store *store, const Fault *fault);

/* packer.c */
void packer_consider(Daemon *daemon, int64_t project, History *history);
void packer_consider_all(Daemon *daemon);
void packer_start(Daemon *daemon);
bool packer_has_work(const Daemon *daemon);
void packer_stop(Daemon *daemon);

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
    WAIT_FOR_PROOFS = 2,  /* and for retries and uploads */
    WAIT_FOR_PACKING = 4, /* and for the copy of the store */
} Waiting;
bool server_has_waiter(const Daemon *daemon, Waiting what);
