/* An entry has a copy of each file that the build's calls have left on the stage. */
#include "run/build/builder_parts.h"

enum {
    MAX_BYTES = 256 << 20 /* once a cache has that many, it takes no more entries */
};

struct BuildCache {
    char *folder;
    GHashTable *entries;  /* by key: the paths on the stage. The copy of the Nth is named KEY.N */
    GHashTable *warnings; /* by key: a copy of Builder.warnings */
    GHashTable *failures; /* by key: why that tree does not build */
    int64_t bytes;
};

BuildCache *build_cache_new(const char *home_path) {
    BuildCache *cache = g_new(BuildCache, 1);
    *cache = (BuildCache){.folder = replay_new_folder(home_path),
                          .entries = table_new((GDestroyNotify)g_ptr_array_unref),
                          .warnings = table_new((GDestroyNotify)g_hash_table_unref),
                          .failures = table_new(g_free)};
    return cache;
}

void build_cache_free(BuildCache *cache) {
    tree_remove(AT_FDCWD, cache->folder);
    g_hash_table_unref(cache->entries);
    g_hash_table_unref(cache->warnings);
    g_hash_table_unref(cache->failures);
    g_free(cache->folder);
    g_free(cache);
}

/* Returns the set of the files that the build may have made. */
static GHashTable *output_paths(const Builder *builder, const GPtrArray *classes) {
    GHashTable *paths = table_new(NULL);
    FOR_EACH (const char, path, builder->recipe->wanted)
        set_add(paths, path);
    FOR_EACH (const Step, step, builder->recipe->calls)
        FOR_EACH (const StepOutput, output, step->outputs)
            set_add(paths, output->path);
    FOR_EACH (const char, path, classes)
        set_add(paths, path);
    if (builder->mode == BUILD_BY_COMMAND)
        FOR_EACH_ENTRY (path, void, value, builder->context->programs)
            set_add(paths, path);
    return paths;
}

char *build_cache_key(const Builder *builder, bool is_clean) {
    if (!builder->context->cache)
        return NULL;
    g_autofree char *recipe = record_to_text(&recipe_schema, builder->recipe);
    g_autoptr(GString) text = g_string_new(recipe);
    g_string_append_printf(text, " %d %d", builder->mode, is_clean);
    g_autoptr(GPtrArray) paths = table_sorted_keys(builder->tree);
    FOR_EACH (const char, path, paths) {
        const TreeFile *file = g_hash_table_lookup(builder->tree, path);
        g_string_append_printf(text, "%c%s %o %s", '\0', file->blob, file->mode, path);
    }
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text->str, text->len);
}

static char *entry_file(const BuildCache *cache, const char *key, guint index) {
    return g_strdup_printf("%s/%s.%u", cache->folder, key, index);
}

bool build_cache_restore(const Builder *builder, char **failure) {
    const char *key = builder->key;
    if (!key)
        return false;
    const BuildCache *cache = builder->context->cache;
    const GPtrArray *paths = g_hash_table_lookup(cache->entries, key);
    if (!paths) {
        *failure = g_strdup(g_hash_table_lookup(cache->failures, key));
        return *failure != NULL;
    }
    FOR_EACH (const char, path, paths) {
        g_autofree char *kept = entry_file(cache, key, path_index);
        g_auto(Fd) from = open(kept, O_RDONLY | O_CLOEXEC);
        g_autoptr(GBytes) bytes = file_map(from);
        unsigned mode = stamp_of_path(AT_FDCWD, kept, 0).mode & S_IRWXU;
        if (!bytes || !stage_put(builder, path, bytes, mode, 0, NULL)) {
            set_add(builder->dirty, "/");
            return false;
        }
    }
    g_hash_table_remove_all(builder->warnings);
    set_add_keys(builder->warnings, g_hash_table_lookup(cache->warnings, key));
    g_debug("the files of an earlier build of this tree are used again");
    return true;
}

void build_cache_add(const Builder *builder, bool is_clean) {
    BuildCache *cache = builder->context->cache;
    const char *key = builder->key;
    g_autoptr(GPtrArray) classes = key ? stage_classes(builder) : NULL;
    /* On a stage that is not clean, the classes of another tree would stay beside these. */
    if (!key || (classes->len > 0 && !is_clean))
        return;
    g_autoptr(GHashTable) outputs = output_paths(builder, classes);
    g_autoptr(GPtrArray) paths = strings_new();
    FOR_EACH_ENTRY (path, void, value, outputs) {
        g_auto(Fd) dir = folder_open_parent(builder->stage, path);
        Stamp stamp = stamp_of_path(dir, path_name(path), AT_SYMLINK_NOFOLLOW);
        if (!stamp.mode)
            continue;
        if (!S_ISREG(stamp.mode) || cache->bytes + stamp.size > MAX_BYTES)
            return;
        cache->bytes += stamp.size;
        g_autofree char *kept = entry_file(cache, key, paths->len);
        g_auto(Fd) from = openat(dir, path_name(path), O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
        if (from < 0 || !file_copy(from, AT_FDCWD, kept, stamp.mode & S_IRWXU, NULL))
            return;
        g_ptr_array_add(paths, g_strdup(path));
    }
    GHashTable *warnings = table_new(NULL);
    set_add_keys(warnings, builder->warnings);
    g_hash_table_insert(cache->warnings, g_strdup(key), warnings);
    g_hash_table_insert(cache->entries, g_strdup(key), g_steal_pointer(&paths));
}

void build_cache_add_failure(const Builder *builder, const char *failure) {
    if (builder->key)
        g_hash_table_insert(builder->context->cache->failures, g_strdup(builder->key),
                            g_strdup(failure));
}
