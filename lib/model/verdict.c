#include "model/verdict.h"

const char *const state_names[] = {"pending", "open",      "flaky",     "unreproduced",
                                   "fixed",   "regressed", "dismissed", NULL};
const char *const result_names[] = {"fail", "pass", "changed", "timeout", "inconclusive", NULL};
const char *const resolution_names[] = {"none",         "fixed",      "handled",   "reverted",
                                        "test-changed", "suppressed", "undecided", NULL};

DEFINE_RECORD(Verdict, verdict, FIELD_AS(Verdict, case_id, "test", NUMBER),
              FIELD(Verdict, build, NUMBER), FIELD_OF(Verdict, result, CHOICE, result_names),
              FIELD_OF(Verdict, resolution, CHOICE, resolution_names), FIELD(Verdict, stale, FLAG),
              FIELD(Verdict, settled, FLAG), FIELD(Verdict, retry, FLAG),
              FIELD(Verdict, detail, TEXT), FIELD(Verdict, flags, TEXT),
              FIELD(Verdict, code, NUMBERS));

DEFINE_RECORD(Triple, triple, FIELD_AS(Triple, case_id, "test", NUMBER),
              FIELD(Triple, buggy, NUMBER), FIELD(Triple, fixed, NUMBER),
              FIELD_OF(Triple, resolution, CHOICE, resolution_names));

DEFINE_RECORD(Steadiness, steadiness, FIELD(Steadiness, runs, NUMBER),
              FIELD(Steadiness, failures, NUMBER), FIELD(Steadiness, schedule, NUMBER));

enum {
    MIN_STREAK = 10, /* a rate from a few dozen runs may be much too high */
    MAX_STREAK = 1000,
};

void verdict_discredit(Verdict *verdict, const char *why) {
    verdict->resolution = RESOLUTION_NONE;
    string_replace(&verdict->detail, g_strconcat("no fix: ", why, NULL));
}

bool verdict_stops_short(const Verdict *verdict) {
    return verdict->detail && g_str_has_prefix(verdict->detail, VERDICT_STOPS_SHORT);
}

bool verdict_is_refuted(const Verdict *verdict) {
    return verdict->result == RESULT_PASS && verdict->settled &&
           (verdict->resolution == RESOLUTION_SUPPRESSED ||
            (verdict->resolution == RESOLUTION_NONE &&
             g_strcmp0(verdict->detail, "no fix: " VERDICT_REJECTED) != 0 &&
             g_strcmp0(verdict->detail, "no fix: " VERDICT_MOOT) != 0));
}

bool verdict_may_be_accepted(const Verdict *verdict) {
    return !verdict->stale && g_strcmp0(verdict->detail, VERDICT_LEFT_OUT) != 0 &&
           (verdict->result == RESULT_PASS || verdict->result == RESULT_INCONCLUSIVE);
}

/* The verdicts of one build, taken together. */
typedef struct {
    bool fails;      /* some case has the fault's own failure */
    bool is_unsure;  /* some case fails in another way or runs out of time, which may hide that */
    Triple best;     /* of the passing cases, the one that failed last */
    bool is_settled; /* the verdict of `best` is */
} BuildResults;

/* If one case shows a fix, it does not matter what became of another's test. */
static int rank(Resolution resolution) {
    return resolution == RESOLUTION_NONE        ? 0
           : resolution_hides_fault(resolution) ? 1
           : resolution == RESOLUTION_UNDECIDED ? 2
                                                : 3;
}

static void add_verdict(BuildResults *results, const Verdict *verdict, GHashTable *last_failures) {
    if (verdict->result == RESULT_FAIL)
        g_hash_table_replace(last_failures, (gpointer)&verdict->case_id, (gpointer)verdict);
    results->fails |= verdict->result == RESULT_FAIL;
    results->is_unsure |= verdict->result == RESULT_CHANGED || verdict->result == RESULT_TIMEOUT;
    if (verdict->result != RESULT_PASS || verdict->resolution == RESOLUTION_NONE)
        return;
    const Verdict *failure = g_hash_table_lookup(last_failures, &verdict->case_id);
    int lead = rank(verdict->resolution) - rank(results->best.resolution);
    if (!failure || lead < 0 || (lead == 0 && failure->build <= results->best.buggy))
        return;
    results->best = (Triple){verdict->case_id, failure->build, verdict->build, verdict->resolution};
    results->is_settled = verdict->settled;
}

FaultState verdict_decide(const GPtrArray *verdicts, int64_t horizon, GPtrArray *triples) {
    g_autoptr(GHashTable) last_failures = g_hash_table_new(g_int64_hash, g_int64_equal);
    FaultState state = STATE_OPEN;
    Triple hidden = {0};
    BuildResults results = {0};
    FOR_EACH (const Verdict, verdict, verdicts) {
        if (verdict->build > horizon)
            break;
        if (!verdict->stale)
            add_verdict(&results, verdict, last_failures);
        const Verdict *next =
            verdict_index + 1 < verdicts->len ? verdicts->pdata[verdict_index + 1] : NULL;
        if (next && next->build == verdict->build)
            continue;
        Resolution resolution = results.is_unsure ? RESOLUTION_NONE : results.best.resolution;
        if (results.fails) {
            state = state == STATE_OPEN ? STATE_OPEN : STATE_REGRESSED;
            hidden = (Triple){0};
        } else if (resolution_hides_fault(resolution)) {
            hidden = hidden.fixed ? hidden : results.best;
        } else if (resolution != RESOLUTION_NONE && resolution != RESOLUTION_UNDECIDED &&
                   (!hidden.fixed || results.is_settled)) {
            state = STATE_FIXED;
            hidden = (Triple){0};
            g_ptr_array_add(triples, g_memdup2(&results.best, sizeof results.best));
            g_hash_table_remove_all(last_failures);
        }
        results = (BuildResults){0};
    }
    if (!hidden.fixed)
        return state;
    g_ptr_array_add(triples, g_memdup2(&hidden, sizeof hidden));
    return STATE_FIXED;
}

bool steadiness_is_flaky(const Steadiness *steadiness) {
    return steadiness && (steadiness->failures < steadiness->runs || steadiness->schedule != 0);
}

int steadiness_streak(const Steadiness *steadiness) {
    if (!steadiness_is_flaky(steadiness))
        return 1;
    /* Two passes are added to those that were seen, so that the streak is rather too long than too
     * short. */
    double passing = 1 - (double)steadiness->failures / (double)(steadiness->runs + 2);
    double chance = 1;
    int streak = 0;
    for (; streak < MIN_STREAK || (chance >= 0.01 && streak < MAX_STREAK); streak++)
        chance *= passing;
    return streak;
}

char *verdict_describe(const Verdict *verdict) {
    static const char *const words[] = {[RESULT_FAIL] = "fails",
                                        [RESULT_PASS] = "passes",
                                        [RESULT_CHANGED] = "fails another way",
                                        [RESULT_TIMEOUT] = "does not end",
                                        [RESULT_INCONCLUSIVE] = "shows nothing"};
    return g_strconcat(words[verdict->result], verdict->detail ? ": " : NULL, verdict->detail,
                       NULL);
}
