/* Deals with a command that passes after an edit of a tracked input, while the case with its old
 * input goes on failing.
 *
 * A wrong exit status, wrong output or a failed check is then taken to be due to the input, and the
 * case is obsolete. Any other fault stays open, and its reason says why afid cannot decide. */
#include "faults/life/edited_inputs.h"
#include "faults/life/life.h"

#include "monitor/home/passes.h"

#define EDITED " was edited, and then the same command passed"

/* Returns NULL if no input was edited. */
static char *describe_edit(const PassingRun *pass, const Fault *fault, const Case *test_case) {
    g_autofree char *expected =
        test_case->expected_name ? g_canonicalize_filename(test_case->expected_name, test_case->cwd)
                                 : NULL;
    if (expected && edited_before_pass(pass, expected, test_case->expected))
        return g_strconcat(path_below(expected, pass->root), EDITED, NULL);
    g_autoptr(GPtrArray) edited = edited_inputs(pass, test_case);
    if (edited->len == 0)
        return NULL;
    return g_strdup_printf("%s" EDITED ", but afid took that file for input, and not for a part of "
                           "the program; if the edit was the fix, run `afid accept %" PRId64 "`",
                           path_below(((const Input *)edited->pdata[0])->path, pass->root),
                           fault->number);
}

static bool may_be_obsolete(const Fault *fault, const GPtrArray *cases) {
    FOR_EACH (const CaseRow, row, cases)
        if (fault->kind == KIND_ASSERTION && row->suite > 0)
            return true;
    return fault->kind == KIND_EXIT || fault->kind == KIND_OUTPUT;
}

/* Takes `reason`. If that is NULL, an earlier one of this file is dropped. */
static void leave_open(Store *store, Fault *fault, char *reason, GError **error) {
    bool is_new = reason ? g_strcmp0(reason, fault->reason) != 0
                         : fault->reason && strstr(fault->reason, EDITED);
    string_replace(&fault->reason, reason);
    if (is_new)
        store_save_fault(store, fault, error);
}

static void review_fault(FaultLife *life, Fault *fault, GHashTable *passes, GError **error) {
    Store *store = life->storage.store;
    g_autoptr(Project) project = store_project(store, fault->project, error);
    if (!project)
        return;
    g_autoptr(GPtrArray) cases = store_case_heads(store, fault->id, error);
    g_autoptr(GPtrArray) obsolete = g_ptr_array_new();
    g_autofree char *reason = NULL;
    FOR_EACH (CaseRow, row, cases) {
        PassingRun pass = {project->root, latest_passes_time(passes, row->command)};
        bool has_passed = pass.time > fault->last_seen;
        /* The code may have been fixed as well, so the waiting builds are replayed first. */
        if (store_next_build(store, row->id, error)) {
            if (has_passed)
                store_end_backoff(store, fault->id, error);
            return;
        }
        g_autoptr(CaseRow) whole =
            has_passed && !row->origin ? store_case(store, row->id, error) : NULL;
        char *edit = whole ? describe_edit(&pass, fault, whole->body) : NULL;
        if (!edit)
            continue;
        FOR_EACH (CaseRow, other, cases)
            if (other == row || other->origin == row->id)
                g_ptr_array_add(obsolete, other);
        string_replace(&reason, edit);
    }
    if (obsolete->len == 0 || !may_be_obsolete(fault, cases)) {
        leave_open(store, fault, g_steal_pointer(&reason), error);
        return;
    }
    life_explain(fault, "%u of its %u cases are obsolete: %s", obsolete->len, cases->len, reason);
    if (obsolete->len == cases->len) {
        fault->state = STATE_DISMISSED;
        fault->obsolete = true;
        string_replace(&fault->reason, g_steal_pointer(&reason));
    }
    FOR_EACH (const CaseRow, row, obsolete)
        if (!fault->obsolete && !fault_has_triple_of(fault, row->id))
            store_delete_case(store, row->id, error);
    states_decide(life, fault, error);
}

/* The stamp of the file to which a passing run was last added. */
static Stamp last_pass(int home) {
    Stamp last = {0};
    g_auto(Fd) folder = openat(home, PASSES_FOLDER, O_PATH | O_CLOEXEC);
    FOR_EACH_IN_FOLDER (name, folder, ".") {
        Stamp stamp = stamp_of_path(folder, name, 0);
        last = stamp.mtime > last.mtime ? stamp : last;
    }
    return last;
}

bool obsolete_review(FaultLife *life, bool has_due_replays, GError **error) {
    bool has_candidates = store_has_open_fault(life->storage.store, error);
    if (!has_candidates || has_due_replays) {
        life->reviewed_pass = 0;
        return has_candidates;
    }
    Stamp last = last_pass(life->storage.home);
    if (last.mtime == life->reviewed_pass)
        return true;
    bool is_racy = stamp_is_racy(&last);
    g_autoptr(GHashTable) passes = latest_passes_read(life->storage.home);
    g_autoptr(GPtrArray) commands = store_open_commands(life->storage.store, error);
    int64_t reviewed = 0;
    FOR_EACH (const CaseRow, row, commands) {
        if (row->fault == reviewed || !latest_passes_time(passes, row->command))
            continue;
        reviewed = row->fault;
        g_autoptr(Fault) fault = store_fault(life->storage.store, row->fault, error);
        if (fault)
            review_fault(life, fault, passes, error);
    }
    life->reviewed_pass = is_racy || *error ? 0 : last.mtime;
    return true;
}
