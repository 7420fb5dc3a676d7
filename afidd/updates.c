/* Stores what a job has found, or the developer has said. */
#include "daemon.h"

#include "monitor/home/notices.h"

enum {
    MAX_NOTES = 1000
};

static bool has_triple(const Fault *fault, const Triple *wanted) {
    FOR_EACH (const Triple, triple, fault->triples)
        if (triple_is(triple, wanted))
            return true;
    return false;
}

/* Not being able to tell now takes nothing away from what was shown before. */
static void save_proof(Store *store, const Proof *found) {
    g_autoptr(Proof) proof = record_copy(&proof_schema, found);
    g_autoptr(Proof) known =
        store_proof(store, &(Triple){proof->case_id, proof->buggy, proof->fixed, RESOLUTION_NONE},
                    store_pending(store));
    if (known && known->status == PROOF_VERIFIED && proof->status == PROOF_UNVERIFIABLE)
        return;
    const Isolation *earlier = known ? known->isolation : NULL;
    const Isolation *later = proof->isolation;
    if (earlier && earlier->patch &&
        (!later || !later->patch ||
         (!later->complete && (earlier->complete || earlier->kept < later->kept)))) {
        isolation_free(proof->isolation);
        proof->isolation = g_steal_pointer(&known->isolation);
    }
    store_save_proof(store, proof, store_pending(store));
}

/* Verdicts have been taken back, so fewer triples than before is no reason for doubt. */
static void decide_afresh(Daemon *daemon, Fault *fault) {
    if (fault->state != STATE_DISMISSED)
        g_ptr_array_set_size(fault->triples, 0);
    states_decide(daemon, fault);
}

static void take_proof(Daemon *daemon, Fault *fault, const StoreUpdate *update) {
    Store *store = daemon->storage.store;
    const Proof *proof = update->proof;
    if (!proof || !has_triple(fault, update->basis)) {
        states_decide(daemon, fault);
        return;
    }
    FOR_EACH (const Verdict, verdict, update->verdicts)
        store_save_verdict(store, verdict, store_pending(store));
    save_proof(store, proof);
    if (proof->isolation)
        commits_link(daemon, fault);
    if (proof_ends_triple(proof))
        string_replace(&fault->reason,
                       g_strconcat("what looked like its fix is none: ", proof->reason, NULL));
    if (update->verdicts->len > 0)
        decide_afresh(daemon, fault);
    else
        states_decide(daemon, fault);
}

static bool reject(Daemon *daemon, Fault *fault, const Triple *triple, GError **error) {
    Store *store = daemon->storage.store;
    if (!has_triple(fault, triple))
        return FAIL(error, "the fault's fix has just changed; see `afid show`");
    g_autoptr(GPtrArray) verdicts = store_fault_verdicts(store, fault->id, store_pending(store));
    FOR_EACH (Verdict, verdict, verdicts)
        if (verdict->build > triple->buggy && verdict->result == RESULT_PASS && !verdict->stale) {
            verdict_discredit(verdict, "rejected");
            verdict->settled = true;
            store_save_verdict(store, verdict, store_pending(store));
        }
    g_ptr_array_add(fault->rejected, record_copy(&triple_schema, triple));
    string_replace(&fault->reason, g_strdup("its fix was rejected"));
    decide_afresh(daemon, fault);
    return true;
}

