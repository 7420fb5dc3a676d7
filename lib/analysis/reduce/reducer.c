#include "analysis/reduce/bout.h"

#include "util/text.h"

#include <inttypes.h>
#include <sys/wait.h>

#define FIRST_STEP "replaying"

enum {
    MAX_WIDTH = 4, /* more would mostly be guesses that an earlier yes makes void */
    PATIENCE = 64,
    MIN_TIME_BOUND_S = 1,
    TIME_FACTOR = 5,
    CONFIRMING_RUNS = 4,
    /* These may depend on where memory happens to lie. One byte too many misses once in 16. */
    CONFIRMING_SIGNALS = 80,
    CONFIRMING_S = 4, /* after which no more of those are started */
    FIRST_RUNS = 30,  /* in the same time, of a case that crashes in another way */
};

static guint width(void) {
    return MIN(g_get_num_processors(), MAX_WIDTH);
}

static GPtrArray *bouts_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)bout_free);
}

static bool has_stopped(Reducer *reducer) {
    if (reducer->max_replays && reducer->replays >= reducer->max_replays)
        error_set(&reducer->error, AFID_ERROR_FAILED, 0, "it has used up its replays");
    return !budget_remains(reducer->budget, &reducer->error) || reducer->error;
}

/* False if their outcomes tell nothing. */
static bool run_all(Reducer *reducer, const GPtrArray *bouts) {
    g_autofree char *size = text_size(case_data_size(reducer->best->run));
    budget_report(reducer->budget, "%s: %s after %" PRId64 " replays", reducer->step, size,
                  reducer->replays);
    bouts_run(bouts);
    bool is_sound = budget_remains(reducer->budget, &reducer->error);
    FOR_EACH (const Bout, bout, bouts) {
        reducer->replays += bout->replays;
        if (bout_trouble(bout))
            is_sound = FAIL(&reducer->error, "%s", bout_trouble(bout)->message);
    }
    return is_sound;
}

static Fate observe(const Reducer *reducer, const Bout *bout) {
    Fate fate = bout_fate(bout);
    if (reducer->observe && bout->trials[0]->outcome)
        reducer->observe(bout->trials[0]->outcome, fate, reducer->context);
    return fate;
}

static bool holds(const Reducer *reducer, const Bout *bout) {
    Fate fate = observe(reducer, bout);
    g_autofree char *flaw = fate == FATE_SAME ? bout_flaw_on_fix(bout) : NULL;
    g_autoptr(GHashTable) live = table_new(NULL);
    bout_find_live(bout, live);
    FOR_EACH_ENTRY (path, void, value, live)
        if (!g_hash_table_contains(reducer->live, path))
            return false;
    return fate == FATE_SAME && !flaw;
}

/* Of the best. With no fix to be slower than, a hang has to outlast the case's own bound. */
static bool fails_each_time(Reducer *reducer) {
    const Failure *failure = reducer->best->run->failure;
    int64_t bound = failure->kind == KIND_HANG && reducer->stands[1].open ? reducer->time_bound : 0;
    int64_t end = g_get_monotonic_time() + CONFIRMING_S * G_TIME_SPAN_SECOND;
    guint runs = failure->kind == KIND_HANG     ? 1
                 : failure->kind == KIND_SIGNAL ? CONFIRMING_SIGNALS
                                                : CONFIRMING_RUNS;
    for (guint done = 0; done < runs && g_get_monotonic_time() < end;) {
        g_autoptr(GPtrArray) bouts = bouts_new();
        for (; done < runs && bouts->len < width(); done++)
            g_ptr_array_add(bouts, bout_new(reducer, variant_copy(reducer->best), 1, bound));
        if (!run_all(reducer, bouts))
            return false;
        FOR_EACH (const Bout, bout, bouts)
            if (!holds(reducer, bout))
                return false;
    }
    return true;
}

static int fixed_status_of(const Bout *bout) {
    const ReplayOutcome *outcome = bout->trials[1] ? bout->trials[1]->outcome : NULL;
    return outcome ? WEXITSTATUS(outcome->report->status) : 0;
}

