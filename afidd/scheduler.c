#include "scheduler.h"

#include "monitor/home/home.h"
#include "monitor/home/running.h"

#include <malloc.h>

enum {
    HELD_BUILD_MS = 200, /* between looks at whether a build system has ended */
    NUMBERING_MS = 250,
    QUIET_S = 3, /* without builds or replays, before idle work begins */
    /* No idle work begins during a wrapped command. One that runs for longer than this is probably
     * a server, and is not waited for. */
    YIELD_S = 60,
};

void scheduler_take_spool(Scheduler *scheduler, int client) {
    Worker *worker = &scheduler->worker;
    g_autoptr(GError) error = NULL;
    string_replace(&worker->trouble, NULL);
    if (!intake_take_spool(worker->intake, client, &error))
        worker_set_trouble(worker, error);
    if (!worker->intake->has_stored_entry)
        return;
    worker->intake->has_stored_entry = false;
    worker_resume_faults(worker); /* the entry may have replaced damaged files */
    worker->last_busy = clock_now(CLOCK_MONOTONIC);
    worker->must_rewatch = true; /* a build may have made the watched folders anew */
    worker->must_measure = true;
}

static void wake_for_intake(Worker *worker) {
    if (worker->intake->retry_time)
        worker_wake(worker, worker->intake->retry_time - clock_now(CLOCK_MONOTONIC));
    if (worker->intake->held_builds->len > 0)
        worker_wake(worker, HELD_BUILD_MS * NS_PER_MS);
}

static bool has_undecided_pass(const Scheduler *scheduler, GError **error) {
    g_autoptr(Verdict) pass = store_undecided_verdict(scheduler->worker.store, error);
    return pass != NULL;
}

static bool lacks_verdicts(const Scheduler *scheduler, GError **error) {
    return replays_are_due(&scheduler->replays, error) || has_undecided_pass(scheduler, error);
}

static bool review_faults(Scheduler *scheduler, GError **error) {
    FaultLife *life = scheduler->worker.life;
    life_begin(life, error);
    bool passes_matter = obsolete_review(life, lacks_verdicts(scheduler, error), error);
    if (!*error)
        watcher_watch_passes(&scheduler->watcher, passes_matter);
    if (states_give_numbers(life, clock_now(CLOCK_REALTIME), error))
        worker_wake(&scheduler->worker, NUMBERING_MS * NS_PER_MS);
    return life_commit(life, error);
}

static bool is_quiet(const Worker *worker) {
    return clock_now(CLOCK_MONOTONIC) - worker->last_busy >= QUIET_S * NS_PER_S &&
           !running_any(worker->home, clock_now(CLOCK_REALTIME) - YIELD_S * NS_PER_S, 0);
}

/* It takes a rebuild, so it keeps out of the developer's way as idle work does. */
static void start_deciding(Scheduler *scheduler, GError **error) {
    Worker *worker = &scheduler->worker;
    if (replays_are_due(&scheduler->replays, error) || !has_undecided_pass(scheduler, error))
        return;
    if (worker_is_awaited(worker, WORK_REPLAYS) || is_quiet(worker))
        prover_start_deciding(&scheduler->decider, worker, error);
    else
        worker_wake(worker, QUIET_S * NS_PER_S);
}

static bool has_proofs_or_uploads(const Scheduler *scheduler, GError **error) {
    return store_count_unproven(scheduler->worker.store, error) > 0 ||
           uploader_has_work(&scheduler->uploader, error);
}

/* Idle work that has begun goes on beside later replays. If each build cancelled it, it might never
 * end. */
static void start_idle_work(Scheduler *scheduler, GError **error) {
    Worker *worker = &scheduler->worker;
    bool is_busy = replays_or_retries_are_due(&scheduler->replays, error);
    if (is_busy)
        worker->last_busy = clock_now(CLOCK_MONOTONIC);
    bool is_idle = !is_busy && is_quiet(worker);
    if (is_idle || worker_is_awaited(worker, WORK_PACKING))
        packer_start(&scheduler->packer, error);
    if (is_idle || (!is_busy && worker_is_awaited(worker, WORK_PROOFS))) {
        prover_start(&scheduler->prover, worker, error);
        uploader_start(&scheduler->uploader, error);
    }
    if (is_busy)
        return;
    malloc_trim(0); /* a large tree or input may have taken much memory for a moment */
    if (!is_idle &&
        (packer_has_work(&scheduler->packer) || has_proofs_or_uploads(scheduler, error)))
        worker_wake(worker, QUIET_S * NS_PER_S);
}

static bool has_fault_jobs(const Scheduler *scheduler) {
    return scheduler->replays.running->len > 0 || scheduler->decider.is_running ||
           scheduler->prover.is_running;
}

static bool must_wait(const Scheduler *scheduler, WorkFlags flags, GError **error) {
    return ((flags & WORK_REPLAYS) && lacks_verdicts(scheduler, error)) ||
           ((flags & WORK_PROOFS) && (replays_or_retries_are_due(&scheduler->replays, error) ||
                                      has_proofs_or_uploads(scheduler, error))) ||
           ((flags & WORK_PACKING) &&
            (packer_has_work(&scheduler->packer) || backup_has_work(&scheduler->backup, error)));
}

