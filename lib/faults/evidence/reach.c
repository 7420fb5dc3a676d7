/* Finds out which runs come to the line at which the case failed. A statement that ends the process
 * is put before that line, and a run has come there if it then ends in another way. This takes a
 * rebuild of each side, so it is done only for an edit that other runs have put in doubt. */
#include "faults/evidence/evidence_parts.h"

#include "lang/lang.h"

static Tree *tree_with_stop(const Edit *edit, Tree *tree, const char *path, SourcePlace place) {
    g_autoptr(GBytes) source = edit_source(edit, tree, path);
    g_autoptr(GBytes) stopping = source ? source_with_stop(path, source, place) : NULL;
    return stopping ? edit_tree_with(edit, tree, path, stopping) : tree_copy(tree);
}

typedef enum {
    REACH_UNKNOWN,
    REACHES,
    AVOIDS,
} Reach;

static Reach reach_of(const Edit *edit, Runner *runner, Tree *stopping, const Sample *sample,
                      const Behaviour *usual) {
    g_autoptr(Behaviour) stopped =
        behaviour_on(edit->evidence, runner, stopping, sample->test_case, edit->error);
    /* An interpreter may refuse the edited source only when it runs it. */
    if (!stopped->is_known || !usual->is_known ||
        (stopped->failure && failure_is_compile_error(stopped->failure)))
        return REACH_UNKNOWN;
    return behaviours_end_alike(stopped, usual) ? AVOIDS : REACHES;
}

/* Returns those of the samples that come to the place on the buggy tree, if the case does. */
static GPtrArray *reaching_before(const Edit *edit, const char *path, SourcePlace place,
                                  const GPtrArray *samples) {
    const EvidenceSetup *setup = &edit->evidence->setup;
    const Sample *own = evidence_own_sample(edit->evidence);
    g_autoptr(Tree) stopping = tree_with_stop(edit, setup->buggy, path, place);
    GPtrArray *reaching = g_ptr_array_new();
    if (reach_of(edit, setup->buggy_runner, stopping, own, own->buggy) != REACHES)
        return reaching;
    FOR_EACH (Sample, sample, samples)
        if (sample == own ||
            reach_of(edit, setup->buggy_runner, stopping, sample, sample->buggy) == REACHES)
            g_ptr_array_add(reaching, sample);
    return reaching;
}

static bool has_only_removed(const Edit *edit, const Hunk *hunk) {
    g_autofree char *code = edit_new_code(edit, hunk);
    return hunk->kind == HUNK_LINES && (!*g_strstrip(code) || strcmp(code, "pass") == 0);
}

/* Returns those of the samples that came to the failing line before the edit, if none of them does
 * after it. Otherwise, and if that cannot be told, it returns none. */
static GPtrArray *find_diverted(const Edit *edit, const GPtrArray *samples) {
    const Frame *site = evidence_failure_site(edit->evidence);
    const Hunk *at_site = site ? edit_hunk_at(edit, site->file, site->line) : NULL;
    if (!site || samples->len == 0 || (at_site && !has_only_removed(edit, at_site)))
        return g_ptr_array_new();
    g_autoptr(GBytes) source = edit_source(edit, edit->buggy, site->file);
    g_autoptr(GArray) starts = source ? source_statement_starts(site->file, source, site->line)
                                      : g_array_new(FALSE, FALSE, 1);
    budget_report(edit->runner->context->budget, "finding which runs reach %s:%" PRId64, site->file,
                  site->line);
    for (guint i = 0; i < starts->len; i++) {
        SourcePlace place = g_array_index(starts, SourcePlace, i);
        if (edit_hunk_at(edit, site->file, place.line) != at_site)
            break;
        g_autoptr(GPtrArray) reaching = reaching_before(edit, site->file, place, samples);
        if (reaching->len == 0)
            continue;
        if (at_site)
            return g_steal_pointer(&reaching);
        place.line = hunks_follow_line(edit->hunks, site->file, place.line);
        g_autoptr(Tree) stopping = tree_with_stop(edit, edit->tree, site->file, place);
        FOR_EACH (const Sample, sample, reaching)
            if (reach_of(edit, edit->runner, stopping, sample, sample->fixed) != AVOIDS)
                return g_ptr_array_new();
        return g_steal_pointer(&reaching);
    }
    return g_ptr_array_new();
}

bool case_avoids_failure_site(const Edit *edit) {
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_ptr_array_add(own, evidence_own_sample(edit->evidence));
    g_autoptr(GPtrArray) diverted = find_diverted(edit, own);
    return diverted->len > 0;
}

/* Without a neighbour, no run shows whether the line is still of use. But no input can reach the
 * statements after a new `return`. */
static char *check_dead_code(const Edit *edit) {
    g_autofree char *path = edit_find_dead_code(edit);
    const Frame *site = evidence_failure_site(edit->evidence);
    return path && (!site || site->in_test || evidence_is_of_test(edit->evidence) ||
                    edit_hunk_at(edit, site->file, site->line) || case_avoids_failure_site(edit))
               ? g_strdup_printf("an early return in %s cuts code off", path)
               : NULL;
}

/* Without a neighbour, nothing shows what the call did. But the failing stack shows that it was
 * the way to the failing line. */
static char *check_removed_call(const Edit *edit) {
    const Frame *site = evidence_failure_site(edit->evidence);
    const Failure *failure = evidence_own_sample(edit->evidence)->buggy->failure;
    for (guint i = 0; site && i < failure->frames->len; i++) {
        const Frame *frame = failure->frames->pdata[i];
        const Hunk *hunk = frame != site && frame->own && frame->file
                               ? edit_hunk_at(edit, frame->file, frame->line)
                               : NULL;
        if (hunk && hunk != edit_hunk_at(edit, site->file, site->line) &&
            has_only_removed(edit, hunk) && case_avoids_failure_site(edit))
            return g_strdup_printf("the input no longer reaches the code: the call at %s:%" PRId64
                                   " is gone",
                                   frame->file, frame->line);
    }
    return NULL;
}

char *check_dropped_code(const Edit *edit) {
    g_autoptr(GPtrArray) neighbours = g_ptr_array_new();
    bool has_changed = false;
    FOR_EACH (Sample, sample, edit->evidence->samples) {
        /* A fix may reject a cut input that used to work by luck. */
        if (sample->kind == SAMPLE_CASE || sample->kind == SAMPLE_TEST_PROGRAM ||
            !behaviour_succeeds(sample->buggy) || !sample->fixed->is_known ||
            (sample->kind == SAMPLE_CUT && sample->fixed->failure))
            continue;
        g_ptr_array_add(neighbours, sample);
        has_changed |= !behaviours_are_equal(sample->buggy, sample->fixed);
    }
    g_autoptr(GPtrArray) diverted = has_changed ? find_diverted(edit, neighbours) : NULL;
    for (guint i = 0; diverted && i < diverted->len; i++) {
        const Sample *sample = diverted->pdata[i];
        const Frame *site = evidence_failure_site(edit->evidence);
        if (behaviours_are_equal(sample->buggy, sample->fixed))
            continue;
        g_autofree char *now = behaviour_describe(sample->fixed);
        return g_strdup_printf("the input no longer reaches the code: %s used to run %s:%" PRId64
                               " and succeed. Now it does not run that line, and %s",
                               sample->name, site->file, site->line, now);
    }
    char *reason = check_removed_call(edit);
    return reason ? reason : check_dead_code(edit);
}
