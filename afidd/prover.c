#include "daemon.h"

#include "store/blobs.h"

#include <sys/eventfd.h>

struct Prover {
    Daemon *daemon;
    GThread *thread;
    int cancel_fd;
    int hold;
    bool met_disk_trouble;
    char *damage;
    int64_t fault;
    Triple triple;
    bool is_verified;
    StoreUpdate *update;
    GError *error;
};

const Triple *prover_next_triple(Store *store, const Fault *fault) {
    for (guint i = fault->triples->len; i-- > 0;) {
        const Triple *triple = fault->triples->pdata[i];
        g_autoptr(Proof) proof = store_proof(store, triple, store_pending(store));
        if (resolution_is_fix(triple->resolution) &&
            (!proof || (proof->status == PROOF_VERIFIED && !proof->isolation)))
            return triple;
    }
    return NULL;
}

static void prover_free(Prover *prover) {
    g_thread_join(prover->thread);
    g_idle_remove_by_data(prover);
    fd_clear(&prover->hold);
    fd_clear(&prover->cancel_fd);
    store_update_free(prover->update);
    g_clear_error(&prover->error);
    g_free(prover->damage);
    g_free(prover);
}

static gboolean on_done(gpointer data) {
    Prover *prover = data;
    Daemon *daemon = prover->daemon;
    if (scheduler_distrusts(daemon, prover->met_disk_trouble)) {
        g_clear_pointer(&daemon->prover, prover_free);
        return G_SOURCE_REMOVE;
    }
    g_autoptr(GError) error = NULL;
    if (prover->damage)
        postpone_fault(daemon, prover->fault, prover->damage);
    else if (prover->update)
        store_update_apply(daemon, prover->update, &error);
    else if (prover->error->code != AFID_ERROR_DAMAGED)
        postpone_fault(daemon, prover->fault, prover->error->message);
    g_clear_pointer(&daemon->prover, prover_free);
    /* The fault may have been forgotten meanwhile. */
    if (!error || error->code == AFID_ERROR_DAMAGED) {
        daemon_advance(daemon);
        return G_SOURCE_REMOVE;
    }
    daemon_meet_trouble(daemon, error);
    return G_SOURCE_REMOVE;
}

static gpointer work(gpointer data) {
    Prover *prover = data;
    const Storage *storage = &prover->daemon->storage;
    Effort effort = {prover->cancel_fd, PROVE_BUDGET_S * NS_PER_S, NULL};
    FaultJob *job =
        fault_job_new(storage->home, storage->home_path, prover->fault, effort, &prover->error);
    if (job) {
        prover->update = (prover->is_verified ? prove_isolate : prove_verify)(job, &prover->triple);
        fault_job_free(job);
    }
    prover->met_disk_trouble = error_take_disk_trouble();
    prover->damage = error_take_damage();
    g_idle_add(on_done, prover);
    return NULL;
}

void prover_start(Daemon *daemon) {
    Store *store = daemon->storage.store;
    g_autoptr(Fault) fault =
        daemon->prover ? NULL : store_unproven_fault(store, store_pending(store));
    const Triple *triple = fault ? prover_next_triple(store, fault) : NULL;
    if (!triple)
        return;
    g_autoptr(Proof) proof = store_proof(store, triple, store_pending(store));
    Prover *prover = daemon->prover = g_new0(Prover, 1);
    *prover = (Prover){.daemon = daemon,
                       .cancel_fd = eventfd(0, EFD_CLOEXEC),
                       .hold = blobs_hold(daemon->storage.home),
                       .fault = fault->id,
                       .triple = *triple,
                       .is_verified = proof != NULL};
    prover->thread = g_thread_new("prover", work, prover);
}

void prover_stop(Daemon *daemon) {
    if (daemon->prover)
        eventfd_write(daemon->prover->cancel_fd, 1);
    g_clear_pointer(&daemon->prover, prover_free);
}
