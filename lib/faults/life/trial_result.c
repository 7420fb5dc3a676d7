/* Turns a trial that has run into a confirmation or a verdict, and keeps what the replay has found
 * out about its case. */
#include "faults/life/suites.h"

#include "lang/lang.h"

/* A replay can meet inputs and code that the monitor did not see in the failing run, and can take
 * longer. */
static void add_discoveries(FaultLife *life, CaseRow *row, const ReplayOutcome *outcome) {
    case_add_inputs(row->body, outcome->added);
    /* A fixed program may run for much longer than it did until it failed. Verifying and bundles
     * take their time bound from the case. */
    const SandboxReport *report = outcome->report;
    row->body->duration = MAX(row->body->duration, report->duration - report->starved);
    guint known_places = row->places->len;
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    FOR_EACH (const Code, code, outcome->code_used)
        g_ptr_array_add(used, code->place);
    strings_add_missing(row->places, used);
    strings_add_missing(row->places, outcome->scripts);
    life->has_unwatched_code |= outcome->scripts->len > 0 || row->places->len > known_places;
}

static void keep_unstripped(Store *store, const Trial *trial, GError **error) {
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, trial->unstripped);
    for (gpointer id, blob; g_hash_table_iter_next(&entries, &id, &blob);) {
        g_autoptr(Artifact) artifact = store_artifact(store, (int64_t)GPOINTER_TO_SIZE(id), error);
        if (!artifact || !artifact->content)
            continue;
        string_replace(&artifact->unstripped, g_strdup(blob));
        store_save_artifact(store, artifact, error);
    }
}

static void update_steadiness(const Trial *trial) {
    CaseRow *row = trial->row;
    if (row->steadiness && !steadiness_is_flaky(&trial->options.steadiness))
        return;
    steadiness_free(row->steadiness);
    row->steadiness = record_copy(&steadiness_schema, &trial->options.steadiness);
}

/* Returns the fault that has the same case from another build, and whose failure may be this one.
 */
static Fault *find_fault_of_case(Store *store, const CaseRow *row, const char *signature,
                                 GError **error) {
    g_autoptr(GPtrArray) faults = store_faults_with_key(store, row->project, row->key, error);
    FOR_EACH (const Fault, fault, faults)
        if (fault->signature && signatures_may_be_one(signature, fault->signature))
            return g_ptr_array_steal_index(faults, fault_index);
    return NULL;
}

static void apply_first_replay(FaultLife *life, Trial *trial, GError **error) {
    CaseRow *row = trial->row;
    Case *test_case = row->body;
    const ReplayOutcome *outcome = trial->outcome;
    g_autofree char *doubt = trial_doubt(trial);
    /* No replay could be started. Without its key, the same failure is tried again next time. */
    if (!outcome)
        string_replace(&row->run_key, NULL);
    if (doubt && trial_shows_no_fault(trial)) {
        cases_drop(life, row, doubt, error);
        return;
    }
    if (!outcome || doubt) {
        cases_mark_unconfirmed(life, row, doubt, error);
        return;
    }
    add_discoveries(life, row, outcome);
    update_steadiness(trial);
    test_case->last_input_consumed = outcome->consumed_last_input;
    if (!outcome->opened_last_input)
        string_replace(&test_case->last_input, g_strdup(outcome->last_opened));
    if (trial->options.finds_tests) {
        suite_confirm(life, trial, error);
        return;
    }
    if (trial->tests_problem)
        g_ptr_array_add(
            test_case->gaps,
            g_strconcat("it is judged as a whole, because its tests' results cannot be read: ",
                        trial->tests_problem, NULL));
    g_autoptr(Verdict) verdict = trial_judge(trial, NULL, error);
    if (case_has_old_name(test_case))
        renaming_rename_case(test_case, outcome->failure);
    /* If it joins a fixed fault, that is a regression only on a branch that has the fix. */
    g_autofree char *signature =
        failure_signature(outcome->failure, case_program(test_case), test_case->argv);
    g_autoptr(Fault) known =
        store_fault_with_signature(life->storage.store, row->project, signature, error);
    const Failure *failure = outcome->failure;
    if (!known && (known = find_fault_of_case(life->storage.store, row, signature, error)))
        failure = known->failure; /* so that the case joins it */
    if (known)
        lineage_check(trial, row, known, verdict, error);
    cases_confirm(life, row, failure, verdict, error);
}

void trial_result_apply(FaultLife *life, Trial *trial, bool is_retry, GError **error) {
    /* The case may have been dropped, or have failed again, while the trial ran. */
    g_autoptr(CaseRow) row = store_case(life->storage.store, trial->row->id, error);
    g_autoptr(Fault) fault = row ? store_fault(life->storage.store, row->fault, error) : NULL;
    if (!fault && !(row && row->status == CASE_SUITE))
        return;
    keep_unstripped(life->storage.store, trial, error);
    if (trial->build == 0) { /* the trial may have found what a possible hang ends in */
        failure_free(row->body->failure);
        row->body->failure = g_steal_pointer(&trial->row->body->failure);
    }
    case_row_free(trial->row);
    trial->row = g_steal_pointer(&row);
    if (fault && trial->row->awaits_renaming) {
        renaming_apply(life, trial, fault, error);
        return;
    }
    if (trial->build == 0) {
        if (trial->precedent)
            suite_count_repeat(life, trial, error);
        else
            apply_first_replay(life, trial, error);
        return;
    }
    if (trial->outcome)
        add_discoveries(life, trial->row, trial->outcome);
    if (!fault) {
        suite_add_verdicts(life, trial, is_retry, error);
        return;
    }
    g_autoptr(Verdict) verdict = trial_judge(trial, fault->signature, error);
    lineage_check(trial, trial->row, fault, verdict, error);
    update_steadiness(trial);
    if (cases_add_verdict(life, trial->row, verdict, is_retry, error))
        other_failure_add(life, trial, verdict, error);
}
