/* Turns a trial into the verdicts that are stored: the fix check judges the run, credit.c a pass,
 * and a verdict is stale if the code that ran is not from the build's revision. */
#include "faults/judge/test_code.h"

#include "lang/lang.h"

struct Judge {
    Trial *trial;
    Verdict *common; /* the build, the code that ran, and whether that is stale */
    History *history;
    GHashTable *sources; /* of that code, as in a Provenance */
    Tree *tree;          /* NULL if no case can be judged, and then `common` says why */
};

static bool has_partial_path(const ReplayOutcome *outcome) {
    for (guint i = 0; outcome && outcome->tests && i < outcome->tests->results->len; i++) {
        const TestResult *test = outcome->tests->results->pdata[i];
        if (test->failure && failure_has_partial_path(test->failure))
            return true;
    }
    return outcome && outcome->failure && failure_has_partial_path(outcome->failure);
}

/* Reads only the code's own sources from the revision, unless a stack names a file by a part of its
 * path, which has to be searched for. */
static Tree *read_tree(const Trial *trial, History *history, const BuildRow *build,
                       const Provenance *provenance, GError **error) {
    const RunResult *result = trial->result;
    bool is_partial =
        result && (has_partial_path(result->outcome) || has_partial_path(result->control));
    for (guint i = 0; trial->control_results && i < trial->control_results->len; i++)
        is_partial |= has_partial_path(((RunResult *)trial->control_results->pdata[i])->outcome);
    return is_partial ? history_tree(history, build->revision, error)
                      : history_excerpt(history, build->revision, provenance->sources, error);
}

static void make_inconclusive(Verdict *verdict, const char *why) {
    verdict->result = RESULT_INCONCLUSIVE;
    verdict->resolution = RESOLUTION_NONE;
    string_replace(&verdict->detail, g_strdup(why));
}

static void check_staleness(const Judge *judge, const Provenance *provenance) {
    const Trial *trial = judge->trial;
    Verdict *verdict = judge->common;
    const char *unrecorded = trial->outcome ? trial->outcome->unrecorded : NULL;
    const char *stale = unrecorded ? path_below(unrecorded, trial->project->root)
                                   : provenance_stale_source(provenance, judge->tree);
    verdict->stale = stale != NULL;
    if (!stale)
        return;
    g_debug("the verdict of case %d is stale: %s is not as in the revision of build %d",
            (int)verdict->case_id, stale, (int)verdict->build);
    string_replace(&verdict->detail,
                   g_strdup_printf("the program was not built from this revision's %s", stale));
}

Judge *judge_new(Trial *trial, GError **error) {
    Store *store = trial->storage->store;
    Judge *judge = g_new0(Judge, 1);
    judge->trial = trial;
    Verdict *verdict = judge->common =
        trial->precedent ? record_copy(&verdict_schema, trial->precedent) : verdict_new();
    verdict->case_id = trial->row->id;
    verdict->build = trial->build;
    if (trial->error) {
        make_inconclusive(verdict, trial->error->message);
        return judge;
    }
    if (trial->outcome)
        FOR_EACH (const Code, code, trial->outcome->code_used)
            g_array_append_val(verdict->code, code->artifact);
    g_autoptr(Provenance) provenance = provenance_new(store, verdict->code, error);
    judge->sources = g_hash_table_ref(provenance->sources);
    string_replace(&verdict->flags, g_strdup(provenance->flags));
    if (trial->build == 0)
        verdict->build = MAX(provenance->newest_build, trial->row->found_build);

    g_autoptr(BuildRow) build = store_build(store, verdict->build, error);
    g_autoptr(GError) unreadable = NULL;
    judge->history =
        history_open(trial->storage->home_path, trial->project->id, HISTORY_READ, &unreadable);
    if (judge->history && build)
        judge->tree = read_tree(trial, judge->history, build, provenance, &unreadable);
    error_pass_storage(error, unreadable);
    if (judge->tree)
        check_staleness(judge, provenance);
    else
        make_inconclusive(verdict,
                          unreadable ? unreadable->message : "its build is not in the store");
    return judge;
}

