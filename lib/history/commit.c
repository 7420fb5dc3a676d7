/* Makes a revision from an earlier one, at a cost that goes by the changes and not by the tree. */
#include "history_parts.h"

#include "stamp.h"

#include <unistd.h>

/* A reference per tree finds the commit that has it. */
#define TREE_REFERENCES "refs/trees/"

typedef struct {
    git_repository *repository;
    Tree *changes;
    GPtrArray *paths; /* in order, so that those of one folder are together */
    guint next;
} Rewrite;

static int apply_changes(Rewrite *rewrite, git_treebuilder *folder, const char *prefix);

/* An entry that git refuses by its name is left out. */
static void put_entry(git_treebuilder *folder, const char *name, const git_oid *id, unsigned mode) {
    git_treebuilder_insert(NULL, folder, name, id, mode);
}

static bool is_folder(const git_tree_entry *entry) {
    return entry && git_tree_entry_type(entry) == GIT_OBJECT_TREE;
}

static void change_file(git_treebuilder *folder, const char *name, const TreeFile *file) {
    const git_tree_entry *old = git_treebuilder_get(folder, name);
    git_oid id;
    if (file->mode && git_oid_fromstr(&id, file->blob) == 0)
        put_entry(folder, name, &id, file->mode);
    else if (old && !is_folder(old))
        git_treebuilder_remove(folder, name);
}

static int change_folder(Rewrite *rewrite, git_treebuilder *parent, const char *name,
                         const char *prefix) {
    const git_tree_entry *old = git_treebuilder_get(parent, name);
    g_autoptr(git_tree) base = NULL;
    g_autoptr(git_treebuilder) folder = NULL;
    int result =
        is_folder(old) ? git_tree_lookup(&base, rewrite->repository, git_tree_entry_id(old)) : 0;
    result = result < 0 ? result : git_treebuilder_new(&folder, rewrite->repository, base);
    result = result < 0 ? result : apply_changes(rewrite, folder, prefix);
    if (result < 0 || git_treebuilder_entrycount(folder) == 0)
        return result < 0 || !base ? result : git_treebuilder_remove(parent, name);
    git_oid id;
    result = git_treebuilder_write(&id, folder);
    if (result == 0)
        put_entry(parent, name, &id, GIT_FILEMODE_TREE);
    return result;
}

/* Takes the next paths, for as long as they start with `prefix`. */
static int apply_changes(Rewrite *rewrite, git_treebuilder *folder, const char *prefix) {
    int result = 0;
    while (result == 0 && rewrite->next < rewrite->paths->len) {
        const char *path = rewrite->paths->pdata[rewrite->next];
        if (!g_str_has_prefix(path, prefix))
            break;
        const char *rest = path + strlen(prefix);
        g_autofree char *name = g_strndup(rest, strcspn(rest, "/"));
        if (strchr(rest, '/')) {
            g_autofree char *deeper = g_strconcat(prefix, name, "/", NULL);
            result = change_folder(rewrite, folder, name, deeper);
        } else {
            change_file(folder, name, g_hash_table_lookup(rewrite->changes, path));
            rewrite->next++;
        }
    }
    return result;
}

git_tree *history_write_root(History *history, const git_tree *base, Tree *changes,
                             GError **error) {
    git_repository *repository = history->repository;
    g_autoptr(GPtrArray) paths = table_sorted_keys(changes);
    g_autoptr(git_treebuilder) root = NULL;
    git_oid id;
    git_tree *written = NULL;
    int result = git_treebuilder_new(&root, repository, base);
    result =
        result < 0 ? result : apply_changes(&(Rewrite){repository, changes, paths, 0}, root, "");
    result = result < 0 ? result : git_treebuilder_write(&id, root);
    history_succeeds(result < 0 ? result : git_tree_lookup(&written, repository, &id), error);
    return written;
}

static bool point(History *history, const char *name, const git_oid *id, GError **error) {
    /* There is one writer, so a lock can only be that of a daemon that was killed. */
    g_autofree char *lock =
        g_strconcat(git_repository_path(history->repository), name, ".lock", NULL);
    unlink(lock);
    g_autoptr(git_reference) reference = NULL;
    return history_succeeds(
        git_reference_create(&reference, history->repository, name, id, 1, NULL), error);
}

/* `parent_id` may be NULL. */
static bool write_commit(History *history, const git_oid *parent_id, const git_tree *root,
                         const char *message, int64_t time, git_oid *id, GError **error) {
    g_autoptr(git_commit) parent = NULL;
    g_autoptr(git_signature) author = NULL;
    if (parent_id)
        git_commit_lookup(&parent, history->repository, parent_id);
    int result = git_signature_new(&author, "afid", "afid@localhost", time / NS_PER_S, 0);
    result = result < 0 ? result
                        : git_commit_create_v(id, history->repository, NULL, author, author, NULL,
                                              message, root, parent ? 1 : 0, parent);
    return history_succeeds(result, error);
}

char *history_commit_after(History *history, const char *parent, Tree *tree, const char *message,
                           int64_t time, GError **error) {
    g_autoptr(git_tree) root = history_write_root(history, NULL, tree, error);
    git_oid id;
    bool has_parent = parent && git_oid_fromstr(&id, parent) == 0;
    return root && write_commit(history, has_parent ? &id : NULL, root, message, time, &id, error)
               ? g_strdup(git_oid_tostr_s(&id))
               : NULL;
}

static bool is_readable(History *history, const git_oid *id) {
    g_autoptr(git_commit) commit = NULL;
    return git_commit_lookup(&commit, history->repository, id) == 0;
}

char *history_commit(History *history, const char *base, Tree *changes, const char *message,
                     int64_t time, GError **error) {
    git_repository *repository = history->repository;
    g_autoptr(git_tree) earlier = base ? history_root(history, base, error) : NULL;
    g_autoptr(git_tree) root =
        base && !earlier ? NULL : history_write_root(history, earlier, changes, error);
    if (!root)
        return NULL;
    g_autofree char *by_tree =
        g_strconcat(TREE_REFERENCES, git_oid_tostr_s(git_tree_id(root)), NULL);
    git_oid id;
    if (git_reference_name_to_id(&id, repository, by_tree) == 0 && is_readable(history, &id))
        return g_strdup(git_oid_tostr_s(&id));

    bool has_parent = git_reference_name_to_id(&id, repository, HISTORY_BRANCH) == 0;
    bool done = write_commit(history, has_parent ? &id : NULL, root, message, time, &id, error) &&
                point(history, HISTORY_BRANCH, &id, error) && point(history, by_tree, &id, error);
    return done ? g_strdup(git_oid_tostr_s(&id)) : NULL;
}
