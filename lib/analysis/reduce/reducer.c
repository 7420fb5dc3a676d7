/* Decides which variants are run, remembers what came of each, and keeps the best. */
#include "analysis/reduce/variant_run.h"

#include "lang/lang.h"

#include <sys/wait.h>

#define FIRST_STEP "replaying"

enum {
    MAX_WIDTH = 4, /* runs at once. More would mostly be guesses that an earlier one makes void */
    PATIENCE = 64,
    MIN_TIME_BOUND_S = 1,
    TIME_FACTOR = 5,
    CONFIRMING_RUNS = 4,
    /* A signal may depend on where memory happens to lie. One byte too many misses once in 16. */
    CONFIRMING_SIGNALS = 80,
    CONFIRMING_S = 4, /* after which no more of those are started */
};

static guint width(void) {
    return MIN(g_get_num_processors(), MAX_WIDTH);
}

static GPtrArray *runs_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)variant_run_free);
}

static bool has_stopped(Reducer *reducer) {
    if (reducer->max_replays && reducer->replays >= reducer->max_replays)
        error_set(&reducer->error, AFID_ERROR_FAILED, 0, "it has used up its replays");
    return !budget_remains(reducer->budget, &reducer->error) || reducer->error;
}

/* Returns false, with the reducer's error set, if their results tell nothing. */
static bool execute_all(Reducer *reducer, const GPtrArray *runs) {
    g_autofree char *size = text_size(case_data_size(reducer->best->test_case));
    budget_report(reducer->budget, "%s: %s after %" PRId64 " replays", reducer->step, size,
                  reducer->replays);
    variant_runs_execute(runs);
    bool is_sound = budget_remains(reducer->budget, &reducer->error);
    FOR_EACH (const VariantRun, run, runs) {
        reducer->replays += run->replays;
        error_pass(&reducer->error, run->error);
        is_sound = is_sound && !run->error;
    }
    return is_sound;
}

static VariantOutcome observe(const Reducer *reducer, const VariantRun *run) {
    VariantOutcome kind = variant_run_outcome(run);
    if (reducer->observe && run->results[0])
        reducer->observe(run->results[0]->outcome, kind, reducer->context);
    return kind;
}

/* Whether the variant can stand for the case. It may not need a live file that the case did not. */
static bool holds(const Reducer *reducer, const VariantRun *run) {
    if (observe(reducer, run) != VARIANT_FAILS_ALIKE)
        return false;
    g_autoptr(GHashTable) live = table_new(NULL);
    variant_run_find_live(run, live);
    FOR_EACH_ENTRY (path, void, value, live)
        if (!g_hash_table_contains(reducer->live, path))
            return false;
    g_autofree char *flaw = variant_run_flaw_on_fix(run);
    return !flaw;
}

static bool best_fails_each_time(Reducer *reducer) {
    const Failure *failure = reducer->best->test_case->failure;
    /* Without a fix to be slower than, a hang has to outlast the case's usual bound. */
    int64_t bound = failure->kind == KIND_HANG && reducer->runners[1] ? reducer->time_bound : 0;
    int64_t end = g_get_monotonic_time() + CONFIRMING_S * G_TIME_SPAN_SECOND;
    guint count = failure->kind == KIND_HANG     ? 1
                  : failure->kind == KIND_SIGNAL ? CONFIRMING_SIGNALS
                                                 : CONFIRMING_RUNS;
    for (guint done = 0; done < count && g_get_monotonic_time() < end;) {
        g_autoptr(GPtrArray) runs = runs_new();
        for (; done < count && runs->len < width(); done++)
            g_ptr_array_add(runs, variant_run_new(reducer, variant_copy(reducer->best), 1, bound));
        if (!execute_all(reducer, runs))
            return false;
        FOR_EACH (const VariantRun, run, runs)
            if (!holds(reducer, run))
                return false;
    }
    return true;
}

/* Holds the best variant's pass to the whole fix check, as verifying would. Returns how it falls
 * short, or NULL. */
