/* Chooses which tests of a suite a job runs for a case. The rest of the suite is left out of the
 * job's many runs, unless the case's tests need it in order to fail, or to pass.
 *
 * A job with a cache of replays also runs the other tests that the same build has fixed. The jobs
 * of their faults then ask for the same runs, and so share them. */
#include "faults/prove/fault_job.h"

/* Whether the case's tests have that status when only the selected ones are run on the stored code
 * of a build. */
static bool has_status(FaultJob *job, const CaseRow *row, const Failure *shared, int64_t build,
                       TestStatus status) {
    g_autoptr(Runner) runner =
        stored_runner(job->storage.store, &job->context, row, build, &job->error);
    Case selected = *row->body;
    selected.runs_only_its_tests = true;
    RunOptions options = {.goal = RUN_SINGLE, .shared = shared};
    g_autoptr(RunResult) result =
        runner ? runner_run(runner, &selected, &options, &job->error) : NULL;
    return result && result->outcome->asked && result->outcome->test_status == status &&
           (status != TEST_FAILED || outcome_repeats(result->outcome, &selected));
}

static int64_t last_failure(FaultJob *job, const CaseRow *row) {
    return stored_last_failure(job->storage.store, row->id, job->build + 1, &job->error);
}

/* Whether the selection gives the case's known results. */
static bool is_enough(FaultJob *job, const CaseRow *row, const Failure *shared) {
    int64_t failed = last_failure(job, row);
    g_autoptr(Verdict) verdict =
        store_verdict_on(job->storage.store, row->id, job->build, &job->error);
    bool passes = verdict && verdict->result == RESULT_PASS;
    return failed && has_status(job, row, shared, failed, TEST_FAILED) &&
           (!passes || has_status(job, row, shared, job->build, TEST_PASSED));
}

/* Returns the suite's tests that failed when the case last did, and pass on the job's build. */
static GPtrArray *tests_fixed_together(FaultJob *job, const CaseRow *row) {
    Store *store = job->storage.store;
    g_autoptr(TestNames) before =
        store_test_names(store, row->suite, last_failure(job, row), &job->error);
    g_autoptr(TestNames) after = store_test_names(store, row->suite, job->build, &job->error);
    g_autoptr(GHashTable) failed = table_new(NULL);
    GPtrArray *tests = strings_new();
    if (!before || !after)
        return tests;
    FOR_EACH (const char, name, before->failed)
        set_add(failed, name);
    FOR_EACH (const char, name, after->passed)
        if (g_hash_table_contains(failed, name))
            g_ptr_array_add(tests, g_strdup(name));
    return tests;
}

/* Returns a RunOptions.shared for the tests, or NULL unless they are the case's own and more. */
static Failure *shared_failure(FaultJob *job, const CaseRow *row, const GPtrArray *tests) {
    const GPtrArray *own = row->body->failure->tests;
    g_autoptr(CaseRow) suite =
        tests->len > own->len ? store_case(job->storage.store, row->suite, &job->error) : NULL;
    if (!suite || !suite->body)
        return NULL;
    Failure *shared = suite->body->failure;
    strings_add_all(shared->tests, tests);
    strings_add_missing(shared->tests, own);
    return shared->tests->len == tests->len ? g_steal_pointer(&suite->body->failure) : NULL;
}

void fault_job_select_tests(FaultJob *job, guint index) {
    CaseRow *row = job->cases->pdata[index];
    CheckedCase *checked = job->checked->pdata[index];
    if (!row->suite || !row->body || row->body->failure->kind == KIND_HANG)
        return;
    /* A flaky case takes many repeats, and the other tests would slow each down. */
    bool may_share = job->context.replays && !steadiness_is_flaky(&checked->steadiness);
    g_autoptr(GPtrArray) fixed = may_share ? tests_fixed_together(job, row) : NULL;
    g_autoptr(Failure) shared = may_share ? shared_failure(job, row, fixed) : NULL;
    bool is_selected = shared && is_enough(job, row, shared);
    if (!is_selected && is_enough(job, row, NULL)) {
        g_clear_pointer(&shared, failure_free);
        is_selected = true;
    }
    row->body->runs_only_its_tests = is_selected;
    g_debug("case %d is run %s", (int)row->id,
            !is_selected ? "in its whole suite"
            : shared     ? "with the other tests that were fixed with it"
                         : "without the other tests");
    failure_free(checked->shared);
    checked->shared = g_steal_pointer(&shared);
}

bool fault_job_stop_sharing(FaultJob *job) {
    bool has_shared = false;
    job->context.replays = NULL;
    FOR_EACH (const CheckedCase, checked, job->checked)
        if (checked->shared) {
            fault_job_select_tests(job, checked_index);
            has_shared = true;
        }
    return has_shared;
}
