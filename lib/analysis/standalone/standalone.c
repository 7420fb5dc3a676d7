/* Writes a fault's case as a test that needs no afid: its inputs, and a shell script.
 *
 * A shell script cannot give a program all that a replay can, such as recorded times or a terminal.
 * So each of those is first removed from the case, and a replay checks that it still fails. */
#include "analysis/analysis.h"

#include "analysis/reduce/reducer.h"
#include "analysis/standalone/layout.h"

static void drop_terminal(const Variant *variant) {
    Case *test_case = variant->test_case;
    if (test_case->stdin_kind == STDIN_TERMINAL) {
        test_case->stdin_kind = test_case->typed ? STDIN_PIPE : STDIN_EMPTY;
        test_case->stdin_size = case_typed_size(test_case);
        string_replace(&test_case->stdin_content, g_steal_pointer(&test_case->typed));
    }
    if (g_strcmp0(test_case->last_input, CASE_TYPED) == 0)
        string_replace(&test_case->last_input, g_strdup(CASE_STDIN));
    string_replace(&test_case->typed, NULL);
    g_ptr_array_set_size(test_case->dialogue, 0);
    test_case->terminals = 0;
}

static void drop_network(const Variant *variant) {
    g_clear_pointer(&variant->test_case->network, network_free);
}

static void drop_ambient(const Variant *variant) {
    g_clear_pointer(&variant->test_case->ambient, ambient_free);
}

static void drop_limits(const Variant *variant) {
    g_array_set_size(variant->test_case->limits, 0);
}

static bool has_place(const Layout *layout, const Input *input) {
    g_autofree char *place = layout_place(layout, input->path);
    return place || input->type == INPUT_ABSENT || (input->type == INPUT_FOLDER && !input->listed);
}

/* Removes the inputs that the test has no place for. Fails if the case needs one of them. */
static bool drop_unplaced(Reducer *reducer, const char *root, GError **error) {
    Variant *variant = variant_copy(reducer->best);
    g_auto(Layout) layout = layout_make(reducer->best->test_case, root);
    g_autofree char *lost = NULL;
    FOR_EACH (Input, input, variant->test_case->inputs) {
        if (has_place(&layout, input))
            continue;
        string_replace(&lost, g_strdup(input->path));
        string_replace(&input->content, NULL);
        input->type = INPUT_ABSENT;
    }
    return reducer_try(reducer, variant) ||
           FAIL(error, "it needs %s, which is outside the project and not named by its command",
                lost ? lost : "a file");
}

static bool make_standalone(Reducer *reducer, const char *root, GPtrArray *warnings,
                            GError **error) {
    reducer_drop_unused(reducer);
    reducer_edit(reducer, drop_limits);
    if (!reducer_edit(reducer, drop_ambient))
        g_ptr_array_add(warnings,
                        g_strdup("it failed on recorded times or random bytes, which a script "
                                 "cannot give it, so the test may pass by chance"));
    const char *need = !reducer_edit(reducer, drop_terminal)  ? "a terminal"
                       : !reducer_edit(reducer, drop_network) ? "its network input"
                                                              : NULL;
    if (need || reducer->error)
        return reducer->error ? FAIL(error, "%s", reducer->error->message)
                              : FAIL(error, "it needs %s, which only a replay can give it", need);
    FOR_EACH (const Code, code, reducer->best->test_case->code)
        if (strstr(code->path, "/" TEMPORARY_FOLDER "/"))
            return FAIL(error, "its program is deleted after each run");
    FOR_EACH (const Input, input, reducer->best->test_case->inputs)
        if (!input->content && g_hash_table_contains(reducer->live, input->path) &&
            observation_need(reducer->touched, input->path) == NEED_CONTENT)
            return FAIL(error, "it needs %s, which is excluded from capture", input->path);
        else if (input->holes->len > 0)
            return FAIL(error, "it needs %s, a sparse file that git would fill", input->path);
    return drop_unplaced(reducer, root, error);
}

