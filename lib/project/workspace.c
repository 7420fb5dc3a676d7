#include "project/workspace.h"

#include "lang/lang.h"
#include "project/settings/settings.h"

enum {
    MAX_SCANNED = 5000
};

bool workspace_is_wide(const char *folder) {
    const char *home = g_getenv("HOME");
    g_autofree char *resolved = home && home[0] == '/' ? path_resolve(home) : NULL;
    return g_strcmp0(resolved, folder) == 0 ||
           word_list_has("/ /tmp /var /var/tmp /dev/shm /home /opt /srv /mnt /media /run /usr "
                         "/usr/src /usr/local /usr/local/src ",
                         folder, strlen(folder));
}

static bool has_entry(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return access(path, F_OK) == 0;
}

static bool is_under_version_control(const char *folder) {
    return has_entry(folder, ".git") || has_entry(folder, ".hg") || has_entry(folder, ".svn");
}

static bool has_settings(const char *folder) {
    return has_entry(folder, SETTINGS_PROJECT_FILE);
}

static char *nearest(const char *start, bool (*matches)(const char *)) {
    g_autofree char *folder = g_strdup(start);
    while (!matches(folder)) {
        string_replace(&folder, g_path_get_dirname(folder));
        if (workspace_is_wide(folder) || folder[0] != '/')
            return NULL;
    }
    return g_steal_pointer(&folder);
}

static bool is_linked_worktree(const char *folder) {
    g_autofree char *path = g_build_filename(folder, ".git", NULL);
    g_autoptr(GBytes) link = file_read_steady(AT_FDCWD, path, &(Stamp){0});
    return bytes_contain(link, "/worktrees/") && !bytes_contain(link, "/modules/");
}

bool workspace_is_checkout(const char *folder) {
    return has_entry(folder, ".git/HEAD") || is_linked_worktree(folder);
}

/* A linked worktree is a project of its own, even inside the checkout that it was made from. */
static bool is_own_project(const char *folder) {
    return has_settings(folder) || is_linked_worktree(folder);
}

char *workspace_marked_root(const char *folder) {
    char *root = nearest(folder, is_own_project);
    return root ? root : nearest(folder, is_under_version_control);
}

char *workspace_common_folder(const char *a, const char *b) {
    char *folder = g_strdup(a);
    while (!path_below(b, folder) && strlen(folder) > 1)
        string_replace(&folder, g_path_get_dirname(folder));
    return folder;
}

static bool is_build_tree(const char *folder) {
    return has_entry(folder, "CMakeCache.txt") || has_entry(folder, "CACHEDIR.TAG") ||
           has_entry(folder, "meson-private") ||
           (has_entry(folder, "config.status") && !has_entry(folder, "configure"));
}

char *workspace_build_tree_of(const char *folder) {
    return nearest(folder, is_build_tree);
}

bool workspace_in_build_tree(const char *root, const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    for (; path_below(folder, root) && strcmp(folder, root) != 0;
         string_replace(&folder, g_path_get_dirname(folder)))
        if (strcmp(path_name(folder), "CMakeFiles") == 0 || is_build_tree(folder))
            return true;
    return false;
}

static void scan_sources(const char *root, const char *folder, GHashTable *found,
                         int *entries_left) {
    FOR_EACH_IN_FOLDER (name, AT_FDCWD, folder) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] == '.' || --*entries_left < 0)
            continue;
        if (S_ISDIR(stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW).mode))
            scan_sources(root, path, found, entries_left);
        else if (language_is_compiled_source(path) && !workspace_in_build_tree(root, path))
            set_add(found, path_below(path, root));
    }
}

void workspace_find_sources(const char *root, GHashTable *found) {
    int entries_left = MAX_SCANNED;
    if (!workspace_is_wide(root))
        scan_sources(root, root, found, &entries_left);
}
