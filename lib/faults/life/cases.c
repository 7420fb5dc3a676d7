/* Cases arrive, are confirmed, join a fault by their signature, and get verdicts. */
#include "faults/life/life.h"

#include "lang/lang.h"

enum {
    MAX_CASES = 5, /* of one fault, not counting minimized ones */
};

static bool is_or_has_minimized(const GPtrArray *cases, const CaseRow *row) {
    FOR_EACH (const CaseRow, other, cases)
        if (other->origin == row->id)
            return true;
    return row->origin != 0;
}

/* Deletes the largest cases beyond MAX_CASES. The case `evidence` stays in any event, because it
 * alone shows that a fixed fault is back. */
static void keep_smallest(Store *store, const Fault *fault, int64_t evidence, GError **error) {
    g_autoptr(GPtrArray) cases = store_case_heads(store, fault->id, error);
    guint count = 0;
    FOR_EACH (const CaseRow, row, cases)
        count += !row->origin && row->status != CASE_RETIRED;
    for (guint i = cases->len; i-- > 0 && count > MAX_CASES;) {
        const CaseRow *row = cases->pdata[i];
        if (row->id != evidence && row->status != CASE_RETIRED &&
            !fault_has_triple_of(fault, row->id) && !is_or_has_minimized(cases, row)) {
            life_explain(fault, "case %" PRId64 " is dropped, as only the %d smallest are kept",
                         row->id, MAX_CASES);
            store_delete_case(store, row->id, error);
            count--;
        }
    }
}

/* Moves a case from `own`, the fault that it has had to itself, to the fault with that signature if
 * there is one. Takes `own` and `signature`, and returns the fault that the case is in now. If that
 * fault has a case with the same inputs, `row` takes its place. */
static Fault *join(Store *store, CaseRow *row, Fault *own, char *signature, GError **error) {
    Fault *fault = store_fault_with_signature(store, row->project, signature, error);
    string_replace(&own->signature, signature);
    if (!fault)
        return own;
    life_explain(fault, "case %" PRId64 " joins it, as it has the same signature", row->id);
    g_autoptr(GPtrArray) cases = store_case_heads(store, fault->id, error);
    FOR_EACH (const CaseRow, same, cases)
        if (g_strcmp0(same->key, row->key) == 0 && same->id != row->id) {
            store_delete_case(store, row->id, error);
            row->id = same->id;
            /* Two failures may be confirmed in either order. The case goes on from the earlier
             * one, so that the builds between them are replayed. */
            if (row->found_build >= same->found_build) {
                row->found_build = same->found_build;
                row->judged_build = same->judged_build;
            }
            FOR_EACH (const char, place, same->places)
                strings_add_once(row->places, place);
        }
    row->fault = fault->id;
    /* The order in which replays end must not decide the number. But once a fault has had a fix,
     * notices, exports and uploads may name it, so its number stays. */
    if (own->number && (!fault->number || own->number < fault->number) && fault->triples->len == 0)
        fault->number = own->number;
    strings_add_all(fault->notes, own->notes);
    strings_add_missing(fault->failure->tests, own->failure->tests);
    fault->occurrences += own->occurrences;
    fault->first_seen = MIN(fault->first_seen, own->first_seen);
    fault->last_seen = MAX(fault->last_seen, own->last_seen);
    if (own->first_seen == fault->first_seen)
        fault->found_build = own->found_build;
    store_delete_fault(store, own->id, error);
    fault_free(own);
    return fault;
}

static char *signature_of(const Failure *failure, const Case *test_case) {
    return failure_signature(failure, case_program(test_case), test_case->argv);
}

/* Takes `own`. */
static void drop(Store *store, const CaseRow *row, Fault *own, const char *reason, GError **error) {
    life_explain(own, "case %" PRId64 " was only a possible fault, and is dropped: %s", row->id,
                 reason);
    store_delete_case(store, row->id, error);
    store_delete_fault(store, own->id, error);
    fault_free(own);
}

/* Whether the case stands for a failing run that the developer has seen, and that no other case
 * lists. A whole command does not if one of its programs is listed already. */
static bool is_only_record(Store *store, const CaseRow *row, GError **error) {
    if (!row->tentative)
        return true;
    if (!row->run || case_awaits_report(row->body))
        return false;
    g_autoptr(GPtrArray) cases = store_cases_of_run(store, row->run, error);
    FOR_EACH (const CaseRow, other, cases)
        if (other->status == CASE_UNREPRODUCED && row->body->failure->kind != KIND_HANG)
            return false;
    return true;
}

