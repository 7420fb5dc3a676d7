/* Gives the top-level command the makefiles, caches and folders that configuring has left. No
 * revision holds them, and they may be older than afid, so they come from the live tree. */
#include "run/build/builder_parts.h"

#include "project/workspace.h"

enum {
    MAX_ENTRIES = 50000,
    MAX_FILE_SIZE = 8 << 20,
};

typedef struct {
    const Builder *builder;
    GError **error;
    int entries;
    int64_t bytes;
} Search;

/* Whether the file has to come from the tree that is built, or from the build itself. */
static bool is_remade(const Builder *builder, const char *path) {
    const RunContext *context = builder->context;
    const char *relative = path_below(path, context->root);
    /* A .d file may name headers that this tree lacks. */
    return (relative && g_hash_table_contains(context->versioned, relative)) ||
           g_hash_table_contains(context->programs, path) ||
           strings_contain(builder->recipe->withheld, path) || path_is_binary(path) ||
           path_has_extension(path, "d ");
}

static bool is_on_stage(const Builder *builder, const char *path) {
    g_auto(Fd) dir = folder_open_parent(builder->stage, path);
    return stamp_of_path(dir, path_name(path), AT_SYMLINK_NOFOLLOW).mode != 0;
}

static void add_file(Search *search, const char *path, Stamp stamp) {
    const Builder *builder = search->builder;
    if (stamp.size > MAX_FILE_SIZE || search->bytes > builder->context->settings->max_size ||
        settings_excludes(builder->context->settings, path) || is_on_stage(builder, path) ||
        is_remade(builder, path))
        return;
    g_autofree char *target = S_ISLNK(stamp.mode) ? g_file_read_link(path, NULL) : NULL;
    g_autoptr(GBytes) bytes =
        target ? g_bytes_new(target, strlen(target)) : file_read_steady(AT_FDCWD, path, &stamp);
    if (!bytes || !stage_offer(builder, path, bytes, target ? HISTORY_SYMLINK : stamp.mode,
                               stamp.mtime, search->error))
        return;
    search->bytes += stamp.size;
    set_add(builder->leftovers, path);
}

static void add_folder(Search *search, const char *folder) {
    const Builder *builder = search->builder;
    stage_make_folder(builder, folder);
    set_add(builder->leftovers, folder);
    if (workspace_is_wide(folder) || path_below(folder, builder->context->home_path) ||
        strings_contain(builder->recipe->toolchains, folder))
        return;
    FOR_EACH_IN_FOLDER (name, AT_FDCWD, folder) {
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

void leftovers_add(const Builder *builder, GError **error) {
    const Recipe *recipe = builder->recipe;
    g_autoptr(GPtrArray) folders = strings_new();
    /* After `make -C ../build`, only the calls tell where the build folder is. */
    FOR_EACH (const Step, step, recipe->calls) {
        g_autofree char *top = workspace_build_tree_of(step->cwd);
        if (top)
            strings_add_once(folders, top);
    }
    strings_add_once(folders, recipe->command->cwd);
    strings_add_once(folders, builder->context->root);
    Search search = {.builder = builder, .error = error};
    FOR_EACH (const char, folder, folders)
        add_folder(&search, folder);
}
