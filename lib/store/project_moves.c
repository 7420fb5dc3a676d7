/* Recognizes a project whose folder has been renamed or moved.
 *
 * A rename keeps the folder's inode and time of birth: its identity. A move to another disk keeps
 * only the sizes and times of the files. A copy may keep those too, so they count only once the old
 * folder is gone. */
#include "store/projects.h"

#include "project/workspace.h"

enum {
    MAX_KNOWN_FILES = 8
};

DEFINE_RECORD(Move, move, FIELD(Move, project, NUMBER), FIELD(Move, root, PATH));

static char *identity_of(const char *folder) {
    struct statx facts;
    if (statx(AT_FDCWD, folder, AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_INO | STATX_BTIME, &facts) <
            0 ||
        !S_ISDIR(facts.stx_mode) || !(facts.stx_mask & STATX_BTIME) || facts.stx_btime.tv_sec == 0)
        return NULL;
    return g_strdup_printf("%llu-%lld.%u", facts.stx_ino, facts.stx_btime.tv_sec,
                           facts.stx_btime.tv_nsec);
}

static int compare_ages(gconstpointer a, gconstpointer b) {
    int64_t first = (*(KnownFile *const *)a)->mtime;
    int64_t second = (*(KnownFile *const *)b)->mtime;
    return (first > second) - (first < second);
}

static void add_known_file(GPtrArray *known_files, int root, const char *path) {
    Stamp stamp = stamp_of_path(root, path, AT_SYMLINK_NOFOLLOW);
    /* A round time comes from an archive, and every copy that was unpacked from it has the same. */
    if (S_ISREG(stamp.mode) && stamp.mtime % NS_PER_MS != 0)
        g_ptr_array_add(
            known_files,
            record_copy(&known_file_schema, &(KnownFile){(char *)path, stamp.size, stamp.mtime}));
}

void projects_note_identity(Project *project, const GPtrArray *paths) {
    g_auto(Fd) root = open(project->root, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (root < 0)
        return;
    string_replace(&project->identity, identity_of(project->root));
    g_ptr_array_set_size(project->known_files, 0);
    add_known_file(project->known_files, root, ".git/description");
    FOR_EACH (const char, path, paths)
        add_known_file(project->known_files, root, path);
    g_ptr_array_sort(project->known_files, compare_ages);
    g_ptr_array_set_size(project->known_files,
                         (gint)MIN(project->known_files->len, MAX_KNOWN_FILES));
}

void projects_note_file(Project *project, const char *path, const char *version) {
    g_auto(GStrv) parts = g_strsplit(version ? version : "", "-", 4);
    if (g_strv_length(parts) != 4 || !path_below(path, project->root) ||
        project->known_files->len >= MAX_KNOWN_FILES)
        return;
    KnownFile known_file = {(char *)path_below(path, project->root),
                            g_ascii_strtoll(parts[2], NULL, 10),
                            g_ascii_strtoll(parts[3], NULL, 10)};
    if (known_file.mtime % NS_PER_MS != 0)
        g_ptr_array_add(project->known_files, record_copy(&known_file_schema, &known_file));
}

/* Whether the project's root is still a folder, and no symlink. */
static bool has_own_folder(const Project *project) {
    g_autofree char *real = path_resolve(project->root);
    return strcmp(real, project->root) == 0 && g_file_test(real, G_FILE_TEST_IS_DIR);
}

static bool is_at(const Project *project, const char *folder) {
    g_autofree char *identity = identity_of(folder);
    return identity && g_strcmp0(identity, project->identity) == 0;
}

static bool has_known_file_at(const Project *project, const char *folder) {
    FOR_EACH (const KnownFile, known_file, project->known_files) {
        g_autofree char *path = g_build_filename(folder, known_file->path, NULL);
        Stamp stamp = stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW);
        if (stamp.size == known_file->size && stamp.mtime == known_file->mtime)
            return true;
    }
    return false;
}

static Move *move_to(const Project *project, const char *root) {
    g_debug("the project %s has moved to %s: that folder has its inode or its files", project->root,
            root);
    return record_copy(&move_schema, &(Move){project->id, (char *)root});
}

/* Another folder has taken the project's path. Looks for the original in the same parent folder. If
 * it is not there, the new folder is taken for the project. */
static Move *find_beside(const Project *project) {
    g_autofree char *parent = g_path_get_dirname(project->root);
    FOR_EACH_IN_FOLDER (name, AT_FDCWD, project->identity ? parent : "") {
        g_autofree char *folder = g_build_filename(parent, name, NULL);
        if (is_at(project, folder))
            return move_to(project, folder);
    }
    return NULL;
}

static Move *find_by_known_files(Store *store, const GPtrArray *folders, GError **error) {
    g_autoptr(GPtrArray) projects = store_projects(store, error);
    FOR_EACH (const Project, project, projects)
        for (guint i = has_own_folder(project) ? folders->len : 0; i < folders->len; i++)
            if (has_known_file_at(project, folders->pdata[i]))
                return move_to(project, folders->pdata[i]);
    return NULL;
}

Move *projects_find_move(Store *store, const char *start, GError **error) {
    g_autoptr(GPtrArray) unknown = strings_new();
    g_autofree char *folder = g_strdup(start);
    for (; !*error && folder[0] == '/' && !workspace_is_wide(folder);
         string_replace(&folder, g_path_get_dirname(folder))) {
        g_autoptr(Project) here = store_project_at(store, folder, error);
        if (here && is_at(here, folder))
            break;
        g_autofree char *identity = identity_of(folder);
        g_autoptr(Project) known =
            identity ? store_project_with_identity(store, identity, error) : NULL;
        /* A bind mount shows the folder at both paths, and is no move. */
        if (known && !(has_own_folder(known) && is_at(known, known->root)))
            return move_to(known, folder);
        Move *displaced = here && !*error ? find_beside(here) : NULL;
        if (displaced)
            return displaced;
        if (here)
            break;
        g_ptr_array_add(unknown, g_strdup(folder));
    }
    return unknown->len > 0 ? find_by_known_files(store, unknown, error) : NULL;
}
