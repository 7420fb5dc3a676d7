/* Finds and removes the inputs that a case's runs did not read. trim_case.c checks that the case
 * can do without them. */
#include "share/export/export_parts.h"

#include "store/blobs.h"

GPtrArray *unread_files(const Case *test_case, const Usage *usage) {
    GPtrArray *paths = strings_new();
    FOR_EACH (const Input, input, test_case->inputs)
        if (input->content && !g_hash_table_contains(usage->read, input->path))
            g_ptr_array_add(paths, g_strdup(input->path));
    if (test_case->stdin_kind == STDIN_FILE && test_case->stdin_size > 0 &&
        !g_hash_table_contains(usage->read, CASE_STDIN))
        g_ptr_array_add(paths, g_strdup(CASE_STDIN));
    return paths;
}

static char *zeros(const Draft *draft, int64_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_malloc0((gsize)size + 1), (gsize)size);
    return blobs_put(draft->bundle->folder, bytes, draft->error);
}

void unread_empty(const Draft *draft, Case *test_case, const Usage *usage, GHashTable *paths,
                  bool keeps_sizes) {
    FOR_EACH (Input, input, test_case->inputs) {
        if (!g_hash_table_contains(paths, input->path))
            continue;
        input->size = keeps_sizes ? input->size : 0;
        g_array_set_size(input->holes, keeps_sizes ? input->holes->len : 0);
        /* A replay cannot open a file of which only the size is known. */
        bool is_opened = observation_need(usage->touched, input->path) == NEED_CONTENT;
        string_replace(&input->content, is_opened ? zeros(draft, input->size) : NULL);
    }
    if (g_hash_table_contains(paths, CASE_STDIN)) {
        test_case->stdin_size = keeps_sizes ? test_case->stdin_size : 0;
        string_replace(&test_case->stdin_content, zeros(draft, test_case->stdin_size));
        if (!keeps_sizes)
            string_replace(&test_case->stdin_path, NULL);
    }
}

void paths_add_with_folders(GHashTable *set, const char *path) {
    g_autofree char *prefix = g_strdup(path);
    for (char *end = prefix + strlen(prefix); end && end > prefix; end = strrchr(prefix, '/')) {
        *end = '\0';
        if (!set_add(set, prefix))
            break;
    }
}

GPtrArray *unread_outside_paths(const Case *test_case, const Usage *usage, const char *root) {
    g_autoptr(GHashTable) needed = table_new(NULL);
    FOR_EACH_ENTRY (path, void, value, usage->read)
        paths_add_with_folders(needed, path);
    GPtrArray *paths = strings_new();
    FOR_EACH (const Input, input, test_case->inputs)
        if (!path_below(input->path, root) && !path_below(root, input->path) &&
            !g_hash_table_contains(needed, input->path) &&
            !case_has_code_or_cwd_in(test_case, input->path))
            g_ptr_array_add(paths, g_strdup(input->path));
    return paths;
}

void unread_remove(Case *test_case, GHashTable *paths) {
    g_autoptr(GHashTable) kept = table_new(NULL);
    FOR_EACH (const Input, input, test_case->inputs)
        if (!g_hash_table_contains(paths, input->path))
            paths_add_with_folders(kept, input->path);
    for (guint i = test_case->inputs->len; i-- > 0;) {
        Input *input = test_case->inputs->pdata[i];
        for (guint k = input->entries->len; k-- > 0;) {
            g_autofree char *path = g_build_filename(input->path, input->entries->pdata[k], NULL);
            if (g_hash_table_contains(paths, path) && !g_hash_table_contains(kept, path))
                g_ptr_array_remove_index(input->entries, k);
        }
        if (!g_hash_table_contains(kept, input->path))
            g_ptr_array_remove_index(test_case->inputs, i);
    }
}
