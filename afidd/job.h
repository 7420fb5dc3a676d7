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
    bool met_disk_trouble;
    char *damage; /* the first damaged file that the job has met, in words; or NULL */
};

void job_start(Job *job, Worker *worker, JobFunction run, JobFunction done);
void job_cancel(Job *job);
/* Waits for the thread to end. */
void job_clear(Job *job);

/* Whether the result must be dropped, because a full or failing disk may have spoiled it. The job
 * is then done again later. */
bool job_is_spoiled(const Job *job);

/* A GSpawnChildSetupFunc. The child leads a process group, runs at idle priority, and is killed if
 * the daemon dies. */
void job_set_up_child(gpointer unused);
/* Kills such a child and all its descendants, and waits for it. */
void job_kill_child(GPid pid);