static char *best_flaw_on_fix(Reducer *reducer) {
    FixCheck check = reducer_check_for(reducer, reducer->best);
    for (int side = 1; side < REDUCER_SIDES && reducer->runners[side]; side++) {
        CheckedCase checked = reducer_case_for(reducer, reducer->best->test_case, side);
        g_autoptr(GError) trouble = NULL;
        g_autoptr(CheckResult) result =
            fix_check_case(&check, &checked, reducer->runners[side], RUN_EXPECT_PASS, &trouble);
        if (!has_stopped(reducer) && trouble)
            reducer->error = g_steal_pointer(&trouble);
        if (reducer->error)
            return g_strdup("is not run");
        reducer->replays += result->run->replays;
        if (!check_result_is(result, RESULT_PASS))
            return check_result_describe(result);
    }
    return NULL;
}

static bool confirm_best(Reducer *reducer) {
    if (!best_fails_each_time(reducer))
        return false;
    g_autofree char *flaw = best_flaw_on_fix(reducer);
    return !flaw;
}

static int fixed_status_of(const VariantRun *run) {
    return run->results[1] ? WEXITSTATUS(run->results[1]->outcome->report->status) : 0;
}

/* What came of one variant. */
typedef struct {
    /* NULL if it does not hold. Else it is as its run left it, but without the contents that it
     * came with, which would fill the memory. */
    Variant *variant;
    int fixed_status;
} Reply;

static void reply_free(Reply *reply) {
    g_clear_pointer(&reply->variant, variant_free);
    g_free(reply);
}

static gboolean is_not_expected(gpointer hash, gpointer bytes, gpointer expected) {
    (void)bytes;
    return g_strcmp0(hash, expected) != 0;
}

static void note_reply(const Reducer *reducer, VariantRun *run, Reply *reply) {
    if (!holds(reducer, run))
        return;
    *reply = (Reply){variant_run_take_variant(run), fixed_status_of(run)};
    g_hash_table_foreach_remove(reply->variant->contents, is_not_expected,
                                reply->variant->test_case->expected);
}

/* Makes the reply's variant the best, with the contents of `variant`. */
static void adopt(Reducer *reducer, const Variant *variant, const Reply *reply) {
    variant_free(reducer->best);
    reducer->best = variant_copy(reply->variant);
    reducer->fixed_status = reply->fixed_status;
    FOR_EACH_ENTRY (hash, GBytes, bytes, variant->contents)
        g_hash_table_replace(reducer->best->contents, g_strdup(hash), g_bytes_ref(bytes));
}

/* If the variant turns out to have held by luck, the reply is changed to say that it does not. */
static void adopt_unless_lucky(Reducer *reducer, const Variant *variant, Reply *reply) {
    g_autoptr(Variant) before = variant_copy(reducer->best);
    const Reply earlier = {before, reducer->fixed_status};
    adopt(reducer, variant, reply);
    if (!reducer->is_careful || confirm_best(reducer))
        return;
    adopt(reducer, before, &earlier);
    g_clear_pointer(&reply->variant, variant_free);
}

/* Hashes all that decides what comes of the variant, and nothing that its run has set. */
static char *hash_of(const Reducer *reducer, const Variant *variant) {
    Case test_case = *variant->test_case;
    test_case.failure = NULL;
    test_case.last_input = NULL;
    test_case.last_input_consumed = false;
    g_autofree char *text = record_to_text(&case_schema, &test_case);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strconcat(hash, reducer->is_lenient ? "~" : NULL, NULL);
}