void judge_free(Judge *judge) {
    verdict_free(judge->common);
    g_clear_pointer(&judge->history, history_close);
    g_clear_pointer(&judge->tree, g_hash_table_unref);
    g_clear_pointer(&judge->sources, g_hash_table_unref);
    g_free(judge);
}

Verdict *judge_blank_verdict(const Judge *judge, Result result) {
    Verdict *verdict = record_copy(&verdict_schema, judge->common);
    if (judge->tree)
        verdict->result = result;
    return verdict;
}

static FixCheck check_for(const Judge *judge, const char *signature) {
    return (FixCheck){.signature = signature,
                      .root = judge->trial->project->root,
                      .former_roots = judge->trial->project->former_roots,
                      .history = judge->history};
}

void judge_locate(const Judge *judge, Failure *failure) {
    FixCheck check = check_for(judge, NULL);
    if (judge->tree)
        fix_check_locate(&check, judge->trial->row->body, failure, judge->tree);
}

static bool is_deleted(const Trial *trial, const char *path) {
    const Code *code = g_hash_table_lookup(trial->code, path);
    return code && code_is_deleted(code);
}

static bool is_test_file_gone(const Judge *judge, const Case *test_case) {
    const char *file = test_code_defining_file(test_case->failure);
    const char *main = ((const Code *)test_case->code->pdata[0])->path;
    if (!file)
        return is_deleted(judge->trial, main) && case_names_file(test_case, main);
    g_autofree char *path = g_build_filename(judge->trial->project->root, file, NULL);
    return !g_hash_table_contains(judge->tree, file) &&
           (is_deleted(judge->trial, path) || g_hash_table_contains(judge->sources, file));
}

/* If the file that defined the case's tests is deleted, a runner that is told to run it reports
 * nothing, and a program that was made of it alone is never built again. */
static bool is_left_out(const Judge *judge, const Case *test_case, const RunResult *result) {
    const ReplayOutcome *outcome = result->outcome;
    if (!outcome->is_focused || !fix_check_was_served(result))
        return false;
    return outcome->test_status == TEST_SKIPPED ||
           ((outcome_lacks_result(outcome) || judge->common->stale) &&
            is_test_file_gone(judge, test_case));
}

Verdict *judge_case(const Judge *judge, const CaseRow *row, const RunResult *result,
                    const char *signature, GError **error) {
    const Trial *trial = judge->trial;
    Verdict *verdict = record_copy(&verdict_schema, judge->common);
    verdict->case_id = row->id;
    if (!judge->tree || !result)
        return verdict;
    FixCheck check = check_for(judge, signature);
    CheckedCase checked = {.test_case = row->body};
    checked.is_test = result->outcome->failure && !case_is_of_tests(row->body) &&
                      stored_program_is_test(trial->storage->store, trial->settings, row->body,
                                             trial->code, error);
    g_autoptr(Verdict) shown = fix_check_verdict(&check, &checked, result, judge->tree);
    if (is_left_out(judge, row->body, result)) {
        verdict->stale &= !is_test_file_gone(judge, row->body);
        shown->result = RESULT_PASS;
        shown->resolution = RESOLUTION_TEST_CHANGED;
        string_replace(&shown->detail, g_strdup(VERDICT_LEFT_OUT));
    }
    verdict->result = shown->result;
    verdict->resolution = shown->resolution;
    string_replace(&verdict->detail, g_steal_pointer(&shown->detail));
    if (verdict->result == RESULT_PASS)
        credit_pass(trial, row, judge->history, verdict, error);
    if (verdict->resolution != RESOLUTION_NONE &&
        fix_check_control_is_void(&check, &checked, result)) {
        g_debug("the pass of case %d is no fix: the control passes too", (int)row->id);
        verdict_discredit(verdict, "the code that failed before does not fail now either");
    }
    if (verdict->stale)
        string_replace(&verdict->detail, g_strdup(judge->common->detail));
    return verdict;
}

Verdict *trial_judge(Trial *trial, const char *signature, GError **error) {
    g_autoptr(Judge) judge = judge_new(trial, error);
    return judge_case(judge, trial->row, trial->result, signature, error);
}
