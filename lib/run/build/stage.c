/* The stage of a builder: the folder in which it lays out a tree, and which is the root of the
 * sandbox in which that is built. */
#include "run/build/builder_parts.h"

#include "lang/lang.h"
#include "store/blobs.h"

static bool write_bytes(int dir, const char *name, GBytes *bytes, unsigned mode) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (mode == HISTORY_SYMLINK) {
        g_autofree char *target = g_strndup(size ? data : "", size);
        return symlinkat(target, dir, name) == 0;
    }
    g_auto(Fd) fd =
        openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & S_IXUSR ? 0700 : 0600);
    return fd >= 0 && file_write_all(fd, data, size);
}

bool stage_put(const Builder *builder, const char *path, GBytes *bytes, unsigned mode,
               int64_t mtime, GError **error) {
    g_auto(Fd) dir = folder_open_parent(builder->stage, path);
    tree_remove(dir, path_name(path));
    if (!write_bytes(dir, path_name(path), bytes, mode))
        return FAIL_ERRNO(error, "cannot put %s into the sandbox", path);
    const struct timespec times[] = {timespec_from_ns(mtime), timespec_from_ns(mtime)};
    if (mtime)
        utimensat(dir, path_name(path), times, AT_SYMLINK_NOFOLLOW);
    return true;
}

bool stage_offer(const Builder *builder, const char *path, GBytes *bytes, unsigned mode,
                 int64_t mtime, GError **error) {
    g_autoptr(GError) cause = NULL;
    stage_put(builder, path, bytes, mode, mtime, &cause);
    error_pass_storage(error, cause);
    return !cause;
}

void stage_make_folder(const Builder *builder, const char *path) {
    g_auto(Fd) dir = folder_open_parent(builder->stage, path);
    mkdirat(dir, path_name(path), 0755);
}

void stage_remove(const Builder *builder, const char *path) {
    g_auto(Fd) dir = folder_open_parent(builder->stage, path);
    unlinkat(dir, path_name(path), 0);
}

unsigned stage_file_mode(const Builder *builder, const char *path) {
    g_auto(Fd) dir = folder_open_parent(builder->stage, path);
    Stamp stamp = stamp_of_path(dir, path_name(path), AT_SYMLINK_NOFOLLOW);
    return S_ISREG(stamp.mode) ? stamp.mode : 0;
}

GPtrArray *stage_classes(const Builder *builder) {
    g_autoptr(GHashTable) folders = table_new(NULL);
    FOR_EACH (const Step, step, builder->recipe->calls)
        FOR_EACH (const StepOutput, output, step->outputs)
            if (output->kind == CODE_BYTECODE)
                g_hash_table_add(folders, g_path_get_dirname(output->path));
    GPtrArray *paths = strings_new();
    FOR_EACH_ENTRY (folder, void, value, folders) {
        FOR_EACH_IN_FOLDER (name, builder->stage, folder + 1) {
            if (LANGUAGE_WITH_EXTENSION(varying_extensions, name))
                g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
        }
    }
    return paths;
}

/* Returns the mtime for a file, or 0 for now. For the top-level command, an unchanged file keeps an
 * old time. Otherwise make would start automake and the like for nothing. */
static int64_t time_for(const Builder *builder, const char *path, GBytes *bytes, Tree *tree) {
    const int64_t long_ago = NS_PER_S * NS_PER_S;
    Tree *sealed = builder->context->sealed;
    if (sealed && builder->mode == BUILD_BY_COMMAND)
        return tree && tree_differs_at(tree, sealed, path_below(path, builder->context->root))
                   ? 0
                   : long_ago;
    Stamp stamp = builder->mode == BUILD_BY_COMMAND ? stamp_of_path(AT_FDCWD, path, 0) : (Stamp){0};
    g_autoptr(GBytes) live = stamp.mode && stamp.size == (int64_t)g_bytes_get_size(bytes)
                                 ? file_read_steady(AT_FDCWD, path, &stamp)
                                 : NULL;
    return live && g_bytes_equal(live, bytes) ? stamp.mtime : 0;
}

