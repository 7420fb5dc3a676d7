/* afidd's parts. All run in the main loop; only a trial's run is handed to another thread. */
#pragma once

#include "spool.h"
#include "trial.h"

typedef struct {
    Court court;
    GMainLoop *loop;
    char *trouble;          /* why the spool cannot be ingested now, or NULL */
    GHashTable *skipped;    /* spool entries of a newer afid */
    GHashTable *known;      /* by path: the KnownFile that was last hashed there */
    GPtrArray *waiters;     /* server.c */
    GPtrArray *running;     /* scheduler.c */
    int inotify;            /* watcher.c */
    GHashTable *code_names; /* of the watched files */
    guint quiet;            /* the timer that waits for them to settle */
    bool code_changed;      /* maybe */
    int64_t last_ingest;    /* when a case last came in */
    guint later;            /* a pending daemon_advance */
} Daemon;

void daemon_log(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* main.c: does whatever has become possible. */
void daemon_advance(Daemon *daemon);
void daemon_advance_later(Daemon *daemon, unsigned milliseconds);

/* ingest.c: takes all waiting entries into the store. */
void ingest_spool(Daemon *daemon);

/* scheduler.c */
void scheduler_start_trials(Daemon *daemon);
/* Whether a case waits to be confirmed, or to be tried on a build. */
bool scheduler_has_work(Daemon *daemon, bool with_retries);
void scheduler_stop(Daemon *daemon);

/* faults.c: these run within a transaction. */
void faults_add_case(Daemon *daemon, CaseRow *row, int64_t time);
void faults_apply_trial(Daemon *daemon, Trial *trial, bool is_retry);
/* Once a run's inner cases are dealt with, drops its whole command, or lets that take their place.
 */
void faults_settle_run(Daemon *daemon, const char *run, int64_t time);
/* Gives out numbers to the faults that are sure to stay, or have been pending for long. Returns
 * whether some are left. */
bool faults_give_numbers(Daemon *daemon);

/* watcher.c */
void watcher_start(Daemon *daemon);
/* Watches the folders of all cases' code, and notes code that changed without the wrapper. */
void watcher_check(Daemon *daemon);

/* server.c */
bool server_start(Daemon *daemon, GError **error);
void server_release_waiters(Daemon *daemon);
