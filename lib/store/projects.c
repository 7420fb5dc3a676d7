#include "store/projects.h"

#include "project/workspace.h"

typedef Project *(*ProjectQuery)(Store *store, const char *folder, GError **error);

/* Asks about `start` and each folder above it, up to one that is too wide for a project. */
static Project *find_upwards(Store *store, const char *start, ProjectQuery query, GError **error) {
    g_autofree char *folder = g_strdup(start);
    Project *project = query(store, folder, error);
    while (!project && !*error) {
        string_replace(&folder, g_path_get_dirname(folder));
        if (workspace_is_wide(folder) || folder[0] != '/')
            break;
        project = query(store, folder, error);
    }
    return project;
}

char *projects_root_of(Store *store, const char *folder, GError **error) {
    char *root = workspace_marked_root(folder);
    g_autoptr(Project) known = root ? NULL : find_upwards(store, folder, store_project_at, error);
    return known ? g_strdup(known->root) : root;
}

Project *projects_find(Store *store, const char *folder, GError **error) {
    g_autofree char *root = projects_root_of(store, folder, error);
    Project *project = root ? store_project_at(store, root, error) : NULL;
    /* `git init` above a project must not hide what was harvested before the next build. */
    project = project ? project : find_upwards(store, folder, store_project_at, error);
    /* A checkout inside a project's folder is a project of its own. */
    if (project && root && !path_below(project->root, root) && workspace_is_checkout(root))
        g_clear_pointer(&project, project_free);
    return project || root ? project : find_upwards(store, folder, store_project_built_in, error);
}
