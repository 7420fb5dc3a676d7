/* `go test` builds no program for a package whose tests have passed on the same sources before. So
 * an edit that takes a regression back would never be judged. The program that was recorded for
 * those sources stands in for the one that was not built. */
#include "faults/intake/project_writer.h"

enum {
    MAX_VERSIONS = 50 /* of one program that are looked at, from the newest back */
};

/* Whether the artifact was made from these sources, and from all of them that are in its folders.
 */
static bool is_made_from(const ProjectWriter *writer, const Artifact *artifact,
                         GHashTable *sources) {
    g_autoptr(GPtrArray) leaves = store_leaves(writer->store, artifact->id, writer->error);
    g_autoptr(GHashTable) paths = table_new(NULL);
    g_autoptr(GHashTable) folders = table_new(NULL);
    FOR_EACH (const Edge, leaf, leaves) {
        if (leaf->kind != EDGE_SOURCE)
            continue;
        if (!leaf->content ||
            g_strcmp0(leaf->content, g_hash_table_lookup(sources, leaf->path)) != 0)
            return false;
        set_add(paths, leaf->path);
        g_hash_table_add(folders, g_path_get_dirname(leaf->path));
    }
    FOR_EACH_ENTRY (path, void, blob, sources) {
        g_autofree char *folder = g_path_get_dirname(path);
        if (g_hash_table_contains(folders, folder) && !g_hash_table_contains(paths, path))
            return false;
    }
    return g_hash_table_size(paths) > 0;
}

static bool has_flags_of(const Artifact *artifact, const Artifact *other) {
    FOR_EACH (const char, flag, other->flags)
        if (!strings_contain(artifact->flags, flag))
            return false;
    return artifact->flags->len == other->flags->len;
}

/* Returns the last version of the program that was made from the sources, or NULL. */
static Artifact *find_version(const ProjectWriter *writer, const Artifact *newest,
                              GHashTable *sources) {
    int64_t id = newest->id;
    for (int i = 0; i < MAX_VERSIONS; i++) {
        g_autoptr(Artifact) version =
            store_recorded_artifact(writer->store, newest->place, id, writer->error);
        if (!version || version->id > id)
            break;
        if (version->content && has_flags_of(version, newest) &&
            is_made_from(writer, version, sources))
            return g_steal_pointer(&version);
        id = version->id - 1;
    }
    return NULL;
}

static void save_again(const ProjectWriter *writer, Artifact *artifact, int64_t build) {
    g_debug("%s was not built, and is taken from build %d, which had the same sources",
            artifact->place, (int)artifact->build);
    g_autoptr(GPtrArray) edges = store_edges(writer->store, artifact->id, writer->error);
    artifact->id = 0;
    artifact->build = build;
    store_save_artifact(writer->store, artifact, writer->error);
    FOR_EACH (Edge, edge, edges) {
        edge->artifact = artifact->id;
        store_save_edge(writer->store, edge, writer->error);
    }
}

void writer_add_cached_programs(ProjectWriter *writer, int64_t build, GHashTable *sources) {
    g_autoptr(GPtrArray) programs =
        store_code_as_of(writer->store, writer->project->id, build, writer->error);
    FOR_EACH (const Artifact, newest, programs) {
        g_autoptr(Artifact) version =
            newest->build != build && strstr(newest->place, "/" TEMPORARY_FOLDER "/")
                ? find_version(writer, newest, sources)
                : NULL;
        if (version && version->id != newest->id)
            save_again(writer, version, build);
    }
}
