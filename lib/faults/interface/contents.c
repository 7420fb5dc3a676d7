/* Reads a fault's sources, patch and typed answers from the history and the blobs. These functions
 * have a file of their own so that `afid-cli`, which calls none of them, need not load libgit2. */
#include "faults/faults.h"

#include "store/blobs.h"
#include "store/store_listing.h"

History *faults_history(const Faults *faults, GError **error) {
    return history_open(faults->home.path, faults_project_id(faults), HISTORY_READ, error);
}

GString *faults_patch(const Faults *faults, const Fault *fault, PatchKind kind, GError **error) {
    const Triple *triple = fault_triple(fault);
    if (!triple) {
        error_set(error, AFID_ERROR_NO_RESULT, 0, "fault %" PRId64 " has no fix yet: it is %s",
                  fault->number, state_names[fault->state]);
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
    return history ? history_patch(history, buggy, fixed, error) : NULL;
}

GBytes *faults_source(const Faults *faults, const char *revision, const char *path,
                      GError **error) {
    g_autoptr(History) history = faults_history(faults, error);
    g_autoptr(GHashTable) paths = table_new(NULL);
    set_add(paths, path);
    g_autoptr(Tree) tree = history ? history_excerpt(history, revision, paths, error) : NULL;
    const TreeFile *file = tree ? g_hash_table_lookup(tree, path) : NULL;
    return file ? history_blob(history, file->blob, error) : NULL;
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
