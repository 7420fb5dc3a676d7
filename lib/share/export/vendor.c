/* Makes inputs of the files that a case reads from a virtualenv, node_modules or the like. No
 * package manager could bring such a folder back as it was. */
#include "share/export/export_parts.h"

#include "store/blobs.h"

enum {
    MAX_BYTES = 32 << 20 /* of one folder */
};

static bool holds_libraries(const char *toolchain) {
    return language_is_package_folder(path_name(toolchain)) ||
           language_is_virtual_environment(toolchain);
}

static Input *input_at(const Draft *draft, const char *path, Stamp stamp, Need need) {
    g_autoptr(Input) input = input_new();
    /* An interpreter may only check a module's time, and read its cache. That stays behind, so the
     * module is needed in full. */
    const Language *language = LANGUAGE_WITH_EXTENSION(extensions, path);
    bool is_read = need == NEED_CONTENT || (language && language->module_cache_extensions);
    g_autoptr(GBytes) bytes =
        S_ISREG(stamp.mode) && is_read ? file_read_steady(AT_FDCWD, path, &stamp) : NULL;
    input->path = g_strdup(path);
    input->mode = stamp.mode & ACCESSPERMS;
    input->mtime = S_ISREG(stamp.mode) ? stamp.mtime : 0;
    input->added = true;
    input->target = S_ISLNK(stamp.mode) ? g_file_read_link(path, NULL) : NULL;
    input->content = bytes ? blobs_put(draft->bundle->folder, bytes, draft->error) : NULL;
    input->size = S_ISREG(stamp.mode) ? stamp.size : 0;
    input->use = bytes ? USE_READ : USE_PROBED;
    input->type = input->target ? INPUT_SYMLINK : S_ISREG(stamp.mode) ? INPUT_FILE : INPUT_FOLDER;
    return input->type != INPUT_FOLDER || S_ISDIR(stamp.mode) ? g_steal_pointer(&input) : NULL;
}

/* Returns inputs for those `paths` that lie in the toolchain, or NULL if they exceed MAX_BYTES. */
static GPtrArray *inputs_below(const Draft *draft, const char *toolchain, const GPtrArray *paths,
                               GHashTable *touched) {
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    int64_t bytes = 0;
    FOR_EACH (const char, path, paths) {
        if (!path_below(path, toolchain) || language_is_runtime_file(path) || path_is_secret(path))
            continue;
        Stamp stamp = stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW);
        if ((bytes += stamp.size) > MAX_BYTES)
            return NULL;
        Input *input = input_at(draft, path, stamp, observation_need(touched, path));
        if (input)
            g_ptr_array_add(inputs, input);
    }
    return g_steal_pointer(&inputs);
}

void vendor_libraries(const Draft *draft, Case *test_case, GHashTable *touched) {
    g_autoptr(GPtrArray) paths = table_sorted_keys(touched);
    for (guint i = test_case->toolchains->len; i-- > 0;) {
        const char *toolchain = test_case->toolchains->pdata[i];
        g_autoptr(GPtrArray) inputs =
            holds_libraries(toolchain) ? inputs_below(draft, toolchain, paths, touched) : NULL;
        if (inputs)
            case_add_inputs(test_case, inputs);
        if (inputs || !g_hash_table_contains(touched, toolchain))
            g_ptr_array_remove_index(test_case->toolchains, i);
    }
}
