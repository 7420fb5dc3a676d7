/* Decides a pass that came with an edit of both the tests and the code under test, by running the
 * old tests on the new code. One run decides for all members of a suite that failed and passed on
 * the same builds. */
#include "faults/prove/fault_job.h"

/* The build on which the cases failed, or the one on which they pass. */
typedef struct {
    Tree *tree;
    Recipe *recipe;
} EditSide;

static void edit_side_clear(EditSide *side) {
    g_hash_table_unref(side->tree);
    recipe_free(side->recipe);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EditSide, edit_side_clear)

typedef struct {
    Verdict *pass;
    Failure *failure;
    char *signature;
} Undecided;

static void undecided_free(Undecided *undecided) {
    verdict_free(undecided->pass);
    failure_free(undecided->failure);
    g_free(undecided->signature);
    g_free(undecided);
}

typedef struct {
    FaultJob *job;
    const Case *command; /* the whole suite, or else the one case */
    const TestCode *tests;
    GPtrArray *undecided;
    StoreUpdate *update;
} Decision;

/* Verifying decides such a pass, and tries the old tests too. */
static bool awaits_verifying(const Verdict *pass) {
    return g_strcmp0(pass->detail, VERDICT_TO_BE_VERIFIED) == 0 || verdict_stops_short(pass);
}

/* Adds the case if its pass on the job's build is undecided, and follows a failure on `failed`. */
static void add_case(FaultJob *job, const CaseRow *row, int64_t failed, GPtrArray *all) {
    Store *store = job->storage.store;
    g_autoptr(Verdict) pass = store_verdict_on(store, row->id, job->build, &job->error);
    if (!pass || pass->resolution != RESOLUTION_UNDECIDED || awaits_verifying(pass) ||
        stored_last_failure(store, row->id, job->build, &job->error) != failed)
        return;
    g_autoptr(Fault) fault = store_fault(store, row->fault, &job->error);
    Undecided *undecided = g_new(Undecided, 1);
    *undecided =
        (Undecided){g_steal_pointer(&pass), record_copy(&failure_schema, row->body->failure),
                    fault ? g_strdup(fault->signature) : NULL};
    g_ptr_array_add(all, undecided);
}

static Runner *build(FaultJob *job, Tree *tree, const EditSide *code, const EditSide *tests,
                     BuildMode mode) {
    g_autoptr(Runner) runner = fault_job_runner(job);
    runner_add_recipe(runner, record_copy(&recipe_schema, code->recipe), mode);
    if (mode == BUILD_BY_CALLS && !recipe_has_same_calls(code->recipe, tests->recipe))
        runner_add_recipe(runner, record_copy(&recipe_schema, tests->recipe), mode);
    return runner_build(runner, tree, 0, &job->error) && !runner->build_failure
               ? g_steal_pointer(&runner)
               : NULL;
}

/* Returns the Result of each undecided case on one side's code with the other side's tests. */
static Result *run_mixed(const Decision *decision, const EditSide *code, const EditSide *tests) {
    FaultJob *job = decision->job;
    g_autoptr(Tree) tree = test_code_mix(decision->tests, code->tree, tests->tree, &job->error);
    g_autoptr(Runner) runner = build(job, tree, code, tests, BUILD_BY_CALLS);
    if (!runner && code->recipe->command)
        runner = build(job, tree, code, tests, BUILD_BY_COMMAND);
    g_autoptr(RunResult) run = runner ? runner_run(runner, decision->command,
                                                   &(RunOptions){.goal = RUN_SINGLE}, &job->error)
                                      : NULL;
    Result *results = g_new0(Result, decision->undecided->len);
    FOR_EACH (const Undecided, undecided, decision->undecided) {
        results[undecided_index] = RESULT_INCONCLUSIVE;
        if (!run)
            continue;
        Case test_case = suite_case_for(decision->command, undecided->failure);
        FixCheck check = job->check;
        check.signature = undecided->signature;
        outcome_focus(run->outcome, &test_case);
        g_autoptr(Verdict) verdict = fix_check_verdict(
            &check, &(CheckedCase){.test_case = &test_case, .fix_succeeds = true}, run, tree);
        results[undecided_index] = verdict->result;
    }
    return results;
}

