/* Chooses the next trials, and runs each in a thread. The queue is the store itself, so it
 * survives the daemon. Each case goes through its builds in order. */
#include "daemon.h"

#include "monitor/home/running.h"
#include "project/quota.h"
#include "store/blobs.h"

#include <errno.h>
#include <sys/eventfd.h>

enum {
    MAX_TRIALS = 2,
    /* One that is overdue may hang, and does not count among those. */
    MAX_WITH_OVERDUE = 8,
    OVERDUE_S = 2,
    OVERDUE_FACTOR = 3, /* of the case's own time, on top of that */
    MAX_MISHAPS = 3,
    RETRY_FACTOR = 4,
    /* A command that has run for longer is a server or the like, and is not waited for. */
    YIELD_S = 5,
    /* A sandbox is set up at normal priority, which only a build that is longer than this does not
     * feel. */
    YIELD_TO_BUILD_S = 120,
    LOOK_AGAIN_MS = 100,
};

typedef struct {
    Daemon *daemon;
    Trial *trial;
    GThread *thread;
    bool is_retry;
    bool cancelled;
    bool met_disk_trouble;
    char *damage;
    int hold;
    int64_t due; /* when it is overdue */
} Job;

static void job_free(Job *job) {
    g_thread_join(job->thread);
    g_idle_remove_by_data(job);
    fd_clear(&job->hold);
    fd_clear(&job->trial->request.cancel_fd);
    trial_free(job->trial);
    g_free(job->damage);
    g_free(job);
}

bool scheduler_distrusts(Daemon *daemon, bool met_disk_trouble) {
    g_autoptr(GError) error = NULL;
    daemon->mishaps = met_disk_trouble ? daemon->mishaps + 1 : 0;
    if (quota_is_exhausted(daemon->storage.home)) {
        error_set(&error, AFID_ERROR_FAILED, ENOSPC, "cannot replay in %s",
                  daemon->storage.home_path);
        daemon_meet_trouble(daemon, error);
        return true;
    }
    bool tries_again = met_disk_trouble && daemon->mishaps <= MAX_MISHAPS;
    if (tries_again)
        daemon_advance_later(daemon, 0);
    return tries_again;
}

static gboolean on_trial_done(gpointer data) {
    Job *job = data;
    Daemon *daemon = job->daemon;
    g_ptr_array_remove(daemon->running, job);
    if (scheduler_distrusts(daemon, job->met_disk_trouble)) {
        job_free(job);
        return G_SOURCE_REMOVE;
    }
    g_autoptr(GError) error = NULL;
    int64_t fault = job->trial->row->fault;
    daemon_note_damage(daemon);
    store_begin(daemon->storage.store, store_pending(daemon->storage.store));
    if (!job->cancelled && !job->damage)
        faults_apply_trial(daemon, job->trial, job->is_retry);
    /* Judging the result reads the history. */
    g_autofree char *damage = job->damage ? g_strdup(job->damage) : error_take_damage();
    bool has_added = job->trial->outcome && job->trial->outcome->added->len > 0;
    daemon->space.has_changed |= has_added;
    job_free(job);
    if (damage) {
        store_roll_back(daemon->storage.store);
        postpone_fault(daemon, fault, damage);
    }
    if (damage || (has_added ? daemon_commit_with_blobs(daemon, &error)
                             : store_commit(daemon->storage.store, &error))) {
        daemon_advance(daemon);
        return G_SOURCE_REMOVE;
    }
    daemon_meet_trouble(daemon, error);
    return G_SOURCE_REMOVE;
}

static gpointer run_job(gpointer data) {
    Job *job = data;
    trial_run(job->trial);
    job->met_disk_trouble = error_take_disk_trouble();
    job->damage = error_take_damage();
    g_idle_add(on_trial_done, job);
    return NULL;
}

static void cancel(Job *job) {
    job->cancelled = true;
    eventfd_write(job->trial->request.cancel_fd, 1);
}

