/* Finds the scripts of a case that a recorded compiler has made, as tsc does. Capture takes each
 * file that an interpreter loads for its own source, because only the store knows better. */
#include "faults/intake/project_writer.h"

#include "lang/lang.h"

static Artifact *compiled_at(const ProjectWriter *writer, const char *path) {
    g_autoptr(Artifact) artifact = LANGUAGE_WITH_EXTENSION(emitted_extensions, path)
                                       ? store_artifact_at(writer->store, path, writer->error)
                                       : NULL;
    return artifact && artifact->kind == CODE_BYTECODE ? g_steal_pointer(&artifact) : NULL;
}

static void add_sources(const ProjectWriter *writer, const Artifact *artifact, GHashTable *paths) {
    g_autoptr(Project) project = store_project(writer->store, artifact->project, writer->error);
    if (!project)
        return;
    g_autoptr(GHashTable) sources = table_new(NULL);
    stored_sources_add(writer->store, artifact->id, sources, writer->error);
    FOR_EACH_ENTRY (relative, void, value, sources)
        g_hash_table_add(paths, g_build_filename(project->root, relative, NULL));
}

/* The runtime read source maps and sources only to word a stack. As inputs they would stay as they
 * are in later builds, and a fixed program would seem not to get as far as reading them. */
static void drop_source_maps(const ProjectWriter *writer, Case *test_case, GHashTable *sources) {
    for (guint i = test_case->inputs->len; i-- > 0;) {
        const Input *input = test_case->inputs->pdata[i];
        if (input->use != USE_READ || !LANGUAGE_WITH_EXTENSION(source_map_extensions, input->path))
            continue;
        g_autoptr(Artifact) map = compiled_at(writer, input->path);
        if (!map && !g_hash_table_contains(sources, input->path))
            continue;
        if (g_strcmp0(test_case->last_input, input->path) == 0)
            string_replace(&test_case->last_input, NULL);
        g_ptr_array_remove_index(test_case->inputs, i);
    }
}

void writer_find_compiled_scripts(const ProjectWriter *writer, Case *test_case) {
    g_autoptr(GHashTable) sources = table_new(NULL);
    FOR_EACH (Code, code, test_case->code) {
        g_autoptr(Artifact) artifact =
            code->kind == CODE_SCRIPT ? compiled_at(writer, code->path) : NULL;
        if (!artifact)
            continue;
        code->kind = CODE_BYTECODE;
        add_sources(writer, artifact, sources);
    }
    if (g_hash_table_size(sources) > 0)
        drop_source_maps(writer, test_case, sources);
}
