#include "share/export/origin.h"

#include "project/vcs.h"
#include "project/vcs_origin.h"
#include "share/check/checker.h"

Origin *origin_of_commits(const char *root, const char *base_commit, const char *fixed_commit) {
    Origin *origin = origin_new();
    *origin = (Origin){.url = vcs_public_url(root),
                       .subfolder = vcs_subfolder(root),
                       .base_commit = g_strdup(base_commit),
                       .version = vcs_last_tag(root, base_commit),
                       .fixed_commit = g_strdup(fixed_commit),
                       .message = vcs_commit_message(root, fixed_commit),
                       .time = vcs_commit_time(root, fixed_commit) * NS_PER_S};
    return origin;
}

static bool fail_for_lack(const char *what, GError **error) {
    error_set(error, AFID_ERROR_NO_RESULT, 0, "the repository lacks %s", what);
    return false;
}

/* Copies a committed file into the history, unless that has it already. */
static bool import_file(History *history, const VcsFile *file, const char *path, Tree *tree,
                        GError **error) {
    g_autoptr(GPtrArray) ids = strings_new();
    g_ptr_array_add(ids, g_strdup(file->id));
    if (strlen(file->id) < HISTORY_ID_SIZE && history_has_blob(history, file->id)) {
        tree_set(tree, path, file->id, file->mode);
        return true;
    }
    g_autoptr(GPtrArray) contents = vcs_blobs(file->folder, ids);
    if (!contents)
        return fail_for_lack(path, error);
    g_autofree char *blob = history_add_blob(history, contents->pdata[0], error);
    if (blob)
        tree_set(tree, path, blob, file->mode);
    return blob != NULL;
}

/* Returns the committed versions of the files in `wanted`. A bundle has an empty file in place of
 * one that is unread or secret. That counts as unchanged, or else the patch would show its content.
 */
static Tree *base_tree(History *history, GHashTable *committed, Tree *wanted, Tree *buggy,
                       GError **error) {
    g_autoptr(GBytes) nothing = g_bytes_new("", 0);
    g_autofree char *empty = history_blob_id(nothing);
    g_autoptr(Tree) base = tree_new();
    FOR_EACH_ENTRY (path, const TreeFile, own, wanted) {
        const VcsFile *file = g_hash_table_lookup(committed, path);
        if (file && strcmp(own->blob, empty) == 0)
            tree_take(base, buggy, path);
        else if (file && !import_file(history, file, path, base, error))
            return NULL;
    }
    return g_steal_pointer(&base);
}

bool origin_find_test_patch(Origin *origin, const char *root, const Bundle *bundle,
                            GError **error) {
    if (!vcs_commit_time(root, origin->base_commit))
        return fail_for_lack(origin->base_commit, error);
    g_autoptr(History) history = bundle_history(bundle, HISTORY_READ, error);
    g_autoptr(Tree) buggy = history ? history_tree(history, bundle->manifest->buggy, error) : NULL;
    /* A file that the fix adds must not be there beforehand, so those of both sides count. */
    g_autoptr(Tree) wanted =
        buggy ? history_tree(history, bundle->manifest->isolated, error) : NULL;
    if (!wanted)
        return false;
    FOR_EACH_ENTRY (path, void, file, buggy)
        tree_take(wanted, buggy, path);
    g_autoptr(GHashTable) committed = vcs_commit_files(root, origin->base_commit);
    g_autoptr(Tree) base = base_tree(history, committed, wanted, buggy, error);
    g_autoptr(GString) patch = base ? history_patch_trees(history, base, buggy, error) : NULL;
    if (!patch)
        return false;
    if (strlen(patch->str) < patch->len) {
        error_set(error, AFID_ERROR_NO_RESULT, 0, "a changed text file has a NUL byte");
        return false;
    }
    string_replace(&origin->test_patch, patch->len ? g_strdup(patch->str) : NULL);
    return true;
}

GBytes *bundle_with_origin(Bundle *bundle, const Origin *origin, GError **error) {
    g_auto(Fd) fd = openat(bundle->folder, "repacked", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    GBytes *bytes = fd >= 0 && bundle_repack(bundle, origin, fd, error) ? file_map(fd) : NULL;
    return bytes ? bytes : FAIL_ERRNO_WITH(NULL, error, "cannot write into %s", bundle->path);
}

bool bundle_file_add_origin(const char *home_path, const char *file, const Origin *origin,
                            GError **error) {
    g_autoptr(TempBundle) bundle = temp_bundle_open(home_path, file, error);
    g_autoptr(GBytes) bytes = bundle ? bundle_with_origin(bundle, origin, error) : NULL;
    return bytes && file_save(file, bytes, 0666, error);
}