typedef struct {
    Variant *variant; /* as its run left it, without the contents that it came with; NULL: a no */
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

static void note_reply(const Reducer *reducer, Bout *bout, Reply *reply) {
    if (!holds(reducer, bout))
        return;
    *reply = (Reply){bout_take_variant(bout), fixed_status_of(bout)};
    g_hash_table_foreach_remove(reply->variant->contents, is_not_expected,
                                reply->variant->run->expected);
}

static void adopt(Reducer *reducer, const Variant *variant, const Reply *reply) {
    variant_free(reducer->best);
    reducer->best = variant_copy(reply->variant);
    reducer->fixed_status = reply->fixed_status;
    FOR_EACH_ENTRY (hash, GBytes, bytes, variant->contents)
        g_hash_table_replace(reducer->best->contents, g_strdup(hash), g_bytes_ref(bytes));
}

/* A reply that was luck becomes a no. */
static void adopt_if_steady(Reducer *reducer, const Variant *variant, Reply *reply) {
    g_autoptr(Variant) before = variant_copy(reducer->best);
    const Reply earlier = {before, reducer->fixed_status};
    adopt(reducer, variant, reply);
    if (!reducer->is_careful || fails_each_time(reducer))
        return;
    adopt(reducer, before, &earlier);
    g_clear_pointer(&reply->variant, variant_free);
}

/* Of all that decides what comes of it. */
static char *hash_of(const Reducer *reducer, const Variant *variant) {
    Case run = *variant->run;
    run.failure = NULL;
    run.last_input = NULL;
    run.last_input_consumed = false;
    g_autofree char *text = record_to_text(&case_schema, &run);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strconcat(hash, reducer->is_lenient ? "~" : NULL, NULL);
}

/* Runs those that are new, and adopts the first that holds. */
static void ask(Reducer *reducer, const GPtrArray *variants, Answer *answers) {
    g_autoptr(GPtrArray) replies = g_ptr_array_new();
    g_autoptr(GPtrArray) awaited = g_ptr_array_new();
    g_autoptr(GPtrArray) bouts = bouts_new();
    bool is_sound = !has_stopped(reducer);
    for (guint i = 0; is_sound && i < variants->len; i++) {
        g_autofree char *hash = hash_of(reducer, variants->pdata[i]);
        Reply *reply = g_hash_table_lookup(reducer->answers, hash);
        if (!reply) {
            g_hash_table_insert(reducer->answers, g_steal_pointer(&hash), reply = g_new0(Reply, 1));
            g_ptr_array_add(awaited, reply);
            g_ptr_array_add(bouts, bout_new(reducer, variant_copy(variants->pdata[i]),
                                            REDUCER_STANDS, reducer->time_bound));
        }
        g_ptr_array_add(replies, reply);
    }
    is_sound = is_sound && (bouts->len == 0 || run_all(reducer, bouts));
    for (guint i = 0; is_sound && i < bouts->len; i++)
        note_reply(reducer, bouts->pdata[i], awaited->pdata[i]);
    bool has_adopted = false;
    FOR_EACH (const Variant, variant, variants) {
        Reply *reply = is_sound ? replies->pdata[variant_index] : NULL;
        if (reply && reply->variant && !has_adopted)
            adopt_if_steady(reducer, variant, reply);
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
    ask(reducer, variants, &answer);
    return answer == ANSWER_YES;
}

bool reducer_edit(Reducer *reducer, void (*edit)(const Variant *variant)) {
    Variant *variant = variant_copy(reducer->best);
    edit(variant);
    return reducer_try(reducer, variant);
}

void reducer_show(Reducer *reducer, const Case *run) {
    g_autoptr(GPtrArray) bouts = bouts_new();
    if (has_stopped(reducer))
        return;
    g_ptr_array_add(
        bouts, bout_new(reducer, variant_new(run, reducer->best->home), 1, reducer->time_bound));
    if (run_all(reducer, bouts))
        observe(reducer, bouts->pdata[0]);
}

typedef struct {
    Reducer *reducer;
    const Items *items;
    const Variant *base;
    bool has_progress;
} Pass;

static void ask_about_choices(const GPtrArray *choices, Answer *answers, void *context) {
    Pass *pass = context;
    g_autoptr(GPtrArray) variants = variants_new();
    FOR_EACH (const bool, kept, choices) {
        g_ptr_array_add(variants, variant_copy(pass->base));
        pass->items->apply(variants->pdata[kept_index], kept, pass->items->context);
    }
    ask(pass->reducer, variants, answers);
    for (guint i = 0; i < choices->len; i++)
        pass->has_progress |= answers[i] == ANSWER_YES;
}

bool reducer_thin(Reducer *reducer, const Items *items, bool *kept) {
    if (items->count == 0 || reducer->error)
        return false;
    g_autofree bool *all = kept ? NULL : memset(g_malloc(items->count), true, items->count);
    g_autoptr(Variant) base = variant_copy(reducer->best);
    Pass pass = {reducer, items, base, false};
    reducer->step = items->name;
    search_thin(items->count, kept ? kept : all,
                &(Thinning){width(), items->patience ? items->patience : PATIENCE, items->has_pairs,
                            ask_about_choices, &pass});
    reducer->step = FIRST_STEP;
    return pass.has_progress;
}

static bool check_first_run(Reducer *reducer, const Bout *bout, GError **error) {
    Trial *trial = bout->trials[0];
    const Case *run = bout->variant->run;
    const Failure *failure = trial->outcome->failure;
    g_autoptr(Verdict) verdict = trial_result(trial, reducer->stands[0].tree, reducer->signature);
    g_autofree char *what = verdict->result == RESULT_FAIL ? g_strdup("does not fail as it did")
                                                           : verdict_describe(verdict);
    if (!failure || verdict->result != RESULT_FAIL ||
        (!reducer->signature && !trial_repeats(trial, trial->outcome)))
        return FAIL(error, "on the buggy code its case now %s", what);
    reducer->own_signature = failure_signature(failure, case_program(run), run->argv);
    reducer->is_handled = fixed_status_of(bout) != 0;
    g_autofree char *flaw = bout_flaw_on_fix(bout);
    return !flaw || FAIL(error, "on the fixed code its case now %s", flaw);
}

static void take_first_run(Reducer *reducer, Bout *bout) {
    const ReplayOutcome *outcome = bout->trials[0]->outcome;
    const Trial *fixed = bout->trials[1];
    for (int i = 0; i < REDUCER_STANDS && bout->trials[i]; i++)
        observation_merge_paths(reducer->touched, bout->trials[i]->outcome->observation->touched);
    bout_find_live(bout, reducer->live);
    reducer->output = g_bytes_ref(outcome->observation->output);
    reducer->time_bound =
        outcome->failure->kind == KIND_HANG
            ? trial_hang_bound(fixed ? fixed->outcome->report->duration : 0)
            : MAX(MIN_TIME_BOUND_S * NS_PER_S, TIME_FACTOR * outcome->report->duration);
    Reply reply = {bout_take_variant(bout), fixed_status_of(bout)};
    adopt(reducer, reply.variant, &reply);
    variant_free(reply.variant);
    if (reducer->observe)
        reducer->observe(outcome, FATE_SAME, reducer->context);
}

/* Leaves the last as the only one of `bouts`. */
static bool run_first(Reducer *reducer, GPtrArray *bouts) {
    int64_t bound = reducer->best->run->failure->kind == KIND_HANG ? trial_hang_bound(0) : 0;
    int64_t end = g_get_monotonic_time() + CONFIRMING_S * G_TIME_SPAN_SECOND;
    for (int runs = 1;; runs++) {
        Bout *bout = bout_new(reducer, variant_copy(reducer->best), REDUCER_STANDS, bound);
        g_ptr_array_set_size(bouts, 0);
        g_ptr_array_add(bouts, bout);
        if (!run_all(reducer, bouts))
            return false;
        if (runs == FIRST_RUNS || g_get_monotonic_time() >= end ||
            !trial_crashes_otherwise(bout->trials[0], bout->trials[0]->outcome))
            return true;
    }
}

bool reducer_start(Reducer *reducer, Variant *variant, GError **error) {
    g_autoptr(GPtrArray) bouts = bouts_new();
    reducer->best = variant;
    reducer->touched = table_new(NULL);
    reducer->answers = table_new((GDestroyNotify)reply_free);
    reducer->live = table_new(NULL);
    reducer->step = FIRST_STEP;
    if (!run_first(reducer, bouts))
        return FAIL(error, "%s", reducer->error->message);
    if (!check_first_run(reducer, bouts->pdata[0], error))
        return false;
    take_first_run(reducer, bouts->pdata[0]);
    return true;
}

void reducer_clear(Reducer *reducer) {
    g_clear_pointer(&reducer->best, variant_free);
    g_clear_pointer(&reducer->touched, g_hash_table_unref);
    g_clear_pointer(&reducer->answers, g_hash_table_unref);
    g_clear_pointer(&reducer->live, g_hash_table_unref);
    g_clear_pointer(&reducer->output, g_bytes_unref);
    g_clear_pointer(&reducer->own_signature, g_free);
    g_clear_error(&reducer->error);
}

bool reducer_steadily(Reducer *reducer, void (*search)(Reducer *reducer, void *context),
                      void *context, GError **error) {
    g_autoptr(Variant) start = variant_copy(reducer->best);
    const Reply first = {start, reducer->fixed_status};
    search(reducer, context);
    if (reducer->is_careful || has_stopped(reducer) || fails_each_time(reducer) || reducer->error)
        return true;
    reducer->is_careful = true;
    adopt(reducer, start, &first);
    if (!fails_each_time(reducer) && !reducer->error) {
        error_set(error, AFID_ERROR_FLAKY, 0,
                  "it is flaky: its case does not fail in the same way each time");
        return false;
    }
    search(reducer, context);
    return true;
}
