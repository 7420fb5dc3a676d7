/* A wrong exit or wrong output may be the input's fault. It was if the developer edited a tracked
 * input, and the same command then passed, while the case goes on failing. */
#include "daemon.h"

#include "base/paths.h"
#include "monitor/home/passes.h"
#include "project/vcs.h"
#include "util/files.h"
#include "util/sha256.h"

#include <fcntl.h>

typedef struct {
    const char *root;
    int64_t passed; /* when the case's command last did */
} Review;

static bool is_edited(const Review *review, const char *path, const char *content) {
    Stamp stamp = stamp_of_path(AT_FDCWD, path, 0);
    if (!content || !path_below(path, review->root) || !S_ISREG(stamp.mode) ||
        stamp.ctime > review->passed)
        return false;
    g_autoptr(GBytes) bytes = file_read_steady(AT_FDCWD, path, &stamp);
    g_autofree char *hash = bytes ? bytes_sha256(bytes) : NULL;
    if (!hash || strcmp(hash, content) == 0)
        return false;
    g_autoptr(GHashTable) tracked = vcs_tracked_files(review->root);
    return g_hash_table_contains(tracked, path_below(path, review->root));
}

static char *edited_input(const Review *review, const Case *test_case) {
    g_autofree char *expected =
        test_case->expected_name ? g_canonicalize_filename(test_case->expected_name, test_case->cwd)
                                 : NULL;
    if (expected && is_edited(review, expected, test_case->expected))
        return g_steal_pointer(&expected);
    FOR_EACH (const Input, input, test_case->inputs)
        if (input->use == USE_READ && is_edited(review, input->path, input->content))
            return g_strdup(input->path);
    return NULL;
}

static void review_fault(Daemon *daemon, Fault *fault) {
    Store *store = daemon->storage.store;
    g_autoptr(Project) project = store_project(store, fault->project, store_pending(store));
    g_autoptr(GPtrArray) cases = store_cases(store, fault->id, store_pending(store));
    g_autoptr(GPtrArray) obsolete = g_ptr_array_new();
    g_autofree char *reason = NULL;
    FOR_EACH (CaseRow, row, cases) {
        if (!project)
            return;
        Review review = {project->root,
                         passes_latest(daemon->storage.home, (uint64_t)row->command)};
        if (review.passed > fault->last_seen &&
            store_next_build(store, row->id, store_pending(store)))
            store_hasten(store, fault->id, store_pending(store));
        if (store_next_build(store, row->id, store_pending(store)))
            return; /* the code may have been fixed as well */
        g_autofree char *input = review.passed > fault->last_seen && !row->origin
                                     ? edited_input(&review, row->body)
                                     : NULL;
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
    if (obsolete->len == cases->len) {
        fault->state = STATE_DISMISSED;
        fault->obsolete = true;
        string_replace(&fault->reason, g_steal_pointer(&reason));
    }
    FOR_EACH (const CaseRow, row, obsolete)
        if (!fault->obsolete && !fault_has_triple_of(fault, row->id))
            store_delete_case(store, row->id, store_pending(store));
    states_decide(daemon, fault);
}

static Stamp last_pass(int home) {
    Stamp last = {0};
    g_auto(Fd) folder = openat(home, PASSES_FOLDER, O_PATH | O_CLOEXEC);
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    FOR_EACH (const char, name, names) {
        Stamp stamp = stamp_of_path(folder, name, 0);
        last = stamp.mtime > last.mtime ? stamp : last;
    }
    return last;
}

bool obsolete_check(Daemon *daemon) {
    bool may_be =
        store_may_have_obsolete_fault(daemon->storage.store, store_pending(daemon->storage.store));
    if (!may_be || scheduler_has_work(daemon, false)) {
        daemon->reviewed = 0;
        return may_be;
    }
    Stamp last = last_pass(daemon->storage.home);
    if (last.mtime == daemon->reviewed)
        return true;
    daemon->reviewed = stamp_is_racy(&last) ? 0 : last.mtime;
    g_autoptr(GPtrArray) faults = store_faults_that_may_be_obsolete(
        daemon->storage.store, store_pending(daemon->storage.store));
    FOR_EACH (Fault, fault, faults)
        review_fault(daemon, fault);
    return true;
}
