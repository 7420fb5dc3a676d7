/* Snapshots: what a build read is exact already, and the rest of the tree is filled in here. */
#include "intake.h"

#include "files.h"
#include "paths.h"
#include "text.h"
#include "vcs.h"
#include "workspace.h"

#include <fcntl.h>

typedef struct {
    Stamp stamp;
    int64_t project;
    TreeFile file;
} KnownFile;

bool intake_open(Intake *intake, char *root) {
    intake->store = intake->daemon->court.store;
    intake->exact = tree_new();
    intake->project = store_project_at(intake->store, root);
    if (!intake->project) {
        intake->project = project_new();
        intake->project->root = g_strdup(root);
        store_save_project(intake->store, intake->project);
    }
    g_free(root);
    if (store_check(intake->store, intake->error))
        intake->history = history_open(intake->daemon->court.home_path, intake->project->id,
                                       HISTORY_WRITE, intake->error);
    return intake->history != NULL;
}

void intake_clear(Intake *intake) {
    g_clear_pointer(&intake->history, history_close);
    g_clear_pointer(&intake->exact, g_hash_table_unref);
    project_free(intake->project);
}

static const TreeFile *add_file(Intake *intake, Tree *tree, const char *path, GBytes *bytes,
                                int64_t mode) {
    g_autofree char *blob = bytes ? history_add_blob(intake->history, bytes, intake->error) : NULL;
    if (!blob)
        return NULL;
    tree_set(tree, path, blob,
             S_ISLNK(mode)    ? HISTORY_SYMLINK
             : mode & S_IXUSR ? HISTORY_EXECUTABLE
                              : HISTORY_FILE);
    return g_hash_table_lookup(tree, path);
}

const TreeFile *intake_add_source(Intake *intake, const char *path, GBytes *bytes, int64_t mode) {
    return add_file(intake, intake->exact, path, bytes, mode);
}

/* False if the file changed while it was read. */
static bool add_live(Intake *intake, Tree *tree, const char *path, const char *absolute,
                     const Stamp *stamp) {
    const KnownFile *known = g_hash_table_lookup(intake->daemon->known, absolute);
    if (known && known->project == intake->project->id &&
        memcmp(&known->stamp, stamp, sizeof *stamp) == 0) {
        tree_set(tree, path, known->file.blob, known->file.mode);
        return true;
    }
    bool is_racy = stamp_is_racy(stamp);
    Stamp read = *stamp;
    g_autofree char *target = S_ISLNK(stamp->mode) ? g_file_read_link(absolute, NULL) : NULL;
    g_autoptr(GBytes) bytes =
        target ? g_bytes_new(target, strlen(target)) : file_read_steady(AT_FDCWD, absolute, &read);
    const TreeFile *file =
        read.ctime == stamp->ctime ? add_file(intake, tree, path, bytes, stamp->mode) : NULL;
    if (file && !is_racy)
        g_hash_table_replace(
            intake->daemon->known, g_strdup(absolute),
            g_memdup2(&(KnownFile){*stamp, intake->project->id, *file}, sizeof(KnownFile)));
    return file != NULL;
}

static void fill_in(Intake *intake, Tree *tree, const char *path, const TreeFile *earlier,
                    const BuildRow *build, int64_t max_size) {
    const char *root = intake->project->root;
    g_autofree char *absolute = g_build_filename(root, path, NULL);
    Stamp stamp = stamp_of_path(AT_FDCWD, absolute, AT_SYMLINK_NOFOLLOW);
    if ((!S_ISREG(stamp.mode) && !S_ISLNK(stamp.mode)) || stamp.size > max_size ||
        path_is_secret(absolute))
        return;
    if (stamp.ctime <= build->time && add_live(intake, tree, path, absolute, &stamp))
        return;
    /* It has changed since the build began, so it is taken as it was last known. */
    g_autoptr(GBytes) committed = earlier ? NULL : vcs_committed_file(root, build->head, path);
    if (earlier)
        tree_set(tree, path, earlier->blob, earlier->mode);
    else
        add_file(intake, tree, path, committed, stamp.mode);
}

Tree *intake_commit(Intake *intake, BuildRow *build, GHashTable *candidates) {
    const char *root = intake->project->root;
    g_autoptr(BuildRow) last = store_last_build(intake->store, intake->project->id);
    g_autoptr(Tree) earlier =
        history_tree(intake->history, last ? last->revision : NULL, intake->error);
    if (!earlier)
        return NULL;
    g_autoptr(GHashTable) paths =
        workspace_is_wide(root) ? table_new(NULL) : vcs_tracked_files(root);
    FOR_EACH_ENTRY (path, void, file, earlier)
        set_add(paths, path);
    FOR_EACH_ENTRY (path, void, value, candidates)
        set_add(paths, path);

    g_autoptr(Settings) settings = settings_load(root);
    g_autoptr(Tree) tree = tree_new();
    FOR_EACH_ENTRY (path, const TreeFile, file, intake->exact)
        tree_set(tree, path, file->blob, file->mode);
    FOR_EACH_ENTRY (path, void, value, paths)
        if (!g_hash_table_contains(tree, path))
            fill_in(intake, tree, path, g_hash_table_lookup(earlier, path), build,
                    settings->max_size);
    /* What went into the build through an older object has to be there, even if it is gone by now.
     */
    FOR_EACH_ENTRY (path, void, value, candidates) {
        const TreeFile *file = g_hash_table_lookup(earlier, path);
        if (file && !g_hash_table_contains(tree, path))
            tree_set(tree, path, file->blob, file->mode);
    }

    g_autofree char *message =
        build->wrapped ? text_command(build->command) : g_strdup("Changed outside afid");
    build->project = intake->project->id;
    build->revision =
        *intake->error ? NULL
                       : history_commit(intake->history, tree, message, build->time, intake->error);
    if (!build->revision)
        return NULL;
    store_save_build(intake->store, build);
    return g_steal_pointer(&tree);
}