static void start(Daemon *daemon, int64_t case_id, int64_t build, bool is_retry) {
    FOR_EACH (const Job, job, daemon->running)
        if (job->trial->row->id == case_id)
            return;
    Trial *trial = trial_new(
        &daemon->storage,
        store_case(daemon->storage.store, case_id, store_pending(daemon->storage.store)), build);
    if (!trial)
        return;
    if (build && !is_retry)
        trial_find_precedent(trial);
    if (!trial->precedent)
        trial_add_control(trial);
    trial->request.keeps_additions = true;
    trial->request.cancel_fd = eventfd(0, EFD_CLOEXEC);
    trial->request.time_bound *= is_retry ? RETRY_FACTOR : 1;
    Job *job = g_new0(Job, 1);
    const Case *body = trial->row->body;
    int64_t usual =
        body->failure->kind == KIND_HANG ? 0 : CLAMP(body->duration, 0, trial->request.time_bound);
    *job = (Job){.daemon = daemon,
                 .trial = trial,
                 .is_retry = is_retry,
                 .hold = blobs_hold(daemon->storage.home),
                 .due = clock_now(CLOCK_MONOTONIC) + OVERDUE_S * NS_PER_S + OVERDUE_FACTOR * usual};
    g_ptr_array_add(daemon->running, job);
    job->thread = g_thread_new("trial", run_job, job);
}

/* Whoever waits for the daemon ends all back-off. */
static GPtrArray *due_cases(const Daemon *daemon, int64_t most) {
    bool is_awaited = server_has_waiter(daemon, WAIT_FOR_REPLAYS);
    return store_waiting_cases(daemon->storage.store,
                               is_awaited ? INT64_MAX : clock_now(CLOCK_REALTIME), most,
                               store_pending(daemon->storage.store));
}

static void wake_when_due(Daemon *daemon) {
    int64_t due = store_next_due(daemon->storage.store, store_pending(daemon->storage.store));
    if (due)
        daemon_advance_later(daemon, (unsigned)CLAMP((due - clock_now(CLOCK_REALTIME)) / NS_PER_MS,
                                                     LOOK_AGAIN_MS, G_MAXINT));
}

static bool must_yield(const Daemon *daemon) {
    int64_t now = clock_now(CLOCK_REALTIME);
    return daemon->gatherings->len > 0 ||
           running_any(daemon->storage.home, now - YIELD_S * NS_PER_S, 0) ||
           watcher_sees_build(daemon, now - YIELD_TO_BUILD_S * NS_PER_S);
}

/* If not, the daemon is woken when there may be. */
static bool has_free_slot(Daemon *daemon) {
    int64_t now = clock_now(CLOCK_MONOTONIC);
    int64_t next = INT64_MAX;
    int count = 0;
    FOR_EACH (const Job, job, daemon->running) {
        count += job->due > now;
        next = job->due > now ? MIN(next, job->due) : next;
    }
    if (count >= MAX_TRIALS)
        daemon_advance_later(daemon, (unsigned)MIN((next - now) / NS_PER_MS + 1, G_MAXINT));
    return count < MAX_TRIALS && daemon->running->len < MAX_WITH_OVERDUE;
}

void scheduler_start_trials(Daemon *daemon) {
    Store *store = daemon->storage.store;
    g_autoptr(GPtrArray) waiting = due_cases(daemon, daemon->running->len + MAX_TRIALS + 1);
    if (waiting->len == 0)
        wake_when_due(daemon);
    g_autoptr(GPtrArray) retries = store_retries(store, store_pending(store));
    FOR_EACH (Job, job, daemon->running)
        if (job->is_retry && waiting->len > 0)
            cancel(job);
    if (waiting->len + retries->len > 0 && !server_has_waiter(daemon, WAIT_FOR_REPLAYS) &&
        must_yield(daemon)) {
        daemon_advance_later(daemon, LOOK_AGAIN_MS);
        return;
    }
    FOR_EACH (const CaseRow, row, waiting)
        if (has_free_slot(daemon))
            start(daemon, row->id, row->status == CASE_PENDING ? 0 : backoff_next_build(store, row),
                  false);
    FOR_EACH (const Verdict, verdict, retries)
        if (daemon->running->len == 0)
            start(daemon, verdict->case_id, verdict->build, true);
}

bool scheduler_has_work(Daemon *daemon, bool with_retries) {
    g_autoptr(GPtrArray) waiting = due_cases(daemon, 1);
    g_autoptr(GPtrArray) retries =
        store_retries(daemon->storage.store, store_pending(daemon->storage.store));
    return waiting->len > 0 || (with_retries && retries->len > 0);
}

void scheduler_stop(Daemon *daemon) {
    FOR_EACH (Job, job, daemon->running)
        cancel(job);
    FOR_EACH (Job, job, daemon->running)
        job_free(job);
    g_ptr_array_set_size(daemon->running, 0);
}
