#include "analysis/reduce/bout.h"

#include <sys/wait.h>

Bout *bout_new(const Reducer *reducer, Variant *variant, int stands, int64_t time_bound) {
    Bout *bout = g_new0(Bout, 1);
    *bout = (Bout){reducer, variant, {NULL}, 0};
    for (int i = 0; i < stands && reducer->stands[i].open; i++) {
        const Stand *stand = &reducer->stands[i];
        ReplayRequest *request =
            &(bout->trials[i] = stand->open(stand->source, variant->run))->request;
        request->contents = variant->contents;
        request->cancel_fd = reducer->budget->over_fd;
        request->observes = true;
        request->keeps_additions = false;
        if (i == 0 && time_bound)
            request->time_bound = MIN(time_bound, request->time_bound);
    }
    return bout;
}

void bout_free(Bout *bout) {
    for (int i = 0; i < REDUCER_STANDS; i++)
        g_clear_pointer(&bout->trials[i], trial_free);
    g_clear_pointer(&bout->variant, variant_free);
    g_free(bout);
}

static const ReplayOutcome *run_on(Bout *bout, int stand) {
    Trial *trial = bout->trials[stand];
    g_clear_pointer(&trial->outcome, replay_outcome_free);
    bout->replays++;
    return trial->outcome = replay_run(&trial->request, &trial->error);
}

static void follow_last_input(Case *run, const ReplayOutcome *outcome) {
    run->last_input_consumed = outcome->consumed_last_input;
    if (!outcome->opened_last_input)
        string_replace(&run->last_input, g_strdup(outcome->last_opened));
}

/* What the fix prints for this input is what is expected of it. */
static bool ask_the_fix(Bout *bout) {
    string_replace(&bout->trials[1]->row->body->expected, NULL);
    const ReplayOutcome *outcome = run_on(bout, 1);
    if (!outcome || outcome->failure || outcome->report->ending != ENDING_EXITED)
        return false;
    Variant *variant = bout->variant;
    variant_set_content(variant, &variant->run->expected, outcome->observation->output);
    for (int i = 0; i < REDUCER_STANDS && bout->trials[i]; i++)
        string_replace(&bout->trials[i]->row->body->expected, g_strdup(variant->run->expected));
    return true;
}

static gpointer bout_run(gpointer data) {
    Bout *bout = data;
    const Failure *wanted = bout->variant->run->failure;
    if (bout->reducer->is_lenient && wanted->kind == KIND_OUTPUT && bout->trials[1] &&
        !ask_the_fix(bout))
        return NULL;
    const ReplayOutcome *outcome = run_on(bout, 0);
    bool may_be_same =
        outcome && outcome->failure &&
        (outcome->failure->kind == KIND_HANG || outcome->failure->status == wanted->status);
    for (int i = 1; may_be_same && i < REDUCER_STANDS && bout->trials[i]; i++) {
        follow_last_input(bout->trials[i]->row->body, outcome);
        run_on(bout, i);
    }
    return NULL;
}

void bouts_run(const GPtrArray *bouts) {
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    FOR_EACH (Bout, bout, bouts)
        g_ptr_array_add(threads, g_thread_new("variant", bout_run, bout));
    FOR_EACH (GThread, thread, threads)
        g_thread_join(thread);
}

const GError *bout_trouble(const Bout *bout) {
    for (int i = 0; i < REDUCER_STANDS && bout->trials[i]; i++)
        if (bout->trials[i]->error)
            return bout->trials[i]->error;
    return NULL;
}

static bool is_inside_library(const Failure *failure) {
    return failure->frames->len > 0 && failure->frames->pdata[0] != failure_site(failure);
}

static bool is_same_site(const Failure *a, const Failure *b) {
    const Frame *one = failure_site(a);
    const Frame *other = failure_site(b);
    /* Where a loop is caught, or a stack runs out, is chance. */
    return a->kind == KIND_HANG || failure_ran_out_of_stack(a) ||
           (one && other ? one->line == other->line && is_inside_library(a) == is_inside_library(b)
                         : one == other);
}

static bool is_same_failure(const Bout *bout, const Verdict *verdict) {
    const Reducer *reducer = bout->reducer;
    const ReplayOutcome *outcome = bout->trials[0]->outcome;
    const Failure *wanted = reducer->best->run->failure;
    const Failure *failure = outcome->failure;
    if (!failure || outcome->unsupported || outcome->unavailable || failure->kind != wanted->kind ||
        !is_same_site(wanted, failure))
        return false;
    if (reducer->is_lenient && !failure_is_crash(wanted) && wanted->kind != KIND_HANG)
        return failure->status == wanted->status && !trial_did_not_start(failure);
    /* With no fix to ask, nobody knows what is right for another output. */
    return verdict->result == RESULT_FAIL &&
           (wanted->kind != KIND_OUTPUT || reducer->stands[1].open ||
            g_bytes_equal(outcome->observation->output, reducer->output));
}

Fate bout_fate(const Bout *bout) {
    const Reducer *reducer = bout->reducer;
    const ReplayOutcome *outcome = bout->trials[0]->outcome;
    if (!outcome)
        return FATE_OTHER;
    g_autoptr(Verdict) verdict =
        trial_result(bout->trials[0], reducer->stands[0].tree, reducer->own_signature);
    if (is_same_failure(bout, verdict))
        return FATE_SAME;
    bool is_orderly = !outcome->failure ||
                      (failure_may_be_handled(reducer->best->run->failure, outcome->failure) &&
                       !trial_did_not_start(outcome->failure));
    return outcome->report->ending == ENDING_EXITED && is_orderly ? FATE_PASS : FATE_OTHER;
}

char *bout_flaw_on_fix(const Bout *bout) {
    const Reducer *reducer = bout->reducer;
    for (int i = 1; i < REDUCER_STANDS && bout->trials[i]; i++) {
        Trial *trial = bout->trials[i];
        if (!trial->outcome)
            return g_strdup("is not run");
        g_autoptr(Verdict) verdict =
            trial_result(trial, reducer->stands[i].tree, reducer->own_signature);
        if (verdict->result != RESULT_PASS || (trial->outcome->failure && !reducer->is_handled))
            return verdict_describe(verdict);
    }
    return NULL;
}

void bout_find_live(const Bout *bout, GHashTable *paths) {
    for (int i = 0; i < REDUCER_STANDS && bout->trials[i] && bout->trials[i]->outcome; i++) {
        const ReplayOutcome *outcome = bout->trials[i]->outcome;
        FOR_EACH (const Input, input, outcome->added)
            if (input->type == INPUT_FILE && !input->content)
                set_add(paths, input->path);
        FOR_EACH (const Input, input, bout->variant->run->inputs)
            if (input->type == INPUT_FILE && !input->content &&
                observation_need(outcome->observation->touched, input->path) == NEED_CONTENT)
                set_add(paths, input->path);
    }
}

Variant *bout_take_variant(Bout *bout) {
    const ReplayOutcome *outcome = bout->trials[0]->outcome;
    Case *run = bout->variant->run;
    follow_last_input(run, outcome);
    failure_free(run->failure);
    run->failure = record_copy(&failure_schema, outcome->failure);
    return g_steal_pointer(&bout->variant);
}
