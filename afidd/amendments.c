/* Stores what an inquiry has found, or the developer has said. */
#include "daemon.h"

#include "notices.h"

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
        store_proof(store, &(Triple){proof->test, proof->buggy, proof->fixed, RESOLUTION_NONE});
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
    store_save_proof(store, proof);
}

/* Verdicts have been taken back, so fewer triples than before is no reason for doubt. */
static void decide_afresh(Daemon *daemon, Fault *fault) {
    if (fault->state != STATE_DISMISSED)
        g_ptr_array_set_size(fault->triples, 0);
    states_decide(daemon, fault);
}

static void take_proof(Daemon *daemon, Fault *fault, const Amendment *amendment) {
    Store *store = daemon->court.store;
    const Proof *proof = amendment->proof;
    if (!proof || !has_triple(fault, amendment->basis)) {
        states_decide(daemon, fault);
        return;
    }
    FOR_EACH (const Verdict, verdict, amendment->verdicts)
        store_save_verdict(store, verdict);
    save_proof(store, proof);
    if (proof->isolation)
        commits_link(daemon, fault);
    if (proof_ends_triple(proof))
        string_replace(&fault->reason,
                       g_strconcat("what looked like its fix is none: ", proof->reason, NULL));
    if (amendment->verdicts->len > 0)
        decide_afresh(daemon, fault);
    else
        states_decide(daemon, fault);
}

static bool reject(Daemon *daemon, Fault *fault, const Triple *triple, GError **error) {
    Store *store = daemon->court.store;
    if (!has_triple(fault, triple))
        return FAIL(error, "the fault's fix has just changed; see `afid show`");
    g_autoptr(GPtrArray) verdicts = store_fault_verdicts(store, fault->id);
    FOR_EACH (Verdict, verdict, verdicts)
        if (verdict->build > triple->buggy && verdict->result == RESULT_PASS && !verdict->stale) {
            verdict_discredit(verdict, "rejected");
            verdict->settled = true;
            store_save_verdict(store, verdict);
        }
    g_ptr_array_add(fault->rejected, record_copy(&triple_schema, triple));
    string_replace(&fault->reason, g_strdup("its fix was rejected"));
    decide_afresh(daemon, fault);
    return true;
}

static bool take_minimized(Daemon *daemon, Fault *fault, const Amendment *amendment,
                           GError **error) {
    Store *store = daemon->court.store;
    const CaseRow *found = amendment->minimized;
    g_autoptr(CaseRow) origin = found && found->body ? store_case(store, found->origin) : NULL;
    if (!origin || origin->fault != fault->id || !case_check(found->body, error))
        return FAIL(error, "the case has just been dropped");
    g_autoptr(GPtrArray) cases = store_cases(store, fault->id);
    FOR_EACH (const CaseRow, earlier, cases)
        if (earlier->origin)
            store_delete_case(store, earlier->id);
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
    store_save_case(store, row);
    FOR_EACH (Verdict, verdict, amendment->verdicts) {
        verdict->test = row->id;
        store_save_verdict(store, verdict);
    }
    states_decide(daemon, fault);
    return true;
}

static void dismiss(Daemon *daemon, Fault *fault) {
    fault->state = STATE_DISMISSED;
    fault->obsolete = false;
    store_save_fault(daemon->court.store, fault);
    uploads_review(daemon, fault);
}

static void amend(Daemon *daemon, Fault *fault, const Amendment *amendment, GError **error) {
    Store *store = daemon->court.store;
    switch (amendment->kind) {
    case AMEND_PROOF:
        take_proof(daemon, fault, amendment);
        return;
    case AMEND_INTRODUCED:
        string_replace(&fault->introduced, g_strdup(amendment->text));
        store_save_fault(store, fault);
        return;
    case AMEND_MINIMIZED:
        take_minimized(daemon, fault, amendment, error);
        return;
    case AMEND_RANKING:
        ranking_free(fault->ranking);
        fault->ranking = record_copy(&ranking_schema, amendment->ranking);
        store_save_fault(store, fault);
        return;
    case AMEND_NOTE:
        if (fault->notes->len >= MAX_NOTES)
            error_set(error, AFID_ERROR_FAILED, 0, "a fault can have at most %d notes", MAX_NOTES);
        g_ptr_array_add(fault->notes, g_strdup(amendment->text ? amendment->text : ""));
        store_save_fault(store, fault);
        return;
    case AMEND_REJECT:
        reject(daemon, fault, amendment->basis, error);
        break;
    case AMEND_DISMISS:
        dismiss(daemon, fault);
        break;
    case AMEND_FORGET:
        dismiss(daemon, fault);
        forget_fault(daemon, fault);
        break;
    default:
        return;
    }
    /* The developer knows. */
    notices_withdraw(daemon->court.home, fault->id);
}

static bool amend_rows(Daemon *daemon, const Amendment *amendment, GError **error) {
    Store *store = daemon->court.store;
    store_begin(store);
    g_autoptr(Fault) fault = store_fault(store, amendment->fault);
    if (amendment->upload)
        uploads_take(daemon, amendment->upload);
    else if (fault)
        amend(daemon, fault, amendment, error);
    else if (amendment->kind != AMEND_FORGET && store_check(store, error))
        error_set(error, AFID_ERROR_DAMAGED, 0, "that fault is no longer there");
    return daemon_commit_with_blobs(daemon, error);
}

bool amendment_apply(Daemon *daemon, const Amendment *amendment, GError **error) {
    const char *folder = amendment->text ? amendment->text : "";
    daemon->space.has_changed = true;
    if (amendment->kind == AMEND_MOVE)
        return moves_follow(daemon, folder, error);
    if (amendment->kind != AMEND_FORGET && amendment->kind != AMEND_FORGET_PROJECT)
        return amend_rows(daemon, amendment, error);
    /* They have copies of what is to go. */
    scheduler_stop(daemon);
    prover_stop(daemon);
    if (amendment->kind == AMEND_FORGET ? amend_rows(daemon, amendment, error)
                                        : forget_project(daemon, folder, error))
        space_erase(daemon, error);
    daemon->places_changed = true;
    return !*error;
}
