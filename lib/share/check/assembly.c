#include "share/check/lab_parts.h"

#include "base/paths.h"

static bool build_in(Assembly *assembly, guint way, char **complaint, GError **error) {
    const Lab *lab = assembly->lab;
    Builder *builder = assembly->builders->pdata[way];
    g_autofree char *stage = attempt_cached_stage(lab, way);
    if (stage && lab->way != WAY_COMMAND)
        builder_load(builder, lab->trees[SIDE_BUGGY], stage);
    return builder_build(builder, assembly->tree, complaint, error);
}

Assembly *assembly_new(Lab *lab, Tree *tree, guint first, GError **error) {
    g_autoptr(Assembly) assembly = g_new0(Assembly, 1);
    *assembly = (Assembly){lab, g_ptr_array_new_with_free_func((GDestroyNotify)builder_free),
                           .tree = g_hash_table_ref(tree)};
    FOR_EACH (Recipe, recipe, lab->recipes)
        g_ptr_array_add(assembly->builders, builder_new(&lab->site, recipe_ref(recipe), lab->way));
    for (guint way = first; way < lab->recipes->len; way++) {
        g_autofree char *complaint = NULL;
        bool is_built = build_in(assembly, way, &complaint, error);
        if (*error || !budget_remains(lab->budget, error))
            return NULL;
        if (is_built || !assembly->complaint)
            string_replace(&assembly->complaint, g_steal_pointer(&complaint));
        assembly->way = way;
        if (is_built)
            break;
    }
    return g_steal_pointer(&assembly);
}

void assembly_free(Assembly *assembly) {
    g_ptr_array_unref(assembly->builders);
    g_hash_table_unref(assembly->tree);
    g_free(assembly->complaint);
    g_free(assembly);
}

static void expect_code(Trial *trial, const char *path, CodeKind kind, const char *place) {
    Code code = {.path = (char *)path, .kind = kind, .mode = 0644, .place = (char *)place};
    g_hash_table_replace(trial->request.code, g_strdup(path), record_copy(&code_schema, &code));
}

Trial *assembly_trial(const Assembly *assembly, const Case *run) {
    const Lab *lab = assembly->lab;
    const Recipe *recipe = lab->recipes->pdata[assembly->way];
    CaseRow *row = case_row_new();
    row->body = record_copy(&case_schema, run);
    row->steadiness = record_copy(&steadiness_schema, lab->bundle->manifest->steadiness);
    if (lab->site.sealed)
        toolchains_lend(lab, row->body);
    Project project = {.id = BUNDLE_PROJECT, .root = recipe->root};
    Trial *trial = trial_new_in(&lab->storage, record_copy(&project_schema, &project), row, 1);
    g_hash_table_remove_all(trial->request.code);
    FOR_EACH (const char, place, recipe->wanted)
        expect_code(trial, place,
                    path_has_extension(place, "class jar ") ? CODE_BYTECODE : CODE_BINARY, place);
    FOR_EACH (const Code, own, run->code)
        expect_code(trial, own->path, own->kind, own->place ? own->place : own->path);
    builder_offer(assembly->builders->pdata[assembly->way], &trial->request);
    trial->request.cancel_fd = lab->budget->over_fd;
    trial->request.is_sealed = !lab->adds_live;
    trial->request.keeps_additions = lab->adds_live;
    return trial;
}

Take *assembly_run(const Assembly *assembly, const Case *run, Aim aim, GError **error) {
    const Lab *lab = assembly->lab;
    g_autoptr(Take) take = g_new0(Take, 1);
    Trial *trial = take->trial = assembly_trial(assembly, run);
    trial->request.observes = true;
    trial->decides = aim == AIM_PASS;
    if (aim == AIM_ONCE)
        trial->steadiness = (Steadiness){0};
    if (lab->time_bound)
        trial->request.time_bound = lab->time_bound;
    else if (run->failure->kind == KIND_HANG && assembly->tree == lab->trees[SIDE_BUGGY])
        trial->request.time_bound = trial_hang_bound(lab->fixed_duration);
    (aim == AIM_FAILURE ? trial_run_to_fail : trial_run)(trial);
    /* It may be rarer on this machine, or after a cut, and then a pass needs a longer streak. */
    if (aim == AIM_FAILURE && lab->bundle->manifest->steadiness)
        *lab->bundle->manifest->steadiness = trial->steadiness;
    if (trial->error)
        error_set(error, AFID_ERROR_FAILED, 0, "%s", trial->error->message);
    if (!budget_remains(lab->budget, error) || trial->error)
        return NULL;
    take->outcome = trial->outcome;
    take->verdict = trial_result(trial, assembly->tree, lab->bundle->manifest->signature);
    return g_steal_pointer(&take);
}

void take_free(Take *take) {
    trial_free(take->trial);
    verdict_free(take->verdict);
    g_free(take);
}

char *take_describe(const Take *take) {
    if (!take_is(take, RESULT_FAIL))
        return verdict_describe(take->verdict);
    g_autofree char *summary =
        failure_summary(take->outcome->failure, case_program(take->trial->row->body));
    return g_strconcat("fails: ", summary, NULL);
}