/* What to tell a waiter whose wait is over, or NULL if all went well. */
static const char *problem_for(const Scheduler *scheduler, const Waiter *waiter, GError **error) {
    const Worker *worker = &scheduler->worker;
    if (waiter->flags == WORK_PACKING)
        return scheduler->packer.trouble;
    if (worker->trouble)
        return worker->trouble;
    /* A client that waits for no replay is not affected by postponed faults. */
    return waiter->flags || g_hash_table_size(worker->intake->blocked) > 0
               ? worker_postponed_reason(worker, waiter->folder, error)
               : NULL;
}

static void release_waiters(Scheduler *scheduler) {
    Worker *worker = &scheduler->worker;
    for (guint i = worker->waiters->len; i-- > 0;) {
        Waiter *waiter = worker->waiters->pdata[i];
        g_autoptr(GError) error = NULL;
        bool can_go_on = !worker->trouble || waiter->flags == WORK_PACKING;
        if (can_go_on && must_wait(scheduler, waiter->flags, &error))
            continue;
        const char *problem = problem_for(scheduler, waiter, &error);
        worker_note_damage(worker, error);
        worker_release(worker, waiter, error ? error->message : problem);
    }
}

void scheduler_step(Scheduler *scheduler) {
    Worker *worker = &scheduler->worker;
    if (worker->leaving != LEAVING_NOT)
        return;
    worker_cancel_timer(worker);
    g_autoptr(GError) error = NULL;
    scheduler_take_spool(scheduler, 0);
    space_check(&scheduler->space);
    watcher_check(&scheduler->watcher, &error);
    wake_for_intake(worker);
    if (review_faults(scheduler, &error)) {
        replays_start(&scheduler->replays, &error);
        start_deciding(scheduler, &error);
        start_idle_work(scheduler, &error);
        backup_start(&scheduler->backup,
                     worker_is_awaited(worker, WORK_PACKING) && !has_fault_jobs(scheduler), &error);
    }
    worker_note_damage(worker, error);
    if (error)
        worker_set_trouble(worker, error);
    release_waiters(scheduler);
    scheduler_leave_if_idle(scheduler);
}

/* All work that is to be done later has set the worker's timer. */
static bool is_needed(const Scheduler *scheduler) {
    const Worker *worker = &scheduler->worker;
    return scheduler->stays || worker_has_timer(worker) || worker->waiters->len > 0 ||
           server_has_subscribers(worker->server) || has_fault_jobs(scheduler) ||
           packer_has_work(&scheduler->packer) || scheduler->uploader.pid ||
           scheduler->backup.thread;
}

static gboolean on_idle_timer(gpointer data) {
    ((Scheduler *)data)->idle_timer = 0;
    scheduler_leave_if_idle(data);
    return G_SOURCE_REMOVE;
}

void scheduler_leave_if_idle(Scheduler *scheduler) {
    g_clear_handle_id(&scheduler->idle_timer, g_source_remove);
    if (is_needed(scheduler))
        return;
    g_autoptr(Settings) settings = settings_load(NULL);
    int64_t idle =
        clock_now(CLOCK_MONOTONIC) - MAX(scheduler->worker.last_busy, scheduler->last_request);
    int64_t left = MAX(settings->idle_time, NS_PER_S) - idle;
    if (left <= 0)
        worker_leave(&scheduler->worker, LEAVING_IDLE);
    else
        scheduler->idle_timer =
            g_timeout_add((guint)MIN(left / NS_PER_MS + 1, G_MAXINT), on_idle_timer, scheduler);
}

void scheduler_stop_fault_jobs(Scheduler *scheduler) {
    replays_stop(&scheduler->replays);
    prover_stop(&scheduler->decider);
    prover_stop(&scheduler->prover);
}

static gboolean on_wake(gpointer scheduler) {
    scheduler_step(scheduler);
    return G_SOURCE_CONTINUE;
}

static void on_committed(void *scheduler, const GArray *faults) {
    server_publish(((Scheduler *)scheduler)->worker.server, faults);
}

static void on_moving(void *scheduler) {
    scheduler_stop_fault_jobs(scheduler);
}

Scheduler *scheduler_new(const Storage *storage, Server *server, bool stays, GError **error) {
    g_autofree Scheduler *scheduler = g_new0(Scheduler, 1);
    FaultLife *life = life_new(storage, (LifeListener){on_committed, on_moving, scheduler}, error);
    if (!life)
        return NULL;
    Worker *worker = &scheduler->worker;
    worker_init(worker, life, server, on_wake);
    watcher_init(&scheduler->watcher, worker);
    replays_init(&scheduler->replays, worker);
    backup_init(&scheduler->backup, worker);
    scheduler->packer.worker = scheduler->uploader.worker = worker;
    scheduler->space =
        (Space){.worker = worker, .backup = &scheduler->backup, .packer = &scheduler->packer};
    scheduler->stays = stays;
    return g_steal_pointer(&scheduler);
}

void scheduler_close(Scheduler *scheduler) {
    packer_stop(&scheduler->packer);
    uploader_stop(&scheduler->uploader);
    scheduler_stop_fault_jobs(scheduler);
    backup_stop(&scheduler->backup);
    /* If the spool is gone, AFID_HOME is being deleted and must not get new files. */
    if (faccessat(scheduler->worker.home, HOME_SPOOL, W_OK, 0) == 0)
        backup_now(&scheduler->backup);
}
