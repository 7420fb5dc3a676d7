/* Applies a StoreUpdate: what a job has found out about a fault, or the developer has decided. */
#include "faults/life/life.h"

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

/* An attempt that could tell less than an earlier one does not replace it. That goes for the proof
 * as a whole, and for its isolated patch. */
static void save_proof(Store *store, const Proof *found, GError **error) {
    g_autoptr(Proof) proof = record_copy(&proof_schema, found);
    g_autoptr(Proof) known = store_proof(
        store, &(Triple){proof->case_id, proof->buggy, proof->fixed, RESOLUTION_NONE}, error);
    if (known && known->status == PROOF_VERIFIED && proof->status == PROOF_UNVERIFIABLE)
        return;
    /* A patch that was isolated without evidence may be half of the fix. */
    const Isolation *earlier =
        known && !(proof_awaits_evidence(known) && proof->evidence) ? known->isolation : NULL;
    const Isolation *later = proof->isolation;
    if (earlier && earlier->patch &&
        (!later || !later->patch ||
         (!later->complete && (earlier->complete || earlier->kept < later->kept)))) {
        isolation_free(proof->isolation);
        proof->isolation = g_steal_pointer(&known->isolation);
    }
    store_save_proof(store, proof, error);
}

/* For use after verdicts were changed. states_decide alone would keep the triples that it knows. */
static void decide_afresh(FaultLife *life, Fault *fault, GError **error) {
    if (fault->state != STATE_DISMISSED)
        g_ptr_array_set_size(fault->triples, 0);
    states_decide(life, fault, error);
}

static void add_proof(FaultLife *life, Fault *fault, const StoreUpdate *update, GError **error) {
    const Proof *proof = update->proof;
    /* If a test has failed meanwhile, the work is done again. */
    g_autoptr(GPtrArray) failing =
        proof && proof->status == PROOF_VERIFIED
            ? failing_tests_on_fix(life->storage.store, update->basis, error)
            : NULL;
    if (!proof || !has_triple(fault, update->basis) ||
        (failing && failing->len > update->later_failures)) {
        states_decide(life, fault, error);
        return;
    }
    if (proof->status == PROOF_VERIFIED)
        life_explain(fault, "its fix is %s", proof->isolation ? "isolated" : "verified");
    else
        life_explain(fault, "its fix is not verified: %s", proof->reason);
    FOR_EACH (const Verdict, verdict, update->verdicts)
        store_save_verdict(life->storage.store, verdict, error);
    save_proof(life->storage.store, proof, error);
    if (proof->isolation)
        fix_commits_link(life, fault, error);
    if (proof_ends_triple(proof))
        string_replace(&fault->reason,
                       g_strconcat("what looked like its fix is none: ", proof->reason, NULL));
    if (update->verdicts->len > 0)
        decide_afresh(life, fault, error);
    else
        states_decide(life, fault, error);
}

static void add_decisions(FaultLife *life, const GPtrArray *verdicts, GError **error) {
    Store *store = life->storage.store;
    FOR_EACH (const Verdict, verdict, verdicts) {
        g_autoptr(Verdict) known = store_verdict_on(store, verdict->case_id, verdict->build, error);
        g_autoptr(Fault) fault = known && known->resolution == RESOLUTION_UNDECIDED
                                     ? store_fault_of_case(store, verdict->case_id, error)
                                     : NULL;
        if (!fault)
            continue;
        life_explain(fault, "build %" PRId64 " has been rebuilt to decide its pass, which is %s",
                     verdict->build, resolution_names[verdict->resolution]);
        store_save_verdict(store, verdict, error);
        if (verdict_is_refuted(verdict))
            string_replace(&fault->reason, g_strconcat("its last pass is ", verdict->detail, NULL));
        states_decide(life, fault, error);
    }
}

static bool reject(FaultLife *life, Fault *fault, const Triple *triple, GError **error) {
    if (!has_triple(fault, triple))
        return FAIL(error, "the fault's fix has just changed; see `afid show`");
    g_autoptr(GPtrArray) verdicts = store_fault_verdicts(life->storage.store, fault->id, error);
    FOR_EACH (Verdict, verdict, verdicts)
        if (verdict->build > triple->buggy && verdict->result == RESULT_PASS && !verdict->stale) {
            verdict_discredit(verdict, VERDICT_REJECTED);
            verdict->settled = true;
            store_save_verdict(life->storage.store, verdict, error);
        }
    g_ptr_array_add(fault->rejected, record_copy(&triple_schema, triple));
    string_replace(&fault->reason, g_strdup("its fix was rejected"));
    decide_afresh(life, fault, error);
    return !*error;
}

/* Makes a fix of the newest build on which a case has ceased to fail. */
static void credit_newest_build(FaultLife *life, Fault *fault, GError **error) {
    g_autoptr(GPtrArray) verdicts = store_fault_verdicts(life->storage.store, fault->id, error);
    int64_t newest = 0;
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->build > fault->failing_build && verdict_may_be_accepted(verdict))
            newest = verdict->build;
    FOR_EACH (Verdict, verdict, verdicts)
        if (verdict->build == newest && verdict_may_be_accepted(verdict)) {
            verdict->result = RESULT_PASS;
            verdict->resolution = RESOLUTION_FIXED;
            verdict->settled = true;
            string_replace(&verdict->detail, g_strdup("accepted"));
            store_save_verdict(life->storage.store, verdict, error);
        }
    decide_afresh(life, fault, error);
}

