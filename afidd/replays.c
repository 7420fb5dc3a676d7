#include "replays.h"

#include "job.h"

#include "monitor/home/running.h"

enum {
    MAX_REPLAYS = 2,
    /* A replay that is overdue may be hanging. It does not count towards MAX_REPLAYS, so that it
     * holds up no other. */
    MAX_WITH_OVERDUE = 8,
    OVERDUE_S = 2,
    OVERDUE_FACTOR = 3, /* times the case's own duration, on top of OVERDUE_S */
    RETRY_FACTOR = 4,   /* of the time bound */
    /* No replay starts during the first seconds of a wrapped command. One that runs for longer is
     * probably a server, and is not waited for. */
    YIELD_S = 5,
    /* A sandbox is set up at normal priority, which would noticeably slow a short build. */
    YIELD_TO_BUILD_S = 120,
    LOOK_AGAIN_MS = 100,
};

typedef struct {
    Job job;
    Replays *replays;
    Trial *trial;
    bool is_retry;
    int64_t overdue_time; /* monotonic */
} Replay;

static void replay_free(Replay *replay) {
    job_clear(&replay->job);
    trial_free(replay->trial);
    g_free(replay);
}

void replays_init(Replays *replays, Worker *worker) {
    *replays = (Replays){worker, g_ptr_array_new_with_free_func((GDestroyNotify)replay_free)};
}

static void store_result(const Replay *replay) {
    Worker *worker = replay->job.worker;
    Trial *trial = replay->trial;
    int64_t fault = trial->row->fault;
    g_autoptr(GError) error = NULL;
    life_begin(worker->life, &error);
    if (!replay->job.is_cancelled)
        trial_result_apply(worker->life, trial, replay->is_retry, &error);
    bool has_new_blobs = trial->outcome && trial->outcome->added->len > 0;
    worker->must_measure |= has_new_blobs;
    /* Judging the result reads the history, so it can meet damage too. */
    if (error_is_damaged_storage(error)) {
        store_roll_back(worker->store);
        worker_postpone_fault(worker, fault, error);
    } else if (!(has_new_blobs ? life_commit_with_blobs : life_commit)(worker->life, &error)) {
        worker_fail(worker, error);
        return;
    }
    worker_wake(worker, 0);
}

static void on_done(Job *job) {
    Replay *replay = (Replay *)job;
    if (!job_is_spoiled(job, replay->trial->row->fault))
        store_result(replay);
    g_ptr_array_remove(replay->replays->running, replay);
}

static void run(Job *job) {
    Trial *trial = ((Replay *)job)->trial;
    trial->options.cancel_fd = job->cancel_fd;
    trial_run(trial);
    error_pass_storage(&job->error, trial->error);
}

/* With build 0, the replay confirms the case, or renames it. */
static void start(Replays *replays, int64_t case_id, int64_t build, bool is_retry, GError **error) {
    FOR_EACH (const Replay, replay, replays->running)
        if (replay->trial->row->id == case_id)
            return;
    Worker *worker = replays->worker;
    const Storage *storage = &worker->life->storage;
    CaseRow *row = store_case(worker->store, case_id, error);
    bool renames = row && row->awaits_renaming;
    g_autoptr(Trial) trial = renames ? trial_new_for_renaming(storage, row, error)
                                     : trial_new(storage, row, build, error);
    if (!trial)
        return;
    if (!is_retry && !renames)
        trial_find_precedent(trial, error);
    if (!trial->precedent && !renames)
        trial_add_control(trial, error);
    if (*error)
        return;
    trial->options.keeps_additions = !renames;
    trial->options.time_bound *= is_retry ? RETRY_FACTOR : 1;
    const Case *body = trial->row->body;
    int64_t usual =
        body->failure->kind == KIND_HANG ? 0 : CLAMP(body->duration, 0, trial->options.time_bound);
    Replay *replay = g_new0(Replay, 1);
    *replay = (Replay){.replays = replays,
                       .trial = g_steal_pointer(&trial),
                       .is_retry = is_retry,
                       .overdue_time = clock_now(CLOCK_MONOTONIC) + OVERDUE_S * NS_PER_S +
                                       OVERDUE_FACTOR * usual};
    g_ptr_array_add(replays->running, replay);
    job_start(&replay->job, worker, run, on_done);
}

/* While a client waits for replays, back-off delays no case. */
static GPtrArray *due_cases(const Worker *worker, int64_t most, GError **error) {
    int64_t time = worker_is_awaited(worker, WORK_REPLAYS) ? INT64_MAX : clock_now(CLOCK_REALTIME);
    return store_waiting_cases(worker->store, time, most, error);
}

static bool must_yield(const Worker *worker) {
    int64_t now = clock_now(CLOCK_REALTIME);
    return !worker_is_awaited(worker, WORK_REPLAYS) &&
           (worker->intake->held_builds->len > 0 ||
            running_any(worker->home, now - YIELD_S * NS_PER_S, 0) ||
            intake_sees_build(worker->home, now - YIELD_TO_BUILD_S * NS_PER_S));
}

/* If no slot is free, this has the worker woken when a replay becomes overdue. */
static bool has_free_slot(const Replays *replays) {
    int64_t now = clock_now(CLOCK_MONOTONIC);
    int64_t next = INT64_MAX;
    int count = 0;
    FOR_EACH (const Replay, replay, replays->running)
        if (replay->overdue_time > now) {
            count++;
            next = MIN(next, replay->overdue_time);
        }
    if (count >= MAX_REPLAYS)
        worker_wake(replays->worker, next - now);
    return count < MAX_REPLAYS && replays->running->len < MAX_WITH_OVERDUE;
}

void replays_start(Replays *replays, GError **error) {
    Worker *worker = replays->worker;
    g_autoptr(GPtrArray) due = due_cases(worker, replays->running->len + MAX_REPLAYS + 1, error);
    int64_t next = due->len == 0 ? store_next_due(worker->store, error) : 0;
    if (next)
        worker_wake(worker, MAX(next - clock_now(CLOCK_REALTIME), LOOK_AGAIN_MS * NS_PER_MS));
    /* A retry takes long, so it runs only while nothing else is due. */
    g_autoptr(GPtrArray) retries = store_retries(worker->store, error);
    FOR_EACH (Replay, replay, replays->running)
        if (replay->is_retry && due->len > 0)
            job_cancel(&replay->job);
    if (due->len + retries->len > 0 && must_yield(worker)) {
        worker_wake(worker, LOOK_AGAIN_MS * NS_PER_MS);
        return;
    }
    FOR_EACH (const CaseRow, row, due)
        if (has_free_slot(replays))
            start(replays, row->id,
                  row->status == CASE_PENDING ? 0 : backoff_next_build(worker->store, row, error),
                  false, error);
    FOR_EACH (const Verdict, verdict, retries)
        if (replays->running->len == 0)
            start(replays, verdict->case_id, verdict->build, true, error);
}

void replays_stop(Replays *replays) {
    FOR_EACH (Replay, replay, replays->running)
        job_cancel(&replay->job);
    g_ptr_array_set_size(replays->running, 0);
}

bool replays_are_due(const Replays *replays, GError **error) {
    g_autoptr(GPtrArray) due = due_cases(replays->worker, 1, error);
    return due->len > 0;
}

bool replays_or_retries_are_due(const Replays *replays, GError **error) {
    g_autoptr(GPtrArray) retries = store_retries(replays->worker->store, error);
    return retries->len > 0 || replays_are_due(replays, error);
}
