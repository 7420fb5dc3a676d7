/* Makes a revision from an earlier one, at a cost that depends on the number of changes, and not on
 * the size of the tree. An entry whose name git_treebuilder_insert refuses is left out. */
#include "store/history/history_parts.h"

typedef struct {
    git_repository *repository;
    Tree *changes;
    GPtrArray *paths; /* in order, so that those of one folder are together */
    guint next;
} Rewrite;

static int apply_changes(Rewrite *rewrite, git_treebuilder *folder, const char *prefix);

static bool is_folder(const git_tree_entry *entry) {
    return entry && git_tree_entry_type(entry) == GIT_OBJECT_TREE;
}

static void change_file(git_treebuilder *folder, const char *name, const TreeFile *file) {
    const git_tree_entry *old = git_treebuilder_get(folder, name);
    git_oid id;
    if (file->mode && git_oid_fromstr(&id, file->blob) == 0)
        git_treebuilder_insert(NULL, folder, name, &id, file->mode);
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
        git_treebuilder_insert(NULL, parent, name, &id, GIT_FILEMODE_TREE);
    return result;
}

/* Applies the next changes to `folder`, for as long as their paths start with `prefix`. */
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

char *history_commit_text(const git_oid *tree, const char *parent, const char *message,
                          int64_t time) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "tree %s\n", git_oid_tostr_s(tree));
    if (parent)
        g_string_append_printf(text, "parent %s\n", parent);
    g_autofree char *who =
        g_strdup_printf("afid <afid@localhost> %" PRIu32 " +0000", (uint32_t)(time / NS_PER_S));
    g_string_append_printf(text, "author %s\ncommitter %s\n\n%s", who, who, message);
    return g_string_free(text, FALSE);
}

int history_write_commit(History *history, const char *text, git_oid *id) {
    return git_odb_write(id, history->objects, text, strlen(text), GIT_OBJECT_COMMIT);
}

static char *write_commit(History *history, const char *parent, const git_tree *root,
                          const char *message, int64_t time, GError **error) {
    g_autofree char *text = history_commit_text(git_tree_id(root), parent, message, time);
    git_oid id;
    return history_succeeds(history_write_commit(history, text, &id), error)
               ? g_strdup(git_oid_tostr_s(&id))
               : NULL;
}

char *history_commit_after(History *history, const char *parent, Tree *tree, const char *message,
                           int64_t time, GError **error) {
    g_autoptr(git_tree) root = history_write_root(history, NULL, tree, error);
    return root ? write_commit(history, parent, root, message, time, error) : NULL;
}

/* NULL if the reference or its commit is missing or damaged. */
static char *commit_named(History *history, const char *name) {
    git_oid id;
    g_autoptr(git_commit) commit = NULL;
    return git_reference_name_to_id(&id, history->repository, name) == 0 &&
                   git_commit_lookup(&commit, history->repository, &id) == 0
               ? g_strdup(git_oid_tostr_s(&id))
               : NULL;
}

char *history_commit(History *history, const char *base, Tree *changes, const char *message,
                     int64_t time, GError **error) {
    g_autoptr(git_tree) earlier = base ? history_root(history, base, error) : NULL;
    g_autoptr(git_tree) root =
        base && !earlier ? NULL : history_write_root(history, earlier, changes, error);
    if (!root)
        return NULL;
    g_autofree char *by_tree = g_strconcat(HISTORY_TREES, git_oid_tostr_s(git_tree_id(root)), NULL);
    g_autofree char *revision = commit_named(history, by_tree);
    if (revision)
        return stage_publish(history, NULL, error) ? g_steal_pointer(&revision) : NULL;

    g_autofree char *newest = commit_named(history, HISTORY_BRANCH);
    revision = write_commit(history, newest ? newest : base, root, message, time, error);
    gpointer references[] = {HISTORY_BRANCH, revision, by_tree, revision};
    return revision &&
                   stage_publish(history, &(GPtrArray){references, G_N_ELEMENTS(references)}, error)
               ? g_steal_pointer(&revision)
               : NULL;
}
