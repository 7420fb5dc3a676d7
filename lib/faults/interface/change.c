/* Changes faults, by sending each change to the daemon as a StoreUpdate. */
#include "faults/faults.h"

bool faults_update(Faults *faults, const StoreUpdate *update, GError **error) {
    if (faults->bundle)
        return FAIL(error, "%s is a bundle, which cannot be changed", faults->bundle);
    /* An open reader would keep the daemon from wiping what the update deletes. */
    g_clear_pointer(&faults->store, store_close);
    g_autoptr(GError) refresh_error = NULL;
    bool is_stored = afid_home_update(update, 0, error);
    return faults_refresh(faults, is_stored ? error : &refresh_error) && is_stored;
}

static bool update_fault(Faults *faults, const char *id, StoreUpdate update, GError **error) {
    g_autoptr(Fault) fault = faults_find(faults, id, error);
    if (!fault)
        return false;
    update.fault = fault->id;
    return faults_update(faults, &update, error);
}

bool faults_note(Faults *faults, const char *id, const char *text, GError **error) {
    if (strlen(text) > FAULTS_MAX_NOTE)
        return FAIL(error, "a note can have at most %d KB", FAULTS_MAX_NOTE >> 10);
    return update_fault(faults, id, (StoreUpdate){.kind = UPDATE_NOTE, .text = (char *)text},
                        error);
}

bool faults_dismiss(Faults *faults, const char *id, GError **error) {
    return update_fault(faults, id, (StoreUpdate){.kind = UPDATE_DISMISS}, error);
}

static bool has_pass_to_accept(Faults *faults, const char *id, GError **error) {
    g_autoptr(Fault) fault = faults_find(faults, id, error);
    if (!fault || !fault_require_cases(fault, error))
        return false;
    g_autoptr(GPtrArray) verdicts = store_fault_results(faults->store, fault->id, error);
    FOR_EACH (const Verdict, verdict, verdicts)
        if (verdict->build > fault->failing_build && verdict_may_be_accepted(verdict))
            return true;
    return false;
}

/* No replay has seen an edit of an input. This lets the replays see it, and waits for them. */
static bool replay_edited_inputs(Faults *faults, const char *id, GError **error) {
    return !*error &&
           update_fault(faults, id, (StoreUpdate){.kind = UPDATE_ACCEPT_INPUTS}, error) &&
           faults_wait(WAIT_FOR_REPLAYS, INT64_MAX, error) && faults_refresh(faults, error);
}

bool faults_accept(Faults *faults, const char *id, GError **error) {
    if (has_pass_to_accept(faults, id, error) ||
        (replay_edited_inputs(faults, id, error) && has_pass_to_accept(faults, id, error)))
        return update_fault(faults, id, (StoreUpdate){.kind = UPDATE_ACCEPT}, error);
    error_set(error, AFID_ERROR_NO_RESULT, 0,
              "fault %s has no edit to accept: no case of it has passed since it last failed", id);
    return false;
}

bool faults_reject(Faults *faults, const char *id, GError **error) {
    g_autoptr(Fault) fault = faults_find(faults, id, error);
    if (fault && fault_require_cases(fault, error) && !fault_triple(fault))
        error_set(error, AFID_ERROR_NO_RESULT, 0,
                  "fault %" PRId64 " has no fix to reject: it is %s", fault->number,
                  state_names[fault->state]);
    return fault && !*error &&
           faults_update(faults,
                         &(StoreUpdate){.kind = UPDATE_REJECT,
                                        .fault = fault->id,
                                        .basis = (Triple *)fault_triple(fault)},
                         error);
}

static void find_inputs_in_revisions(const Faults *faults, const Fault *fault, GPtrArray *found,
                                     GError **error) {
    g_autoptr(GPtrArray) rows = store_cases(faults->store, fault->id, error);
    g_autoptr(GHashTable) paths = table_new(NULL);
    FOR_EACH (const CaseRow, row, rows)
        FOR_EACH (const Input, input, row->body->inputs)
            if (input->content && path_below(input->path, faults->project->root))
                set_add(paths, path_below(input->path, faults->project->root));
    g_autoptr(GPtrArray) builds = faults_builds(faults, error);
    g_autoptr(History) history = *error ? NULL : faults_history(faults, error);
    FOR_EACH (const BuildRow, build, builds) {
        g_autoptr(Tree) tree =
            history ? history_excerpt(history, build->revision, paths, NULL) : NULL;
        g_autoptr(GPtrArray) tracked = tree ? table_sorted_keys(tree) : g_ptr_array_new();
        strings_add_missing(found, tracked);
    }
}

bool faults_forget(Faults *faults, const char *id, GPtrArray *remaining, GError **error) {
    g_autoptr(Fault) fault = faults_find(faults, id, error);
    if (!fault)
        return false;
    /* A damaged case or history must not keep the user from erasing a fault. */
    g_autoptr(GError) damage = NULL;
    find_inputs_in_revisions(faults, fault, remaining, &damage);
    return faults_update(faults, &(StoreUpdate){.kind = UPDATE_FORGET, .fault = fault->id}, error);
}

bool faults_forget_project(Faults *faults, GError **error) {
    StoreUpdate update = {.kind = UPDATE_FORGET_PROJECT, .text = faults->project->root};
    return faults_update(faults, &update, error);
}
