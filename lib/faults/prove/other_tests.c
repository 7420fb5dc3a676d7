/* Finds the project's other tests, which a fix must not break, and adds their programs to the fix's
 * recipes. */
#include "faults/prove/stored_fix.h"

#include "base/failure_words.h"
#include "faults/evidence/recall.h"

static bool is_test_program(const StoredFix *fix, const Artifact *artifact) {
    FaultJob *job = fix->job;
    if (artifact->kind != CODE_BINARY || !artifact->call || strstr(artifact->place, ".so") ||
        strstr(artifact->place, "/" TEMPORARY_FOLDER "/"))
        return false;
    bool is_test = path_is_named_like_test(artifact->place);
    g_autoptr(GPtrArray) leaves = store_leaves(job->storage.store, artifact->id, &job->error);
    FOR_EACH (const Edge, leaf, leaves) {
        if (leaf->kind != EDGE_SOURCE || path_is_header(leaf->path))
            continue;
        if (!g_hash_table_contains(fix->buggy, leaf->path) ||
            !g_hash_table_contains(fix->fixed, leaf->path))
            return false;
        is_test |= settings_is_test_path(job->settings, leaf->path);
    }
    return is_test;
}

static bool has_edited_test(const StoredFix *fix, const Artifact *artifact) {
    FaultJob *job = fix->job;
    g_autoptr(GPtrArray) leaves = store_leaves(job->storage.store, artifact->id, &job->error);
    FOR_EACH (const Edge, leaf, leaves)
        if (leaf->kind == EDGE_SOURCE && tree_differs_at(fix->buggy, fix->fixed, leaf->path) &&
            (path_is_named_like_test(leaf->path) ||
             settings_is_test_path(job->settings, leaf->path)))
            return true;
    return false;
}

/* It is run without arguments: in its own folder if the case's program was, or else where that ran.
 */
static Case *case_of_program(const Case *like, const char *place) {
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_add(argv, (char *)place);
    Case *test_case = case_of_other_test(like, argv);
    Code *main = test_case->code->pdata[0];
    g_autofree char *folder = g_path_get_dirname(main->path);
    if (strcmp(folder, like->cwd) == 0)
        string_replace(&test_case->cwd, g_path_get_dirname(place));
    string_replace(&main->path, g_strdup(place));
    string_replace(&main->place, g_strdup(place));
    string_replace(&test_case->program, g_strdup(place));
    test_case->version = CASE_VERSION_OF_PROCESS;
    return test_case;
}

GPtrArray *stored_fix_add_test_programs(StoredFix *fix, const GPtrArray *only) {
    FaultJob *job = fix->job;
    const Case *own = ((const CaseRow *)job->cases->pdata[0])->body;
    const Code *main = own->code->pdata[0];
    GPtrArray *cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    if (main->kind != CODE_BINARY || own->name || (only && only->len == 0))
        return cases;
    g_autoptr(GHashTable) earlier = table_new(NULL);
    g_autoptr(GPtrArray) before =
        store_code_as_of(job->storage.store, job->project->id, fix->triple.buggy, &job->error);
    FOR_EACH (Artifact, artifact, before)
        g_hash_table_insert(earlier, g_strdup(artifact->place), artifact);
    g_autoptr(GArray) buggy_code = g_array_copy(fix->failure->code);
    g_autoptr(GPtrArray) all =
        store_code_as_of(job->storage.store, job->project->id, fix->triple.fixed, &job->error);
    FOR_EACH (const Artifact, artifact, all) {
        const Artifact *old = g_hash_table_lookup(earlier, artifact->place);
        if (cases->len == STORED_FIX_MAX_TEST_PROGRAMS ||
            strings_contain(fix->fixed_recipe->wanted, artifact->place) ||
            !(only ? strings_contain(only, artifact->place) : is_test_program(fix, artifact)))
            continue;
        if (has_edited_test(fix, artifact))
            strings_add_once(fix->edited_programs, artifact->place);
        g_array_append_val(fix->code, artifact->id);
        g_array_append_vals(buggy_code, old ? &old->id : &artifact->id, 1);
        g_ptr_array_add(cases, case_of_program(own, artifact->place));
    }
    if (cases->len > 0) {
        recipe_free(fix->buggy_recipe);
        recipe_free(fix->fixed_recipe);
        fix->buggy_recipe = fault_job_recipe(job, buggy_code);
        fix->fixed_recipe = fault_job_recipe(job, fix->code);
    }
    return cases;
}