/* Takes `own`. Unreproduced cases join each other if both their symptom and the reason agree. */
static void mark_unconfirmed(Store *store, CaseRow *row, Fault *own, const char *reason,
                             GError **error) {
    if (!is_only_record(store, row, error)) {
        drop(store, row, own, reason, error);
        return;
    }
    life_explain(own, "case %" PRId64 " is unreproduced: %s", row->id, reason);
    g_autofree char *symptom = signature_of(row->body->failure, row->body);
    own->state = STATE_UNREPRODUCED;
    own->reason = g_strdup(reason);
    g_autoptr(Fault) fault = join(
        store, row, own, g_strconcat(SIGNATURE_UNREPRODUCED, symptom, "\n", reason, NULL), error);
    row->status = CASE_UNREPRODUCED;
    string_replace(&row->body->printed, NULL);
    store_save_case(store, row, error);
    store_save_fault(store, fault, error);
    keep_smallest(store, fault, 0, error);
}

Fault *cases_pending_fault(const CaseRow *row, int64_t time) {
    Fault *fault = fault_new();
    fault->project = row->project;
    fault->failure = record_copy(&failure_schema, row->body->failure);
    fault->program = g_strdup(case_program(row->body));
    fault->first_seen = fault->last_seen = time;
    fault->found_build = row->found_build;
    return fault;
}

void cases_add(FaultLife *life, CaseRow *row, int64_t time, GError **error) {
    Store *store = life->storage.store;
    life->last_arrival = clock_now(CLOCK_REALTIME);
    life->reviewed_pass =
        0; /* a fault's reason may tell of a pass that is no longer the last run */
    if (row->status == CASE_RESERVE) {
        row->fault = -1;
        store_save_case(store, row, error);
        return;
    }
    g_autoptr(CaseRow) same = store_case_of_run_key(store, row->project, row->run_key, error);
    g_autoptr(Fault) fault = same ? store_fault(store, same->fault, error) : NULL;
    if (!fault)
        fault = cases_pending_fault(row, time);
    fault->occurrences++;
    fault->last_seen = time;
    store_save_fault(store, fault, error);
    store_end_backoff(store, fault->id, error);
    if (same) {
        life_explain(fault, "a run repeats case %" PRId64 ", and is only counted", same->id);
        if (fault->obsolete)
            states_revive(life, fault, same->id, error);
        return;
    }
    row->fault = fault->id;
    g_autofree char *command = case_command_key(row->body);
    row->follows = store_newest_suite(store, row->project, command, error);
    if (row->follows)
        store_end_backoff(store, -row->follows, error);
    store_save_case(store, row, error);
    life_explain(fault, "case %" PRId64 " has arrived", row->id);
    if (row->body->refusal)
        mark_unconfirmed(store, row, g_steal_pointer(&fault), row->body->refusal, error);
}

/* `dropped` is how many cases of the run have just been deleted. A run with no case at all besides
 * the reserve has only repeated known ones. */
static void settle_reserve(FaultLife *life, const char *run, guint dropped, int64_t time,
                           GError **error) {
    g_autoptr(GPtrArray) cases = store_cases_of_run(life->storage.store, run, error);
    CaseRow *reserve = NULL;
    bool none_is_confirmed = cases->len + dropped > 1;
    FOR_EACH (CaseRow, row, cases) {
        if (row->status == CASE_PENDING)
            return;
        reserve = row->status == CASE_RESERVE ? row : reserve;
        none_is_confirmed &= row->status != CASE_CONFIRMED && row->status != CASE_SUITE;
    }
    if (!reserve)
        return;
    store_delete_case(life->storage.store, reserve->id, error);
    if (!none_is_confirmed)
        return;
    g_debug("no program that failed below %s fails alone, so the whole command becomes a case",
            case_program(reserve->body));
    reserve->status = CASE_PENDING;
    cases_add(life, reserve, time, error);
}

void cases_settle_reserve(FaultLife *life, const char *run, int64_t time, GError **error) {
    settle_reserve(life, run, 0, time, error);
}

void cases_drop(FaultLife *life, const CaseRow *row, const char *reason, GError **error) {
    Fault *own = store_fault(life->storage.store, row->fault, error);
    if (!own)
        return;
    int64_t time = own->last_seen;
    drop(life->storage.store, row, own, reason, error);
    settle_reserve(life, row->run, 1, time, error);
}

void cases_mark_unconfirmed(FaultLife *life, CaseRow *row, const char *reason, GError **error) {
    Fault *own = store_fault(life->storage.store, row->fault, error);
    if (!own)
        return;
    int64_t time = own->last_seen;
    mark_unconfirmed(life->storage.store, row, own, reason, error);
    cases_settle_reserve(life, row->run, time, error);
}

