/* Configuring leaves makefiles, caches and folders that no revision holds, maybe before afid was in
 * use. They are taken from the live tree as they are now. */
#include "run/build/builder_parts.h"

#include "base/paths.h"
#include "project/workspace.h"
#include "util/files.h"

#include <fcntl.h>

enum {
    MAX_ENTRIES = 50000,
    MAX_FILE_SIZE = 8 << 20,
};

typedef struct {
    const Builder *builder;
    int entries;
    int64_t bytes;
} Search;

static bool is_remade(const Builder *builder, const char *path) {
    const char *relative = path_below(path, builder->recipe->root);
    g_autoptr(Artifact) artifact =
        store_artifact_at(builder->site->store, path, store_pending(builder->site->store));
    /* A list of dependencies may name headers that this tree lacks. */
    return (relative && g_hash_table_contains(builder->site->revised, relative)) ||
           g_hash_table_contains(builder->recipe->withheld, path) || path_is_binary(path) ||
           path_has_extension(path, "d ") || (artifact && artifact->runnable);
}

static bool is_on_stage(const Builder *builder, const char *path) {
    g_auto(Fd) dir = folder_open_parent(builder->stage, path);
    return stamp_of_path(dir, path_name(path), AT_SYMLINK_NOFOLLOW).mode != 0;
}

static void add_file(Search *search, const char *path, Stamp stamp) {
    const Builder *builder = search->builder;
    if (stamp.size > MAX_FILE_SIZE || search->bytes > builder->site->settings->max_size ||
        settings_excludes(builder->site->settings, path) || is_on_stage(builder, path) ||
        is_remade(builder, path))
        return;
    g_autofree char *target = S_ISLNK(stamp.mode) ? g_file_read_link(path, NULL) : NULL;
    g_autoptr(GBytes) bytes =
        target ? g_bytes_new(target, strlen(target)) : file_read_steady(AT_FDCWD, path, &stamp);
    if (!bytes ||
        !stage_put(builder, path, bytes, target ? HISTORY_SYMLINK : stamp.mode, stamp.mtime, NULL))
        return;
    search->bytes += stamp.size;
    set_add(builder->leftovers, path);
}

static void add_folder(Search *search, const char *folder) {
    const Builder *builder = search->builder;
    stage_make_folder(builder, folder);
    set_add(builder->leftovers, folder);
    if (workspace_is_wide(folder) || path_below(folder, builder->site->home_path) ||
        strings_contain(builder->recipe->toolchains, folder))
        return;
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, folder);
    FOR_EACH (const char, name, names) {
        if (strcmp(name, ".git") == 0 || ++search->entries > MAX_ENTRIES)
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        Stamp stamp = stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW);
        if (S_ISDIR(stamp.mode))
            add_folder(search, path);
        else
            add_file(search, path, stamp);
    }
}

void leftovers_add(const Builder *builder) {
    const Recipe *recipe = builder->recipe;
    g_autoptr(GPtrArray) folders = strings_new();
    /* `make -C ../build` names a folder that only the calls tell of. */
    FOR_EACH (const Step, step, recipe->steps) {
        g_autofree char *top = workspace_build_tree_of(step->call->cwd);
        if (top)
            strings_add_once(folders, top);
    }
    strings_add_once(folders, recipe->build->cwd);
    strings_add_once(folders, recipe->root);
    Search search = {.builder = builder};
    FOR_EACH (const char, folder, folders)
        add_folder(&search, folder);
}
