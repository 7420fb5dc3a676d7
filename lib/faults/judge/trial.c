/* Chooses a trial's code, and tells whether it confirms its case. */
#include "faults/judge/trial.h"

#include "monitor/home/passes.h"
#include "util/files.h"

#include <sys/wait.h>
#include <unistd.h>

enum {
    MIN_TIME_BOUND_S = 10,
    TIME_FACTOR = 3,
};

static void offer(GHashTable *table, const char *path, const Artifact *artifact) {
    Code *code = code_new();
    *code = (Code){.path = g_strdup(path),
                   .kind = artifact->kind,
                   .mode = artifact->mode,
                   .content = g_strdup(artifact->content),
                   .artifact = artifact->id,
                   .place = g_strdup(artifact->place)};
    g_hash_table_replace(table, g_strdup(path), code);
}

GHashTable *trial_code_as_of(const Trial *trial, int64_t build, const GArray *preferred) {
    Store *store = trial->storage->store;
    GHashTable *table = table_new((GDestroyNotify)code_free);
    g_autoptr(GPtrArray) artifacts =
        store_code_as_of(store, trial->project->id, build, store_pending(store));
    for (guint i = 0; preferred && i < preferred->len; i++) {
        Artifact *artifact =
            store_artifact(store, g_array_index(preferred, int64_t, i), store_pending(store));
        if (artifact)
            g_ptr_array_add(artifacts, artifact);
    }
    FOR_EACH (const Artifact, artifact, artifacts) {
        offer(table, artifact->place, artifact);
        /* The run may have used a copy, or an installed program. */
        FOR_EACH (const Code, own, trial->row->body->code)
            if (g_strcmp0(own->place, artifact->place) == 0)
                offer(table, own->path, artifact);
    }
    return table;
}

static int64_t time_bound(const Trial *trial) {
    const Case *test_case = trial->row->body;
    g_autofree char *given = g_canonicalize_filename(test_case->program, test_case->cwd);
    g_autofree char *program = path_resolve(given);
    g_autofree char **arguments = strings_as_vector(test_case->argv);
    int64_t longest =
        MAX(test_case->duration, passes_longest(trial->storage->home, program, arguments));
    return MAX(MIN_TIME_BOUND_S * NS_PER_S, TIME_FACTOR * MIN(longest, NS_PER_S * 1000000));
}

Trial *trial_new(const Storage *storage, CaseRow *row, int64_t build) {
    return trial_new_in(
        storage,
        row ? store_project(storage->store, row->project, store_pending(storage->store)) : NULL,
        row, build);
}

Trial *trial_new_in(const Storage *storage, Project *project, CaseRow *row, int64_t build) {
    g_autoptr(Trial) trial = g_new0(Trial, 1);
    *trial = (Trial){.storage = storage, .row = row, .project = project, .build = build};
    if (!trial->project || !row->body)
        return NULL;
    if (row->steadiness)
        trial->steadiness = *row->steadiness;
    trial->settings = settings_load(trial->project->root);
    g_autoptr(GArray) failing = g_array_new(FALSE, FALSE, sizeof(int64_t));
    FOR_EACH (const Code, own, row->body->code)
        g_array_append_val(failing, own->artifact);
    trial->request = (ReplayRequest){
        .home = storage->home,
        .home_path = storage->home_path,
        .root = trial->project->root,
        .test_case = row->body,
        .settings = trial->settings,
        .code = trial_code_as_of(trial, build ? build : row->seen_build, build ? NULL : failing),
        .time_bound = time_bound(trial),
        .is_later = build != 0,
        .schedule = row->steadiness ? row->steadiness->schedule : 0,
        .cancel_fd = -1};
    return g_steal_pointer(&trial);
}

void trial_free(Trial *trial) {
    g_clear_pointer(&trial->outcome, replay_outcome_free);
    g_clear_pointer(&trial->control, replay_outcome_free);
    g_clear_pointer(&trial->request.code, g_hash_table_unref);
    g_clear_pointer(&trial->control_code, g_hash_table_unref);
    g_clear_pointer(&trial->settings, settings_free);
    g_clear_error(&trial->error);
    verdict_free(trial->precedent);
    case_row_free(trial->row);
    project_free(trial->project);
    g_free(trial);
}

void trial_add_control(Trial *trial) {
    g_autoptr(GPtrArray) verdicts = store_case_verdicts(trial->storage->store, trial->row->id,
                                                        store_pending(trial->storage->store));
    const Verdict *failure = NULL;
    FOR_EACH (const Verdict, verdict, verdicts) {
        if (verdict->build >= trial->build || verdict->stale)
            continue;
        if (verdict->result == RESULT_FAIL || verdict->resolution != RESOLUTION_NONE)
            failure = verdict->result == RESULT_FAIL ? verdict : NULL;
    }
    if (!failure)
        return;
    trial->decides = true;
    for (guint i = 0; i < failure->code->len; i++) {
        g_autoptr(Artifact) artifact =
            store_artifact(trial->storage->store, g_array_index(failure->code, int64_t, i),
                           store_pending(trial->storage->store));
        if (artifact && !artifact->content && artifact->kind != CODE_SCRIPT)
            return; /* it is lost, so only verifying can tell */
    }
    trial->control_build = failure->build;
    trial->control_code = trial_code_as_of(trial, failure->build, failure->code);
}

const char *trial_sandbox_effect(const Failure *failure) {
    const char *errors = failure->errors ? failure->errors : "";
    if (strstr(errors, "Interrupted system call"))
        return "in a replay, a signal can interrupt any call on a path";
    bool was_denied =
        strstr(errors, "Permission denied") || strstr(errors, "Operation not permitted");
    return was_denied && geteuid() == 0 ? "a replay has none of root's privileges" : NULL;
}

char *trial_doubt(const Trial *trial) {
    const Case *test_case = trial->row->body;
    const ReplayOutcome *outcome = trial->outcome;
    if (!outcome)
        return g_strdup(trial->error->message);
    if (outcome->unsupported)
        return g_strdup(outcome->unsupported);
    if (test_case->follows_build && outcome->remade_code)
        return g_strdup("it builds its code anew, from the sources of the failing run");
    if (outcome->failure && failure_repeats(test_case->failure, outcome->failure, test_case->argv))
        return NULL;
    g_autofree char *summary =
        outcome->failure ? failure_summary(outcome->failure, case_program(test_case)) : NULL;
    GString *doubt = g_string_new("in the sandbox ");
    if (outcome->unavailable || outcome->report->detail)
        g_string_append(doubt,
                        outcome->unavailable ? outcome->unavailable : outcome->report->detail);
    else
        g_string_append_printf(doubt, summary ? "it fails another way: %s" : "it passes%s",
                               summary ? summary : "");
    if (outcome->failure && trial_sandbox_effect(outcome->failure))
        g_string_append_printf(doubt, "; %s", trial_sandbox_effect(outcome->failure));
    if (outcome->refused)
        g_string_append_printf(doubt, "; %s", outcome->refused);
    FOR_EACH (const char, gap, test_case->gaps)
        g_string_append_printf(doubt, "; %s", gap);
    g_autofree char *stand_ins = case_describe_stand_ins(test_case);
    if (stand_ins)
        g_string_append_printf(doubt, "; %s", stand_ins);
    return g_string_free(doubt, FALSE);
}
