/* Background jobs: a replay or a proof in a thread of its own, or a child process. */
#pragma once

#include "worker.h"

typedef struct Job Job;
typedef void (*JobFunction)(Job *job);

/* It is the first member of a struct that has the job's input and result. */
struct Job {
    Worker *worker;
    JobFunction run;  /* in the job's thread */
    JobFunction done; /* afterwards in the worker, unless job_clear comes first */

    GThread *thread;
    int cancel_fd; /* becomes readable when the job is to end early */
    int blob_hold; /* keeps the blobs that the job adds until the store names them */
    bool is_cancelled;
    GError *error; /* set by `run` if it has no result to store */
};

void job_start(Job *job, Worker *worker, JobFunction run, JobFunction done);
void job_cancel(Job *job);
/* Waits for the thread to end. */
void job_clear(Job *job);

/* Whether the job has no result, or one that a full disk may have spoiled. If so, this has it done
 * again, or postpones its fault, which is as for worker_postpone_fault. */
bool job_is_spoiled(const Job *job, int64_t fault);

/* A GSpawnChildSetupFunc. The child leads a process group, runs at idle priority, and is killed if
 * the daemon dies. */
void job_set_up_child(gpointer unused);
/* Kills such a child and all its descendants, and waits for it. */
void job_kill_child(GPid pid);
