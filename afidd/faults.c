/* The life of faults: cases arrive, are confirmed, join by signature, and get verdicts. */
#include "daemon.h"

enum {
    KEPT_CASES = 5,
};

static bool is_or_has_minimized(const GPtrArray *cases, const CaseRow *row) {
    FOR_EACH (const CaseRow, other, cases)
        if (other->origin == row->id)
            return true;
    return row->origin != 0;
}

/* `evidence` is a case that has to stay, as it alone shows that a fixed fault is back. */
static void keep_smallest(Store *store, const Fault *fault, int64_t evidence) {
    g_autoptr(GPtrArray) cases = store_cases(store, fault->id, store_pending(store));
    guint count = 0;
    FOR_EACH (const CaseRow, row, cases)
        count += !row->origin;
    for (guint i = cases->len; i-- > 0 && count > KEPT_CASES;) {
        const CaseRow *row = cases->pdata[i];
        if (row->id != evidence && !fault_has_triple_of(fault, row->id) &&
            !is_or_has_minimized(cases, row)) {
            store_delete_case(store, row->id, store_pending(store));
            count--;
        }
    }
}

/* Moves a case, which has had a fault to itself, to the fault with its signature. Returns the fault
 * that it is in now. If that holds the same case already, `row` takes that one's place. */
static Fault *join(Store *store, CaseRow *row, Fault *own, char *signature) {
    Fault *fault = store_fault_signed(store, row->project, signature, store_pending(store));
    string_replace(&own->signature, signature);
    if (!fault)
        return own;
    g_autoptr(GPtrArray) cases = store_cases(store, fault->id, store_pending(store));
    FOR_EACH (const CaseRow, same, cases)
        if (g_strcmp0(same->key, row->key) == 0 && same->id != row->id) {
            store_delete_case(store, row->id, store_pending(store));
            row->id = same->id;
            /* The later failure may have been confirmed first, and knows nothing of the builds in
             * between. */
            if (row->found_build >= same->found_build) {
                row->found_build = same->found_build;
                row->judged_build = same->judged_build;
            }
            FOR_EACH (const char, place, same->places)
                strings_add_once(row->places, place);
        }
    row->fault = fault->id;
    fault->occurrences += own->occurrences;
    fault->first_seen = MIN(fault->first_seen, own->first_seen);
    fault->last_seen = MAX(fault->last_seen, own->last_seen);
    if (own->first_seen == fault->first_seen)
        fault->found_build = own->found_build;
    store_delete_fault(store, own->id, store_pending(store));
    fault_free(own);
    return fault;
}

static void mark_unreproduced(Store *store, CaseRow *row, Fault *own, const char *reason) {
    const Case *test_case = row->body;
    g_autofree char *symptom =
        failure_signature(test_case->failure, case_program(test_case), test_case->argv);
    own->state = STATE_UNREPRODUCED;
    own->reason = g_strdup(reason);
    g_autoptr(Fault) fault =
        join(store, row, own, g_strconcat("unreproduced ", symptom, "\n", reason, NULL));
    row->status = CASE_UNREPRODUCED;
    store_save_case(store, row, store_pending(store));
    store_save_fault(store, fault, store_pending(store));
    keep_smallest(store, fault, 0);
}

/* Takes `own`. */
static void reject(Store *store, CaseRow *row, Fault *own, const char *reason) {
    if (!row->tentative) {
        mark_unreproduced(store, row, own, reason);
        return;
    }
    store_delete_case(store, row->id, store_pending(store));
    store_delete_fault(store, own->id, store_pending(store));
    fault_free(own);
}

void faults_add_case(Daemon *daemon, CaseRow *row, int64_t time) {
    Store *store = daemon->storage.store;
    daemon->last_ingest = clock_now(CLOCK_REALTIME);
    if (row->status == CASE_RESERVE) {
        row->fault = -1;
        store_save_case(store, row, store_pending(store));
        return;
    }
    g_autoptr(CaseRow) same =
        store_case_of_run_key(store, row->project, row->run_key, store_pending(store));
    g_autoptr(Fault) fault = same ? store_fault(store, same->fault, store_pending(store)) : NULL;
    if (!fault) {
        fault = fault_new();
        fault->project = row->project;
        fault->failure = record_copy(&failure_schema, row->body->failure);
        fault->program = g_strdup(case_program(row->body));
        fault->first_seen = time;
        fault->found_build = row->found_build;
    }
    fault->occurrences++;
    fault->last_seen = time;
    store_save_fault(store, fault, store_pending(store));
    store_hasten(store, fault->id, store_pending(store));
    if (same && fault->obsolete)
        states_revive(daemon, fault, same->id);
    if (same)
        return;
    row->fault = fault->id;
    store_save_case(store, row, store_pending(store));
    if (row->body->refusal)
        reject(store, row, g_steal_pointer(&fault), row->body->refusal);
}

