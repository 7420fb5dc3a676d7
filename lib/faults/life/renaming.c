/* Gives a fault that an earlier release stored the name that its failure has by the present rules.
 *
 * A migration marks one case of each fault. That case is replayed on code on which it has failed,
 * and whatever afid makes of this failure now becomes the fault's signature and summary. If that is
 * the old signature, the work is done. Otherwise the fault's other cases are replayed in the same
 * way, and those that turn out to have another failure are retired.
 *
 * A case that does not fail as it did keeps its old name, and is compared with less precision from
 * then on (failure_resembles). An unreproduced fault is named from the stderr that was stored. */
#include "faults/life/suites.h"

#include "lang/lang.h"

void renaming_rename_case(Case *test_case, const Failure *failure) {
    Failure *copy = record_copy(&failure_schema, failure);
    failure_free(test_case->failure);
    test_case->failure = copy;
    test_case->naming = CASE_NAMING;
}

static bool has_renamed_case(const GPtrArray *cases) {
    FOR_EACH (const CaseRow, row, cases)
        if (!case_has_old_name(row->body))
            return true;
    return false;
}

/* Returns the located failure that stands for the fault in the replay, or NULL if it has none. */
static Failure *find_failure(Trial *trial, const Fault *fault, bool is_first, GError **error) {
    g_autofree char *doubt = trial_doubt(trial);
    if (doubt)
        return NULL;
    g_autoptr(Judge) judge = judge_new(trial, error);
    g_autoptr(Verdict) verdict = judge_blank_verdict(judge, RESULT_FAIL);
    if (verdict->result != RESULT_FAIL)
        return NULL;
    if (trial->options.finds_tests)
        return trial->row->origin ? NULL : suite_failure_like(trial, judge, fault);
    Failure *failure = trial->outcome->failure;
    judge_locate(judge, failure);
    /* The fault's failure is that of a replay, so it tells more than the case's. */
    return !is_first || failure_resembles(fault->failure, failure, trial->row->body->argv)
               ? record_copy(&failure_schema, failure)
               : NULL;
}

/* The old rules may have taken another failure for the fault's, or the other way round. Returns
 * whether the case's last verdict was among those that no longer count. */
static bool void_failures_after(Store *store, const CaseRow *row, int64_t build, int64_t *last,
                                GError **error) {
    g_autoptr(GPtrArray) verdicts = store_case_verdicts(store, row->id, error);
    bool is_void = false;
    FOR_EACH (Verdict, verdict, verdicts) {
        *last = verdict->build;
        is_void = verdict->build > build && !verdict->settled && !verdict->stale &&
                  (verdict->result == RESULT_FAIL || verdict->result == RESULT_CHANGED);
        if (!is_void)
            continue;
        verdict->result = RESULT_INCONCLUSIVE;
        string_replace(&verdict->detail,
                       g_strdup("it failed, but an earlier release of afid did not tell how"));
        store_save_verdict(store, verdict, error);
    }
    return is_void;
}

static void keep_case(Store *store, const Trial *trial, const Failure *failure, GError **error) {
    CaseRow *row = trial->row;
    int64_t last = 0;
    if (void_failures_after(store, row, trial->build, &last, error)) {
        row->judged_build = MIN(row->judged_build, last - 1);
        row->repeats = 0;
    }
    if (trial->options.finds_tests)
        suite_split_off(store, row, trial->outcome->tests, error);
    renaming_rename_case(row->body, failure);
    store_save_case(store, row, error);
}

/* The old rules took two bugs for one. The other becomes a new fault if it may still be there. */
static void retire_case(FaultLife *life, const Trial *trial, const Fault *fault,
                        bool shows_other_failure, GError **error) {
    const CaseRow *row = trial->row;
    int64_t last = 0;
    if (shows_other_failure && !trial->options.finds_tests && fault->state != STATE_FIXED &&
        fault->state != STATE_DISMISSED)
        other_failure_add(
            life, trial,
            &(Verdict){.case_id = row->id, .build = trial->build, .result = RESULT_CHANGED}, error);
    void_failures_after(life->storage.store, row, fault->failure_build, &last, error);
    cases_retire(life->storage.store, row, error);
}

