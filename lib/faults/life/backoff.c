/* Back-off: a case that keeps failing, and that the developer does not run again, is replayed less
 * and less often, and only on the newest build. If that replay has a new result, the builds in
 * between are replayed after all, so a fix is still found at its own revision. */
#include "faults/life/life.h"

enum {
    FREE_REPEATS = 10, /* equal verdicts in a row before back-off begins */
    STEP_S = 2,
    MAX_PAUSE_S = 3600,
};

int64_t backoff_next_build(Store *store, const CaseRow *row, GError **error) {
    return row->repeats < FREE_REPEATS ? store_next_build(store, row->id, error)
                                       : store_newest_build(store, row->id, error);
}

bool backoff_accept(Store *store, CaseRow *row, const Verdict *verdict, GError **error) {
    g_autoptr(Verdict) last = store_verdict_before(store, row->id, verdict->build, error);
    if (last && last->result == verdict->result && last->stale == verdict->stale &&
        verdict->result != RESULT_PASS) {
        row->repeats++;
        int64_t excess = MIN(row->repeats - FREE_REPEATS, MAX_PAUSE_S);
        int64_t pause = MIN(STEP_S * excess * excess, MAX_PAUSE_S);
        row->due = excess > 0 ? clock_now(CLOCK_REALTIME) + pause * NS_PER_S : 0;
        if (row->due)
            g_debug("case %" PRId64 " keeps its result, so its next replay waits for %" PRId64 " s",
                    row->id, pause);
        return true;
    }
    /* The fault's other cases end their back-off too, since its state depends on all of them. */
    store_end_backoff(store, row->fault, error);
    row->repeats = row->due = 0;
    int64_t next = store_next_build(store, row->id, error);
    return verdict->build <= MAX(row->judged_build, next);
}
