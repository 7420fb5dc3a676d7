/* Finds the folders that get neutral names in a bundle: those above the project, and those outside
 * it in which its commands ran. Their names may be those of a client or of other work. */
#include "share/export/export_parts.h"

#define COMMON_NAMES                                                                               \
    "home users user tmp var opt srv usr mnt media run dev shm local data app apps code src "      \
    "source sources git repo repos project projects work workspace workspaces build builds go "    \
    "documents desktop downloads "

enum {
    MIN_NAME = 2
};

static bool may_identify(const char *folder) {
    g_autofree char *name = g_ascii_strdown(path_name(folder), -1);
    return strlen(name) >= MIN_NAME && !word_list_has(COMMON_NAMES, name, strlen(name)) &&
           !path_is_system(folder);
}

/* A symlink that leads to the project, into it or above it is another path to the project, so its
 * folders count too. */
static void add_link_to_project(GHashTable *folders, const char *root, const char *link) {
    g_autofree char *target = path_resolve(link);
    if (!path_below(link, root) && (path_below(root, target) || path_below(target, root)))
        paths_add_with_folders(folders, link);
}

GPtrArray *folders_above_project(const Draft *draft) {
    const char *root = draft_root(draft);
    g_autofree char *parent = g_path_get_dirname(root);
    g_autoptr(GHashTable) found = table_new(NULL);
    paths_add_with_folders(found, parent);
    g_autoptr(GPtrArray) cases = suite_all_cases(draft->bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, cases) {
        if (!path_below(bundle_case->test_case->cwd, root))
            paths_add_with_folders(found, bundle_case->test_case->cwd);
        FOR_EACH (const Input, input, bundle_case->test_case->inputs)
            if (input->type == INPUT_SYMLINK)
                add_link_to_project(found, root, input->path);
    }
    FOR_EACH (const Recipe, recipe, draft->bundle->recipes->items)
        FOR_EACH (const Link, link, recipe->links)
            add_link_to_project(found, root, link->path);
    g_autoptr(GPtrArray) steps = recipe_list_steps(draft->bundle->recipes);
    FOR_EACH (const Step, step, steps)
        if (!path_below(step->cwd, root))
            paths_add_with_folders(found, step->cwd);
    g_autoptr(GPtrArray) sorted = table_sorted_keys(found);
    GPtrArray *folders = strings_new();
    FOR_EACH (const char, folder, sorted)
        if (may_identify(folder))
            g_ptr_array_add(folders, g_strdup(folder));
    return folders;
}
