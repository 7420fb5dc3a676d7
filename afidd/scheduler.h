/* Decides what the worker thread does next. Each step does whatever has become possible, in this
 * order:
 *
 *  1. It takes in the spool, and code that has changed without the wrapper.
 *  2. It dismisses obsolete faults, and numbers new ones.
 *  3. It starts replays, and after them the tries of old tests on new code.
 *  4. If nothing else is left to do, it starts a proof, packing and an upload.
 *  5. It answers the clients whose wait is over.
 *
 * A step follows each request, each finished job and each change that the watcher sees. */
#pragma once

#include "prover.h"
#include "replays.h"
#include "space.h"
#include "uploader.h"
#include "watcher.h"

typedef struct {
    Worker worker;
    Watcher watcher;
    Replays replays;
    Prover decider; /* a second one, so that `afid wait` need not wait for a proof to end */
    Prover prover;
    Packer packer;
    Uploader uploader;
    Backup backup;
    Space space;

    bool stays; /* the daemon does not leave when it is idle */
    guint idle_timer;
    int64_t last_request; /* monotonic */
} Scheduler;

/* The first step comes as soon as the worker's loop runs. A scheduler lasts as long as the process.
 */
Scheduler *scheduler_new(const Storage *storage, Server *server, bool stays, GError **error);
/* After the worker's loop has ended: stops all jobs, and brings the copy of the store up to date.
 */
void scheduler_close(Scheduler *scheduler);

void scheduler_step(Scheduler *scheduler);

/* Takes in the spool. `client` is as for intake_take_spool. */
void scheduler_take_spool(Scheduler *scheduler, int client);

/* Stops the jobs that have copies of a fault's rows. They are started again by a later step. */
void scheduler_stop_fault_jobs(Scheduler *scheduler);

/* Has the daemon leave once it has had nothing to do for the time that the settings give. */
void scheduler_leave_if_idle(Scheduler *scheduler);
