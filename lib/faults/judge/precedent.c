/* Saves a replay when a build makes the same bytes again. The case would do what it did before, so
 * its last verdict, the precedent, stands for the new build. */
#include "faults/judge/trial.h"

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

void trial_find_precedent(Trial *trial, GError **error) {
    Store *store = trial->storage->store;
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
