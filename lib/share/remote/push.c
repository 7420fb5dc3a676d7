/* Decides which fixes `afid push` sends, and records what it has sent or withdrawn. */
#include "share/remote/transfer.h"

#include "share/tasks.h"

char *transfer_sent_uid(const Faults *faults, const Fault *fault, const Remote *remote,
                        GError **error) {
    g_autoptr(GPtrArray) uploads = store_uploads(faults->store, fault->id, error);
    FOR_EACH (Upload, upload, uploads)
        if (upload->state == UPLOAD_SENT && triple_is(upload->triple, fault_triple(fault)) &&
            (!remote || g_strcmp0(upload->server, remote->url) == 0))
            return g_steal_pointer(&upload->uid);
    return NULL;
}

bool transfer_is_on_server(Remote *remote, const char *uid) {
    g_autofree char *route = g_strconcat("/api/v1/faults/", uid, NULL);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(json_t) record = remote_ask(remote, "GET", route, NULL, &refusal);
    if (refusal)
        g_debug("bundle %.12s is sent again: %s", uid, refusal->message);
    return record != NULL;
}

GPtrArray *transfer_unsent_faults(const Faults *faults, const Remote *remote, GPtrArray *held_back,
                                  GError **error) {
    g_autoptr(GPtrArray) ids = strings_new();
    g_autoptr(GPtrArray) listed = faults_list(faults, (FaultFilter){0}, error);
    FOR_EACH (const Fault, brief, listed) {
        g_autoptr(Fault) fault = store_fault(faults->store, brief->id, error);
        if (!fault)
            break;
        g_autofree char *stand_ins = fault->state == STATE_UNREPRODUCED
                                         ? export_describe_stand_ins(faults, fault, error)
                                         : NULL;
        if (stand_ins)
            g_ptr_array_add(held_back, g_strdup_printf("fault %" PRId64
                                                       " stays here, as it does not replay; %s",
                                                       fault->number, stand_ins));
        if (fault->state != STATE_FIXED || !resolution_is_fix(fault->resolution) || fault->mined)
            continue;
        g_autofree char *uid = transfer_sent_uid(faults, fault, remote, error);
        g_autoptr(Proof) proof = faults_proof(faults, fault, error);
        if (proof && !proof_stands(proof))
            g_ptr_array_add(held_back, g_strdup_printf("fault %" PRId64
                                                       " stays here, as it cannot be verified: %s",
                                                       fault->number, proof->reason));
        else if (!uid)
            g_ptr_array_add(ids, faults_name(faults, fault));
    }
    return *error ? NULL : g_steal_pointer(&ids);
}

static bool record(Upload *upload, GError **error) {
    return afid_home_update(&(StoreUpdate){.kind = UPDATE_UPLOAD, .upload = upload}, 0, error);
}

bool transfer_record_sent(const Fault *fault, const ExportResult *bundle, const Remote *remote,
                          GError **error) {
    Upload upload = {.project = fault->project,
                     .fault = fault->id,
                     .triple = (Triple *)&bundle->triple,
                     .state = UPLOAD_SENT,
                     .server = remote->url,
                     .uid = bundle->uid};
    return record(&upload, error);
}

GPtrArray *transfer_due_withdrawals(const Faults *faults, GError **error) {
    return store_uploads_in(faults->store, UPLOAD_WITHDRAWING, error);
}

bool transfer_withdraw(Upload *upload, GError **error) {
    g_autoptr(Remote) remote = remote_new(upload->server, error);
    if (!remote || !remote_withdraw(remote, upload->uid, error))
        return false;
    upload->state = UPLOAD_WITHDRAWN;
    string_replace(&upload->reason, NULL);
    return record(upload, error);
}
