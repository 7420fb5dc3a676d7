/* Which replays the jobs of a suite's faults share, and which are made anew. */
#include "run/replay/replay_cache.h"
#include "run/replay/sandbox_run.h"

static int64_t replays;
static Ending ending;

/* The status of each replay is its number. */
static ReplayOutcome *count_replay(const ReplayRequest *request, Attempt attempt G_GNUC_UNUSED,
                                   GError **error G_GNUC_UNUSED) {
    ReplayOutcome *outcome = outcome_new(request);
    outcome->report = sandbox_report_new();
    outcome->report->ending = ending;
    outcome->report->status = ++replays;
    g_ptr_array_add(outcome->code_used, g_hash_table_lookup(request->code, "/p/t"));
    return outcome;
}

static int64_t replay_number(ReplayCache *cache, const char *content, const char *build_key,
                             int alignment) {
    g_autoptr(Case) test_case = case_new();
    g_autoptr(GHashTable) table = table_new((GDestroyNotify)code_free);
    Code *code = record_copy(&code_schema, &(Code){.path = "/p/t", .content = (char *)content});
    g_hash_table_insert(table, g_strdup(code->path), code);
    ReplayRequest request = {
        .test_case = test_case, .code = table, .cache = cache, .build_key = build_key};
    g_autoptr(ReplayOutcome) outcome =
        replay_cache_run(&request, (Attempt){.alignment = alignment}, count_replay, NULL);
    g_assert_true(outcome->code_used->pdata[0] == code);
    return outcome->report->status;
}

static ReplayCache *start(Ending how) {
    replays = 0;
    ending = how;
    return replay_cache_new();
}

static void repeats_are_real_and_shared(void) {
    ReplayCache *cache = start(ENDING_EXITED);
    for (int repeats = 2; repeats <= 4; repeats++) {
        replay_cache_rewind(cache);
        for (int number = 1; number <= repeats; number++)
            g_assert_cmpint(replay_number(cache, "a", NULL, 0), ==, number);
        g_assert_cmpint(replays, ==, repeats);
    }
    replay_cache_free(cache);
}

static void other_code_is_run_anew(void) {
    ReplayCache *cache = start(ENDING_EXITED);
    replay_number(cache, "a", "one", 0);
    replay_cache_rewind(cache);
    g_assert_cmpint(replay_number(cache, "b", "one", 0), ==, 2);
    g_assert_cmpint(replay_number(cache, "a", "two", 0), ==, 3);
    g_assert_cmpint(replay_number(cache, "a", "one", 1), ==, 4);
    g_assert_cmpint(replay_number(cache, "a", "one", 0), ==, 1);
    replay_cache_free(cache);
}

static void a_stopped_replay_is_not_kept(void) {
    ReplayCache *cache = start(ENDING_BOUND);
    replay_number(cache, "a", NULL, 0);
    replay_cache_rewind(cache);
    g_assert_cmpint(replay_number(cache, "a", NULL, 0), ==, 2);
    replay_cache_free(cache);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/replay-cache/repeats", repeats_are_real_and_shared);
    g_test_add_func("/replay-cache/other-code", other_code_is_run_anew);
    g_test_add_func("/replay-cache/stopped", a_stopped_replay_is_not_kept);
    return g_test_run();
}