/* Takes `bytes`. */
static bool write_file(const char *folder, const char *name, GBytes *bytes, int mode,
                       GError **error) {
    g_autoptr(GBytes) own = bytes;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return (g_mkdir_with_parents(parent, 0777) == 0 ||
            FAIL_ERRNO(error, "cannot make %s", parent)) &&
           file_save(path, own, mode, error);
}

/* Without these rules, git may change line endings, and leave out an input that the project
 * ignores. */
static bool write_git_rules(const char *folder, GError **error) {
    g_autofree char *attributes = g_build_filename(folder, ".gitattributes", NULL);
    g_autofree char *ignored = g_build_filename(folder, ".gitignore", NULL);
    return file_save_text(attributes, "* -text\n", 0666, error) &&
           file_save_text(ignored, "!*\n", 0666, error);
}

static bool write_files(const Layout *layout, const Variant *variant, const char *folder,
                        GError **error) {
    const Case *test_case = variant->test_case;
    FOR_EACH (const Input, input, test_case->inputs) {
        g_autofree char *place = input->content ? layout_place(layout, input->path) : NULL;
        g_autofree char *name = place ? g_build_filename("files", place, NULL) : NULL;
        if (name && !write_file(folder, name, variant_content(variant, input->content),
                                input->mode & S_IXUSR ? 0777 : 0666, error))
            return false;
    }
    bool has_stdin = test_case->stdin_kind == STDIN_FILE || test_case->stdin_kind == STDIN_PIPE;
    return (!has_stdin ||
            write_file(folder, "stdin", variant_content(variant, test_case->stdin_content), 0666,
                       error)) &&
           (!test_case->expected ||
            write_file(folder, "expected", variant_content(variant, test_case->expected), 0666,
                       error)) &&
           write_git_rules(folder, error);
}

/* A script gets no result for each test. So the whole run has to fail, and to pass with the fix. */
static bool start_with_whole_run(Reducer *reducer, const Storage *storage, const CaseRow *row,
                                 GError **error) {
    g_autoptr(CaseRow) member =
        store_case(storage->store, row->origin ? row->origin : row->id, error);
    g_autoptr(CaseRow) suite = member ? store_case(storage->store, member->suite, error) : NULL;
    if (!suite)
        return FAIL(error, "the run of its tests is not in the store");
    Case whole = *row->body;
    whole.framework = NULL;
    whole.runs_only_its_tests = false;
    whole.failure = suite->body->failure;
    reducer->check.signature = NULL;
    reducer->is_test = true;
    if (reducer_start(reducer, variant_new(&whole, storage->home), error))
        return true;
    g_prefix_error(error, "a script can only judge the whole run of its tests, and ");
    return false;
}

bool standalone_write_test(FaultJob *job, const char *folder, GPtrArray *warnings, GError **error) {
    g_autoptr(RebuildPlan) plan = rebuild_plan_new(job, PLAN_OF_FIX, error);
    const CaseRow *row = plan ? plan->cases->pdata[0] : NULL;
    g_auto(Reducer) reducer = {0};
    g_autoptr(Verdict) failure = row ? reducer_use_stored_code(&reducer, plan, row, error) : NULL;
    bool has_started =
        failure &&
        (case_is_of_tests(row->body)
             ? start_with_whole_run(&reducer, plan->storage, row, error)
             : reducer_start(&reducer, variant_new(row->body, plan->storage->home), error));
    if (!has_started || !make_standalone(&reducer, plan->project->root, warnings, error) ||
        !folder_make_empty(folder, error))
        return false;
    g_auto(Layout) layout = layout_make(reducer.best->test_case, plan->project->root);
    g_autofree char *given = g_canonicalize_filename(folder, NULL);
    g_autofree char *resolved = path_resolve(given);
    char *script = layout_script(&layout, resolved, plan->fault->summary, reducer.fixed_status);
    g_autoptr(GBytes) bytes = g_bytes_new_take(script, strlen(script));
    return write_files(&layout, reducer.best, folder, error) &&
           write_file(folder, "run.sh", g_steal_pointer(&bytes), 0777, error);
}
