/* A build that makes the same bytes again needs no replay: the case would do what it did. */
#include "faults/judge/trial.h"

/* Other results may be owed to the machine, and a pass that was no fix may be one now. */
static bool can_stand(const Verdict *verdict) {
    return !verdict->stale && !verdict->settled && verdict->code->len > 0 &&
           (verdict->result == RESULT_FAIL || verdict->result == RESULT_CHANGED ||
            verdict->resolution != RESOLUTION_NONE);
}

static bool is_same(const Code *a, const Code *b) {
    return a && b ? a->content && g_strcmp0(a->content, b->content) == 0 && a->mode == b->mode
                  : a == b;
}

/* Code at a new place may be what the program has looked for in vain. */
static bool has_same_code(const Trial *trial, GHashTable *before) {
    GHashTable *now = trial->request.code;
    FOR_EACH (const char, place, trial->row->places)
        if (!is_same(g_hash_table_lookup(before, place), g_hash_table_lookup(now, place)))
            return false;
    return g_hash_table_size(before) == g_hash_table_size(now);
}

void trial_find_precedent(Trial *trial) {
    Store *store = trial->storage->store;
    g_autoptr(Verdict) last =
        store_verdict_before(store, trial->row->id, trial->build, store_pending(store));
    g_autoptr(GHashTable) before =
        last && can_stand(last) ? trial_code_as_of(trial, last->build, last->code) : NULL;
    if (!before || !has_same_code(trial, before))
        return;
    for (guint i = 0; i < last->code->len; i++) {
        int64_t *id = &g_array_index(last->code, int64_t, i);
        g_autoptr(Artifact) ran = store_artifact(store, *id, store_pending(store));
        const Code *remade = ran ? g_hash_table_lookup(trial->request.code, ran->place) : NULL;
        if (!remade)
            return;
        *id = remade->artifact;
    }
    last->build = trial->build;
    trial->precedent = g_steal_pointer(&last);
}
