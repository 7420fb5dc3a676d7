/* A build gets no verdict if it failed, was stale, had other flags or did not link the program. The
 * fix may have come with one of those. */
#include "inquiry.h"

#include "search.h"
#include "vcs.h"

typedef struct {
    Claim *claim;
    Workshops *workshops;
    GPtrArray *builds; /* BuildRow: the fixed one, and then older and older ones */
    GPtrArray *skipped;
    int64_t last_failure; /* build */
} Narrowing;

static bool is_ruled_on(const Claim *claim, const Verdict *verdict) {
    if (verdict->settled)
        return !claim_was_moot(claim, verdict->build);
    return !verdict->stale && verdict->result != RESULT_PASS &&
           verdict->result != RESULT_INCONCLUSIVE;
}

static GPtrArray *find_builds(const Claim *claim) {
    const Inquiry *inquiry = claim->inquiry;
    Store *store = inquiry->court.store;
    int64_t after = claim->triple.buggy;
    g_autoptr(GPtrArray) verdicts = store_fault_verdicts(store, inquiry->fault->id);
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->build < claim->triple.fixed && is_ruled_on(claim, verdict))
            after = MAX(after, verdict->build);
    GPtrArray *builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_row_free);
    g_autoptr(GPtrArray) all = store_builds(store, inquiry->project->id);
    const BuildRow *fixed = NULL;
    for (guint i = all->len; i-- > 0;) {
        const BuildRow *build = all->pdata[i];
        fixed = build->id == claim->triple.fixed ? build : fixed;
        if (!fixed || build->id <= after)
            continue;
        bool is_candidate =
            build == fixed ||
            (strcmp(build->revision, fixed->revision) != 0 &&
             store_first_build_of(store, inquiry->project->id, build->revision) == build->id &&
             g_strcmp0(build->branch, fixed->branch) == 0 &&
             vcs_continues(inquiry->project->root, (Checkout){build->branch, build->head},
                           (Checkout){fixed->branch, fixed->head}));
        if (is_candidate)
            g_ptr_array_add(builds, record_copy(&build_row_schema, build));
    }
    return builds;
}

static Answer passes_already(guint index, void *context) {
    Narrowing *narrowing = context;
    Inquiry *inquiry = narrowing->claim->inquiry;
    const BuildRow *build = narrowing->builds->pdata[index];
    allowance_report(inquiry->allowance, "rebuilding %.10s, which got no verdict", build->revision);
    g_autoptr(Tree) tree = inquiry_tree(inquiry, build->id);
    g_autoptr(Finding) finding = inquiry_try(inquiry, narrowing->workshops, tree, EXPECT_PASS);
    if (inquiry_has_stopped(inquiry))
        return ANSWER_STOP;
    if (finding->complaint) {
        g_ptr_array_add(narrowing->skipped, g_strdup(build->revision));
        return ANSWER_UNKNOWN;
    }
    if (finding_is(finding, RESULT_FAIL) && finding->verdict->test == narrowing->claim->triple.test)
        narrowing->last_failure = MAX(narrowing->last_failure, build->id);
    return finding_is(finding, RESULT_PASS) &&
                   finding->verdict->resolution == narrowing->claim->triple.resolution
               ? ANSWER_YES
               : ANSWER_NO;
}

/* It is as if the code that the verdict names had been made by that build. */
static void move_verdict(Verdict *verdict, int64_t build, Amendment *amendment) {
    verdict->build = build;
    verdict->settled = true;
    string_replace(&verdict->detail, g_strdup("rebuilt by afid"));
    g_ptr_array_add(amendment->verdicts, record_copy(&verdict_schema, verdict));
}

void claim_narrow(Claim *claim, Way way, Amendment *amendment) {
    g_autoptr(GPtrArray) builds = find_builds(claim);
    if (builds->len < 2)
        return;
    g_autoptr(GPtrArray) workshops = claim_workshops(claim, way);
    Narrowing narrowing = {claim, workshops, builds, amendment->proof->skipped, 0};
    Boundary boundary = search_boundary(builds->len, passes_already, &narrowing);
    if (inquiry_has_stopped(claim->inquiry))
        return;
    if (narrowing.last_failure) {
        claim->triple.buggy = narrowing.last_failure;
        move_verdict(claim->failure, claim->triple.buggy, amendment);
        g_hash_table_unref(claim->buggy);
        claim->buggy = inquiry_tree(claim->inquiry, claim->triple.buggy);
    }
    if (boundary.last_yes > 0) {
        claim->triple.fixed = ((const BuildRow *)builds->pdata[boundary.last_yes])->id;
        FOR_EACH (Verdict, pass, claim->passes)
            move_verdict(pass, claim->triple.fixed, amendment);
        g_hash_table_unref(claim->fixed);
        claim->fixed = inquiry_tree(claim->inquiry, claim->triple.fixed);
    }
}
