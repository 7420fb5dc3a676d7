/* A fault's state and number, and the notices that tell of them. */
#include "daemon.h"

#include "monitor/home/notices.h"
#include "util/text.h"

#include <inttypes.h>

enum {
    /* Most cases are confirmed at once, and those that join a fault should use up no number. */
    NUMBER_GRACE_MS = 1000,
};

/* NULL if the change is no news. */
static char *news_of(const Fault *fault, FaultState before) {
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

static void post_notice(const Daemon *daemon, const Fault *fault, FaultState before,
                        const Project *project) {
    g_autofree char *news = news_of(fault, before);
    if (!news) {
        notices_withdraw(daemon->storage.home, fault->id);
        return;
    }
    g_autofree char *inside = text_printable(news);
    g_autofree char *root = text_printable(project->root);
    g_autofree char *elsewhere = g_strdup_printf("%s in %s", inside, root);
    notices_post(daemon->storage.home, fault->id, project->root, inside, elsewhere);
}

static void give_number(Store *store, Fault *fault) {
    g_autoptr(Project) project =
        fault->number ? NULL : store_project(store, fault->project, store_pending(store));
    if (!project)
        return;
    fault->number = ++project->faults;
    store_save_project(store, project, store_pending(store));
    store_save_fault(store, fault, store_pending(store));
}

bool states_give_numbers(Daemon *daemon) {
    g_autoptr(GPtrArray) faults =
        store_unnumbered_faults(daemon->storage.store, store_pending(daemon->storage.store));
    FOR_EACH (Fault, fault, faults) {
        int64_t age = clock_now(CLOCK_REALTIME) - MAX(fault->last_seen, daemon->last_ingest);
        if (fault->state == STATE_PENDING && age >= 0 && age < NUMBER_GRACE_MS * NS_PER_MS)
            return true;
        give_number(daemon->storage.store, fault);
    }
    return false;
}

static void take_steadiest(Fault *fault, const GPtrArray *cases) {
    const Steadiness *best = NULL;
    FOR_EACH (const CaseRow, row, cases)
        if (row->steadiness &&
            (!best || steadiness_streak(row->steadiness) < steadiness_streak(best)))
            best = row->steadiness;
    steadiness_free(fault->steadiness);
    fault->steadiness = record_copy(&steadiness_schema, best);
}

static void weigh_verdicts(Store *store, Fault *fault) {
    g_autoptr(GPtrArray) cases = store_cases(store, fault->id, store_pending(store));
    int64_t horizon = INT64_MAX;
    FOR_EACH (const CaseRow, row, cases) {
        int64_t next = store_next_build(store, row->id, store_pending(store));
        horizon = next ? MIN(horizon, next - 1) : horizon;
    }
    take_steadiest(fault, cases);
    g_autoptr(GPtrArray) verdicts = store_fault_verdicts(store, fault->id, store_pending(store));
    fault->failing_build = 0;
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->result == RESULT_FAIL && !verdict->stale)
            fault->failing_build = verdict->build;
    g_autoptr(GPtrArray) triples = g_ptr_array_new_with_free_func((GDestroyNotify)triple_free);
    FaultState state = verdict_decide(verdicts, horizon, triples);
    /* A new case that is behind the others holds the horizon back, which undoes nothing. */
    if (horizon != INT64_MAX && triples->len < fault->triples->len && fault->state != STATE_PENDING)
        return;
    fault->state =
        state == STATE_OPEN && steadiness_is_flaky(fault->steadiness) ? STATE_FLAKY : state;
    g_ptr_array_set_size(fault->triples, 0);
    g_ptr_array_extend_and_steal(fault->triples, g_steal_pointer(&triples));
}

void states_decide(Daemon *daemon, Fault *fault) {
    Store *store = daemon->storage.store;
    FaultState before = fault->state;
    if (fault->state != STATE_DISMISSED)
        weigh_verdicts(store, fault);
    if (fault->state == STATE_FIXED)
        string_replace(&fault->reason, NULL);
    const Triple *triple = fault_triple(fault);
    if (fault->fixed_commit && (!triple || triple->fixed != fault->fixed_commit->build))
        g_clear_pointer(&fault->fixed_commit, fixed_commit_free);
    if (fault->state == STATE_FIXED && before != STATE_FIXED)
        commits_link(daemon, fault);
    fault->awaits_proof = prover_next_triple(store, fault) != NULL;
    store_save_fault(store, fault, store_pending(store));
    uploads_review(daemon, fault);
    g_autoptr(Project) project = store_project(store, fault->project, store_pending(store));
    if (fault->state == before || !project)
        return;
    if (fault->state == STATE_FIXED)
        give_number(store, fault);
    post_notice(daemon, fault, before, project);
}

void states_revive(Daemon *daemon, Fault *fault, int64_t case_id) {
    g_autoptr(GPtrArray) cases =
        store_cases(daemon->storage.store, fault->id, store_pending(daemon->storage.store));
    FOR_EACH (const CaseRow, row, cases)
        if (row->id != case_id && !fault_has_triple_of(fault, row->id))
            store_delete_case(daemon->storage.store, row->id, store_pending(daemon->storage.store));
    fault->state = STATE_PENDING;
    fault->obsolete = false;
    daemon->code_changed = true;
    string_replace(&fault->reason, NULL);
    states_decide(daemon, fault);
}
