/* Drops from a case the files, contents and times that its runs have had no use for. */
#include "analysis/reduce/reducer.h"

/* The time of a folder such as /tmp would make each export of the fault a different bundle. */
void case_drop_folder_times(Case *test_case) {
    FOR_EACH (Input, input, test_case->inputs)
        if (input->type == INPUT_FOLDER && (input->use == USE_NEARBY || input->added))
            input->mtime = 0;
}

void case_drop_unread_contents(Case *test_case, GHashTable *touched) {
    FOR_EACH (Input, input, test_case->inputs)
        if (input->use < USE_CHANGED && observation_need(touched, input->path) < NEED_CONTENT)
            string_replace(&input->content, NULL);
    case_drop_folder_times(test_case);
}

/* A listing can bring in names that have nothing to do with the fault, as when Python lists the
 * folder of its script. */
void case_drop_untouched(Case *test_case, GHashTable *touched, bool from_listings) {
    g_autoptr(GHashTable) listed = table_new(NULL);
    g_autoptr(GPtrArray) all = g_steal_pointer(&test_case->inputs);
    test_case->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    FOR_EACH (const Input, input, all) {
        g_autofree char *parent = g_path_get_dirname(input->path);
        if (input->listed)
            set_add(listed, input->path);
        if (input->use > USE_NEARBY || g_hash_table_contains(touched, input->path) ||
            case_has_code_or_cwd_in(test_case, input->path) ||
            (!from_listings &&
             (input->type == INPUT_SYMLINK || g_hash_table_contains(listed, parent))))
            g_ptr_array_add(test_case->inputs, record_copy(&input_schema, input));
    }
    FOR_EACH (Input, folder, test_case->inputs)
        for (guint i = folder->entries->len; from_listings && i-- > 0;) {
            g_autofree char *path = g_build_filename(folder->path, folder->entries->pdata[i], NULL);
            if (!g_hash_table_contains(touched, path) && !case_has_code_or_cwd_in(test_case, path))
                g_ptr_array_remove_index(folder->entries, i);
        }
}
