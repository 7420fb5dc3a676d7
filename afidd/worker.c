#include "worker.h"

#include "store/fsck/damage.h"
#include "store/projects.h"

enum {
    AFTER_TROUBLE_S = 5
};

static gboolean dispatch_timer(GSource *timer G_GNUC_UNUSED, GSourceFunc step, gpointer data) {
    return step(data);
}

static void waiter_free(Waiter *waiter) {
    g_free(waiter->folder);
    g_free(waiter);
}

void worker_init(Worker *worker, FaultLife *life, Server *server, GSourceFunc step) {
    static GSourceFuncs timer_functions = {.dispatch = dispatch_timer};
    *worker = (Worker){.home = life->storage.home,
                       .home_path = life->storage.home_path,
                       .store = life->storage.store,
                       .life = life,
                       .intake = intake_new(life),
                       .server = server,
                       .loop = g_main_loop_new(NULL, FALSE),
                       .timer = g_source_new(&timer_functions, sizeof(GSource)),
                       .waiters = g_ptr_array_new_with_free_func((GDestroyNotify)waiter_free),
                       .damaged = table_new(g_free),
                       .last_busy = clock_now(CLOCK_MONOTONIC),
                       .must_measure = true};
    g_source_set_callback(worker->timer, step, life->listener.context, NULL);
    g_source_attach(worker->timer, NULL);
    worker_wake(worker, 0);
}

void worker_wake(Worker *worker, int64_t delay) {
    int64_t time = g_get_monotonic_time() + (delay > 0 ? delay / NS_PER_US + 1 : 0);
    if (!worker_has_timer(worker) || time < g_source_get_ready_time(worker->timer))
        g_source_set_ready_time(worker->timer, time);
}

void worker_cancel_timer(Worker *worker) {
    g_source_set_ready_time(worker->timer, -1);
}

bool worker_has_timer(const Worker *worker) {
    return g_source_get_ready_time(worker->timer) >= 0;
}

void worker_leave(Worker *worker, Leaving why) {
    worker->leaving = worker->leaving == LEAVING_NOT ? why : worker->leaving;
    g_main_loop_quit(worker->loop);
}

void worker_add_waiter(Worker *worker, ClientId client, WorkFlags flags, char *folder) {
    g_ptr_array_add(worker->waiters, g_memdup2(&(Waiter){client, flags, folder}, sizeof(Waiter)));
}

bool worker_is_awaited(const Worker *worker, WorkFlags work) {
    FOR_EACH (const Waiter, waiter, worker->waiters)
        if (waiter->flags & work)
            return true;
    return false;
}

void worker_release(Worker *worker, Waiter *waiter, const char *problem) {
    /* Without an answer, the client asks the next daemon, which has a sound store. */
    if (worker->leaving != LEAVING_TO_RECOVER)
        server_answer(worker->server, waiter->client, problem);
    g_ptr_array_remove(worker->waiters, waiter);
}

void worker_set_trouble(Worker *worker, const GError *error) {
    g_message("%s", error->message);
    worker_note_damage(worker, error);
    string_replace(&worker->trouble, g_strdup(error->message));
    worker_wake(worker, AFTER_TROUBLE_S * NS_PER_S);
}

void worker_fail(Worker *worker, const GError *error) {
    worker_set_trouble(worker, error);
    for (guint i = worker->waiters->len; i-- > 0;) {
        Waiter *waiter = worker->waiters->pdata[i];
        /* `afid gc` goes on waiting, since packing may be the way out of a full disk. */
        if (waiter->flags != WORK_PACKING)
            worker_release(worker, waiter, worker->trouble);
    }
}

void worker_note_damage(Worker *worker, const GError *error) {
    if (error && error_is_damaged_storage(error))
        damage_note(worker->home, DAMAGE_REMAINS, error->message);
    if (store_is_corrupt(worker->store))
        worker_leave_to_recover(worker);
}

void worker_leave_to_recover(Worker *worker) {
    damage_note(worker->home, DAMAGE_REMAINS, "the store is damaged");
    /* If that note could not be written, the next daemon would not look for the damage. */
    if (damage_is_unexplained(worker->home))
        worker_leave(worker, LEAVING_TO_RECOVER);
}

void worker_postpone_fault(Worker *worker, int64_t fault, const GError *cause) {
    g_message("%s", cause->message);
    if (!g_error_matches(cause, STORAGE_ERROR, STORAGE_ERROR_UNAVAILABLE))
        damage_note(worker->home, DAMAGE_REMAINS, "a fault's stored files cannot be read");
    store_postpone(worker->store, fault);
    g_autoptr(GError) error = NULL;
    g_autoptr(Fault) row = store_fault(worker->store, fault, &error);
    g_autoptr(CaseRow) suite = fault < 0 ? store_case(worker->store, -fault, &error) : NULL;
    g_autoptr(Project) project = store_project(worker->store,
                                               row     ? row->project
                                               : suite ? suite->project
                                                       : 0,
                                               &error);
    if (project)
        g_hash_table_replace(worker->damaged, g_strdup(project->root),
                             g_strdup_printf("a fault has to wait: %s", cause->message));
    if (error)
        worker_fail(worker, error);
    else
        worker_note_damage(worker, NULL);
}

void worker_resume_faults(Worker *worker) {
    store_resume_all(worker->store);
    g_hash_table_remove_all(worker->damaged);
}

const char *worker_postponed_reason(const Worker *worker, const char *folder, GError **error) {
    GHashTable *tables[] = {worker->intake->blocked, worker->damaged};
    if (g_hash_table_size(tables[0]) + g_hash_table_size(tables[1]) == 0)
        return NULL;
    g_autoptr(Project) project = folder ? projects_find(worker->store, folder, error) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        FOR_EACH_ENTRY (root, const char, reason, tables[i])
            if (!project || strcmp(project->root, root) == 0)
                return reason;
    return NULL;
}
