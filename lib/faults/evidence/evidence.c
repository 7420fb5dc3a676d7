/* Applies the rules in turn, and says what the evidence for a fix was. */
#include "faults/evidence/evidence_parts.h"

Evidence *evidence_new(const EvidenceSetup *setup) {
    Evidence *evidence = g_new(Evidence, 1);
    *evidence = (Evidence){.setup = *setup,
                           .test_case = setup->checked->test_case,
                           .history = setup->check->history,
                           .contents = table_new((GDestroyNotify)g_bytes_unref),
                           .samples = g_ptr_array_new_with_free_func((GDestroyNotify)sample_free),
                           .buggy_tests = record_copy(&test_names_schema, setup->buggy_tests),
                           .known_warnings = table_new(NULL)};
    return evidence;
}

void evidence_free(Evidence *evidence) {
    g_hash_table_unref(evidence->contents);
    g_clear_pointer(&evidence->values, g_ptr_array_unref);
    g_ptr_array_unref(evidence->samples);
    test_names_free(evidence->buggy_tests);
    test_names_free(evidence->fixed_tests);
    g_hash_table_unref(evidence->known_warnings);
    g_free(evidence);
}

void judgement_free(Judgement *judgement) {
    g_free(judgement->text);
    g_ptr_array_unref(judgement->test_programs);
    g_free(judgement);
}

/* `singular` and `plural` follow the number. */
static void add_count(GString *text, guint count, const char *singular, const char *plural) {
    if (count > 0)
        g_string_append_printf(text, "%s%u %s", text->len ? "; " : "", count,
                               count == 1 ? singular : plural);
}

static char *describe(const Evidence *evidence) {
    guint same[2] = {0};
    guint other[2] = {0};
    guint cured = 0;
    guint uncured = 0;
    FOR_EACH (const Sample, sample, evidence->samples) {
        bool is_run = sample->kind == SAMPLE_PASSING_RUN;
        if ((!is_run && !sample_is_variant(sample)) || !sample->fixed->is_known)
            continue;
        if (behaviour_succeeds(sample->buggy))
            (behaviours_are_equal(sample->buggy, sample->fixed) ? same : other)[is_run]++;
        cured += sample_is_sibling(evidence, sample) && !sample->fixed->has_fault;
        uncured += sample_is_sibling(evidence, sample) && sample->fixed->has_fault;
    }
    GString *text = g_string_new(NULL);
    add_count(text, same[0], "similar input gives the same output as before",
              "similar inputs give the same output as before");
    add_count(text, other[0], "similar input gives another result",
              "similar inputs give other results");
    add_count(text, cured, "similar input that failed so no longer does",
              "similar inputs that failed so no longer do");
    add_count(text, uncured, "similar input still fails so", "similar inputs still fail so");
    add_count(text, same[1], "of your own runs gives the same output as before",
              "of your own runs give the same output as before");
    add_count(text, other[1], "of your own runs gives another result",
              "of your own runs give other results");
    add_count(text, suite_count_passing(evidence), "other test still passes",
              "other tests still pass");
    if (text->len == 0)
        g_string_append(text, "only its own case, as no similar input or other test passes");
    return g_string_free(text, FALSE);
}

static char *why_no_fix(const Edit *edit, const TestNames *fixed_tests) {
    static char *(*const rules[])(const Edit *) = {
        check_switches,       check_renaming,     check_new_exits,
        check_ignored_value,  check_dropped_code, check_special_case,
        check_test_constants, check_early_error,  check_assertions};
    char *reason = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(rules) && !reason && !*edit->error; i++)
        reason = rules[i](edit);
    return reason ? reason : check_tests(edit, fixed_tests);
}

Judgement *evidence_judge(Evidence *evidence, Runner *runner, Tree *tree,
                          const TestNames *fixed_tests, GError **error) {
    g_autoptr(Judgement) judgement = g_new(Judgement, 1);
    *judgement = (Judgement){JUDGED_NO_FIX, NULL, strings_new()};
    samples_make(evidence, error);
    if (!evidence_build(runner, tree, error) && !*error) {
        judgement->kind = JUDGED_UNKNOWN;
        judgement->text = g_strconcat(
            "another test program does not build after the edit: ", runner->build_failure, NULL);
        return g_steal_pointer(&judgement);
    }
    samples_run_on(evidence, runner, tree, error);
    g_autoptr(GPtrArray) hunks =
        *error ? NULL : hunks_between(evidence->history, evidence->setup.buggy, tree, error);
    if (!hunks)
        return NULL;
    Edit edit = {evidence->history, evidence->setup.buggy, tree, hunks, error, evidence, runner};
    if ((judgement->text = check_handlers(&edit))) {
        judgement->kind = JUDGED_SUPPRESSED;
    } else if (!(judgement->text = why_no_fix(&edit, fixed_tests))) {
        bool lacks_suite = evidence->buggy_tests && evidence->buggy_tests->passed->len > 0 &&
                           evidence->setup.suite && !evidence->fixed_tests;
        judgement->kind = lacks_suite ? JUDGED_UNKNOWN : JUDGED_FIX;
        judgement->text = lacks_suite
                              ? g_strdup("the suite's other tests have no results after the edit")
                              : describe(evidence);
    }
    FOR_EACH (const Sample, sample, evidence->samples)
        if (sample->kind == SAMPLE_TEST_PROGRAM && behaviour_succeeds(sample->buggy) &&
            behaviour_succeeds(sample->fixed))
            g_ptr_array_add(judgement->test_programs, g_strdup(case_program(sample->test_case)));
    g_debug("by %u runs, the edit is %s fix: %s", evidence->samples->len,
            judgement->kind == JUDGED_FIX ? "a" : "no", judgement->text);
    return *error ? NULL : g_steal_pointer(&judgement);
}
