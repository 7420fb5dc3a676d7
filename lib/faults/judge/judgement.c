/* Turns what a trial showed into a verdict. docs/verdicts.md states these rules for users. */
#include "faults/judge/trial.h"

#include "base/paths.h"

#include <sys/wait.h>

typedef struct {
    Trial *trial;
    Verdict *verdict;
} Hearing;

static void rule(Verdict *verdict, Result result, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void rule(Verdict *verdict, Result result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    verdict->result = result;
    verdict->resolution = RESOLUTION_NONE;
    string_replace(&verdict->detail, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static bool has_signature(const Trial *trial, const ReplayOutcome *outcome, const char *signature) {
    const Case *test_case = trial->row->body;
    /* Where a loop is caught is chance, and only a hang's own case can hang. */
    if (outcome && outcome->failure && outcome->failure->kind == KIND_HANG)
        return true;
    g_autofree char *own =
        outcome && outcome->failure
            ? failure_signature(outcome->failure, case_program(test_case), test_case->argv)
            : NULL;
    return own && strcmp(own, signature) == 0;
}

/* The loader and the Java launcher give up with an exit status like any other. */
bool trial_did_not_start(const Failure *failure) {
    static const char *const signs[] = {"error while loading shared libraries",
                                        "symbol lookup error",
                                        "Error: Could not find or load main class",
                                        "Error: Main method ",
                                        "Error: LinkageError",
                                        "no main manifest attribute"};
    for (size_t i = 0; failure->errors && i < G_N_ELEMENTS(signs); i++)
        if (strstr(failure->errors, signs[i]))
            return true;
    return failure_is_compile_error(failure);
}

static bool is_test_program(const Hearing *hearing) {
    const Trial *trial = hearing->trial;
    const Code *main =
        g_hash_table_lookup(trial->request.code, ((Code *)trial->row->body->code->pdata[0])->path);
    g_autoptr(GPtrArray) leaves = store_leaves(trial->storage->store, main ? main->artifact : 0,
                                               store_pending(trial->storage->store));
    FOR_EACH (const Edge, leaf, leaves)
        if (leaf->kind == EDGE_SOURCE && !path_is_header(leaf->path) &&
            settings_is_test_path(trial->settings, leaf->path))
            return true;
    return trial->row->body->by_test_runner;
}

/* The first script of the case that the build has deleted, or NULL. */
static const Code *deleted_script(const Trial *trial) {
    FOR_EACH (const Code, own, trial->row->body->code) {
        const Code *code = g_hash_table_lookup(trial->request.code, own->path);
        if (code && code_is_deleted(code))
            return own;
    }
    return NULL;
}

static bool is_orderly(const Hearing *hearing, const Failure *failure) {
    const Failure *original = hearing->trial->row->body->failure;
    int64_t caught = hearing->trial->outcome->report->caught_signal;
    /* A handler that exits after the same crash has fixed nothing. */
    return failure_may_be_handled(original, failure) && !is_test_program(hearing) &&
           !hearing->trial->outcome->output_differs && !deleted_script(hearing->trial) &&
           !(WIFSIGNALED(original->status) && caught == WTERMSIG(original->status));
}

static void judge_pass(Verdict *verdict, const char *orderly_exit) {
    verdict->result = RESULT_PASS;
    verdict->resolution = orderly_exit ? RESOLUTION_HANDLED : RESOLUTION_FIXED;
    verdict->detail = g_strdup(orderly_exit);
}

static void judge_outcome(const Hearing *hearing, const char *signature) {
    const ReplayOutcome *outcome = hearing->trial->outcome;
    const Case *test_case = hearing->trial->row->body;
    const Failure *failure = outcome->failure;
    Verdict *verdict = hearing->verdict;
    g_autofree char *summary = failure ? failure_summary(failure, case_program(test_case)) : NULL;
    bool reached =
        !test_case->last_input || (test_case->last_input_consumed ? outcome->consumed_last_input
                                                                  : outcome->opened_last_input);
    if (outcome->unsupported)
        rule(verdict, RESULT_INCONCLUSIVE, "%s", outcome->unsupported);
    else if (!signature || has_signature(hearing->trial, outcome, signature))
        verdict->result = RESULT_FAIL;
    else if (deleted_script(hearing->trial) == test_case->code->pdata[0])
        rule(verdict, RESULT_INCONCLUSIVE, "%s is gone", case_program(test_case));
    else if (outcome->report->ending != ENDING_EXITED)
        rule(verdict, outcome->report->ending == ENDING_TIME ? RESULT_TIMEOUT : RESULT_INCONCLUSIVE,
             "%s", outcome->report->detail ? outcome->report->detail : "it did not start");
    else if (outcome->unavailable || (failure && trial_did_not_start(failure)))
        rule(verdict, RESULT_INCONCLUSIVE, "%s",
             outcome->unavailable ? outcome->unavailable : summary);
    else if (failure && trial_sandbox_effect(failure))
        rule(verdict, RESULT_INCONCLUSIVE, "%s; %s", summary, trial_sandbox_effect(failure));
    else if (failure && outcome->refused)
        rule(verdict, RESULT_INCONCLUSIVE, "%s; %s", summary, outcome->refused);
    else if (!reached && !(failure && failure_is_crash(failure)))
        rule(verdict, RESULT_INCONCLUSIVE, "it ended without reading %s",
             strcmp(test_case->last_input, CASE_STDIN) == 0   ? "stdin"
             : strcmp(test_case->last_input, CASE_TYPED) == 0 ? "all that was typed"
                                                              : test_case->last_input);
    else if (failure && !is_orderly(hearing, failure))
        rule(verdict, RESULT_CHANGED, "%s", summary);
    else
        judge_pass(verdict, failure ? summary : NULL);
}

static Verdict *verdict_of(const Trial *trial) {
    Verdict *verdict = verdict_new();
    verdict->case_id = trial->row->id;
    verdict->build = trial->build;
    if (!trial->outcome)
        rule(verdict, RESULT_INCONCLUSIVE, "%s", trial->error->message);
    return verdict;
}

/* A program names its sources by where they were when it was built. */
static void follow_moves(const Project *project, Failure *failure) {
    FOR_EACH (Frame, frame, failure->frames)
        FOR_EACH (const char, former, project->former_roots)
            if (frame->file && path_below(frame->file, former) &&
                !path_below(frame->file, project->root))
                string_replace(
                    &frame->file,
                    g_build_filename(project->root, path_below(frame->file, former), NULL));
}

static void hear(Trial *trial, Tree *tree, const char *signature, Verdict *verdict) {
    const ReplayOutcome *outcomes[] = {trial->outcome, trial->control};
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++)
        if (outcomes[i] && outcomes[i]->failure) {
            follow_moves(trial->project, outcomes[i]->failure);
            failure_locate(outcomes[i]->failure, trial->project->root, tree,
                           trial->row->body->toolchains);
        }
    judge_outcome(&(Hearing){trial, verdict}, signature);
}

Verdict *trial_result(Trial *trial, Tree *tree, const char *signature) {
    Verdict *verdict = verdict_of(trial);
    if (trial->outcome)
        hear(trial, tree, signature, verdict);
    return verdict;
}

static bool must_search(const ReplayOutcome *outcome) {
    return outcome && outcome->failure && failure_has_partial_path(outcome->failure);
}

/* As much of the revision as the verdict depends on. */
static Tree *tree_to_judge(const Trial *trial, History *history, const BuildRow *build,
                           const Provenance *provenance, GError **error) {
    return must_search(trial->outcome) || must_search(trial->control)
               ? history_tree(history, build->revision, error)
               : history_excerpt(history, build->revision, provenance->sources, error);
}

static void weigh_run(Trial *trial, History *history, Tree *tree, const char *signature,
                      Verdict *verdict) {
    hear(trial, tree, signature, verdict);
    if (verdict->result == RESULT_PASS)
        credit_pass(trial, history, verdict);
    if (verdict->resolution != RESOLUTION_NONE && trial->control_code &&
        !has_signature(trial, trial->control, signature))
        verdict_discredit(verdict, "the code that failed before does not fail now either");
}

Verdict *trial_judge(Trial *trial, const char *signature) {
    Store *store = trial->storage->store;
    Verdict *verdict =
        trial->precedent ? record_copy(&verdict_schema, trial->precedent) : verdict_of(trial);
    if (!trial->outcome && !trial->precedent)
        return verdict;
    if (trial->outcome)
        FOR_EACH (const Code, code, trial->outcome->code_used)
            g_array_append_val(verdict->code, code->artifact);
    g_autoptr(Provenance) provenance = provenance_new(store, verdict->code);
    string_replace(&verdict->flags, g_strdup(provenance->flags));
    if (trial->build == 0)
        verdict->build = MAX(provenance->newest_build, trial->row->found_build);

    g_autoptr(GError) error = NULL;
    g_autoptr(BuildRow) build = store_build(store, verdict->build, store_pending(store));
    g_autoptr(History) history =
        history_open(trial->storage->home_path, trial->project->id, HISTORY_READ, &error);
    g_autoptr(Tree) tree =
        history && build ? tree_to_judge(trial, history, build, provenance, &error) : NULL;
    if (!tree) {
        rule(verdict, RESULT_INCONCLUSIVE, "%s",
             error ? error->message : "its build is not in the store");
        return verdict;
    }
    if (trial->outcome)
        weigh_run(trial, history, tree, signature, verdict);

    const char *unrecorded = trial->outcome ? trial->outcome->unrecorded : NULL;
    const char *stale = unrecorded ? path_below(unrecorded, trial->project->root)
                                   : provenance_stale_source(provenance, tree);
    verdict->stale = stale != NULL;
    if (stale)
        string_replace(&verdict->detail,
                       g_strdup_printf("the program was not built from this revision's %s", stale));
    return verdict;
}
