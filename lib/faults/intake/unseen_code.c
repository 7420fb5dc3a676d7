/* Stores code that no recorded call made: a script, or a program that was built without the
 * wrapper.
 *
 * A script is its own source. A program's sources have to be presumed: they are those of its last
 * recorded build, or else all source files of the project. If one of them is newer than the
 * program, the program's verdicts are stale. */
#include "faults/intake/project_writer.h"

#include "project/vcs.h"
#include "project/workspace.h"
#include "store/blobs.h"
#include "store/projects.h"

static GHashTable *presume_sources(ProjectWriter *writer, const Code *code,
                                   const Artifact *earlier) {
    const char *root = writer->project->root;
    GHashTable *sources = table_new(NULL);
    if (code_is_deleted(code))
        return sources;
    stored_sources_add(writer->store, earlier ? earlier->id : 0, sources, writer->error);
    if (code->kind == CODE_SCRIPT && path_below(code->path, root))
        set_add(sources, path_below(code->path, root));
    else if (g_hash_table_size(sources) == 0)
        workspace_find_sources(root, sources);
    return sources;
}

static void save_unseen(ProjectWriter *writer, Code *code, const BuildRow *build, Tree *tree,
                        GHashTable *sources) {
    g_autoptr(Artifact) artifact = artifact_new();
    artifact->project = writer->project->id;
    artifact->build = build->id;
    artifact->place = g_strdup(code->path);
    artifact->version = g_strdup(code->version);
    artifact->content = g_strdup(code->content);
    artifact->mode = code->mode;
    artifact->runnable = true;
    artifact->kind = code->kind;
    g_autoptr(GBytes) bytes = code->kind == CODE_BINARY && code->content
                                  ? blobs_read(writer->home, code->content, writer->error)
                                  : NULL;
    if (code->kind != CODE_SCRIPT)
        strings_add_once(artifact->flags, ARTIFACT_UNSEEN);
    /* Its flags are not known. Those that switch a check on or off show in the names of its
     * symbols. */
    if (bytes_contain(bytes, "san_init") || bytes_contain(bytes, "__ubsan_handle"))
        strings_add_once(artifact->flags, "-fsanitize");
    g_autoptr(Artifact) earlier = store_artifact_at(writer->store, code->path, writer->error);
    /* If that copy is damaged, the build is still stored. A flag that is missed shows when its fix
     * is verified. */
    g_autoptr(GBytes) before = earlier && earlier->content && bytes
                                   ? blobs_read(writer->home, earlier->content, NULL)
                                   : NULL;
    if (bytes && !bytes_contain(bytes, "__assert_fail") &&
        (bytes_contain(before, "__assert_fail") ||
         (earlier && strings_contain(earlier->flags, "-DNDEBUG"))))
        strings_add_once(artifact->flags, "-DNDEBUG");
    store_save_artifact(writer->store, artifact, writer->error);
    code->artifact = artifact->id;
    FOR_EACH_ENTRY (path, void, value, sources) {
        g_autofree char *absolute = g_build_filename(writer->project->root, path, NULL);
        const TreeFile *file = g_hash_table_lookup(tree, path);
        Stamp stamp = stamp_of_path(AT_FDCWD, absolute, 0);
        bool fits = file && (code->kind == CODE_SCRIPT || stamp.ctime < code->modified);
        store_save_edge(
            writer->store,
            &(Edge){artifact->id, EDGE_SOURCE, (char *)path, 0, fits ? (char *)file->blob : NULL},
            writer->error);
    }
}

void writer_add_unseen_code(ProjectWriter *writer, const GPtrArray *code, const GPtrArray *command,
                            int64_t time) {
    const char *root = writer->project->root;
    g_autoptr(GPtrArray) sources =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) all = table_new(NULL);
    FOR_EACH (const Code, one, code) {
        g_autoptr(Artifact) earlier = store_artifact_at(writer->store, one->path, writer->error);
        GHashTable *own = presume_sources(writer, one, earlier);
        g_ptr_array_add(sources, own);
        g_debug("%s is a script, or was built without afid; it counts as a build", one->path);
        projects_note_file(writer->project, one->path, one->version);
        set_add_keys(all, own);
        g_autoptr(GBytes) script = one->kind == CODE_SCRIPT && one->content
                                       ? blobs_read(writer->home, one->content, writer->error)
                                       : NULL;
        if (script && path_below(one->path, root))
            writer_add_file(writer, writer->exact, path_below(one->path, root), script, one->mode);
    }
    g_autoptr(BuildRow) build = build_row_new();
    if (command)
        strings_add_all(build->command, command);
    build->time = time;
    build->ok = true;
    vcs_read_head(root, &build->branch, &build->head);
    g_autoptr(Tree) tree =
        snapshot_commit(writer, build, all)
            ? history_excerpt(writer->history, build->revision, all, writer->error)
            : NULL;
    for (guint i = 0; tree && i < code->len; i++)
        save_unseen(writer, code->pdata[i], build, tree, sources->pdata[i]);
}
