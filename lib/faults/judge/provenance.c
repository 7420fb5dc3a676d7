/* Gathers the sources, prebuilt leaves and flags that some artifacts were made from. */
#include "faults/judge/trial.h"

static void add_leaves(Provenance *provenance, Store *store, int64_t artifact, GError **error) {
    g_autoptr(GPtrArray) leaves = store_leaves(store, artifact, error);
    FOR_EACH (const Edge, leaf, leaves) {
        GHashTable *table = leaf->kind == EDGE_SOURCE ? provenance->sources : provenance->prebuilt;
        const char *content = leaf->content ? leaf->content : "";
        const char *other = g_hash_table_lookup(table, leaf->path);
        /* Two objects may have been made from two versions of one header. */
        g_hash_table_replace(table, g_strdup(leaf->path),
                             g_strdup(other && strcmp(other, content) != 0 ? "" : content));
    }
}

Provenance *provenance_new(Store *store, const GArray *artifacts, GError **error) {
    Provenance *provenance = g_new0(Provenance, 1);
    provenance->sources = table_new(g_free);
    provenance->prebuilt = table_new(g_free);
    g_autoptr(GHashTable) flags = table_new(NULL);
    for (guint i = 0; i < artifacts->len; i++) {
        g_autoptr(Artifact) artifact =
            store_artifact(store, g_array_index(artifacts, int64_t, i), error);
        if (!artifact)
            continue;
        provenance->newest_build = MAX(provenance->newest_build, artifact->build);
        set_add_all(flags, artifact->flags);
        add_leaves(provenance, store, artifact->id, error);
    }
    g_autoptr(GPtrArray) sorted = table_sorted_keys(flags);
    g_autofree char **vector = strings_as_vector(sorted);
    provenance->flags = g_strjoinv(" ", vector);
    return provenance;
}

void provenance_free(Provenance *provenance) {
    g_hash_table_unref(provenance->sources);
    g_hash_table_unref(provenance->prebuilt);
    g_free(provenance->flags);
    g_free(provenance);
}

void stored_sources_add(Store *store, int64_t artifact, GHashTable *set, GError **error) {
    g_autoptr(GPtrArray) leaves = store_leaves(store, artifact, error);
    FOR_EACH (const Edge, leaf, leaves)
        if (leaf->kind == EDGE_SOURCE)
            set_add(set, leaf->path);
}

const char *provenance_stale_source(const Provenance *provenance, Tree *tree) {
    FOR_EACH_ENTRY (path, const char, blob, provenance->sources) {
        const TreeFile *file = g_hash_table_lookup(tree, path);
        if (!file || strcmp(file->blob, blob) != 0)
            return path;
    }
    return NULL;
}
