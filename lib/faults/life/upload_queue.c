/* The queue of uploads. Every verified fix is queued, whatever the settings say. They are read only
 * when an upload is due, so that a change of the settings applies to what is waiting. */
#include "faults/life/life.h"

#include "monitor/home/home.h"

enum {
    FIRST_PAUSE_S = 5,
    MAX_DOUBLINGS = 10,
};

static void remove_bundle(const FaultLife *life, const Upload *upload, GError **error) {
    g_autofree char *path = g_strdup_printf(HOME_OUTBOX "/%" G_GINT64_FORMAT, upload->id);
    if (!*error)
        unlinkat(life->storage.home, path, 0);
}

static void drop(const FaultLife *life, const Upload *upload, GError **error) {
    store_delete_upload(life->storage.store, upload->id, error);
    remove_bundle(life, upload, error);
}

static bool was_no_fix(Store *store, const Fault *fault, const Triple *triple, GError **error) {
    FOR_EACH (const Triple, rejected, fault->rejected)
        if (triple_is(rejected, triple))
            return true;
    g_autoptr(Proof) proof = store_proof(store, triple, error);
    return proof && proof_ends_triple(proof);
}

static void queue_if_proven(Store *store, const Fault *fault, const Triple *triple,
                            GError **error) {
    g_autoptr(Proof) proof = store_proof(store, triple, error);
    g_autoptr(BuildRow) build = proof ? store_build(store, triple->fixed, error) : NULL;
    if (!build || proof->status != PROOF_VERIFIED || proof_awaits_evidence(proof) ||
        !proof->isolation)
        return;
    bool is_handled = triple->resolution == RESOLUTION_HANDLED;
    Upload upload = {.project = fault->project,
                     .fault = fault->id,
                     .triple = (Triple *)triple,
                     .state = is_handled ? UPLOAD_HELD : UPLOAD_WAITING,
                     .since = build->time,
                     .reason = is_handled ? "it still ends with an error" : NULL};
    if (is_handled)
        life_explain(fault, "its upload is held: %s", upload.reason);
    store_save_upload(store, &upload, error);
}

void upload_queue_review(FaultLife *life, const Fault *fault, GError **error) {
    Store *store = life->storage.store;
    const Triple *fix = fault->state == STATE_FIXED ? fault_triple(fault) : NULL;
    g_autoptr(Proof) proof = fix ? store_proof(store, fix, error) : NULL;
    fix = proof && proof->status == PROOF_REVOKED ? NULL : fix;
    bool is_queued = false;
    g_autoptr(GPtrArray) uploads = store_uploads(store, fault->id, error);
    FOR_EACH (Upload, upload, uploads) {
        is_queued |= triple_is(upload->triple, fix);
        if (upload->state < UPLOAD_SENT && !triple_is(upload->triple, fix)) {
            life_explain(fault, "an upload is dropped, as its fix no longer stands");
            drop(life, upload, error);
        }
        if (upload->state == UPLOAD_SENT && was_no_fix(store, fault, upload->triple, error)) {
            life_explain(fault, "an upload is withdrawn, as it was no fix");
            upload->state = UPLOAD_WITHDRAWING;
            store_save_upload(store, upload, error);
        }
    }
    if (fix && !is_queued)
        queue_if_proven(store, fault, fix, error);
}

/* INT64_MAX if the project's settings allow no automatic upload. */
static int64_t time_to_send(Store *store, const Upload *upload, GError **error) {
    g_autoptr(Project) project = store_project(store, upload->project, error);
    g_autoptr(Settings) settings = project ? settings_load(project->root) : NULL;
    return settings && settings->uploads
               ? store_upload_time(store, upload, settings->upload_delay, error)
               : INT64_MAX;
}

int64_t upload_queue_find_due(Store *store, int64_t now, int64_t *next, GError **error) {
    g_autoptr(GPtrArray) uploads = store_uploads_in(store, UPLOAD_WITHDRAWING, error);
    g_ptr_array_extend_and_steal(uploads, store_next_uploads(store, error));
    *next = INT64_MAX;
    FOR_EACH (const Upload, upload, uploads) {
        int64_t time =
            upload->state == UPLOAD_WAITING ? time_to_send(store, upload, error) : upload->due;
        if (time <= now)
            return *error ? 0 : upload->id;
        *next = MIN(*next, time);
    }
    return 0;
}

/* The pause is up to half as long again by chance, so that the machines of a whole class do not all
 * come back to their server at once. A later time that the server has asked for stays. */
void upload_queue_put_off(Upload *upload, int64_t now) {
    int64_t pause = (FIRST_PAUSE_S * NS_PER_S) << MIN(upload->attempts, MAX_DOUBLINGS);
    upload->attempts++;
    upload->server_set_due = upload->due > now;
    if (!upload->server_set_due)
        upload->due = now + (int64_t)((double)pause * g_random_double_range(1, 1.5));
}

void upload_queue_update(FaultLife *life, const Upload *result, GError **error) {
    Store *store = life->storage.store;
    g_autoptr(Upload) upload = record_copy(&upload_schema, result);
    g_autoptr(Upload) before = store_upload(store, upload->id, error);
    /* The queue may have changed during the attempt. What was sent is recorded all the same, since
     * it may have to be withdrawn. */
    bool is_outdated = !before || before->state > upload->state;
    if (!upload->triple || (is_outdated && upload->state != UPLOAD_SENT)) {
        if (!before)
            remove_bundle(life, upload, error);
        return;
    }
    g_autoptr(GPtrArray) others = store_uploads(store, upload->fault, error);
    FOR_EACH (const Upload, other, others)
        if (upload->state == UPLOAD_SENT && triple_is(other->triple, upload->triple) &&
            (other->state < UPLOAD_SENT || (g_strcmp0(other->server, upload->server) == 0 &&
                                            g_strcmp0(other->uid, upload->uid) == 0)))
            drop(life, other, error);
    store_save_upload(store, upload, error);
    if (upload->state != UPLOAD_WAITING)
        remove_bundle(life, upload, error);
    g_autoptr(Fault) fault = store_fault(store, upload->fault, error);
    if (!fault)
        return;
    life_explain(fault, "its upload is %s%s%s", upload_state_names[upload->state],
                 upload->reason ? ": " : "", upload->reason ? upload->reason : "");
    upload_queue_review(life, fault, error);
}
