#include "job.h"

#include "base/priority.h"
#include "project/quota.h"
#include "store/blobs.h"

#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum {
    MAX_STORAGE_ERRORS = 3, /* in a row. After that, the fault is postponed */
};

static gboolean on_done(gpointer data) {
    Job *job = data;
    job->done(job);
    return G_SOURCE_REMOVE;
}

static gpointer run_thread(gpointer data) {
    Job *job = data;
    job->run(job);
    g_idle_add_full(G_PRIORITY_DEFAULT, on_done, job, NULL);
    return NULL;
}

void job_start(Job *job, Worker *worker, JobFunction run, JobFunction done) {
    *job = (Job){.worker = worker,
                 .run = run,
                 .done = done,
                 .cancel_fd = eventfd(0, EFD_CLOEXEC),
                 .blob_hold = blobs_hold(worker->home)};
    job->thread = g_thread_new("job", run_thread, job);
}

void job_cancel(Job *job) {
    job->is_cancelled = true;
    eventfd_write(job->cancel_fd, 1);
}

void job_clear(Job *job) {
    g_thread_join(job->thread);
    g_idle_remove_by_data(job);
    fd_clear(&job->blob_hold);
    fd_clear(&job->cancel_fd);
    g_clear_error(&job->error);
}

bool job_is_spoiled(const Job *job, int64_t fault) {
    Worker *worker = job->worker;
    bool may_pass = g_error_matches(job->error, STORAGE_ERROR, STORAGE_ERROR_UNAVAILABLE);
    worker->storage_errors = may_pass ? worker->storage_errors + 1 : 0;
    /* A compiler or a program in the sandbox may have met the full disk, and not afid itself. */
    if (quota_is_exhausted(worker->home)) {
        g_autoptr(GError) error = NULL;
        error_set(&error, AFID_ERROR_FAILED, ENOSPC, "cannot replay in %s", worker->home_path);
        worker_fail(worker, error);
        return true;
    }
    if (!job->error)
        return false;
    if (may_pass ? worker->storage_errors > MAX_STORAGE_ERRORS
                 : !error_is(job->error, AFID_ERROR_GONE))
        worker_postpone_fault(worker, fault, job->error);
    worker_wake(worker, 0);
    return true;
}

void job_set_up_child(gpointer unused G_GNUC_UNUSED) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    priority_yield_to_others();
}

void job_kill_child(GPid pid) {
    if (kill(-pid, SIGKILL) == 0)
        waitpid(pid, NULL, 0);
}