/* `why_no_fix` is NULL for a fix. */
static void settle(const Decision *decision, guint index, const char *why_no_fix) {
    Undecided *undecided = g_ptr_array_steal_index(decision->undecided, index);
    Verdict *pass = g_steal_pointer(&undecided->pass);
    pass->resolution = why_no_fix ? RESOLUTION_TEST_CHANGED : RESOLUTION_FIXED;
    pass->settled = true;
    string_replace(&pass->detail, g_strdup(why_no_fix));
    g_ptr_array_add(decision->update->verdicts, pass);
    undecided_free(undecided);
}

/* If the old tests show nothing, as after a function was renamed, the new ones have to need the
 * new code. */
static void decide(const Decision *decision, const EditSide *buggy, const EditSide *fixed) {
    FaultJob *job = decision->job;
    g_autofree Result *old_tests = run_mixed(decision, fixed, buggy);
    for (guint i = decision->undecided->len; i-- > 0 && !job->error;)
        if (old_tests[i] == RESULT_PASS)
            settle(decision, i, NULL);
        else if (old_tests[i] == RESULT_FAIL || old_tests[i] == RESULT_CHANGED)
            settle(decision, i, "its old test still fails on this code");
    if (decision->undecided->len == 0 || job->error)
        return;
    g_autofree Result *new_tests = run_mixed(decision, buggy, fixed);
    for (guint i = decision->undecided->len; i-- > 0 && !job->error;)
        settle(decision, i,
               new_tests[i] == RESULT_PASS ? "its new test passes on the old code too" : NULL);
}

static void decide_for_case(FaultJob *job, const CaseRow *row, const Verdict *pass,
                            StoreUpdate *update) {
    Store *store = job->storage.store;
    int64_t failed = stored_last_failure(store, row->id, pass->build, &job->error);
    g_autoptr(Verdict) failure = store_verdict_on(store, row->id, failed, &job->error);
    g_autoptr(CaseRow) suite = store_case(store, row->suite, &job->error);
    g_autoptr(GPtrArray) undecided = g_ptr_array_new_with_free_func((GDestroyNotify)undecided_free);
    g_autoptr(GPtrArray) members =
        suite ? store_suite_members(store, suite->id, &job->error) : g_ptr_array_new();
    add_case(job, row, failed, undecided);
    FOR_EACH (const CaseRow, member, members)
        if (member->id != row->id)
            add_case(job, member, failed, undecided);
    if (!failure || job->error)
        return;
    g_auto(EditSide) buggy = {fault_job_tree(job, failed), fault_job_recipe(job, failure->code)};
    g_auto(EditSide) fixed = {fault_job_tree(job, pass->build), fault_job_recipe(job, pass->code)};
    g_autoptr(TestCode) tests = fault_job_tests(job, row, failure, pass);
    decide(&(Decision){job, suite ? suite->body : row->body, tests, undecided, update}, &buggy,
           &fixed);
}

StoreUpdate *prove_undecided(FaultJob *job, int64_t case_id, int64_t build) {
    Store *store = job->storage.store;
    fault_job_use_build(job, build);
    g_autoptr(CaseRow) row = store_case(store, case_id, &job->error);
    g_autoptr(Verdict) pass = store_verdict_on(store, case_id, build, &job->error);
    Triple triple = {case_id, stored_last_failure(store, case_id, build, &job->error), build,
                     RESOLUTION_UNDECIDED};
    StoreUpdate *update =
        pass && awaits_verifying(pass) ? prove_verify(job, &triple) : store_update_new();
    update->kind = UPDATE_DECISION;
    update->fault = job->fault->id;
    if (row && row->body && pass && !awaits_verifying(pass))
        decide_for_case(job, row, pass, update);
    FOR_EACH (const Verdict, decided, update->verdicts)
        if (decided->case_id == case_id)
            return update;
    if (pass) {
        g_autofree char *why =
            g_strconcat("its old tests could not be tried: ",
                        job->error ? job->error->message : "its case is gone", NULL);
        verdict_discredit(pass, why);
        g_ptr_array_add(update->verdicts, g_steal_pointer(&pass));
    }
    return update;
}
