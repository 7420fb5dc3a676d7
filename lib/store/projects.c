#include "store/projects.h"

#include "base/paths.h"
#include "project/workspace.h"

static Project *nearest(Store *store, const char *start,
                        Project *(*lookup)(Store *, const char *, GError **)) {
    g_autofree char *folder = g_strdup(start);
    Project *project = lookup(store, folder, store_pending(store));
    while (!project) {
        string_replace(&folder, g_path_get_dirname(folder));
        if (workspace_is_wide(folder) || folder[0] != '/')
            break;
        project = lookup(store, folder, store_pending(store));
    }
    return project;
}

char *projects_root_of(Store *store, const char *folder) {
    char *root = workspace_marked_root(folder);
    g_autoptr(Project) known = root ? NULL : nearest(store, folder, store_project_at);
    return known ? g_strdup(known->root) : root;
}

Project *projects_find(Store *store, const char *folder) {
    g_autofree char *root = projects_root_of(store, folder);
    Project *project = root ? store_project_at(store, root, store_pending(store)) : NULL;
    /* `git init` above a project must not hide what was harvested before the next build. */
    project = project ? project : nearest(store, folder, store_project_at);
    if (project && root && !path_below(project->root, root) && workspace_is_checkout(root))
        g_clear_pointer(&project, project_free);
    return project || root ? project : nearest(store, folder, store_project_built_in);
}