static void accept_fix(FaultLife *life, Fault *fault, GError **error) {
    Store *store = life->storage.store;
    if (fault->state != STATE_FIXED || !resolution_is_fix(fault->resolution))
        credit_newest_build(life, fault, error);
    if (fault->state != STATE_FIXED || !resolution_is_fix(fault->resolution)) {
        error_set(error, AFID_ERROR_FAILED, 0,
                  "fault %" PRId64
                  " cannot be accepted: one of its cases still fails, or it was reverted",
                  fault->number);
        return;
    }
    const Triple *triple = fault_triple(fault);
    g_autoptr(Proof) known = store_proof(store, triple, error);
    g_autoptr(Proof) proof = known ? g_steal_pointer(&known) : proof_new();
    if (proof->status != PROOF_VERIFIED || !proof->case_id)
        proof->status = PROOF_ACCEPTED;
    proof->case_id = triple->case_id;
    proof->buggy = triple->buggy;
    proof->fixed = triple->fixed;
    store_save_proof(store, proof, error);
    states_decide(life, fault, error);
}

/* A fault has at most one minimized case, so this replaces any earlier one. */
static bool add_minimized(FaultLife *life, Fault *fault, const StoreUpdate *update,
                          GError **error) {
    Store *store = life->storage.store;
    const CaseRow *found = update->minimized;
    g_autoptr(CaseRow) origin =
        found && found->body ? store_case(store, found->origin, error) : NULL;
    if (!origin || origin->fault != fault->id || !case_check(found->body, error))
        return FAIL(error, "the case has just been dropped");
    g_autoptr(GPtrArray) cases = store_cases(store, fault->id, error);
    FOR_EACH (const CaseRow, earlier, cases)
        if (earlier->origin)
            store_delete_case(store, earlier->id, error);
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
    store_save_case(store, row, error);
    FOR_EACH (Verdict, verdict, update->verdicts) {
        verdict->case_id = row->id;
        store_save_verdict(store, verdict, error);
    }
    states_decide(life, fault, error);
    return !*error;
}

static void dismiss(FaultLife *life, Fault *fault, GError **error) {
    fault->state = STATE_DISMISSED;
    fault->obsolete = false;
    store_save_fault(life->storage.store, fault, error);
    upload_queue_review(life, fault, error);
}

static void update_fault(FaultLife *life, Fault *fault, const StoreUpdate *update, GError **error) {
    Store *store = life->storage.store;
    switch (update->kind) {
    case UPDATE_PROOF:
    case UPDATE_DECISION:
        add_proof(life, fault, update, error);
        return;
    case UPDATE_INTRODUCED:
        string_replace(&fault->introduced, g_strdup(update->text));
        store_save_fault(store, fault, error);
        return;
    case UPDATE_MINIMIZED:
        add_minimized(life, fault, update, error);
        return;
    case UPDATE_RANKING:
        ranking_free(fault->ranking);
        fault->ranking = record_copy(&ranking_schema, update->ranking);
        store_save_fault(store, fault, error);
        return;
    case UPDATE_NOTE:
        if (fault->notes->len >= MAX_NOTES)
            error_set(error, AFID_ERROR_FAILED, 0, "a fault can have at most %d notes", MAX_NOTES);
        g_ptr_array_add(fault->notes, g_strdup(update->text ? update->text : ""));
        store_save_fault(store, fault, error);
        return;
    case UPDATE_REJECT:
        reject(life, fault, update->basis, error);
        break;
    case UPDATE_ACCEPT:
        accept_fix(life, fault, error);
        break;
    case UPDATE_DISMISS:
        dismiss(life, fault, error);
        break;
    case UPDATE_FORGET:
        dismiss(life, fault, error);
        forget_fault(life, fault, error);
        break;
    default:
        return;
    }
    /* The developer made this change, and needs no notice of it or of the state before. */
    if (!*error)
        notices_withdraw(life->storage.home, fault->id);
}

bool updates_apply(FaultLife *life, const StoreUpdate *update, GError **error) {
    const char *folder = update->text ? update->text : "";
    if (update->kind == UPDATE_MOVE)
        return moves_follow(life, folder, error);
    if (update->kind == UPDATE_FORGET_PROJECT)
        return forget_project(life, folder, error);
    life_begin(life, error);
    if (update->kind == UPDATE_DECISION)
        add_decisions(life, update->verdicts, error);
    g_autoptr(Fault) fault = store_fault(life->storage.store, update->fault, error);
    if (update->kind == UPDATE_MINED)
        mined_add(life, folder, update->mined, error);
    else if (update->upload)
        upload_queue_update(life, update->upload, error);
    else if (fault)
        update_fault(life, fault, update, error);
    else if (update->kind != UPDATE_FORGET && update->kind != UPDATE_DECISION)
        error_set(error, AFID_ERROR_GONE, 0, "that fault is no longer there");
    return life_commit_with_blobs(life, error);
}