void cases_drop_inner(FaultLife *life, const CaseRow *whole, GError **error) {
    Store *store = life->storage.store;
    if (!whole->tentative || whole->body->needs_failed_test ||
        whole->body->failure->kind == KIND_HANG || case_awaits_report(whole->body))
        return;
    g_autoptr(GPtrArray) cases = store_cases_of_run(store, whole->run, error);
    FOR_EACH (const CaseRow, row, cases) {
        g_autoptr(Fault) fault =
            row->status == CASE_UNREPRODUCED ? store_fault(store, row->fault, error) : NULL;
        if (fault && fault->occurrences == 1) {
            store_delete_case(store, row->id, error);
            store_delete_fault(store, fault->id, error);
        }
    }
}

void cases_retire(Store *store, const CaseRow *row, GError **error) {
    CaseRow retired = *row;
    retired.status = CASE_RETIRED;
    retired.key = retired.run_key = NULL;
    store_save_case(store, &retired, error);
}

void cases_save_verdict(FaultLife *life, const Fault *fault, const Verdict *verdict,
                        GError **error) {
    Store *store = life->storage.store;
    g_autoptr(Verdict) known = store_verdict_on(store, verdict->case_id, verdict->build, error);
    if (known && known->settled)
        return;
    g_autofree char *description = verdict_describe(verdict);
    life_explain(fault, "on build %" PRId64 ", case %" PRId64 " %s%s", verdict->build,
                 verdict->case_id, description, verdict->stale ? "; this does not count" : "");
    store_save_verdict(store, verdict, error);
}

/* The test that fails on that build may have been broken by an edit that is verified already. */
static void verify_again(FaultLife *life, const CaseRow *row, GError **error) {
    Store *store = life->storage.store;
    g_autoptr(GPtrArray) fixed =
        store_faults_verified_on(store, row->found_build, row->suite, error);
    FOR_EACH (const Fault, head, fixed) {
        g_autoptr(Fault) fault = store_fault(store, head->id, error);
        if (fault && fault->id != row->fault &&
            store_delete_proof(store, fault_triple(fault), error))
            states_decide(life, fault, error);
    }
}

void cases_join(FaultLife *life, CaseRow *row, Fault *own, const Failure *failure, Verdict *verdict,
                GError **error) {
    Store *store = life->storage.store;
    failure_free(own->failure);
    own->failure = record_copy(&failure_schema, failure);
    own->failure_build = own->found_build = row->found_build = row->judged_build = verdict->build;
    if (!own->id)
        store_save_fault(store, own, error);
    row->fault = own->id;
    g_autoptr(Fault) fault = join(store, row, own, signature_of(failure, row->body), error);
    row->status = CASE_CONFIRMED;
    store_save_case(store, row, error);
    verdict->case_id = row->id;
    store_end_backoff(store, fault->id, error);
    life->has_unwatched_code = true;
    cases_save_verdict(life, fault, verdict, error);
    keep_smallest(store, fault, fault->state == STATE_FIXED ? row->id : 0, error);
    if (fault->obsolete)
        states_revive(life, fault, row->id, error);
    else
        states_decide(life, fault, error);
    if (case_is_among_tests(row->body))
        verify_again(life, row, error);
}

void cases_confirm(FaultLife *life, CaseRow *row, const Failure *failure, Verdict *verdict,
                   GError **error) {
    Fault *own = store_fault(life->storage.store, row->fault, error);
    if (!own)
        return;
    int64_t time = own->last_seen;
    string_replace(&row->body->printed, NULL);
    cases_drop_inner(life, row, error);
    cases_join(life, row, own, failure, verdict, error);
    cases_settle_reserve(life, row->run, time, error);
}

bool cases_advance(FaultLife *life, CaseRow *row, Verdict *verdict, bool is_retry, GError **error) {
    if (!is_retry && !backoff_accept(life->storage.store, row, verdict, error))
        return false;
    verdict->retry = verdict->result == RESULT_TIMEOUT && !is_retry && !verdict->stale;
    row->judged_build = MAX(row->judged_build, verdict->build);
    return store_save_case(life->storage.store, row, error);
}

bool cases_add_verdict(FaultLife *life, CaseRow *row, Verdict *verdict, bool is_retry,
                       GError **error) {
    g_autoptr(Fault) fault = store_fault(life->storage.store, row->fault, error);
    if (!fault || !cases_advance(life, row, verdict, is_retry, error))
        return false;
    cases_save_verdict(life, fault, verdict, error);
    states_decide(life, fault, error);
    return !*error;
}
