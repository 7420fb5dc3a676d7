/* The state of the worker thread that all its parts use: the store, the clients that wait, and the
 * timer for the scheduler's next step. No other thread touches it.
 *
 * The parts (replays, prover, packer, uploader, backup, space and watcher) never call the
 * scheduler. When something has happened that it should know of, they call worker_wake. */
#pragma once

#include "server.h"

#include "faults/intake/intake.h"

/* The kinds of work that a client can wait for. */
typedef enum {
    WORK_REPLAYS = 1,
    WORK_PROOFS = 2,  /* and for retries and uploads */
    WORK_PACKING = 4, /* and for the copy of the store */
} WorkFlags;

/* A client that is answered once some work is done. */
typedef struct {
    ClientId client;
    WorkFlags flags;
    char *folder; /* in which it runs, or NULL */
} Waiter;

typedef enum {
    LEAVING_NOT,
    LEAVING_STOPPED,
    LEAVING_IDLE,
    LEAVING_UPGRADED,
    LEAVING_TO_RECOVER, /* the store is damaged, and the next daemon recovers it as it starts */
} Leaving;

typedef struct {
    int home;
    const char *home_path;
    Store *store;
    FaultLife *life;
    Intake *intake;
    Server *server;

    GMainLoop *loop;
    GSource *timer;
    Leaving leaving;
    GPtrArray *waiters;
    char *trouble;       /* why nothing can be stored at present, or NULL */
    GHashTable *damaged; /* by a project's root: why some of its faults are postponed */
    int storage_errors;  /* jobs in a row that have ended in STORAGE_ERROR_UNAVAILABLE */
    int64_t last_busy;   /* monotonic: when there last was something to take in or replay */
    bool must_measure;   /* the size of AFID_HOME may have changed */
    bool must_rewatch;   /* the set of folders that hold the code of cases may have changed */
} Worker;

/* The timer calls `step` with the listener's context. It is due at once. */
void worker_init(Worker *worker, FaultLife *life, Server *server, GSourceFunc step);

/* Has the scheduler's next step come after that many nanoseconds at the latest. A step cancels the
 * timer, so whoever still needs to be woken then asks again. */
void worker_wake(Worker *worker, int64_t delay);
void worker_cancel_timer(Worker *worker);
bool worker_has_timer(const Worker *worker);

/* Ends the worker's loop. The first reason counts. */
void worker_leave(Worker *worker, Leaving why);

/* Takes `folder`. */
void worker_add_waiter(Worker *worker, ClientId client, WorkFlags flags, char *folder);
bool worker_is_awaited(const Worker *worker, WorkFlags work);
/* Answers the waiter and frees it. `problem` is NULL for success. */
void worker_release(Worker *worker, Waiter *waiter, const char *problem);

/* Logs why nothing can be stored, and has the next step come in a few seconds. */
void worker_set_trouble(Worker *worker, const GError *error);
/* The same, and tells the waiters at once. */
void worker_fail(Worker *worker, const GError *error);

/* Puts damage into the damage log, and leaves if it is in the store. `error` may be NULL. */
void worker_note_damage(Worker *worker, const GError *error);
void worker_leave_to_recover(Worker *worker);

/* Passes over a fault whose replay or proof cannot use afid's stored files, until
 * worker_resume_faults. Nothing about this is stored, so all goes on as usual once the files are
 * repaired. For a suite, `fault` is its negated id, as in its row. */
void worker_postpone_fault(Worker *worker, int64_t fault, const GError *cause);
void worker_resume_faults(Worker *worker);
/* Why some work of the project at that folder is put off, or NULL. If the folder is NULL or in no
 * project, the reason of any project. */
const char *worker_postponed_reason(const Worker *worker, const char *folder, GError **error);