void faults_settle_run(Daemon *daemon, const char *run, int64_t time) {
    Store *store = daemon->storage.store;
    g_autoptr(GPtrArray) cases = store_cases_of_run(store, run, store_pending(store));
    CaseRow *reserve = NULL;
    bool all_failed = cases->len > 1;
    FOR_EACH (CaseRow, row, cases) {
        if (row->status == CASE_PENDING)
            return;
        reserve = row->status == CASE_RESERVE ? row : reserve;
        all_failed &= row->status != CASE_CONFIRMED;
    }
    if (!reserve)
        return;
    store_delete_case(store, reserve->id, store_pending(store));
    if (!all_failed)
        return;
    reserve->status = CASE_PENDING;
    faults_add_case(daemon, reserve, time);
}

/* The whole command has been confirmed, and takes the place of its programs that were not. */
static void drop_inner_cases(Store *store, const char *run) {
    g_autoptr(GPtrArray) cases = store_cases_of_run(store, run, store_pending(store));
    FOR_EACH (const CaseRow, row, cases) {
        g_autoptr(Fault) fault = row->status == CASE_UNREPRODUCED
                                     ? store_fault(store, row->fault, store_pending(store))
                                     : NULL;
        if (fault && fault->occurrences == 1) {
            store_delete_case(store, row->id, store_pending(store));
            store_delete_fault(store, fault->id, store_pending(store));
        }
    }
}

static void adopt_additions(Daemon *daemon, CaseRow *row, ReplayOutcome *outcome) {
    case_add_inputs(row->body, outcome->added);
    guint places = row->places->len;
    FOR_EACH (const Code, code, outcome->code_used)
        strings_add_once(row->places, code->place);
    FOR_EACH (const char, path, outcome->scripts)
        strings_add_once(row->places, path);
    daemon->code_changed |= outcome->scripts->len > 0 || row->places->len > places;
}

static void note_steadiness(const Trial *trial) {
    CaseRow *row = trial->row;
    if (row->steadiness && !steadiness_is_flaky(&trial->steadiness))
        return;
    steadiness_free(row->steadiness);
    row->steadiness = record_copy(&steadiness_schema, &trial->steadiness);
}

static void save_unless_settled(Store *store, const Verdict *verdict) {
    g_autoptr(Verdict) known =
        store_verdict_on(store, verdict->case_id, verdict->build, store_pending(store));
    if (!known || !known->settled)
        store_save_verdict(store, verdict, store_pending(store));
}

static void confirm(Daemon *daemon, Trial *trial, Fault *own) {
    Store *store = daemon->storage.store;
    CaseRow *row = trial->row;
    Case *test_case = row->body;
    g_autofree char *doubt = trial_doubt(trial);
    /* Once the machine can replay, the same failure is worth another try. */
    if (!trial->outcome)
        string_replace(&row->run_key, NULL);
    if (!trial->outcome || doubt) {
        reject(store, row, own, doubt);
        return;
    }
    if (row->tentative && test_case->failure->kind != KIND_HANG)
        drop_inner_cases(store, row->run);
    ReplayOutcome *outcome = trial->outcome;
    g_autoptr(Verdict) verdict = trial_judge(trial, NULL);
    adopt_additions(daemon, row, outcome);
    test_case->last_input_consumed = outcome->consumed_last_input;
    if (!outcome->opened_last_input)
        string_replace(&test_case->last_input, g_strdup(outcome->last_opened));
    failure_free(own->failure);
    own->failure = record_copy(&failure_schema, outcome->failure);
    own->failure_build = own->found_build = row->found_build = row->judged_build = verdict->build;
    g_autoptr(Fault) fault =
        join(store, row, own,
             failure_signature(outcome->failure, case_program(test_case), test_case->argv));
    row->status = CASE_CONFIRMED;
    verdict->case_id = row->id;
    note_steadiness(trial);
    lineage_check(trial, fault, verdict);
    store_save_case(store, row, store_pending(store));
    store_hasten(store, fault->id, store_pending(store));
    daemon->code_changed = true; /* since the case failed, while nothing watched its places */
    save_unless_settled(store, verdict);
    keep_smallest(store, fault, fault->state == STATE_FIXED ? row->id : 0);
    if (fault->obsolete)
        states_revive(daemon, fault, row->id);
    else
        states_decide(daemon, fault);
}

void faults_apply_trial(Daemon *daemon, Trial *trial, bool is_retry) {
    Store *store = daemon->storage.store;
    /* The case may have been dropped, or have failed again, while the trial ran. */
    CaseRow *row = store_case(store, trial->row->id, store_pending(store));
    g_autoptr(Fault) fault = row ? store_fault(store, row->fault, store_pending(store)) : NULL;
    case_row_free(fault ? trial->row : row);
    if (!fault)
        return;
    trial->row = row;
    if (trial->build == 0) {
        int64_t time = fault->last_seen;
        confirm(daemon, trial, g_steal_pointer(&fault));
        faults_settle_run(daemon, row->run, time);
        return;
    }
    g_autoptr(Verdict) verdict = trial_judge(trial, fault->signature);
    lineage_check(trial, fault, verdict);
    if (!is_retry && !backoff_take(store, row, verdict))
        return;
    verdict->retry = verdict->result == RESULT_TIMEOUT && !is_retry && !verdict->stale;
    note_steadiness(trial);
    if (trial->outcome)
        adopt_additions(daemon, row, trial->outcome);
    row->judged_build = MAX(row->judged_build, trial->build);
    store_save_case(store, row, store_pending(store));
    save_unless_settled(store, verdict);
    states_decide(daemon, fault);
}
