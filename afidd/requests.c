#include "requests.h"

#include "daemon_log.h"

#include "faults/control/control.h"

typedef struct {
    Scheduler *scheduler;
    ClientId client;
    int pid;
    char *line;
} QueuedRequest;

static void answer(const QueuedRequest *request, const GError *error) {
    server_answer(request->scheduler->worker.server, request->client,
                  error ? error->message : NULL);
}

/* The step that follows answers the client, or a later one does. */
static void start_waiting(const QueuedRequest *request, WorkFlags flags) {
    Worker *worker = &request->scheduler->worker;
    g_autofree char *link = g_strdup_printf("/proc/%d/cwd", request->pid);
    char *folder = g_file_read_link(link, NULL);
    worker_add_waiter(worker, request->client, flags, folder);
    /* A script may have been saved a moment ago, even in a project that has moved to that folder.
     */
    worker->life->has_unwatched_code = true;
    g_autoptr(GError) error = NULL;
    if (folder && !moves_follow(worker->life, folder, &error))
        g_message("%s", error->message);
}

static void stop_waiting(Scheduler *scheduler, ClientId client) {
    GPtrArray *waiters = scheduler->worker.waiters;
    for (guint i = waiters->len; i-- > 0;)
        if (((const Waiter *)waiters->pdata[i])->client == client)
            g_ptr_array_remove_index(waiters, i);
    scheduler_leave_if_idle(scheduler);
}

static void wait_for_all(const QueuedRequest *request) {
    g_autoptr(GError) error = NULL;
    store_end_upload_backoff(request->scheduler->worker.store, &error);
    start_waiting(request, WORK_REPLAYS | WORK_PROOFS | WORK_PACKING);
    if (error)
        worker_fail(&request->scheduler->worker, error);
}

static void collect(const QueuedRequest *request) {
    g_autoptr(GError) error = NULL;
    space_collect(&request->scheduler->space, &error);
    if (error)
        answer(request, error);
    else
        start_waiting(request, WORK_PACKING);
}

static void forget(Scheduler *scheduler, const StoreUpdate *update, GError **error) {
    Worker *worker = &scheduler->worker;
    bool is_project = update->kind == UPDATE_FORGET_PROJECT;
    scheduler_stop_fault_jobs(scheduler);
    if (is_project)
        packer_stop(&scheduler->packer);
    worker->must_rewatch = true;
    if (!updates_apply(worker->life, update, error))
        return;
    if (is_project || daemon_log_has_debug_lines(worker->home))
        daemon_log_erase(worker->home);
    space_erase(&scheduler->space, error);
}

static void update_store(const QueuedRequest *request, const char *text) {
    Worker *worker = &request->scheduler->worker;
    g_autoptr(GError) error = NULL;
    g_autoptr(StoreUpdate) update = record_from_text(&store_update_schema, text, &error);
    worker->must_measure = true;
    if (update && (update->kind == UPDATE_FORGET || update->kind == UPDATE_FORGET_PROJECT))
        forget(request->scheduler, update, &error);
    else if (update && update->kind == UPDATE_ACCEPT_INPUTS)
        intake_accept_inputs(worker->intake, update->fault, &error);
    else if (update)
        updates_apply(worker->life, update, &error);
    answer(request, error);
}

static void serve(const QueuedRequest *request) {
    Scheduler *scheduler = request->scheduler;
    const char *line = request->line;
    bool is_ingest = strcmp(line, CONTROL_INGEST) == 0;
    scheduler->last_request = clock_now(CLOCK_MONOTONIC);
    scheduler_take_spool(scheduler, request->pid);
    if (strcmp(line, CONTROL_WAIT) == 0)
        start_waiting(request, WORK_REPLAYS);
    else if (strcmp(line, CONTROL_WAIT_ALL) == 0)
        wait_for_all(request);
    else if (strcmp(line, CONTROL_CATCH_UP) == 0)
        start_waiting(request, 0);
    else if (strcmp(line, CONTROL_GC) == 0)
        collect(request);
    else if (g_str_has_prefix(line, CONTROL_UPDATE))
        update_store(request, line + strlen(CONTROL_UPDATE));
    else if (is_ingest)
        scheduler->worker.must_measure = true;
    else
        server_answer(scheduler->worker.server, request->client,
                      "the daemon does not know this request");
    scheduler_step(scheduler);
    if (is_ingest)
        answer(request, NULL);
}

static gboolean on_request(gpointer data) {
    g_autofree QueuedRequest *request = data;
    /* A daemon that is leaving gives no answer, and so the client asks the next one. */
    if (!request->line)
        stop_waiting(request->scheduler, request->client);
    else if (request->scheduler->worker.leaving == LEAVING_NOT)
        serve(request);
    g_free(request->line);
    return G_SOURCE_REMOVE;
}

void requests_queue(Scheduler *scheduler, const Request *request) {
    QueuedRequest *copy = g_new(QueuedRequest, 1);
    *copy = (QueuedRequest){scheduler, request->client, request->pid, g_strdup(request->line)};
    g_idle_add_full(G_PRIORITY_DEFAULT, on_request, copy, NULL);
}