static void rename_fault(Store *store, const Trial *trial, Fault *fault, const Failure *failure,
                         const char *signature, GError **error) {
    g_autofree char *summary = failure_summary(failure, fault->program);
    life_explain(fault, "it was stored as \"%s\", and is now \"%s\"", fault->summary, summary);
    string_replace(&fault->signature, g_strdup(signature));
    failure_free(fault->failure);
    fault->failure = record_copy(&failure_schema, failure);
    fault->failure_build = trial->build;
    store_save_fault(store, fault, error);
}

/* Another run of the same command is a member of the fault already. */
static bool repeats_member(Store *store, const Trial *trial, GError **error) {
    g_autofree char *key = case_command_key(trial->row->body);
    g_autoptr(CaseRow) member = trial->options.finds_tests
                                    ? store_member_with_key(store, trial->row->fault, key, error)
                                    : NULL;
    return member != NULL;
}

static bool has_waiting_case(Store *store, const Fault *fault, GError **error) {
    g_autoptr(GPtrArray) cases = store_cases(store, fault->id, error);
    FOR_EACH (const CaseRow, row, cases)
        if (row->awaits_renaming || store_next_build(store, row->id, error))
            return true;
    return false;
}

/* For the first case of the fault, which may give it a new name. */
static void apply_to_all(Store *store, const Trial *trial, Fault *fault, const GPtrArray *cases,
                         const Failure *failure, const char *signature, GError **error) {
    bool is_new = trial->options.finds_tests || g_strcmp0(signature, fault->signature) != 0;
    FOR_EACH (CaseRow, row, cases) {
        if (row->status != CASE_CONFIRMED)
            continue;
        row->awaits_renaming = is_new;
        if (!is_new)
            row->body->naming = CASE_NAMING;
        store_save_case(store, row, error);
    }
    if (!is_new)
        return;
    rename_fault(store, trial, fault, failure, signature, error);
    keep_case(store, trial, failure, error);
}

/* Its signature is as cases.c makes it, so that the same failure still joins it. */
static void rename_unreproduced(Store *store, const CaseRow *row, Fault *fault, GError **error) {
    g_autoptr(Failure) failure = failure_classify_again(fault->failure);
    g_autofree char *symptom = failure_signature(failure, case_program(row->body), row->body->argv);
    string_replace(&fault->signature,
                   g_strconcat(SIGNATURE_UNREPRODUCED, symptom, "\n", fault->reason, NULL));
    failure_free(fault->failure);
    fault->failure = g_steal_pointer(&failure);
    store_save_fault(store, fault, error);
}

void renaming_apply(FaultLife *life, Trial *trial, Fault *fault, GError **error) {
    Store *store = life->storage.store;
    CaseRow *row = trial->row;
    row->awaits_renaming = false;
    store_save_case(store, row, error);
    if (row->status == CASE_UNREPRODUCED) {
        rename_unreproduced(store, row, fault, error);
        return;
    }
    g_autoptr(GPtrArray) cases = store_cases(store, fault->id, error);
    bool is_first = !has_renamed_case(cases);
    g_autoptr(Failure) failure = find_failure(trial, fault, is_first, error);
    g_autofree char *signature =
        failure ? failure_signature(failure, case_program(row->body), row->body->argv) : NULL;
    if (is_first && !failure)
        life_explain(fault, "it keeps its old name, as case %d does not fail as it did",
                     (int)row->id);
    else if (is_first)
        apply_to_all(store, trial, fault, cases, failure, signature, error);
    else if (g_strcmp0(signature, fault->signature) == 0 && !repeats_member(store, trial, error))
        keep_case(store, trial, failure, error);
    else
        retire_case(life, trial, fault, failure != NULL, error);
    /* The state is also due for the present rules. Any later verdict will see to that. */
    if (!has_waiting_case(store, fault, error))
        states_decide(life, fault, error);
}
