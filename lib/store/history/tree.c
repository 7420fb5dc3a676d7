/* Trees in memory, which need no history. */
#include "store/history/history.h"

Tree *tree_new(void) {
    return table_new(g_free);
}

void tree_set(Tree *tree, const char *path, const char *blob, unsigned mode) {
    TreeFile *file = g_new0(TreeFile, 1);
    g_strlcpy(file->blob, blob, sizeof file->blob);
    file->mode = mode;
    g_hash_table_replace(tree, g_strdup(path), file);
}

unsigned tree_mode(int64_t mode) {
    return S_ISLNK(mode) ? HISTORY_SYMLINK : mode & S_IXUSR ? HISTORY_EXECUTABLE : HISTORY_FILE;
}

Tree *tree_copy(Tree *tree) {
    Tree *copy = tree_new();
    FOR_EACH_ENTRY (path, const TreeFile, file, tree)
        tree_set(copy, path, file->blob, file->mode);
    return copy;
}

void tree_take(Tree *tree, Tree *from, const char *path) {
    const TreeFile *file = g_hash_table_lookup(from, path);
    if (file)
        tree_set(tree, path, file->blob, file->mode);
    else
        g_hash_table_remove(tree, path);
}

bool tree_differs_at(Tree *a, Tree *b, const char *path) {
    const TreeFile *one = g_hash_table_lookup(a, path);
    const TreeFile *other = g_hash_table_lookup(b, path);
    return one && other ? strcmp(one->blob, other->blob) != 0 || one->mode != other->mode
                        : one != other;
}

GPtrArray *tree_changes(Tree *a, Tree *b) {
    GPtrArray *paths = strings_new();
    FOR_EACH_ENTRY (path, void, file, a)
        if (tree_differs_at(a, b, path))
            g_ptr_array_add(paths, g_strdup(path));
    FOR_EACH_ENTRY (path, void, file, b)
        if (!g_hash_table_contains(a, path))
            g_ptr_array_add(paths, g_strdup(path));
    g_ptr_array_sort(paths, strings_compare);
    return paths;
}
