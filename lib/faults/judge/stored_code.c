/* The code that the store has kept of a build, as a runner takes it. */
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
        bool has_symbols = artifact->unstripped && *artifact->unstripped;
        Code *code = code_new();
        *code = (Code){.kind = artifact->kind,
                       .mode = artifact->mode,
                       .content = g_strdup(has_symbols ? artifact->unstripped : artifact->content),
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

int64_t stored_last_failure(Store *store, int64_t case_id, int64_t before, GError **error) {
    g_autoptr(GPtrArray) verdicts = store_case_results(store, case_id, error);
    int64_t failed = 0;
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->build < before && !verdict->stale && verdict->result == RESULT_FAIL)
            failed = verdict->build;
    return failed;
}

int64_t stored_unfixed_failure(Store *store, int64_t case_id, int64_t before, GError **error) {
    g_autoptr(GPtrArray) verdicts = store_case_results(store, case_id, error);
    int64_t failed = 0;
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->build < before && !verdict->stale &&
            (verdict->result == RESULT_FAIL || verdict->resolution != RESOLUTION_NONE))
            failed = verdict->result == RESULT_FAIL ? verdict->build : 0;
    return failed;
}

Runner *stored_runner_of(Store *store, const RunContext *context, const CaseRow *row,
                         const Verdict *verdict, Tree *tree, GError **error) {
    Runner *runner = runner_new(context);
    runner_use_code(runner, stored_code(store, row->project, verdict->build, verdict->code, error),
                    tree, verdict->build > row->found_build);
    return runner;
}

Runner *stored_runner(Store *store, const RunContext *context, const CaseRow *row, int64_t build,
                      GError **error) {
    g_autoptr(Verdict) verdict = store_verdict_on(store, row->id, build, error);
    if (!verdict)
        return NULL;
    for (guint i = 0; i < verdict->code->len; i++) {
        g_autoptr(Artifact) artifact =
            store_artifact(store, g_array_index(verdict->code, int64_t, i), error);
        if (artifact && !artifact->content && artifact->kind != CODE_SCRIPT)
            return NULL;
    }
    return stored_runner_of(store, context, row, verdict, NULL, error);
}
