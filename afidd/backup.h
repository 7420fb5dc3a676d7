/* Keeps the copy of the store recent. A thread makes it soon after the store has changed. A large
 * store is copied less often, so that copying takes only a small share of the time. */
#pragma once

#include "worker.h"

typedef struct {
    Worker *worker;
    GThread *thread;
    atomic_bool is_cancelled;
    GError *error;
    int64_t changes; /* store_changes when the last copy was begun */

    /* Monotonic times. */
    int64_t started;  /* of the last copy */
    int64_t earliest; /* of the next */
    int64_t due;      /* of the next; 0 while the copy is up to date */
} Backup;

void backup_init(Backup *backup, Worker *worker);

/* Starts a copy if one is due, or has the worker woken when it is. With `at_once`, an outdated copy
 * is always due. */
void backup_start(Backup *backup, bool at_once, GError **error);
bool backup_has_work(const Backup *backup, GError **error);
void backup_stop(Backup *backup);

/* Brings the copy up to date before it returns. False if that fails. */
bool backup_now(Backup *backup);
