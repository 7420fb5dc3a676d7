/* The folders above a project, and those outside it in which its commands ran, whose names may be
 * those of a client or of other work. */
#include "share/export/export_parts.h"

#include "base/paths.h"
#include "base/str.h"
#include "util/files.h"

#define PLAIN_NAMES                                                                                \
    "home users user tmp var opt srv usr mnt media run dev shm local data app apps code src "      \
    "source sources git repo repos project projects work workspace workspaces build builds go "    \
    "documents desktop downloads "

enum {
    MIN_NAME = 2
};

static bool may_tell(const char *folder) {
    g_autofree char *name = g_ascii_strdown(path_name(folder), -1);
    return strlen(name) >= MIN_NAME && !word_list_has(PLAIN_NAMES, name, strlen(name)) &&
           !path_is_system(folder);
}

/* A symlink to the project, or to a folder above it, is one more way there. */
static void add_way(GHashTable *folders, const char *root, const char *link) {
    g_autofree char *target = path_resolve(link);
    if (!path_below(link, root) && (path_below(root, target) || path_below(target, root)))
        paths_add_with_folders(folders, link);
}

GPtrArray *folders_above_project(const Draft *draft) {
    const char *root = draft->plan->project->root;
    g_autofree char *parent = g_path_get_dirname(root);
    g_autoptr(GHashTable) found = table_new(NULL);
    paths_add_with_folders(found, parent);
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(draft->bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, bundle_cases) {
        if (!path_below(bundle_case->test_case->cwd, root))
            paths_add_with_folders(found, bundle_case->test_case->cwd);
        FOR_EACH (const Input, input, bundle_case->test_case->inputs)
            if (input->type == INPUT_SYMLINK)
                add_way(found, root, input->path);
    }
    FOR_EACH (const Recipe, recipe, draft->bundle->recipes->items)
        FOR_EACH (const Link, link, recipe->links)
            add_way(found, root, link->path);
    g_autoptr(GPtrArray) steps = recipe_list_steps(draft->bundle->recipes);
    FOR_EACH (const Step, step, steps)
        if (!path_below(step->cwd, root))
            paths_add_with_folders(found, step->cwd);
    g_autoptr(GPtrArray) sorted = table_sorted_keys(found);
    GPtrArray *folders = strings_new();
    FOR_EACH (const char, folder, sorted)
        if (may_tell(folder))
            g_ptr_array_add(folders, g_strdup(folder));
    return folders;
}
