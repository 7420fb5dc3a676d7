/* Opens a history, and reads its blobs, trees and revisions. */
#include "store/history/history_parts.h"

#include "monitor/home/home.h"

#include <git2/sys/repository.h>

char *history_path(const char *home_path, int64_t project) {
    return g_strdup_printf("%s/" HOME_HISTORIES "/%" PRId64 ".git", home_path, project);
}

History *history_open_at(const char *path, HistoryAccess access, GError **error) {
    history_start_library();
    g_autoptr(History) history = g_new0(History, 1);
    *history = (History){
        .path = g_strdup(path), .folder = -1, .access = access, .staged = table_new(g_free)};
    if (access == HISTORY_WRITE && !layout_restore(path)) {
        history_fails(history, error);
        return NULL;
    }
    history->folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int result = git_repository_open_bare(&history->repository, path);
    if (result < 0 && history->folder >= 0 && !layout_is_sound(history->folder)) {
        git_error_set_str(HISTORY_CLASS_DAMAGED, "its HEAD or config is damaged");
        result = GIT_EMISMATCH;
    }
    result = result < 0 ? result : objects_open(history);
    result = result < 0 ? result : git_repository_set_odb(history->repository, history->objects);
    return history_succeeds(result, error) ? g_steal_pointer(&history) : NULL;
}

History *history_open(const char *home_path, int64_t project, HistoryAccess access,
                      GError **error) {
    g_autofree char *path = history_path(home_path, project);
    return history_open_at(path, access, error);
}

void history_close(History *history) {
    stage_drop(history);
    git_repository_free(history->repository);
    git_odb_free(history->objects);
    g_hash_table_unref(history->staged);
    fd_clear(&history->folder);
    g_free(history->path);
    g_free(history);
}

char *history_blob_id(GBytes *bytes) {
    history_start_library();
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    git_oid id = {0};
    git_odb_hash(&id, size ? data : "", size, GIT_OBJECT_BLOB);
    return g_strdup(git_oid_tostr_s(&id));
}

char *history_add_blob(History *history, GBytes *bytes, GError **error) {
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    git_oid id;
    int result = git_odb_write(&id, history->objects, size ? data : "", size, GIT_OBJECT_BLOB);
    return history_succeeds(result, error) ? g_strdup(git_oid_tostr_s(&id)) : NULL;
}

bool history_has_blob(History *history, const char *blob) {
    git_oid id;
    return strlen(blob) == HISTORY_ID_SIZE - 1 && git_oid_fromstr(&id, blob) == 0 &&
           git_odb_exists(history->objects, &id);
}

GBytes *history_blob(History *history, const char *blob, GError **error) {
    git_oid id;
    g_autoptr(git_blob) found = NULL;
    if (!history_succeeds(git_oid_fromstr(&id, blob), error) ||
        !history_succeeds(git_blob_lookup(&found, history->repository, &id), error))
        return NULL;
    return g_bytes_new(git_blob_rawcontent(found), git_blob_rawsize(found));
}

GBytes *history_file(History *history, Tree *tree, const char *path, GError **error) {
    const TreeFile *file = tree ? g_hash_table_lookup(tree, path) : NULL;
    return file ? history_blob(history, file->blob, error) : NULL;
}

git_tree *history_root(History *history, const char *revision, GError **error) {
    git_oid id;
    g_autoptr(git_commit) commit = NULL;
    git_tree *tree = NULL;
    if (history_succeeds(git_oid_fromstr(&id, revision), error) &&
        history_succeeds(git_commit_lookup(&commit, history->repository, &id), error))
        history_succeeds(git_commit_tree(&tree, commit), error);
    return tree;
}

bool history_has_revision(History *history, const char *revision, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(git_tree) root =
        strlen(revision) == HISTORY_ID_SIZE - 1 ? history_root(history, revision, &cause) : NULL;
    error_pass_storage(error, cause);
    return root != NULL;
}

static void take_entry(Tree *tree, const char *path, const git_tree_entry *entry) {
    if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB)
        tree_set(tree, path, git_oid_tostr_s(git_tree_entry_id(entry)),
                 git_tree_entry_filemode(entry));
}

static int collect_file(const char *folder, const git_tree_entry *entry, void *tree) {
    g_autofree char *path = g_strconcat(folder, git_tree_entry_name(entry), NULL);
    take_entry(tree, path, entry);
    return 0;
}

Tree *history_tree(History *history, const char *revision, GError **error) {
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(git_tree) stored = revision ? history_root(history, revision, error) : NULL;
    if (revision &&
        (!stored ||
         !history_succeeds(git_tree_walk(stored, GIT_TREEWALK_PRE, collect_file, tree), error)))
        return NULL;
    return g_steal_pointer(&tree);
}

Tree *history_excerpt(History *history, const char *revision, GHashTable *paths, GError **error) {
    g_autoptr(git_tree) root = history_root(history, revision, error);
    if (!root)
        return NULL;
    g_autoptr(Tree) tree = tree_new();
    FOR_EACH_ENTRY (path, void, value, paths) {
        g_autoptr(git_tree_entry) entry = NULL;
        int result = git_tree_entry_bypath(&entry, root, path);
        if (result != GIT_ENOTFOUND && !history_succeeds(result, error))
            return NULL;
        if (entry)
            take_entry(tree, path, entry);
    }
    return g_steal_pointer(&tree);
}

static bool write_file(const char *path, unsigned mode, GBytes *bytes) {
    g_autofree char *parent = g_path_get_dirname(path);
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (g_mkdir_with_parents(parent, 0777) < 0)
        return false;
    if (mode == HISTORY_SYMLINK) {
        g_autofree char *target = bytes_as_string(bytes);
        return symlink(target, path) == 0;
    }
    g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         mode == HISTORY_EXECUTABLE ? 0777 : 0666);
    return fd >= 0 && file_write_all(fd, data, size);
}

bool history_checkout(History *history, const char *revision, const char *folder, GError **error) {
    g_autoptr(Tree) tree = history_tree(history, revision, error);
    return tree && history_checkout_tree(history, tree, folder, error);
}

bool history_checkout_tree(History *history, Tree *tree, const char *folder, GError **error) {
    FOR_EACH_ENTRY (path, const TreeFile, file, tree) {
        g_autoptr(GBytes) bytes = history_blob(history, file->blob, error);
        g_autofree char *target = g_build_filename(folder, path, NULL);
        if (!bytes || !write_file(target, file->mode, bytes))
            return FAIL_ERRNO(error, "cannot write %s", target);
    }
    return true;
}
