/* A case that goes on failing while the developer shows no interest in it is replayed less and less
 * often, and then only on the newest build. If that brings news, the builds in between are gone
 * through after all, so a fix is still found at its revision. */
#include "daemon.h"

enum {
    PATIENCE = 10, /* verdicts */
    STEP_S = 2,
    MAX_PAUSE_S = 3600,
};

int64_t backoff_next_build(Store *store, const CaseRow *row) {
    return (row->repeats < PATIENCE ? store_next_build : store_newest_build)(store, row->id,
                                                                             store_pending(store));
}

static int64_t pause_after(int64_t repeats) {
    int64_t excess = CLAMP(repeats - PATIENCE, 0, MAX_PAUSE_S);
    return MIN(STEP_S * excess * excess, MAX_PAUSE_S) * NS_PER_S;
}

bool backoff_take(Store *store, CaseRow *row, const Verdict *verdict) {
    g_autoptr(Verdict) last =
        store_verdict_before(store, row->id, verdict->build, store_pending(store));
    if (last && last->result == verdict->result && last->stale == verdict->stale &&
        verdict->result != RESULT_PASS) {
        row->due =
            ++row->repeats > PATIENCE ? clock_now(CLOCK_REALTIME) + pause_after(row->repeats) : 0;
        return true;
    }
    /* The fault's state is decided only once all its cases have caught up. */
    store_hasten(store, row->fault, store_pending(store));
    row->repeats = row->due = 0;
    return verdict->build <=
           MAX(row->judged_build, store_next_build(store, row->id, store_pending(store)));
}
