/* Reads a fault's sources, patch and typed answers from the history and the blobs. The commands of
 * `afid-cli` use none of this, so that they need not load libgit2. */
#include "cli.h"

#include "store/blobs.h"

History *context_history(const Context *context, GError **error) {
    return history_open(context->home_path, context_project(context), HISTORY_READ, error);
}

GString *fault_patch(const Context *context, const Fault *fault, bool full, GError **error) {
    g_autoptr(Proof) proof = full ? NULL : listing_proof(context->store, fault);
    g_autoptr(GBytes) isolated =
        proof && proof->isolation ? blobs_get(context->home, proof->isolation->patch) : NULL;
    if (isolated)
        return g_string_new_len(g_bytes_get_data(isolated, NULL),
                                (gssize)g_bytes_get_size(isolated));
    g_autofree char *buggy = context_revision(context, fault_triple(fault)->buggy);
    g_autofree char *fixed = context_revision(context, fault_triple(fault)->fixed);
    g_autoptr(History) history = store_check(context->store, error) && buggy && fixed
                                     ? context_history(context, error)
                                     : NULL;
    return history ? history_patch(history, buggy, fixed, error) : NULL;
}

GStrv context_source(const Context *context, const char *revision, const char *path) {
    g_autoptr(History) history = context_history(context, NULL);
    g_autoptr(GHashTable) paths = table_new(NULL);
    set_add(paths, path);
    g_autoptr(Tree) tree = history ? history_excerpt(history, revision, paths, NULL) : NULL;
    const TreeFile *file = tree ? g_hash_table_lookup(tree, path) : NULL;
    g_autoptr(GBytes) bytes = file ? history_blob(history, file->blob, NULL) : NULL;
    return bytes ? output_lines(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

GPtrArray *context_answers(const Context *context, const Case *test_case) {
    GPtrArray *answers = strings_new();
    g_autoptr(GBytes) typed = test_case->typed ? blobs_get(context->home, test_case->typed) : NULL;
    gsize offset = 0;
    FOR_EACH (const Turn, turn, test_case->dialogue) {
        const char *bytes = typed ? g_bytes_get_region(typed, 1, offset, (gsize)turn->size) : NULL;
        g_ptr_array_add(answers, bytes ? g_strndup(bytes, (gsize)turn->size) : g_strdup(""));
        offset += (gsize)turn->size;
    }
    return answers;
}