static bool take_minimized(Daemon *daemon, Fault *fault, const StoreUpdate *update,
                           GError **error) {
    Store *store = daemon->storage.store;
    const CaseRow *found = update->minimized;
    g_autoptr(CaseRow) origin =
        found && found->body ? store_case(store, found->origin, store_pending(store)) : NULL;
    if (!origin || origin->fault != fault->id || !case_check(found->body, error))
        return FAIL(error, "the case has just been dropped");
    g_autoptr(GPtrArray) cases = store_cases(store, fault->id, store_pending(store));
    FOR_EACH (const CaseRow, earlier, cases)
        if (earlier->origin)
            store_delete_case(store, earlier->id, store_pending(store));
    g_autoptr(CaseRow) row = record_copy(&case_row_schema, found);
    row->fault = fault->id;
    row->project = fault->project;
    row->status = CASE_CONFIRMED;
    row->key = case_key(row->body);
    row->size = case_size(row->body);
    row->seen_build = row->found_build;
    row->judged_build = origin->judged_build;
    row->steadiness = record_copy(&steadiness_schema, origin->steadiness);
    strings_add_all(row->places, origin->places);
    store_save_case(store, row, store_pending(store));
    FOR_EACH (Verdict, verdict, update->verdicts) {
        verdict->case_id = row->id;
        store_save_verdict(store, verdict, store_pending(store));
    }
    states_decide(daemon, fault);
    return true;
}

static void dismiss(Daemon *daemon, Fault *fault) {
    fault->state = STATE_DISMISSED;
    fault->obsolete = false;
    store_save_fault(daemon->storage.store, fault, store_pending(daemon->storage.store));
    uploads_review(daemon, fault);
}

static void update_fault(Daemon *daemon, Fault *fault, const StoreUpdate *update, GError **error) {
    Store *store = daemon->storage.store;
    switch (update->kind) {
    case UPDATE_PROOF:
        take_proof(daemon, fault, update);
        return;
    case UPDATE_INTRODUCED:
        string_replace(&fault->introduced, g_strdup(update->text));
        store_save_fault(store, fault, store_pending(store));
        return;
    case UPDATE_MINIMIZED:
        take_minimized(daemon, fault, update, error);
        return;
    case UPDATE_RANKING:
        ranking_free(fault->ranking);
        fault->ranking = record_copy(&ranking_schema, update->ranking);
        store_save_fault(store, fault, store_pending(store));
        return;
    case UPDATE_NOTE:
        if (fault->notes->len >= MAX_NOTES)
            error_set(error, AFID_ERROR_FAILED, 0, "a fault can have at most %d notes", MAX_NOTES);
        g_ptr_array_add(fault->notes, g_strdup(update->text ? update->text : ""));
        store_save_fault(store, fault, store_pending(store));
        return;
    case UPDATE_REJECT:
        reject(daemon, fault, update->basis, error);
        break;
    case UPDATE_DISMISS:
        dismiss(daemon, fault);
        break;
    case UPDATE_FORGET:
        dismiss(daemon, fault);
        forget_fault(daemon, fault);
        break;
    default:
        return;
    }
    /* The developer knows. */
    notices_withdraw(daemon->storage.home, fault->id);
}

static bool amend_rows(Daemon *daemon, const StoreUpdate *update, GError **error) {
    Store *store = daemon->storage.store;
    store_begin(store, store_pending(store));
    g_autoptr(Fault) fault = store_fault(store, update->fault, store_pending(store));
    if (update->upload)
        uploads_take(daemon, update->upload);
    else if (fault)
        update_fault(daemon, fault, update, error);
    else if (update->kind != UPDATE_FORGET && store_check(store, error))
        error_set(error, AFID_ERROR_DAMAGED, 0, "that fault is no longer there");
    return daemon_commit_with_blobs(daemon, error);
}

bool store_update_apply(Daemon *daemon, const StoreUpdate *update, GError **error) {
    const char *folder = update->text ? update->text : "";
    daemon->space.has_changed = true;
    if (update->kind == UPDATE_MOVE)
        return moves_follow(daemon, folder, error);
    if (update->kind != UPDATE_FORGET && update->kind != UPDATE_FORGET_PROJECT)
        return amend_rows(daemon, update, error);
    /* They have copies of what is to go. */
    scheduler_stop(daemon);
    prover_stop(daemon);
    if (update->kind == UPDATE_FORGET ? amend_rows(daemon, update, error)
                                      : forget_project(daemon, folder, error))
        space_erase(daemon, error);
    daemon->places_changed = true;
    return !*error;
}
