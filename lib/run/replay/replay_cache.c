#include "run/replay/replay_cache.h"

#include "run/replay/sandbox_run.h"

enum {
    /* A cache that has more of either starts again from empty. */
    MAX_OUTCOMES = 4096,
    MAX_TEST_RESULTS = 250000,
};

typedef struct {
    GPtrArray *outcomes;
    GArray *costs;    /* the nanoseconds that each took */
    GHashTable *code; /* into which their `code_used` point */
    guint next;       /* the first that the present job has not had */
} Entry;

struct ReplayCache {
    GHashTable *entries; /* by key */
    guint outcomes;
    guint test_results;
    int64_t saved_time;
};

static void entry_free(Entry *entry) {
    g_ptr_array_unref(entry->outcomes);
    g_array_unref(entry->costs);
    g_hash_table_unref(entry->code);
    g_free(entry);
}

ReplayCache *replay_cache_new(void) {
    ReplayCache *cache = g_new0(ReplayCache, 1);
    cache->entries = table_new((GDestroyNotify)entry_free);
    return cache;
}

void replay_cache_free(ReplayCache *cache) {
    g_hash_table_unref(cache->entries);
    g_free(cache);
}

void replay_cache_rewind(ReplayCache *cache) {
    FOR_EACH_ENTRY (key, Entry, entry, cache->entries)
        entry->next = 0;
}

int64_t replay_cache_clock(const ReplayCache *cache) {
    return clock_now(CLOCK_MONOTONIC) + (cache ? cache->saved_time : 0);
}

static char *key_of(const ReplayRequest *request, const Attempt *attempt) {
    g_autofree char *test_case = record_to_text(&case_schema, request->test_case);
    g_autoptr(GString) text = g_string_new(test_case);
    g_string_append_printf(text, " %s %" PRId64 " %" PRId64 " %d%d%d%d%d %d",
                           request->build_key ? request->build_key : "", request->time_bound,
                           request->schedule, request->keeps_order, request->is_later,
                           request->is_sealed, request->finds_tests, attempt->takes_stack,
                           attempt->alignment);
    for (guint i = 0; attempt->drift && i < attempt->drift->len; i++)
        g_string_append_printf(text, " %d", g_array_index(attempt->drift, int32_t, i));
    g_autoptr(GPtrArray) paths = table_sorted_keys(request->code);
    FOR_EACH (const char, path, paths) {
        const Code *code = g_hash_table_lookup(request->code, path);
        g_string_append_printf(text, "%c%s %o %s", '\0', code->content ? code->content : "",
                               (unsigned)code->mode, path);
    }
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text->str, text->len);
}

static Entry *entry_for(const ReplayRequest *request, const Attempt *attempt) {
    ReplayCache *cache = request->cache;
    if (cache->outcomes > MAX_OUTCOMES || cache->test_results > MAX_TEST_RESULTS) {
        g_hash_table_remove_all(cache->entries);
        cache->outcomes = cache->test_results = 0;
    }
    g_autofree char *key = key_of(request, attempt);
    Entry *entry = g_hash_table_lookup(cache->entries, key);
    if (entry)
        return entry;
    entry = g_new(Entry, 1);
    *entry =
        (Entry){g_ptr_array_new_with_free_func((GDestroyNotify)replay_outcome_free),
                g_array_new(FALSE, FALSE, sizeof(int64_t)), g_hash_table_ref(request->code), 0};
    g_hash_table_insert(cache->entries, g_steal_pointer(&key), entry);
    return entry;
}

ReplayOutcome *replay_cache_run(const ReplayRequest *request, Attempt attempt, ReplayFunction run,
                                GError **error) {
    g_assert(!request->observes && !request->keeps_additions);
    ReplayCache *cache = request->cache;
    Entry *entry = entry_for(request, &attempt);
    if (entry->next < entry->outcomes->len) {
        cache->saved_time += g_array_index(entry->costs, int64_t, entry->next);
        return outcome_copy(entry->outcomes->pdata[entry->next++], request->code);
    }
    int64_t start = clock_now(CLOCK_MONOTONIC);
    ReplayOutcome *outcome = run(request, attempt, error);
    int64_t cost = clock_now(CLOCK_MONOTONIC) - start;
    /* The bound that stopped it may have been this job's own budget. */
    if (!outcome || outcome->report->ending == ENDING_BOUND)
        return outcome;
    g_ptr_array_add(entry->outcomes, outcome_copy(outcome, entry->code));
    g_array_append_val(entry->costs, cost);
    entry->next++;
    cache->outcomes++;
    cache->test_results += outcome->tests ? outcome->tests->results->len : 0;
    return outcome;
}