/* Returns a runner that builds the case's code and those programs, and leaves the fix as it is.
 * `found` gets the paths of the programs. */
static Runner *runner_with(const StoredFix *fix, BuildMode mode, const GPtrArray *only,
                           GPtrArray *found) {
    StoredFix wide = *fix;
    wide.code = g_array_copy(fix->code);
    wide.buggy_recipe = record_copy(&recipe_schema, fix->buggy_recipe);
    wide.fixed_recipe = record_copy(&recipe_schema, fix->fixed_recipe);
    g_autoptr(GPtrArray) cases = stored_fix_add_test_programs(&wide, only);
    FOR_EACH (const Case, test_case, cases)
        g_ptr_array_add(found, g_strdup(case_program(test_case)));
    Runner *runner = cases->len > 0 ? stored_fix_runner(&wide, mode) : NULL;
    g_array_unref(wide.code);
    recipe_free(wide.buggy_recipe);
    recipe_free(wide.fixed_recipe);
    return runner;
}

static bool builds(const StoredFix *fix, Runner *runner, Tree *tree) {
    return runner_build(runner, tree, 0, &fix->job->error) && !runner->build_failure;
}

/* Adds the usable ones among `candidates`, which are all if that is NULL, by halving them. */
static void add_usable(const StoredFix *fix, BuildMode mode, const GPtrArray *candidates,
                       GPtrArray *usable) {
    g_autoptr(GPtrArray) paths = strings_new();
    g_autoptr(Runner) runner = runner_with(fix, mode, candidates, paths);
    if (!runner || fault_job_has_stopped(fix->job))
        return;
    bool was_built = builds(fix, runner, fix->buggy);
    if (was_built && (builds(fix, runner, fix->with_old_tests) ||
                      (paths->len == 1 && !builds(fix, runner, fix->fixed)))) {
        strings_add_all(usable, paths);
        return;
    }
    /* A top-level command makes what it makes, whichever programs are wanted. */
    if (paths->len == 1 || (!was_built && mode == BUILD_BY_COMMAND)) {
        g_debug("%u test programs are left out, such as %s", paths->len, (char *)paths->pdata[0]);
        return;
    }
    g_autoptr(GPtrArray) second_half = strings_new();
    while (second_half->len + 1 < paths->len)
        g_ptr_array_add(second_half, g_ptr_array_steal_index(paths, paths->len - 1));
    g_clear_pointer(&runner, runner_unref);
    add_usable(fix, mode, paths, usable);
    add_usable(fix, mode, second_half, usable);
}

GPtrArray *stored_fix_usable_test_programs(const StoredFix *fix, BuildMode mode) {
    GPtrArray *usable = strings_new();
    add_usable(fix, mode, NULL, usable);
    return usable;
}

GPtrArray *stored_fix_other_tests(StoredFix *fix, BuildMode mode, const GPtrArray *programs) {
    FaultJob *job = fix->job;
    g_autoptr(GPtrArray) needed = strings_new();
    FOR_EACH (const CaseRow, row, fix->later_failures)
        strings_add_missing(needed, row->places);
    g_autoptr(GPtrArray) places = strings_new();
    add_usable(fix, mode, needed, places);
    strings_add_missing(places, programs);
    GPtrArray *cases = stored_fix_add_test_programs(fix, places);
    /* The others are only built, for the cases that run them with their own arguments. */
    for (guint i = cases->len; i-- > 0;)
        if (!strings_contain(programs, case_program(cases->pdata[i])))
            g_ptr_array_remove_index(cases, i);
    const Case *own = ((const CaseRow *)job->cases->pdata[0])->body;
    g_ptr_array_extend_and_steal(cases,
                                 recall_test_commands(job->storage.home, job->project->root, own));
    FOR_EACH (const CaseRow, row, fix->later_failures)
        g_ptr_array_add(cases, record_copy(&case_schema, row->body));
    return cases;
}
