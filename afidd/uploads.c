/* The queue of uploads. Each verified fix is in it, whatever the settings say: they are asked only
 * when its time has come. */
#include "daemon.h"

#include "monitor/home/home.h"

#include <unistd.h>

static void empty_outbox(const Daemon *daemon, const Upload *upload) {
    g_autofree char *path = g_strdup_printf(HOME_OUTBOX "/%" G_GINT64_FORMAT, upload->id);
    unlinkat(daemon->storage.home, path, 0);
}

static void drop(const Daemon *daemon, const Upload *upload) {
    store_delete_upload(daemon->storage.store, upload->id, store_pending(daemon->storage.store));
    empty_outbox(daemon, upload);
}

static bool was_no_fix(Store *store, const Fault *fault, const Triple *triple) {
    g_autoptr(Proof) proof = store_proof(store, triple, store_pending(store));
    FOR_EACH (const Triple, rejected, fault->rejected)
        if (triple_is(rejected, triple))
            return true;
    return proof && proof_ends_triple(proof);
}

static void queue(Store *store, const Fault *fault, const Triple *triple) {
    g_autoptr(Proof) proof = store_proof(store, triple, store_pending(store));
    g_autoptr(BuildRow) build =
        proof ? store_build(store, triple->fixed, store_pending(store)) : NULL;
    if (!build || proof->status != PROOF_VERIFIED || !proof->isolation)
        return;
    bool is_handled = triple->resolution == RESOLUTION_HANDLED;
    store_save_upload(store,
                      &(Upload){.project = fault->project,
                                .fault = fault->id,
                                .triple = (Triple *)triple,
                                .state = is_handled ? UPLOAD_HELD : UPLOAD_WAITING,
                                .since = build->time,
                                .reason = is_handled ? "it still ends with an error" : NULL},
                      store_pending(store));
}

void uploads_review(Daemon *daemon, const Fault *fault) {
    Store *store = daemon->storage.store;
    const Triple *standing = fault->state == STATE_FIXED ? fault_triple(fault) : NULL;
    bool is_known = false;
    g_autoptr(GPtrArray) uploads = store_uploads(store, fault->id, store_pending(store));
    FOR_EACH (Upload, upload, uploads) {
        is_known |= triple_is(upload->triple, standing);
        if (upload->state < UPLOAD_SENT && !triple_is(upload->triple, standing))
            drop(daemon, upload);
        if (upload->state == UPLOAD_SENT && was_no_fix(store, fault, upload->triple)) {
            upload->state = UPLOAD_WITHDRAWING;
            store_save_upload(store, upload, store_pending(store));
        }
    }
    if (standing && !is_known)
        queue(store, fault, standing);
}

void uploads_take(Daemon *daemon, const Upload *news) {
    Store *store = daemon->storage.store;
    g_autoptr(Upload) upload = record_copy(&upload_schema, news);
    g_autoptr(Upload) before = store_upload(store, upload->id, store_pending(store));
    bool is_outdated = !before || before->state > upload->state;
    if (!upload->triple || (is_outdated && upload->state != UPLOAD_SENT)) {
        if (!before)
            empty_outbox(daemon, upload);
        return;
    }
    g_autoptr(GPtrArray) others = store_uploads(store, upload->fault, store_pending(store));
    FOR_EACH (const Upload, other, others)
        if (upload->state == UPLOAD_SENT && triple_is(other->triple, upload->triple) &&
            (other->state < UPLOAD_SENT || (g_strcmp0(other->server, upload->server) == 0 &&
                                            g_strcmp0(other->uid, upload->uid) == 0)))
            drop(daemon, other);
    store_save_upload(store, upload, store_pending(store));
    if (upload->state != UPLOAD_WAITING)
        empty_outbox(daemon, upload);
    g_autoptr(Fault) fault = store_fault(store, upload->fault, store_pending(store));
    if (fault)
        uploads_review(daemon, fault);
}
