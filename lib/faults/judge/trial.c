/* Chooses the code of a trial, runs it, and tells whether it confirms a new case. */
#include "faults/judge/trial.h"

#include "lang/lang.h"

GPtrArray *stored_code(Store *store, int64_t project, int64_t build, const GArray *preferred,
                       GError **error) {
    g_autoptr(GPtrArray) artifacts = store_code_as_of(store, project, build, error);
    for (guint i = 0; preferred && i < preferred->len; i++) {
        Artifact *artifact = store_artifact(store, g_array_index(preferred, int64_t, i), error);
        if (artifact)
            g_ptr_array_add(artifacts, artifact);
    }
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)code_free);
    FOR_EACH (Artifact, artifact, artifacts) {
        Code *code = code_new();
        *code = (Code){.kind = artifact->kind,
                       .mode = artifact->mode,
                       .content = g_steal_pointer(&artifact->content),
                       .artifact = artifact->id,
                       .place = g_steal_pointer(&artifact->place)};
        g_ptr_array_add(all, code);
    }
    return all;
}

bool stored_program_is_test(Store *store, const Settings *settings, const Case *test_case,
                            GHashTable *code, GError **error) {
    const Code *main = g_hash_table_lookup(code, ((const Code *)test_case->code->pdata[0])->path);
    g_autoptr(GPtrArray) leaves = store_leaves(store, main ? main->artifact : 0, error);
    FOR_EACH (const Edge, leaf, leaves)
        if (leaf->kind == EDGE_SOURCE && !path_is_header(leaf->path) &&
            settings_is_test_path(settings, leaf->path))
            return true;
    return false;
}

Trial *trial_new(const Storage *storage, CaseRow *row, int64_t build, GError **error) {
    g_autoptr(Trial) trial = g_new0(Trial, 1);
    *trial = (Trial){.storage = storage, .row = row, .build = build};
    trial->project = row && row->body ? store_project(storage->store, row->project, error) : NULL;
    if (!trial->project)
        return NULL;
    trial->settings = settings_load(trial->project->root);
    trial->context = (RunContext){storage->home, storage->home_path, trial->project->root,
                                  .settings = trial->settings};
    g_autoptr(GArray) failing = g_array_new(FALSE, FALSE, sizeof(int64_t));
    FOR_EACH (const Code, own, row->body->code)
        g_array_append_val(failing, own->artifact);
    trial->runner = runner_new(&trial->context);
    runner_use_code(trial->runner,
                    stored_code(storage->store, row->project, build ? build : row->seen_build,
                                build ? NULL : failing, error),
                    NULL, build != 0);
    trial->code = runner_code_for(trial->runner, row->body);
    trial->options = (RunOptions){.goal = build ? RUN_UNTIL_SURE : RUN_EXPECT_FAILURE,
                                  .time_bound = runner_time_bound(&trial->context, row->body),
                                  .cancel_fd = -1};
    if (row->steadiness)
        trial->options.steadiness = *row->steadiness;
    return *error ? NULL : g_steal_pointer(&trial);
}

void trial_free(Trial *trial) {
    g_clear_pointer(&trial->result, run_result_free);
    g_clear_pointer(&trial->runner, runner_unref);
    g_clear_pointer(&trial->control, runner_unref);
    g_clear_pointer(&trial->code, g_hash_table_unref);
    g_clear_pointer(&trial->settings, settings_free);
    g_clear_error(&trial->error);
    verdict_free(trial->precedent);
    case_row_free(trial->row);
    project_free(trial->project);
    g_free(trial);
}

void trial_add_control(Trial *trial, GError **error) {
    Store *store = trial->storage->store;
    g_autoptr(GPtrArray) verdicts = store_case_verdicts(store, trial->row->id, error);
    const Verdict *failure = NULL;
    FOR_EACH (const Verdict, verdict, verdicts) {
        if (verdict->build >= trial->build || verdict->stale)
            continue;
        if (verdict->result == RESULT_FAIL || verdict->resolution != RESOLUTION_NONE)
            failure = verdict->result == RESULT_FAIL ? verdict : NULL;
    }
    if (!failure)
        return;
    trial->options.goal = RUN_EXPECT_PASS;
    for (guint i = 0; i < failure->code->len; i++) {
        g_autoptr(Artifact) artifact =
            store_artifact(store, g_array_index(failure->code, int64_t, i), error);
        /* The code that failed is no longer kept. Verifying will rebuild it. */
        if (artifact && !artifact->content && artifact->kind != CODE_SCRIPT)
            return;
    }
    trial->options.control = trial->control = runner_new(&trial->context);
    runner_use_code(trial->control,
                    stored_code(store, trial->project->id, failure->build, failure->code, error),
                    NULL, failure->build > trial->row->found_build);
}

void trial_run(Trial *trial) {
    if (trial->precedent)
        return;
    trial->result = runner_run(trial->runner, trial->row->body, &trial->options, &trial->error);
    if (!trial->result)
        return;
    trial->outcome = trial->result->outcome;
    trial->options.steadiness = trial->result->steadiness;
}

char *trial_doubt(const Trial *trial) {
    const Case *test_case = trial->row->body;
    const ReplayOutcome *outcome = trial->outcome;
    if (!outcome)
        return g_strdup(trial->error->message);
    if (outcome->unsupported)
        return g_strdup(outcome->unsupported);
    if (test_case->follows_build && outcome->remade_code)
        return g_strdup("it builds its code anew, from the sources of the failing run");
    if (outcome_repeats(outcome, test_case))
        return NULL;
    g_autofree char *summary =
        outcome->failure ? failure_summary(outcome->failure, case_program(test_case)) : NULL;
    GString *doubt = g_string_new("in the sandbox ");
    if (outcome->unavailable || outcome->report->detail)
        g_string_append(doubt,
                        outcome->unavailable ? outcome->unavailable : outcome->report->detail);
    else
        g_string_append_printf(doubt, summary ? "it fails another way: %s" : "it passes%s",
                               summary ? summary : "");
    if (outcome->failure && fix_check_sandbox_effect(outcome->failure))
        g_string_append_printf(doubt, "; %s", fix_check_sandbox_effect(outcome->failure));
    if (outcome->refused)
        g_string_append_printf(doubt, "; %s", outcome->refused);
    FOR_EACH (const char, gap, test_case->gaps)
        g_string_append_printf(doubt, "; %s", gap);
    g_autofree char *stand_ins = case_describe_stand_ins(test_case);
    if (stand_ins)
        g_string_append_printf(doubt, "; %s", stand_ins);
    return g_string_free(doubt, FALSE);
}
