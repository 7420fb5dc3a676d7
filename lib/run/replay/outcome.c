#include "run/replay/outcome.h"

#include "run/replay/observation.h"

ReplayOutcome *outcome_new(const ReplayRequest *request) {
    ReplayOutcome *outcome = g_new0(ReplayOutcome, 1);
    outcome->code_used = g_ptr_array_new();
    outcome->scripts = strings_new();
    outcome->observation = request->observes ? observation_new() : NULL;
    outcome->added = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    return outcome;
}

void outcome_note_refusal(ReplayOutcome *outcome, const char *text, const char *subject) {
    char *refusal = g_strconcat(text, subject, NULL);
    if (g_strcmp0(refusal, outcome->refused) != 0)
        g_debug("the replay is denied something: %s", refusal);
    string_replace(&outcome->refused, refusal);
}

void replay_outcome_free(ReplayOutcome *outcome) {
    sandbox_report_free(outcome->report);
    failure_free(outcome->failure);
    g_ptr_array_unref(outcome->code_used);
    g_ptr_array_unref(outcome->added);
    g_ptr_array_unref(outcome->scripts);
    g_clear_pointer(&outcome->drift, g_array_unref);
    g_clear_pointer(&outcome->observation, observation_free);
    g_free(outcome->unrecorded);
    g_free(outcome->unsupported);
    g_free(outcome->refused);
    g_free(outcome->unavailable);
    g_free(outcome->last_opened);
    g_free(outcome);
}
