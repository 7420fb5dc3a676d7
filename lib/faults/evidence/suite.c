/* The rule that a fix breaks no test: of the case's own suite, or among the other test programs. */
#include "faults/evidence/evidence_parts.h"

GHashTable *suite_name_set(const GPtrArray *names) {
    GHashTable *set = table_new(NULL);
    set_add_all(set, names);
    return set;
}

static RunResult *run_suite(const Evidence *evidence, Runner *runner, Tree *tree, GError **error) {
    const Case *suite = evidence->setup.suite;
    if (!suite || !evidence_build(runner, tree, error))
        return NULL;
    budget_report(runner->context->budget, "running the whole suite");
    RunOptions options = {.goal = RUN_SINGLE,
                          .is_sealed = evidence->setup.check->options.is_sealed,
                          .shared = runner->context->replays ? suite->failure : NULL};
    return runner_run(runner, suite, &options, error);
}

TestNames *suite_results_on(const Evidence *evidence, Runner *runner, Tree *tree, GError **error) {
    g_autoptr(RunResult) run = run_suite(evidence, runner, tree, error);
    return run_test_names(run);
}

/* Returns those of `names` that are in `others` too. */
static GPtrArray *names_in_both(const GPtrArray *names, const GPtrArray *others) {
    g_autoptr(GHashTable) set = suite_name_set(others);
    GPtrArray *common = strings_new();
    FOR_EACH (const char, name, names)
        if (g_hash_table_contains(set, name))
            g_ptr_array_add(common, g_strdup(name));
    return common;
}

static void keep_those_in(GPtrArray **names, const GPtrArray *others) {
    g_autoptr(GPtrArray) all = *names;
    *names = others ? names_in_both(all, others) : strings_new();
}

/* Whether a test that has passed before has no result now. */
static bool lacks_test(const TestNames *before, const TestNames *now) {
    g_autoptr(GHashTable) known = suite_name_set(now->passed);
    set_add_all(known, now->failed);
    set_add_all(known, now->skipped);
    for (guint i = 0; before && i < before->passed->len; i++)
        if (!g_hash_table_contains(known, before->passed->pdata[i]))
            return true;
    return false;
}

/* A test counts as broken only if a second run of each tree agrees, since it may be flaky. */
static char *check_suite(const Edit *edit, const TestNames *fixed_tests) {
    Evidence *evidence = edit->evidence;
    const EvidenceSetup *setup = &evidence->setup;
    test_names_free(evidence->fixed_tests);
    evidence->fixed_tests = fixed_tests
                                ? record_copy(&test_names_schema, fixed_tests)
                                : suite_results_on(evidence, edit->runner, edit->tree, edit->error);
    /* The developer may have removed that test. Or the suite has ended in it. */
    g_autoptr(RunResult) rerun = fixed_tests && lacks_test(evidence->buggy_tests, fixed_tests)
                                     ? run_suite(evidence, edit->runner, edit->tree, edit->error)
                                     : NULL;
    if (run_test_report(rerun))
        test_names_add_unfinished(evidence->fixed_tests, run_test_report(rerun));
    if (!evidence->fixed_tests || evidence->fixed_tests->failed->len == 0)
        return NULL;
    if (!evidence->buggy_tests)
        evidence->buggy_tests =
            suite_results_on(evidence, setup->buggy_runner, setup->buggy, edit->error);
    if (!evidence->buggy_tests)
        return NULL;
    g_autoptr(GPtrArray) broken =
        names_in_both(evidence->buggy_tests->passed, evidence->fixed_tests->failed);
    for (int run = 0; run < 3 && broken->len > 0; run++) {
        bool is_buggy = run == 1;
        g_autoptr(TestNames) again =
            is_buggy ? suite_results_on(evidence, setup->buggy_runner, setup->buggy, edit->error)
                     : suite_results_on(evidence, edit->runner, edit->tree, edit->error);
        keep_those_in(&broken, !again ? NULL : is_buggy ? again->passed : again->failed);
        if (again && !is_buggy) {
            test_names_free(evidence->fixed_tests);
            evidence->fixed_tests = g_steal_pointer(&again);
        }
    }
    if (broken->len == 0)
        return NULL;
    return broken->len == 1
               ? g_strconcat("it breaks the test ", (const char *)broken->pdata[0], NULL)
               : g_strdup_printf("it breaks %u tests, such as %s", broken->len,
                                 (const char *)broken->pdata[0]);
}

/* Returns how the second run shows a broken test, or NULL. */
static char *describe_broken(const Sample *sample, const Behaviour *before, const Behaviour *now) {
    if (before->tests && now->tests) {
        g_autoptr(GPtrArray) broken = names_in_both(before->tests->passed, now->tests->failed);
        return broken->len > 0 ? g_strconcat("it breaks the test ", broken->pdata[0], NULL) : NULL;
    }
    g_autofree char *how =
        behaviour_succeeds(before) && now->failure ? behaviour_describe(now) : NULL;
    return how ? g_strdup_printf("it breaks the test %s, which now %s", sample->name, how) : NULL;
}

char *check_tests(const Edit *edit, const TestNames *fixed_tests) {
    const Evidence *evidence = edit->evidence;
    FOR_EACH (const Sample, sample, evidence->samples) {
        g_autofree char *first = sample->kind == SAMPLE_TEST_PROGRAM
                                     ? describe_broken(sample, sample->buggy, sample->fixed)
                                     : NULL;
        if (!first)
            continue;
        g_autoptr(Behaviour) now =
            behaviour_on(evidence, edit->runner, edit->tree, sample->test_case, edit->error);
        g_autoptr(Behaviour) before = behaviour_on(evidence, evidence->setup.buggy_runner,
                                                   edit->buggy, sample->test_case, edit->error);
        char *second = describe_broken(sample, before, now);
        if (second)
            return second;
    }
    return check_suite(edit, fixed_tests);
}

static guint count_passing(const TestNames *before, const TestNames *now) {
    g_autoptr(GPtrArray) passing =
        before && now ? names_in_both(before->passed, now->passed) : strings_new();
    return passing->len;
}

guint suite_count_passing(const Evidence *evidence) {
    guint count = count_passing(evidence->buggy_tests, evidence->fixed_tests);
    FOR_EACH (const Sample, sample, evidence->samples)
        if (sample->kind == SAMPLE_TEST_PROGRAM)
            count += sample->buggy->tests
                         ? count_passing(sample->buggy->tests, sample->fixed->tests)
                         : behaviour_succeeds(sample->buggy) && behaviour_succeeds(sample->fixed);
    return count;
}
