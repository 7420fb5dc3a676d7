/* A fault's state and number, and the notices that tell the developer of a new state. */
#include "faults/life/life.h"

#include "monitor/home/notices.h"

enum {
    /* Most cases are confirmed within this time. One that then joins a fault uses up no number. */
    NUMBER_GRACE_MS = 1000,
};

/* A fault's state, as far as notices tell of it. */
typedef struct {
    FaultState state;
    bool is_hidden;
} Standing;

static Standing standing_of(const Fault *fault) {
    return (Standing){fault->state, fault_is_hidden(fault)};
}

/* Returns NULL if the new state is not worth a notice. */
static char *describe_change(const Fault *fault, Standing before) {
    if (fault_is_hidden(fault))
        return g_strdup(resolution_names[fault->resolution]);
    if (fault->state == STATE_FIXED)
        return fault->resolution == RESOLUTION_FIXED
                   ? g_strdup("fixed")
                   : g_strdup_printf("fixed (%s)", resolution_names[fault->resolution]);
    if (before.state == STATE_FIXED && fault->state != STATE_DISMISSED &&
        (before.is_hidden || fault->reason))
        return g_strdup(before.is_hidden ? "open again" : "not fixed after all");
    return fault->state == STATE_REGRESSED ? g_strdup("back") : NULL;
}

static void post_notice(int home, const Fault *fault, Standing before, const Project *project) {
    g_autofree char *what = describe_change(fault, before);
    bool has_patch = fault->state == STATE_FIXED && !fault_is_hidden(fault);
    g_autofree char *news =
        what ? g_strdup_printf("fault %" PRId64 " is %s: %s; see `afid %s %" PRId64 "`",
                               fault->number, what, fault->summary, has_patch ? "patch" : "show",
                               fault->number)
             : NULL;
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
            (!proof || proof_awaits_evidence(proof) || (proof_stands(proof) && !proof->isolation)))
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
    Standing before = standing_of(fault);
    if (fault->state != STATE_DISMISSED)
        apply_verdicts(store, fault, error);
    if (fault->state == STATE_FIXED)
        string_replace(&fault->reason, NULL);
    const Triple *triple = fault_triple(fault);
    if (fault->fixed_commit && (!triple || triple->fixed != fault->fixed_commit->build))
        g_clear_pointer(&fault->fixed_commit, fixed_commit_free);
    if (fault->state == STATE_FIXED && (before.state != STATE_FIXED || before.is_hidden))
        fix_commits_link(life, fault, error);
    fault->awaits_proof = states_unproven_triple(store, fault, error) != NULL;
    store_save_fault(store, fault, error);
    upload_queue_review(life, fault, error);
    if (fault->state == before.state && fault_is_hidden(fault) == before.is_hidden)
        return;
    if (fault->state == STATE_FIXED)
        give_number(store, fault, error);
    g_autoptr(Project) project = store_project(store, fault->project, error);
    if (!project)
        return;
    life_explain(fault, "it was %s, and is %s now", state_names[before.state],
                 state_names[fault->state]);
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
