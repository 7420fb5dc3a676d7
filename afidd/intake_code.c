/* Code that no recorded call made: a script, which is its own source, or a program that was built
 * without the wrapper. That one's sources are presumed: those of its last recorded build, or else
 * all source files of the project. One that is newer than the program makes it stale. */
#include "intake.h"

#include "base/paths.h"
#include "project/vcs.h"
#include "project/workspace.h"
#include "store/blobs.h"
#include "store/projects.h"
#include "util/files.h"

#include <fcntl.h>

static GHashTable *presume_sources(Intake *intake, const Code *code, const Artifact *earlier) {
    const char *root = intake->project->root;
    GHashTable *sources = table_new(NULL);
    if (code_is_deleted(code))
        return sources;
    g_autoptr(GPtrArray) leaves =
        store_leaves(intake->store, earlier ? earlier->id : 0, store_pending(intake->store));
    FOR_EACH (const Edge, leaf, leaves)
        if (leaf->kind == EDGE_SOURCE)
            set_add(sources, leaf->path);
    if (code->kind == CODE_SCRIPT && path_below(code->path, root))
        set_add(sources, path_below(code->path, root));
    else if (g_hash_table_size(sources) == 0)
        workspace_find_sources(root, sources);
    return sources;
}

static void save_unseen(Intake *intake, Code *code, const BuildRow *build, Tree *tree,
                        GHashTable *sources) {
    g_autoptr(Artifact) artifact = artifact_new();
    artifact->project = intake->project->id;
    artifact->build = build->id;
    artifact->place = g_strdup(code->path);
    artifact->version = g_strdup(code->version);
    artifact->content = g_strdup(code->content);
    artifact->mode = code->mode;
    artifact->runnable = true;
    artifact->kind = code->kind;
    g_autoptr(GBytes) bytes =
        code->kind == CODE_BINARY ? blobs_get(intake->daemon->storage.home, code->content) : NULL;
    if (code->kind != CODE_SCRIPT)
        strings_add_once(artifact->flags, ARTIFACT_UNSEEN);
    if (bytes_contain(bytes, "san_init") || bytes_contain(bytes, "__ubsan_handle"))
        strings_add_once(artifact->flags, "-fsanitize");
    g_autoptr(Artifact) earlier =
        store_artifact_at(intake->store, code->path, store_pending(intake->store));
    g_autoptr(GBytes) before =
        earlier && bytes ? blobs_get(intake->daemon->storage.home, earlier->content) : NULL;
    if (bytes && !bytes_contain(bytes, "__assert_fail") &&
        (bytes_contain(before, "__assert_fail") ||
         (earlier && strings_contain(earlier->flags, "-DNDEBUG"))))
        strings_add_once(artifact->flags, "-DNDEBUG");
    store_save_artifact(intake->store, artifact, store_pending(intake->store));
    code->artifact = artifact->id;
    FOR_EACH_ENTRY (path, void, value, sources) {
        g_autofree char *absolute = g_build_filename(intake->project->root, path, NULL);
        const TreeFile *file = g_hash_table_lookup(tree, path);
        Stamp stamp = stamp_of_path(AT_FDCWD, absolute, 0);
        bool fits = file && (code->kind == CODE_SCRIPT || stamp.ctime < code->modified);
        store_save_edge(
            intake->store,
            &(Edge){artifact->id, EDGE_SOURCE, (char *)path, 0, fits ? (char *)file->blob : NULL},
            store_pending(intake->store));
    }
}

void intake_unseen_code(Intake *intake, const GPtrArray *code, const GPtrArray *command,
                        int64_t time) {
    const char *root = intake->project->root;
    g_autoptr(GPtrArray) sources =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) all = table_new(NULL);
    FOR_EACH (const Code, one, code) {
        g_autoptr(Artifact) earlier =
            store_artifact_at(intake->store, one->path, store_pending(intake->store));
        GHashTable *own = presume_sources(intake, one, earlier);
        g_ptr_array_add(sources, own);
        projects_note_sighting(intake->project, one->path, one->version);
        FOR_EACH_ENTRY (path, void, value, own)
            set_add(all, path);
        g_autoptr(GBytes) script =
            one->kind == CODE_SCRIPT ? blobs_get(intake->daemon->storage.home, one->content) : NULL;
        if (script && path_below(one->path, root))
            intake_add_file(intake, intake->exact, path_below(one->path, root), script, one->mode);
    }
    g_autoptr(BuildRow) build = build_row_new();
    if (command)
        strings_add_all(build->command, command);
    build->time = time;
    build->ok = true;
    vcs_read_head(root, &build->branch, &build->head);
    g_autoptr(Tree) tree =
        snapshot_commit(intake, build, all)
            ? history_excerpt(intake->history, build->revision, all, intake->error)
            : NULL;
    for (guint i = 0; tree && i < code->len; i++)
        save_unseen(intake, code->pdata[i], build, tree, sources->pdata[i]);
}
