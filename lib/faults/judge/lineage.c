/* Keeps a switch of branch from counting as a fix or as a regression. A verdict is stale if its
 * build does not descend from where the case failed, or if it fails on a branch that lacks the fix.
 */
#include "faults/judge/trial.h"

#include "project/vcs.h"

typedef bool (*Relation)(const char *root, Checkout earlier, Checkout later);

/* Whether the relation holds between the checkouts of two builds. */
static bool relates(const Trial *trial, Relation relation, int64_t earlier, const BuildRow *later,
                    GError **error) {
    g_autoptr(BuildRow) build = store_build(trial->storage->store, earlier, error);
    if (!build)
        return false;
    g_autofree char *question =
        g_strdup_printf("%s %s %s", relation == vcs_continues ? "continues" : "carries",
                        build->head ? build->head : "", build->branch ? build->branch : "");
    gpointer holds = NULL;
    if (!g_hash_table_lookup_extended(trial->relations, question, NULL, &holds)) {
        holds =
            GINT_TO_POINTER(relation(trial->project->root, (Checkout){build->branch, build->head},
                                     (Checkout){later->branch, later->head}));
        g_hash_table_insert(trial->relations, g_steal_pointer(&question), holds);
    }
    return holds != NULL;
}

static bool continues_case(const Trial *trial, const CaseRow *row, const BuildRow *build,
                           GError **error) {
    int64_t last_failure = stored_last_failure(trial->storage->store, row->id, build->id, error);
    return relates(trial, vcs_continues, last_failure, build, error) ||
           relates(trial, vcs_continues, row->found_build, build, error);
}

static bool should_hold_fix(const Trial *trial, const Fault *fault, const BuildRow *build,
                            GError **error) {
    g_autoptr(GPtrArray) verdicts = store_fault_results(trial->storage->store, fault->id, error);
    for (guint i = verdicts->len; i-- > 0;) {
        const Verdict *verdict = verdicts->pdata[i];
        if (verdict->build >= fault_triple(fault)->fixed && verdict->result == RESULT_PASS &&
            !verdict->stale && relates(trial, vcs_carries_edits, verdict->build, build, error))
            return true;
    }
    return false;
}

void lineage_check(const Trial *trial, const CaseRow *row, const Fault *fault, Verdict *verdict,
                   GError **error) {
    g_autoptr(BuildRow) build = store_build(trial->storage->store, verdict->build, error);
    if (!build || !build->head || verdict->stale)
        return;
    const Triple *triple = fault->state == STATE_FIXED ? fault_triple(fault) : NULL;
    bool would_regress = triple && resolution_is_fix(triple->resolution) &&
                         verdict->build > triple->fixed &&
                         (verdict->result == RESULT_FAIL || verdict->result == RESULT_CHANGED);
    const char *where = build->branch ? build->branch : build->head;
    if (trial->build != 0 && !continues_case(trial, row, build, error))
        string_replace(&verdict->detail,
                       g_strdup_printf("%s does not descend from where the case failed", where));
    else if (would_regress && !should_hold_fix(trial, fault, build, error))
        string_replace(&verdict->detail,
                       g_strdup_printf("it fails on %s, which does not have the fix", where));
    else
        return;
    verdict->stale = true;
    g_debug("the verdict of case %d is stale: %s", (int)verdict->case_id, verdict->detail);
}