bool stage_update(Builder *builder, Tree *tree, GError **error) {
    g_autoptr(GPtrArray) changes = tree_changes(builder->tree, tree);
    /* All that goes is removed first, as a file may give way to a folder. */
    FOR_EACH (const char, relative, changes) {
        char *path = g_build_filename(builder->context->root, relative, NULL);
        if (g_hash_table_contains(builder->tree, relative))
            stage_remove(builder, path);
        g_hash_table_add(builder->dirty, path);
    }
    FOR_EACH (const char, relative, changes) {
        g_autofree char *path = g_build_filename(builder->context->root, relative, NULL);
        const TreeFile *file = g_hash_table_lookup(tree, relative);
        g_autoptr(GBytes) bytes =
            file ? history_blob(builder->context->history, file->blob, error) : NULL;
        if (file && (!bytes || !stage_put(builder, path, bytes, file->mode,
                                          time_for(builder, path, bytes, tree), error)))
            return false;
        tree_take(builder->tree, tree, relative);
    }
    return true;
}

static void put_leaves(const Builder *builder, GError **error) {
    const Recipe *recipe = builder->recipe;
    /* A leaf that is lost is left out. If the build needs it, the compiler's message names it. */
    FOR_EACH (const Leaf, leaf, recipe->prebuilt) {
        g_autoptr(GBytes) bytes =
            *leaf->content ? blobs_read(builder->context->home, leaf->content, error) : NULL;
        if (bytes)
            stage_offer(builder, leaf->path, bytes, leaf->executable ? S_IXUSR : 0,
                        time_for(builder, leaf->path, bytes, NULL), error);
    }
    FOR_EACH (const char, folder, recipe->folders)
        stage_make_folder(builder, folder);
    FOR_EACH (const Link, link, recipe->links) {
        g_autoptr(GBytes) target = g_bytes_new(link->target, strlen(link->target));
        if (!path_is_system(link->path))
            stage_offer(builder, link->path, target, HISTORY_SYMLINK, 0, error);
    }
}

bool stage_set(Builder *builder, Tree *tree, GError **error) {
    g_autofree char *path = g_build_filename(builder->folder, BUILDER_STAGE, NULL);
    fd_clear(&builder->stage);
    tree_remove(AT_FDCWD, path);
    mkdir(path, 0700);
    builder->stage = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (builder->stage < 0)
        return FAIL_ERRNO(error, "cannot make %s", path);
    g_clear_pointer(&builder->tree, g_hash_table_unref);
    builder->tree = tree_new();
    set_add(builder->dirty, "/");
    put_leaves(builder, error);
    return !*error && stage_update(builder, tree, error);
}

static bool copy_folder(const char *from, const char *to) {
    int status = -1;
    char *command[] = {"cp", "-aT", "--", (char *)from, (char *)to, NULL};
    return g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                        NULL, NULL, NULL, &status, NULL) &&
           status == 0;
}

void builder_start_from(Builder *builder, const char *path, Tree *tree) {
    string_replace(&builder->saved_stage, g_strdup(path));
    builder->saved_tree = tree;
}

void stage_load(Builder *builder) {
    g_autofree char *stage = g_build_filename(builder->folder, BUILDER_STAGE, NULL);
    /* The copy may be incomplete if the saved stage was discarded meanwhile. */
    if (!copy_folder(builder->saved_stage, stage) ||
        !g_file_test(builder->saved_stage, G_FILE_TEST_IS_DIR))
        return;
    builder->stage = open(stage, O_PATH | O_DIRECTORY | O_CLOEXEC);
    builder->tree = tree_copy(builder->saved_tree);
}

bool builder_save(const Builder *builder, const char *path) {
    g_autofree char *stage = g_build_filename(builder->folder, BUILDER_STAGE, NULL);
    g_autofree char *copy = g_build_filename(builder->folder, "copy", NULL);
    return copy_folder(stage, copy) && rename(copy, path) == 0;
}
