/* Undoes a tree's edits of a bundle's test code. */
#include "share/check/checker_parts.h"

#include "faults/judge/test_code.h"
#include "lang/lang.h"

/* The manifest has the last word on the scripts that the case runs, since one may only be named
 * like a test. */
static bool is_code_under_test(const BundleChecker *checker, const char *path) {
    const GPtrArray *tests = checker->bundle->manifest->tests;
    FOR_EACH (const Code, code, checker_first_case(checker)->code)
        if (g_strcmp0(path_below(code->path, checker->context.root), path) == 0)
            return tests->len > 0 && !strings_contain(tests, path);
    return false;
}

static bool is_test_file(const BundleChecker *checker, const char *path) {
    const Case *test_case = checker_first_case(checker);
    return strings_contain(checker->bundle->manifest->tests, path) ||
           (framework_is_config(test_case, path) && !test_parts_are_marked(path)) ||
           (test_case->framework && framework_is_test_file(test_case->framework, path) &&
            !is_code_under_test(checker, path));
}

/* What the buggy tree has in and below a folder. */
typedef struct {
    bool has_tests;
    bool has_code;
} FolderKind;

static FolderKind kind_of_folder(const BundleChecker *checker, const char *folder) {
    FolderKind kind = {0};
    FOR_EACH_ENTRY (path, void, value, checker->trees[SIDE_BUGGY]) {
        if (!path_below(path, folder) || !language_of_file(path))
            continue;
        if (is_test_file(checker, path))
            kind.has_tests = true;
        else
            kind.has_code = true;
    }
    return kind;
}

/* A runner looks for a module beside the test first. So a new file there takes the place of one of
 * the same name elsewhere, which the tree has left as it was. */
static bool shadows_module(const BundleChecker *checker, Tree *tree, const char *path) {
    Tree *buggy = checker->trees[SIDE_BUGGY];
    g_autofree char *folder = g_path_get_dirname(path);
    bool has_namesake = false;
    bool has_tests = false;
    FOR_EACH_ENTRY (other, void, value, buggy) {
        g_autofree char *parent = g_path_get_dirname(other);
        bool is_beside = strcmp(parent, folder) == 0;
        if (!language_of_file(other))
            continue;
        if (is_test_file(checker, other))
            has_tests |= is_beside;
        else if (is_beside)
            return false;
        else if (strcmp(path_name(other), path_name(path)) == 0)
            has_namesake |= !tree_differs_at(buggy, tree, other);
    }
    return has_tests && has_namesake;
}

/* The nearest folder that has any source decides. */
static bool lies_among_tests(const BundleChecker *checker, Tree *tree, const char *path) {
    g_autofree char *folder = g_strdup(path);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        FolderKind kind = kind_of_folder(checker, folder);
        if (kind.has_tests && !kind.has_code)
            return true;
        if (kind.has_code)
            break;
    }
    return shadows_module(checker, tree, path);
}

Tree *checker_restore_tests(const BundleChecker *checker, Tree *tree, Tree *allowed,
                            GError **error) {
    Tree *buggy = checker->trees[SIDE_BUGGY];
    g_autoptr(TestCode) tests = test_code_new(checker->context.history);
    g_autoptr(GPtrArray) changes = tree_changes(buggy, tree);
    FOR_EACH (const char, path, changes) {
        if (allowed && !tree_differs_at(tree, allowed, path))
            continue;
        if (is_test_file(checker, path) ||
            (!g_hash_table_contains(buggy, path) && lies_among_tests(checker, tree, path)))
            set_add(tests->whole, path);
        else if (test_parts_are_marked(path))
            set_add(tests->partial, path);
    }
    return test_code_mix(tests, tree, buggy, error);
}
