/* Finds the project that a build belongs to: the one whose sources it compiled, wherever it ran. */
#include "faults/intake/project_writer.h"

#include "project/workspace.h"
#include "store/projects.h"

static bool is_compiled_source(const BuildFile *file) {
    return file->compiled && !file->generated && !path_is_binary(file->path) &&
           !path_is_header(file->path);
}

/* Finds the top of a source tree that was built from elsewhere: climbs for as long as the parent
 * folder has a build file. Takes `folder`. */
static char *climb_build_files(char *folder) {
    static const char *const names[] = {"CMakeLists.txt", "meson.build", "configure",
                                        "Makefile.am"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *parent = g_path_get_dirname(folder);
        g_autofree char *path = g_build_filename(parent, names[i], NULL);
        if (!workspace_is_wide(parent) && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            g_free(folder);
            return climb_build_files(g_steal_pointer(&parent));
        }
    }
    return folder;
}

char *build_root_find(Store *store, const Entry *entry, GError **error) {
    g_autofree char *here = projects_root_of(store, entry->cwd, error);
    g_autofree char *first = NULL;
    g_autofree char *common = NULL;
    bool in_cwd = false;
    FOR_EACH (const BuildFile, file, entry->build->files) {
        g_autoptr(Artifact) made =
            file->compiled && !first
                ? store_find_artifact(store, file->path, file->version, NULL, error)
                : NULL;
        g_autoptr(Project) owner = made ? store_project(store, made->project, error) : NULL;
        if (owner && !here)
            here = g_strdup(owner->root); /* the build only links that project's objects */
        if (!is_compiled_source(file))
            continue;
        if (here && path_below(file->path, here) && !workspace_is_wide(here))
            return g_steal_pointer(&here);
        g_autofree char *folder = g_path_get_dirname(file->path);
        first = first ? first : g_strdup(folder);
        string_replace(&common, workspace_common_folder(common ? common : folder, folder));
        in_cwd |= path_below(folder, entry->cwd) != NULL;
    }
    if (!first)
        return here ? g_steal_pointer(&here) : g_strdup(entry->cwd);
    char *root = projects_root_of(store, first, error);
    if (root)
        return root;
    if (!in_cwd)
        return climb_build_files(workspace_is_wide(common) ? g_steal_pointer(&first)
                                                           : g_steal_pointer(&common));
    g_autofree char *both = workspace_common_folder(entry->cwd, common);
    return workspace_is_wide(both) ? g_strdup(entry->cwd) : g_steal_pointer(&both);
}
