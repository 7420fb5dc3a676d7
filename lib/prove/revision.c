/* Replays on a revision of which no build has left the code. */
#include "inquiry.h"

/* The code of the case's last verdict up to that build, or else of its first. */
static Recipe *nearest_recipe(Inquiry *inquiry, const CaseRow *row, int64_t build) {
    g_autoptr(GPtrArray) verdicts = store_case_verdicts(inquiry->court.store, row->id);
    const Verdict *nearest = NULL;
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->code->len > 0 && (!nearest || verdict->build <= build))
            nearest = verdict;
    inquiry->build = nearest ? nearest->build : 0;
    return nearest ? inquiry_recipe(inquiry, nearest->code) : NULL;
}

static Verdict *replay_case(Inquiry *inquiry, const CaseRow *row, Tree *tree, int64_t build) {
    g_autoptr(GPtrArray) workshops = workshops_new();
    for (int i = 0; i < 2; i++) {
        Recipe *recipe = nearest_recipe(inquiry, row, build);
        if (!recipe)
            return NULL;
        workshops_add(workshops, inquiry, recipe, i == 0 ? WAY_CALLS : WAY_COMMAND);
    }
    g_ptr_array_set_size(inquiry->cases, 0);
    g_ptr_array_add(inquiry->cases, record_copy(&case_row_schema, row));
    g_autoptr(Finding) finding = inquiry_try(inquiry, workshops, tree, EXPECT_EITHER);
    if (finding->verdict)
        return g_steal_pointer(&finding->verdict);
    Verdict *verdict = verdict_new();
    verdict->result = RESULT_INCONCLUSIVE;
    verdict->detail = g_strconcat("the revision does not build: ", finding->complaint, NULL);
    return verdict;
}

Verdict *prove_replay(Inquiry *inquiry, int64_t build) {
    g_autoptr(Tree) tree = inquiry_tree(inquiry, build);
    g_autoptr(GPtrArray) rows = store_own_cases(inquiry->court.store, inquiry->fault->id);
    g_autoptr(Verdict) worst = NULL;
    FOR_EACH (const CaseRow, row, rows) {
        g_autoptr(Verdict) verdict =
            !worst || worst->result == RESULT_PASS ? replay_case(inquiry, row, tree, build) : NULL;
        if (verdict) {
            verdict_free(worst);
            worst = g_steal_pointer(&verdict);
        }
    }
    return inquiry_has_stopped(inquiry) ? NULL : g_steal_pointer(&worst);
}
