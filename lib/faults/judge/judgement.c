/* Turns a trial into the verdict that is stored: the fix check judges the run, credit.c a pass, and
 * the verdict is stale if the code that ran is not from the build's revision. */
#include "faults/judge/trial.h"

static bool has_partial_path(const ReplayOutcome *outcome) {
    return outcome && outcome->failure && failure_has_partial_path(outcome->failure);
}

/* Reads only the code's own sources from the revision, unless a stack names a file by a part of its
 * path, which has to be searched for. */
static Tree *read_tree(const Trial *trial, History *history, const BuildRow *build,
                       const Provenance *provenance, GError **error) {
    const RunResult *result = trial->result;
    return result && (has_partial_path(result->outcome) || has_partial_path(result->control))
               ? history_tree(history, build->revision, error)
               : history_excerpt(history, build->revision, provenance->sources, error);
}

static void judge_run(const Trial *trial, History *history, Tree *tree, const char *signature,
                      Verdict *verdict, GError **error) {
    FixCheck check = {.signature = signature,
                      .root = trial->project->root,
                      .former_roots = trial->project->former_roots};
    CheckedCase checked = {.test_case = trial->row->body};
    checked.is_test =
        trial->outcome->failure && stored_program_is_test(trial->storage->store, trial->settings,
                                                          checked.test_case, trial->code, error);
    g_autoptr(Verdict) shown = fix_check_verdict(&check, &checked, trial->result, tree);
    verdict->result = shown->result;
    verdict->resolution = shown->resolution;
    verdict->detail = g_steal_pointer(&shown->detail);
    if (verdict->result == RESULT_PASS)
        credit_pass(trial, history, verdict, error);
    if (verdict->resolution != RESOLUTION_NONE &&
        fix_check_control_is_void(&check, &checked, trial->result)) {
        g_debug("the pass of case %d is no fix: the control passes too", (int)trial->row->id);
        verdict_discredit(verdict, "the code that failed before does not fail now either");
    }
}

static Verdict *make_inconclusive(Verdict *verdict, const char *why) {
    verdict->result = RESULT_INCONCLUSIVE;
    verdict->resolution = RESOLUTION_NONE;
    string_replace(&verdict->detail, g_strdup(why));
    return verdict;
}

Verdict *trial_judge(Trial *trial, const char *signature, GError **error) {
    Store *store = trial->storage->store;
    Verdict *verdict =
        trial->precedent ? record_copy(&verdict_schema, trial->precedent) : verdict_new();
    verdict->case_id = trial->row->id;
    verdict->build = trial->build;
    if (trial->error)
        return make_inconclusive(verdict, trial->error->message);
    if (trial->outcome)
        FOR_EACH (const Code, code, trial->outcome->code_used)
            g_array_append_val(verdict->code, code->artifact);
    g_autoptr(Provenance) provenance = provenance_new(store, verdict->code, error);
    string_replace(&verdict->flags, g_strdup(provenance->flags));
    if (trial->build == 0)
        verdict->build = MAX(provenance->newest_build, trial->row->found_build);

    g_autoptr(BuildRow) build = store_build(store, verdict->build, error);
    g_autoptr(GError) unreadable = NULL;
    g_autoptr(History) history =
        history_open(trial->storage->home_path, trial->project->id, HISTORY_READ, &unreadable);
    g_autoptr(Tree) tree =
        history && build ? read_tree(trial, history, build, provenance, &unreadable) : NULL;
    if (!tree)
        return make_inconclusive(verdict, unreadable ? unreadable->message
                                                     : "its build is not in the store");
    if (trial->outcome)
        judge_run(trial, history, tree, signature, verdict, error);

    const char *unrecorded = trial->outcome ? trial->outcome->unrecorded : NULL;
    const char *stale = unrecorded ? path_below(unrecorded, trial->project->root)
                                   : provenance_stale_source(provenance, tree);
    verdict->stale = stale != NULL;
    if (stale) {
        g_debug("the verdict of case %d is stale: %s is not as in the revision of build %d",
                (int)verdict->case_id, stale, (int)verdict->build);
        string_replace(&verdict->detail,
                       g_strdup_printf("the program was not built from this revision's %s", stale));
    }
    return verdict;
}