/* Runs the variants that are new, and adopts the first that holds. */
static void try_all(Reducer *reducer, const GPtrArray *variants, Answer *answers) {
    g_autoptr(GPtrArray) replies = g_ptr_array_new();
    g_autoptr(GPtrArray) awaited = g_ptr_array_new();
    g_autoptr(GPtrArray) runs = runs_new();
    bool is_sound = !has_stopped(reducer);
    for (guint i = 0; is_sound && i < variants->len; i++) {
        g_autofree char *hash = hash_of(reducer, variants->pdata[i]);
        Reply *reply = g_hash_table_lookup(reducer->replies, hash);
        if (!reply) {
            g_hash_table_insert(reducer->replies, g_steal_pointer(&hash), reply = g_new0(Reply, 1));
            g_ptr_array_add(awaited, reply);
            g_ptr_array_add(runs, variant_run_new(reducer, variant_copy(variants->pdata[i]),
                                                  REDUCER_SIDES, reducer->time_bound));
        }
        g_ptr_array_add(replies, reply);
    }
    is_sound = is_sound && (runs->len == 0 || execute_all(reducer, runs));
    for (guint i = 0; is_sound && i < runs->len; i++)
        note_reply(reducer, runs->pdata[i], awaited->pdata[i]);
    bool has_adopted = false;
    FOR_EACH (const Variant, variant, variants) {
        Reply *reply = is_sound ? replies->pdata[variant_index] : NULL;
        if (reply && reply->variant && !has_adopted)
            adopt_unless_lucky(reducer, variant, reply);
        answers[variant_index] = !reply ? ANSWER_STOP : reply->variant ? ANSWER_YES : ANSWER_NO;
        has_adopted |= answers[variant_index] == ANSWER_YES;
    }
}

static GPtrArray *variants_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)variant_free);
}

bool reducer_try(Reducer *reducer, Variant *variant) {
    g_autoptr(GPtrArray) variants = variants_new();
    Answer answer = ANSWER_NO;
    g_ptr_array_add(variants, variant);
    try_all(reducer, variants, &answer);
    return answer == ANSWER_YES;
}

bool reducer_edit(Reducer *reducer, void (*edit)(const Variant *variant)) {
    Variant *variant = variant_copy(reducer->best);
    edit(variant);
    return reducer_try(reducer, variant);
}

void reducer_observe_case(Reducer *reducer, const Case *test_case) {
    g_autoptr(GPtrArray) runs = runs_new();
    if (has_stopped(reducer))
        return;
    g_ptr_array_add(runs, variant_run_new(reducer, variant_new(test_case, reducer->best->home), 1,
                                          reducer->time_bound));
    if (execute_all(reducer, runs))
        observe(reducer, runs->pdata[0]);
}

/* One call of reducer_thin. */
typedef struct {
    Reducer *reducer;
    const Items *items;
    const Variant *base;
    bool has_progress;
} ItemSearch;

static void try_choices(const GPtrArray *choices, Answer *answers, void *context) {
    ItemSearch *search = context;
    g_autoptr(GPtrArray) variants = variants_new();
    FOR_EACH (const bool, kept, choices) {
        g_ptr_array_add(variants, variant_copy(search->base));
        search->items->apply(variants->pdata[kept_index], kept, search->items->context);
    }
    try_all(search->reducer, variants, answers);
    for (guint i = 0; i < choices->len; i++)
        search->has_progress |= answers[i] == ANSWER_YES;
}

bool reducer_thin(Reducer *reducer, const Items *items, bool *kept) {
    if (items->count == 0 || reducer->error)
        return false;
    g_autofree bool *all = kept ? NULL : memset(g_malloc(items->count), true, items->count);
    g_autoptr(Variant) base = variant_copy(reducer->best);
    ItemSearch search = {reducer, items, base, false};
    reducer->step = items->name;
    search_thin(items->count, kept ? kept : all,
                &(Thinning){width(), items->patience ? items->patience : PATIENCE, items->has_pairs,
                            try_choices, &search});
    reducer->step = FIRST_STEP;
    return search.has_progress;
}

static bool check_first_run(Reducer *reducer, const VariantRun *run, GError **error) {
    const Case *test_case = run->variant->test_case;
    const ReplayOutcome *outcome = run->results[0] ? run->results[0]->outcome : NULL;
    if (!outcome)
        return FAIL(error, "on the fixed code its case now fails");
    g_autoptr(Verdict) verdict = variant_run_verdict(run, 0);
    g_autofree char *what = verdict->result == RESULT_FAIL ? g_strdup("does not fail as it did")
                                                           : verdict_describe(verdict);
    if (!outcome->failure || verdict->result != RESULT_FAIL ||
        (!reducer->check.signature && !outcome_repeats(outcome, test_case)))
        return FAIL(error, "on the buggy code its case now %s", what);
    reducer->own_signature =
        failure_signature(outcome->failure, case_program(test_case), test_case->argv);
    reducer->is_handled = fixed_status_of(run) != 0;
    g_autofree char *flaw = variant_run_flaw_on_fix(run);
    return !flaw || FAIL(error, "on the fixed code its case now %s", flaw);
}

