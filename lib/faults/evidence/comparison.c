/* Compares two trees that both pass the case: a candidate with the developer's fix, or a part of an
 * edit with the whole. */
#include "faults/evidence/evidence_parts.h"

static bool has_crashed(const Behaviour *behaviour) {
    return behaviour->failure && behaviour->failure->kind != KIND_EXIT;
}

static char *describe_difference(const Sample *sample, const Behaviour *found,
                                 const Behaviour *wanted, const char *other) {
    g_autofree char *one = behaviour_describe(found);
    g_autofree char *usual = behaviour_describe(wanted);
    return strcmp(one, usual) == 0
               ? g_strdup_printf("%s gives another result than %s", sample->name, other)
               : g_strdup_printf("%s %s, where %s %s", sample->name, one, other, usual);
}

/* Returns a test that fails only in `found`, or that has passed in both others and not in it. */
static const char *find_lost_test(const TestNames *found, const TestNames *buggy,
                                  const TestNames *fixed) {
    g_autoptr(GHashTable) known_failures = suite_name_set(buggy->failed);
    set_add_all(known_failures, fixed->failed);
    FOR_EACH (const char, name, found->failed)
        if (!g_hash_table_contains(known_failures, name))
            return name;
    g_autoptr(GHashTable) passed = suite_name_set(found->passed);
    g_autoptr(GHashTable) passed_before = suite_name_set(buggy->passed);
    FOR_EACH (const char, name, fixed->passed)
        if (g_hash_table_contains(passed_before, name) && !g_hash_table_contains(passed, name))
            return name;
    return NULL;
}

char *evidence_compare_with_fix(Evidence *evidence, Runner *runner, Tree *fix, GError **error) {
    FOR_EACH (const Sample, sample, evidence->samples) {
        const Behaviour *candidate = sample->fixed;
        bool is_uncured = sample_is_sibling(evidence, sample) && has_crashed(candidate);
        bool has_changed = sample_is_variant(sample) && behaviour_succeeds(sample->buggy) &&
                           !behaviours_are_equal(sample->buggy, candidate);
        if (!is_uncured && !has_changed)
            continue;
        g_autoptr(Behaviour) known = behaviour_on(evidence, runner, fix, sample->test_case, error);
        if (known->is_known &&
            (is_uncured ? !has_crashed(known) : behaviours_are_equal(sample->buggy, known)))
            return describe_difference(sample, candidate, known, "the developer's fix");
    }
    const TestNames *buggy = evidence->buggy_tests;
    const TestNames *candidate = evidence->fixed_tests;
    g_autoptr(TestNames) known = buggy && candidate && find_lost_test(candidate, buggy, buggy)
                                     ? suite_results_on(evidence, runner, fix, error)
                                     : NULL;
    const char *lost = known ? find_lost_test(candidate, buggy, known) : NULL;
    return lost ? g_strconcat("it breaks the test ", lost, NULL) : NULL;
}

static void note_warnings(Evidence *evidence, Runner *runner, Tree *tree, GError **error) {
    if (evidence_build(runner, tree, error))
        set_add_keys(evidence->known_warnings, runner_builder(runner)->warnings);
}

void evidence_set_whole(Evidence *evidence, Runner *runner, Tree *whole, GError **error) {
    const EvidenceSetup *setup = &evidence->setup;
    note_warnings(evidence, setup->buggy_runner, setup->buggy, error);
    samples_make(evidence, error);
    note_warnings(evidence, runner, whole, error);
    samples_run_on(evidence, runner, whole, error);
    /* A run may differ from itself, as by an address that it prints. */
    FOR_EACH (Sample, sample, evidence->samples) {
        g_autoptr(Behaviour) again =
            sample->fixed->is_known && !behaviours_are_equal(sample->buggy, sample->fixed)
                ? behaviour_on(evidence, runner, whole, sample->test_case, error)
                : NULL;
        sample->varies = again && !behaviours_are_equal(sample->fixed, again);
        sample->fixed->is_known &= !again || behaviours_end_alike(sample->fixed, again);
    }
    test_names_free(evidence->fixed_tests);
    evidence->fixed_tests = suite_results_on(evidence, runner, whole, error);
}

/* Returns a test that passes in `whole` and not in `part`, or that fails only in `part`. */
static const char *find_unlike_test(const TestNames *part, const TestNames *whole) {
    return find_lost_test(part, whole, whole);
}

static bool is_like_whole(const Evidence *evidence, const Sample *sample, const Behaviour *part) {
    if (part->tests && sample->fixed->tests)
        return !find_unlike_test(part->tests, sample->fixed->tests) ||
               (sample->buggy->tests && !find_unlike_test(part->tests, sample->buggy->tests));
    /* How much of its output a crash loses is chance. */
    if (has_crashed(sample->fixed) || sample->varies ? behaviours_end_alike(part, sample->fixed)
                                                     : behaviours_are_equal(part, sample->fixed))
        return true;
    /* The patch is to have no edit of a test, and need not break a test as the whole does. */
    const GPtrArray *edited = evidence->setup.edited_programs;
    if (sample->kind == SAMPLE_TEST_PROGRAM)
        return behaviours_are_equal(part, sample->buggy) &&
               (behaviour_succeeds(part) ||
                (edited && strings_contain(edited, case_program(sample->test_case))));
    /* The edit may have fixed another crash too, which has a patch of its own. */
    return has_crashed(sample->buggy) && !sample->buggy->has_fault &&
           behaviours_end_alike(part, sample->buggy);
}

static char *compare_suites(Evidence *evidence, Runner *runner, Tree *part, GError **error) {
    if (!evidence->fixed_tests)
        return NULL;
    g_autoptr(TestNames) found = suite_results_on(evidence, runner, part, error);
    const char *lost = found ? find_unlike_test(found, evidence->fixed_tests) : NULL;
    evidence->tests_have_differed |= lost || !found;
    return lost    ? g_strdup_printf("the test %s does not pass", lost)
           : found ? NULL
                   : g_strdup("the suite has no results");
}

char *evidence_compare_part(Evidence *evidence, Runner *runner, Tree *part, Comparing comparing,
                            GError **error) {
    if (!evidence_build(runner, part, error))
        return g_strdup("it does not build");
    FOR_EACH_ENTRY (warning, void, value, runner_builder(runner)->warnings)
        if (!g_hash_table_contains(evidence->known_warnings, warning))
            return g_strconcat("it has a new warning: ", warning, NULL);
    FOR_EACH (Sample, sample, evidence->samples) {
        if (!sample->fixed->is_known || (comparing == COMPARE_KNOWN && !sample->has_differed))
            continue;
        g_autoptr(Behaviour) found = behaviour_on(evidence, runner, part, sample->test_case, error);
        if (is_like_whole(evidence, sample, found))
            continue;
        sample->has_differed = true;
        return describe_difference(sample, found, sample->fixed, "the whole edit");
    }
    return comparing == COMPARE_ALL || evidence->tests_have_differed
               ? compare_suites(evidence, runner, part, error)
               : NULL;
}
