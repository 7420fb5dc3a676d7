/* The rules that judge an edit by the variants of the case alone. */
#include "faults/evidence/evidence_parts.h"

enum {
    MAX_KEYWORDS = 16,
};

/* Whether both are variants of the same value, both are cuts, or both have one more argument. */
static bool vary_the_same(const Sample *a, const Sample *b) {
    return a->kind == b->kind && a->value == b->value;
}

/* A fix may reject a cut input that used to work by luck, so cuts do not count. */
char *check_ignored_value(const Edit *edit) {
    const GPtrArray *samples = edit->evidence->samples;
    FOR_EACH (const Sample, first, samples) {
        if (!sample_is_variant(first) || first->kind == SAMPLE_CUT ||
            !behaviour_succeeds(first->buggy) || !first->fixed->is_known)
            continue;
        const Sample *distinct = NULL;
        bool is_heeded = false;
        FOR_EACH (const Sample, other, samples) {
            if (!vary_the_same(first, other) || !behaviour_succeeds(other->buggy))
                continue;
            distinct = behaviours_are_equal(first->buggy, other->buggy) ? distinct : other;
            is_heeded |= !behaviours_are_equal(first->fixed, other->fixed);
        }
        if (!distinct || is_heeded)
            continue;
        g_autofree char *now = behaviour_describe(first->fixed);
        return g_strdup_printf("the input no longer reaches the code: %s and %s gave different "
                               "results, and now each %s",
                               first->name, distinct->name, now);
    }
    return NULL;
}

/* An error before the input is read is a fix if it refuses only what could not work, such as a bad
 * argument. An empty input may have worked with that by luck. */
char *check_early_error(const Edit *edit) {
    const Behaviour *own = evidence_own_sample(edit->evidence)->fixed;
    if (!own->stops_short)
        return NULL;
    bool still_works = false;
    FOR_EACH (const Sample, sample, edit->evidence->samples) {
        if (!sample_is_variant(sample) || !behaviour_succeeds(sample->buggy))
            continue;
        if (sample->fixed->stops_short && !sample->is_empty)
            return g_strdup_printf("it now reports an error without reading its input, and so does "
                                   "a run that worked: %s",
                                   sample->name);
        still_works |= sample->kind == SAMPLE_VALUE && behaviour_succeeds(sample->fixed);
    }
    return still_works ? NULL
                       : g_strdup("it now reports an error without reading its input, and no "
                                  "similar input shows that the program still works");
}

static bool succeeds_with(const Edit *edit, const Value *value, const char *text) {
    const Evidence *evidence = edit->evidence;
    g_autoptr(Case) variant = variant_with_value(evidence, value, text, edit->error);
    g_autoptr(Behaviour) before = behaviour_on(evidence, evidence->setup.buggy_runner,
                                               evidence->setup.buggy, variant, edit->error);
    return behaviour_succeeds(before);
}

/* Whether the buggy tree accepts only certain words in the value's place. They are looked for in
 * the edited sources and in the input. An edit may then rightly add one more. */
static bool takes_keywords(const Edit *edit, const Value *value) {
    const Evidence *evidence = edit->evidence;
    if (!value || value->is_number)
        return false;
    g_autoptr(GPtrArray) words = strings_new();
    FOR_EACH (const Hunk, hunk, edit->hunks) {
        SourceLines around = {MAX(hunk->old_start - MAX_KEYWORDS, 1), (int64_t)2 * MAX_KEYWORDS};
        g_autoptr(GPtrArray) near = edit_quoted_words(edit, edit->buggy, hunk->path, around);
        strings_add_missing(words, near);
    }
    g_ptr_array_set_size(words, (int)MIN(words->len, MAX_KEYWORDS));
    FOR_EACH (const Value, other, evidence->values)
        if (!other->is_number && words->len < 2 * MAX_KEYWORDS)
            strings_add_once(words, other->text);
    FOR_EACH (const char, word, words)
        if (strcmp(word, value->text) != 0 && succeeds_with(edit, value, word))
            return true;
    return false;
}

/* Whether the next number towards 0 succeeds. An edit may then rightly move a limit by one. */
static bool is_at_limit(const Edit *edit, const Value *value) {
    if (!value || !value->is_number)
        return false;
    int64_t number = g_ascii_strtoll(value->text, NULL, 10);
    g_autofree char *next = g_strdup_printf("%" PRId64, number > 0 ? number - 1 : number + 1);
    return succeeds_with(edit, value, next);
}

/* Whether the failing line ends the program on purpose, for input that it does not take. */
static bool is_refusal(const Edit *edit) {
    static GRegex *refusal;
    const Frame *site = evidence_failure_site(edit->evidence);
    g_autoptr(GBytes) source = site ? edit_source(edit, edit->buggy, site->file) : NULL;
    g_autofree char *code =
        site ? source_code_at(site->file, source, (SourceLines){site->line, 1}) : NULL;
    return code && text_matches(&refusal, "\\b(?:raise|throw|assert\\w*|panic|abort|die)\\b", code);
}

static bool is_in_new_code(const Edit *edit, const Value *value) {
    g_autofree char *pattern = value ? g_strdup_printf("(?<!\\w)%s(?!\\w)", value->text) : NULL;
    for (guint i = 0; pattern && i < edit->hunks->len; i++) {
        g_autofree char *old = edit_old_code(edit, edit->hunks->pdata[i]);
        g_autofree char *new = edit_new_code(edit, edit->hunks->pdata[i]);
        if (g_regex_match_simple(pattern, new, 0, 0) && !g_regex_match_simple(pattern, old, 0, 0))
            return true;
    }
    return false;
}

/* Siblings that still fail may be invalid input, which an edit that mends the cause of this failure
 * need not handle. So the edit must also single the value out, or lead the case around the line. */
static bool singles_out(const Edit *edit, const Value *value) {
    if (is_refusal(edit))
        return value && !is_at_limit(edit, value) && !takes_keywords(edit, value) &&
               is_in_new_code(edit, value);
    return case_avoids_failure_site(edit) ||
           (is_in_new_code(edit, value) && !takes_keywords(edit, value));
}

char *check_special_case(const Edit *edit) {
    const Evidence *evidence = edit->evidence;
    const Failure *failure = evidence->test_case->failure;
    if (!failure_is_crash(failure) && failure->kind != KIND_HANG)
        return NULL;
    const Sample *last_judged = NULL;
    FOR_EACH (const Sample, first, evidence->samples) {
        if (!sample_is_sibling(evidence, first) ||
            !behaviour_still_fails(edit, first->buggy, first->fixed) ||
            (last_judged && vary_the_same(first, last_judged)))
            continue;
        last_judged = first;
        guint siblings = 0;
        guint failing = 0;
        FOR_EACH (const Sample, other, evidence->samples) {
            bool counts = vary_the_same(first, other) && sample_is_sibling(evidence, other);
            siblings += counts;
            failing += counts && behaviour_still_fails(edit, other->buggy, other->fixed);
        }
        if (failing >= 2 && 2 * failing >= siblings && singles_out(edit, first->value))
            return g_strdup_printf("it makes a special case of the one input: %u similar inputs "
                                   "still fail as before, such as %s",
                                   failing, first->name);
    }
    return NULL;
}
