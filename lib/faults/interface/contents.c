/* Reads a fault's sources, patch and typed answers from the history and the blobs. These functions
 * have a file of their own so that `afid-cli`, which calls none of them, need not load libgit2. */
#include "faults/faults.h"

#include "faults/judge/test_code.h"
#include "store/blobs.h"
#include "store/store_listing.h"

History *faults_history(const Faults *faults, GError **error) {
    return history_open(faults->home.path, faults_project_id(faults), HISTORY_READ, error);
}

static TestCode *find_tests(const Faults *faults, const Triple *triple, History *history,
                            GError **error) {
    Storage storage = {faults->home.fd, faults->home.path, faults->store};
    g_autoptr(Verdict) failure =
        store_verdict_on(faults->store, triple->case_id, triple->buggy, error);
    g_autoptr(Verdict) pass =
        store_verdict_on(faults->store, triple->case_id, triple->fixed, error);
    g_autoptr(Trial) trial =
        failure && pass ? trial_new(&storage, store_case(faults->store, triple->case_id, error),
                                    triple->fixed, error)
                        : NULL;
    return trial ? test_sources_find(trial, history, failure, pass, error) : test_code_new(history);
}

/* Reading whole trees is slow in a large project, so it is done only if tests were edited. */
static GString *patch_without_tests(const TestCode *tests, const char *buggy, const char *fixed,
                                    GError **error) {
    History *history = tests->history;
    g_autoptr(GHashTable) paths = table_new(NULL);
    set_add_keys(paths, tests->whole);
    set_add_keys(paths, tests->partial);
    g_autoptr(Tree) old_tests = history_excerpt(history, buggy, paths, error);
    g_autoptr(Tree) new_tests = history_excerpt(history, fixed, paths, error);
    if (*error)
        return NULL;
    if (!test_code_first_edit(tests, old_tests, new_tests, error))
        return history_patch(history, buggy, fixed, error);
    g_autoptr(Tree) before = history_tree(history, buggy, error);
    g_autoptr(Tree) after = history_tree(history, fixed, error);
    g_autoptr(Tree) mixed = before && after ? test_code_mix(tests, after, before, error) : NULL;
    return *error ? NULL : history_patch_trees(history, before, mixed, error);
}

GString *faults_patch(const Faults *faults, const Fault *fault, PatchKind kind, GError **error) {
    const Triple *triple = fault_triple(fault);
    if (!triple) {
        error_set(error, AFID_ERROR_NO_RESULT, 0, "fault %" PRId64 " has no fix yet: it is %s",
                  fault->number, state_names[fault->state]);
        return NULL;
    }
    if (resolution_hides_fault(triple->resolution)) {
        error_set(error, AFID_ERROR_NO_RESULT, 0,
                  "fault %" PRId64 " has no patch: it stopped failing only because %s; see "
                  "`afid show %" PRId64 "`",
                  fault->number, resolution_hiding_cause(triple->resolution), fault->number);
        return NULL;
    }
    g_autoptr(Proof) proof = kind == PATCH_FULL ? NULL : faults_proof(faults, fault, error);
    g_autoptr(GBytes) isolated = proof && proof->isolation && proof->isolation->patch
                                     ? blobs_read(faults->home.fd, proof->isolation->patch, error)
                                     : NULL;
    if (isolated)
        return g_string_new_len(g_bytes_get_data(isolated, NULL),
                                (gssize)g_bytes_get_size(isolated));
    g_autofree char *buggy = store_revision(faults->store, triple->buggy, error);
    g_autofree char *fixed = store_revision(faults->store, triple->fixed, error);
    if (!buggy || !fixed)
        error_set(error, AFID_ERROR_FAILED, 0, "a build of the fix is not in the store");
    g_autoptr(History) history = *error ? NULL : faults_history(faults, error);
    if (!history || kind == PATCH_FULL || faults->bundle || !resolution_is_fix(triple->resolution))
        return history ? history_patch(history, buggy, fixed, error) : NULL;
    g_autoptr(TestCode) tests = find_tests(faults, triple, history, error);
    return *error ? NULL : patch_without_tests(tests, buggy, fixed, error);
}

GBytes *faults_source(const Faults *faults, const char *revision, const char *path,
                      GError **error) {
    g_autoptr(History) history = faults_history(faults, error);
    g_autoptr(GHashTable) paths = table_new(NULL);
    set_add(paths, path);
    g_autoptr(Tree) tree = history ? history_excerpt(history, revision, paths, error) : NULL;
    return history_file(history, tree, path, error);
}

GPtrArray *faults_typed_answers(const Faults *faults, const Case *test_case) {
    GPtrArray *answers = strings_new();
    g_autoptr(GBytes) typed =
        test_case->typed ? blobs_read(faults->home.fd, test_case->typed, NULL) : NULL;
    gsize offset = 0;
    FOR_EACH (const Turn, turn, test_case->dialogue) {
        const char *bytes = typed ? g_bytes_get_region(typed, 1, offset, (gsize)turn->size) : NULL;
        g_ptr_array_add(answers, bytes ? g_strndup(bytes, (gsize)turn->size) : g_strdup(""));
        offset += (gsize)turn->size;
    }
    return answers;
}
