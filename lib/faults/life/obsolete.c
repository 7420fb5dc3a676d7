/* A wrong exit status, wrong output or a failed check may be due to the input and not to the code.
 * afid takes that to be so if the developer edited a tracked input and the same command then
 * passed, while the case with its old input goes on failing. Such a case is obsolete. */
#include "faults/life/life.h"

#include "monitor/home/passes.h"
#include "project/vcs.h"
#include "util/sha256.h"

typedef struct {
    const char *root;
    int64_t time; /* at which the case's command last passed */
} PassingRun;

/* Whether a tracked file had other bytes than the blob `content` when the command passed. */
static bool is_edited(const PassingRun *pass, const char *path, const char *content) {
    Stamp stamp = stamp_of_path(AT_FDCWD, path, 0);
    if (!content || !path_below(path, pass->root) || !S_ISREG(stamp.mode) ||
        stamp.ctime > pass->time)
        return false;
    g_autoptr(GBytes) bytes = file_read_steady(AT_FDCWD, path, &stamp);
    g_autofree char *hash = bytes ? bytes_sha256(bytes) : NULL;
    if (!hash || strcmp(hash, content) == 0)
        return false;
    g_autoptr(GHashTable) tracked = vcs_tracked_files(pass->root);
    return g_hash_table_contains(tracked, path_below(path, pass->root));
}

static char *find_edited_input(const PassingRun *pass, const Case *test_case) {
    g_autofree char *expected =
        test_case->expected_name ? g_canonicalize_filename(test_case->expected_name, test_case->cwd)
                                 : NULL;
    if (expected && is_edited(pass, expected, test_case->expected))
        return g_steal_pointer(&expected);
    FOR_EACH (const Input, input, test_case->inputs)
        if (input->use == USE_READ && is_edited(pass, input->path, input->content))
            return g_strdup(input->path);
    return NULL;
}

static void review_fault(FaultLife *life, Fault *fault, GError **error) {
    Store *store = life->storage.store;
    g_autoptr(Project) project = store_project(store, fault->project, error);
    if (!project)
        return;
    g_autoptr(GPtrArray) cases = store_case_heads(store, fault->id, error);
    g_autoptr(GPtrArray) obsolete = g_ptr_array_new();
    g_autofree char *reason = NULL;
    FOR_EACH (CaseRow, row, cases) {
        PassingRun pass = {project->root,
                           passes_latest(life->storage.home, (uint64_t)row->command)};
        bool has_passed = pass.time > fault->last_seen;
        /* The code may have been fixed as well, so the waiting builds are replayed first. */
        if (store_next_build(store, row->id, error)) {
            if (has_passed)
                store_end_backoff(store, fault->id, error);
            return;
        }
        g_autoptr(CaseRow) whole =
            has_passed && !row->origin ? store_case(store, row->id, error) : NULL;
        g_autofree char *input = whole ? find_edited_input(&pass, whole->body) : NULL;
        if (!input)
            continue;
        FOR_EACH (CaseRow, other, cases)
            if (other == row || other->origin == row->id)
                g_ptr_array_add(obsolete, other);
        string_replace(&reason, g_strdup_printf("%s was edited, and then the same command passed",
                                                path_below(input, project->root)));
    }
    if (obsolete->len == 0)
        return;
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
    bool has_candidates = store_may_have_obsolete_fault(life->storage.store, error);
    if (!has_candidates || has_due_replays) {
        life->reviewed_pass = 0;
        return has_candidates;
    }
    Stamp last = last_pass(life->storage.home);
    if (last.mtime == life->reviewed_pass)
        return true;
    g_autoptr(GPtrArray) faults = store_faults_that_may_be_obsolete(life->storage.store, error);
    bool is_racy = stamp_is_racy(&last);
    FOR_EACH (Fault, fault, faults)
        review_fault(life, fault, error);
    life->reviewed_pass = is_racy || *error ? 0 : last.mtime;
    return true;
}
