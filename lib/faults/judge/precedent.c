/* Saves a replay when a build makes the same bytes again. The case would do what it did before, so
 * its last verdict, the precedent, stands for the new build. */
#include "faults/judge/trial.h"

#include "lang/printed_failures.h"

/* A timeout or an inconclusive run may be owed to the machine, and a pass that was no fix may be
 * one now. Those are run again. */
static bool can_stand(const Verdict *verdict) {
    return !verdict->stale && !verdict->settled && verdict->code->len > 0 &&
           (verdict->result == RESULT_FAIL || verdict->result == RESULT_CHANGED ||
            verdict->resolution != RESOLUTION_NONE);
}

static bool is_same(const Code *a, const Code *b) {
    return a && b ? a->content && g_strcmp0(a->content, b->content) == 0 && a->mode == b->mode
                  : a == b;
}

/* New code at any other place counts as a difference too. The program may have looked for it in
 * vain. */
static bool has_same_code(const Trial *trial, GHashTable *before) {
    GHashTable *now = trial->code;
    FOR_EACH (const char, place, trial->row->places)
        if (!is_same(g_hash_table_lookup(before, place), g_hash_table_lookup(now, place)))
            return false;
    return g_hash_table_size(before) == g_hash_table_size(now);
}

static bool ran_all_code(const Verdict *verdict, const Case *test_case) {
    g_autoptr(GHashTable) ran = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < verdict->code->len; i++)
        g_hash_table_add(ran, &g_array_index(verdict->code, int64_t, i));
    FOR_EACH (const Code, code, test_case->code)
        if (!g_hash_table_contains(ran, &code->artifact))
            return false;
    return true;
}

/* Whether tests failed on that build, and each as a member that has its own failure there. The
 * developer's run may not have printed any other test as failing. */
static bool knows_all_failures(Store *store, const Case *run, int64_t suite, int64_t build,
                               GError **error) {
    g_autoptr(GHashTable) known = table_new(NULL);
    g_autoptr(GPtrArray) members = store_suite_members(store, suite, error);
    FOR_EACH (const CaseRow, member, members) {
        g_autoptr(Verdict) verdict = store_verdict_on(store, member->id, build, error);
        if (verdict && verdict->result == RESULT_FAIL)
            FOR_EACH (const char, name, member->body->failure->tests)
                set_add(known, name);
    }
    g_autoptr(TestNames) names = store_test_names(store, suite, build, error);
    for (guint i = 0; names && i < names->failed->len; i++)
        if (!g_hash_table_contains(known, names->failed->pdata[i]))
            return false;
    g_autoptr(GPtrArray) others = names ? printed_unrepeated_failures(run, names) : NULL;
    return names && names->failed->len > 0 && others->len == 0;
}

static void find_run_of_suite(Trial *trial, GError **error) {
    Store *store = trial->storage->store;
    const CaseRow *row = trial->row;
    g_autoptr(CaseRow) suite = row->follows ? store_case(store, row->follows, error) : NULL;
    g_autoptr(Verdict) verdict =
        suite ? store_verdict_on(store, suite->id, row->found_build, error) : NULL;
    if (!verdict || verdict->stale || !ran_all_code(verdict, row->body) ||
        !case_repeats_inputs(row->body, suite->body) ||
        !knows_all_failures(store, row->body, suite->id, verdict->build, error))
        return;
    g_debug("case %d is not replayed: suite %d has run the same code, and knows each failure",
            (int)row->id, (int)suite->id);
    trial->precedent = g_steal_pointer(&verdict);
}

void trial_find_precedent(Trial *trial, GError **error) {
    Store *store = trial->storage->store;
    if (trial->build == 0)
        find_run_of_suite(trial, error);
    if (trial->build == 0 || trial->row->status == CASE_SUITE)
        return;
    g_autoptr(Verdict) last = store_verdict_before(store, trial->row->id, trial->build, error);
    if (!last || !can_stand(last))
        return;
    g_autoptr(Runner) earlier = runner_new(&trial->context);
    runner_use_code(earlier, stored_code(store, trial->project->id, last->build, last->code, error),
                    NULL, true);
    g_autoptr(GHashTable) before = runner_code_for(earlier, trial->row->body);
    if (!has_same_code(trial, before))
        return;
    for (guint i = 0; i < last->code->len; i++) {
        int64_t *id = &g_array_index(last->code, int64_t, i);
        g_autoptr(Artifact) ran = store_artifact(store, *id, error);
        const Code *remade = ran ? g_hash_table_lookup(trial->code, ran->place) : NULL;
        if (!remade)
            return;
        *id = remade->artifact;
    }
    g_debug("case %d is not replayed on build %d: its code is as in build %d", (int)trial->row->id,
            (int)trial->build, (int)last->build);
    last->build = trial->build;
    trial->precedent = g_steal_pointer(&last);
}
