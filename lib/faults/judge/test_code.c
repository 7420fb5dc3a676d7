#include "faults/judge/test_code.h"

TestCode *test_code_new(History *history) {
    TestCode *tests = g_new(TestCode, 1);
    *tests = (TestCode){history, table_new(NULL), table_new(NULL)};
    return tests;
}

void test_code_free(TestCode *tests) {
    g_hash_table_unref(tests->whole);
    g_hash_table_unref(tests->partial);
    g_free(tests);
}

const char *test_code_defining_file(const Failure *failure) {
    const char *outermost = NULL;
    FOR_EACH (const Frame, frame, failure->frames)
        outermost = frame->own && frame->in_test && frame->file ? frame->file : outermost;
    return outermost;
}

TestEdit test_code_compare(const TestCode *tests, Tree *before, Tree *now, const char *path,
                           GError **error) {
    if (!tree_differs_at(before, now, path))
        return (TestEdit){0};
    bool is_test = g_hash_table_contains(tests->whole, path);
    if (!g_hash_table_contains(tests->partial, path))
        return (TestEdit){.tests = is_test, .code = !is_test};
    g_autoptr(GBytes) old = history_file(tests->history, before, path, error);
    g_autoptr(GBytes) new = history_file(tests->history, now, path, error);
    return test_parts_compare(path, old, new);
}

const char *test_code_first_edit(const TestCode *tests, Tree *before, Tree *now, GError **error) {
    GHashTable *sets[] = {tests->whole, tests->partial};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        g_autoptr(GPtrArray) paths = table_sorted_keys(sets[i]);
        FOR_EACH (const char, path, paths)
            if (test_code_compare(tests, before, now, path, error).tests)
                return path;
    }
    return NULL;
}

Tree *test_code_mix(const TestCode *tests, Tree *code, Tree *donor, GError **error) {
    Tree *tree = tree_copy(code);
    FOR_EACH_ENTRY (path, void, value, tests->whole)
        tree_take(tree, donor, path);
    FOR_EACH_ENTRY (path, void, value, tests->partial) {
        const TreeFile *file = g_hash_table_lookup(code, path);
        if (!file || !test_code_compare(tests, donor, code, path, error).tests)
            continue;
        g_autoptr(GBytes) own = history_file(tests->history, code, path, error);
        g_autoptr(GBytes) given = history_file(tests->history, donor, path, error);
        g_autoptr(GBytes) mixed = test_parts_mix(path, own, given);
        g_autofree char *blob = history_add_blob(tests->history, mixed, error);
        if (blob)
            tree_set(tree, path, blob, file->mode);
    }
    return tree;
}
