/* A fault's state and number, and the notices that tell the developer of a new state. */
#include "faults/life/life.h"

#include "monitor/home/notices.h"

enum {
    /* Most cases are confirmed within this time. One that then joins a fault uses up no number. */
    NUMBER_GRACE_MS = 1000,
};

/* Returns NULL if the new state is not worth a notice. */
static char *describe_change(const Fault *fault, FaultState before) {
    const Triple *triple = fault_triple(fault);
    g_autofree char *how =
        fault->state == STATE_FIXED && triple && triple->resolution != RESOLUTION_FIXED
            ? g_strdup_printf("fixed (%s)", resolution_names[triple->resolution])
            : NULL;
    bool is_refuted = before == STATE_FIXED && fault->reason && fault->state != STATE_DISMISSED;
    const char *what = fault->state == STATE_FIXED       ? (how ? how : "fixed")
                       : is_refuted                      ? "not fixed after all"
                       : fault->state == STATE_REGRESSED ? "back"
                                                         : NULL;
    return what ? g_strdup_printf("fault %" PRId64 " is %s: %s; see `afid %s %" PRId64 "`",
                                  fault->number, what, fault->summary,
                                  fault->state == STATE_FIXED ? "patch" : "show", fault->number)
                : NULL;
}

static void post_notice(int home, const Fault *fault, FaultState before, const Project *project) {
    g_autofree char *news = describe_change(fault, before);
    if (!news) {
        notices_withdraw(home, fault->id);
        return;
    }
    g_autofree char *inside = text_printable(news);
    g_autofree char *root = text_printable(project->root);
    g_autofree char *elsewhere = g_strdup_printf("%s in %s", inside, root);
    notices_post(home, fault->id, project->root, inside, elsewhere);
}

static void give_number(Store *store, Fault *fault, GError **error) {
    g_autoptr(Project) project = fault->number ? NULL : store_project(store, fault->project, error);
    if (!project)
        return;
    fault->number = ++project->faults;
    store_save_project(store, project, error);
    store_save_fault(store, fault, error);
}

bool states_give_numbers(FaultLife *life, int64_t now, GError **error) {
    g_autoptr(GPtrArray) faults = store_unnumbered_faults(life->storage.store, error);
    FOR_EACH (Fault, fault, faults) {
        int64_t age = now - MAX(fault->last_seen, life->last_arrival);
        if (fault->state == STATE_PENDING && age >= 0 && age < NUMBER_GRACE_MS * NS_PER_MS)
            return true;
        give_number(life->storage.store, fault, error);
    }
    return false;
}

const Triple *states_unproven_triple(Store *store, const Fault *fault, GError **error) {
    for (guint i = fault->triples->len; i-- > 0;) {
        const Triple *triple = fault->triples->pdata[i];
        g_autoptr(Proof) proof = store_proof(store, triple, error);
        if (!*error && resolution_is_fix(triple->resolution) &&
            (!proof || (proof->status == PROOF_VERIFIED && !proof->isolation)))
            return triple;
    }
    return NULL;
}

static void copy_best_steadiness(Fault *fault, const GPtrArray *cases) {
    const Steadiness *best = NULL;
    FOR_EACH (const CaseRow, row, cases)
        if (row->steadiness &&
            (!best || steadiness_streak(row->steadiness) < steadiness_streak(best)))
            best = row->steadiness;
    steadiness_free(fault->steadiness);
    fault->steadiness = record_copy(&steadiness_schema, best);
}

static void apply_verdicts(Store *store, Fault *fault, GError **error) {
    g_autoptr(GPtrArray) cases = store_case_heads(store, fault->id, error);
    int64_t horizon = INT64_MAX; /* the last build on which all cases have been replayed */
    FOR_EACH (const CaseRow, row, cases) {
        int64_t next = store_next_build(store, row->id, error);
        horizon = next ? MIN(horizon, next - 1) : horizon;
    }
    copy_best_steadiness(fault, cases);
    g_autoptr(GPtrArray) verdicts = store_fault_results(store, fault->id, error);
    fault->failing_build = 0;
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->result == RESULT_FAIL && !verdict->stale)
            fault->failing_build = verdict->build;
    g_autoptr(GPtrArray) triples = g_ptr_array_new_with_free_func((GDestroyNotify)triple_free);
    FaultState state = verdict_decide(verdicts, horizon, triples);
    /* A new case that has builds to catch up on moves the horizon back. That must not undo a fix
     * that is known already. */
    if (horizon != INT64_MAX && triples->len < fault->triples->len && fault->state != STATE_PENDING)
        return;
    fault->state =
        state == STATE_OPEN && steadiness_is_flaky(fault->steadiness) ? STATE_FLAKY : state;
    g_ptr_array_set_size(fault->triples, 0);
    g_ptr_array_extend_and_steal(fault->triples, g_steal_pointer(&triples));
}

void states_decide(FaultLife *life, Fault *fault, GError **error) {
    Store *store = life->storage.store;
    FaultState before = fault->state;
    if (fault->state != STATE_DISMISSED)
        apply_verdicts(store, fault, error);
    if (fault->state == STATE_FIXED)
        string_replace(&fault->reason, NULL);
    const Triple *triple = fault_triple(fault);
    if (fault->fixed_commit && (!triple || triple->fixed != fault->fixed_commit->build))
        g_clear_pointer(&fault->fixed_commit, fixed_commit_free);
    if (fault->state == STATE_FIXED && before != STATE_FIXED)
        fix_commits_link(life, fault, error);
    fault->awaits_proof = states_unproven_triple(store, fault, error) != NULL;
    store_save_fault(store, fault, error);
    upload_queue_review(life, fault, error);
    if (fault->state == before)
        return;
    if (fault->state == STATE_FIXED)
        give_number(store, fault, error);
    g_autoptr(Project) project = store_project(store, fault->project, error);
    if (!project)
        return;
    life_explain(fault, "it was %s, and is %s now", state_names[before], state_names[fault->state]);
    post_notice(life->storage.home, fault, before, project);
}

void states_revive(FaultLife *life, Fault *fault, int64_t case_id, GError **error) {
    g_autoptr(GPtrArray) cases = store_case_heads(life->storage.store, fault->id, error);
    FOR_EACH (const CaseRow, row, cases)
        if (row->id != case_id && !fault_has_triple_of(fault, row->id))
            store_delete_case(life->storage.store, row->id, error);
    fault->state = STATE_PENDING;
    fault->obsolete = false;
    life->has_unwatched_code = true;
    string_replace(&fault->reason, NULL);
    states_decide(life, fault, error);
}