static int64_t time_bound_for_variants(const Reducer *reducer, const VariantRun *first) {
    const ReplayOutcome *outcome = first->results[0]->outcome;
    const RunResult *fixed = first->results[1];
    if (outcome->failure->kind == KIND_HANG)
        return runner_hang_bound(fixed ? fixed->outcome->report->duration : 0);
    return MIN(MAX(MIN_TIME_BOUND_S * NS_PER_S, TIME_FACTOR * outcome->report->duration),
               runner_time_bound(reducer->runners[0]->context, first->variant->test_case));
}

static void take_first_run(Reducer *reducer, VariantRun *run) {
    const ReplayOutcome *outcome = run->results[0]->outcome;
    for (int side = 0; side < REDUCER_SIDES && run->results[side]; side++)
        observation_merge_paths(reducer->touched,
                                run->results[side]->outcome->observation->touched);
    variant_run_find_live(run, reducer->live);
    reducer->output = g_bytes_ref(outcome->observation->output);
    reducer->time_bound = time_bound_for_variants(reducer, run);
    Reply reply = {variant_run_take_variant(run), fixed_status_of(run)};
    adopt(reducer, reply.variant, &reply);
    variant_free(reply.variant);
    if (reducer->observe)
        reducer->observe(outcome, VARIANT_FAILS_ALIKE, reducer->context);
}

bool reducer_start(Reducer *reducer, Variant *variant, GError **error) {
    reducer->best = variant;
    reducer->touched = table_new(NULL);
    reducer->replies = table_new((GDestroyNotify)reply_free);
    reducer->live = table_new(NULL);
    reducer->step = FIRST_STEP;
    int64_t bound = variant->test_case->failure->kind == KIND_HANG ? runner_hang_bound(0) : 0;
    VariantRun *run = variant_run_new(reducer, variant_copy(variant), REDUCER_SIDES, bound);
    run->goal = RUN_ONCE;
    g_autoptr(GPtrArray) runs = runs_new();
    g_ptr_array_add(runs, run);
    if (!execute_all(reducer, runs)) {
        error_pass(error, reducer->error);
        return false;
    }
    if (!check_first_run(reducer, run, error))
        return false;
    take_first_run(reducer, run);
    return true;
}

void reducer_clear(Reducer *reducer) {
    for (int side = 0; side < REDUCER_SIDES; side++)
        g_clear_pointer(&reducer->runners[side], runner_unref);
    g_clear_pointer(&reducer->best, variant_free);
    g_clear_pointer(&reducer->touched, g_hash_table_unref);
    g_clear_pointer(&reducer->replies, g_hash_table_unref);
    g_clear_pointer(&reducer->live, g_hash_table_unref);
    g_clear_pointer(&reducer->output, g_bytes_unref);
    g_clear_pointer(&reducer->own_signature, g_free);
    g_clear_error(&reducer->error);
}

bool reducer_search_and_confirm(Reducer *reducer, void (*search)(Reducer *reducer, void *context),
                                void *context, GError **error) {
    g_autoptr(Variant) start = variant_copy(reducer->best);
    const Reply first = {start, reducer->fixed_status};
    search(reducer, context);
    if (reducer->is_careful || has_stopped(reducer) || confirm_best(reducer) || reducer->error)
        return true;
    g_debug("the smallest variant held only by luck, so the search starts again");
    reducer->is_careful = true;
    adopt(reducer, start, &first);
    if (!best_fails_each_time(reducer) && !reducer->error) {
        error_set(error, AFID_ERROR_FLAKY, 0,
                  "it is flaky: its case does not fail in the same way each time");
        return false;
    }
    g_autofree char *flaw = best_flaw_on_fix(reducer);
    if (flaw && !reducer->error)
        return FAIL(error, "on the fixed code its case now %s", flaw);
    search(reducer, context);
    return true;
}
