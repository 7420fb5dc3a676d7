#include "share/checkout/checkout_parts.h"

extern const char checkout_functions[];

static void checkout_clear(Checkout *checkout) {
    g_clear_pointer(&checkout->recipe, recipe_free);
    g_clear_pointer(&checkout->other_side, g_hash_table_unref);
    g_clear_pointer(&checkout->moved, g_ptr_array_unref);
    g_clear_pointer(&checkout->test_data, g_ptr_array_unref);
    g_clear_pointer(&checkout->generated, g_hash_table_unref);
    g_free(checkout->each);
    fd_clear(&checkout->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checkout, checkout_clear)

/* Takes `text`. */
static void put_own_file(const Checkout *checkout, const char *name, char *text, unsigned mode) {
    g_autofree char *path = g_build_filename(CHECKOUT_FOLDER, name, NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    checkout_put(checkout, path, bytes, mode);
}

static GHashTable *paths_that_differ(const BundleChecker *checker, Tree *tree) {
    GHashTable *paths = table_new(NULL);
    for (Side side = 0; side < SIDES; side++) {
        g_autoptr(GPtrArray) changes = tree_changes(tree, checker->trees[side] ?: tree);
        set_add_all(paths, changes);
    }
    return paths;
}

bool checkout_write(Bundle *bundle, Side side, const char *folder, GPtrArray *warnings,
                    GError **error) {
    g_autoptr(BundleChecker) checker =
        checker_open(bundle, bundle->path, NULL, TOOLCHAINS_OUTSIDE_HOME, error);
    if (!checker)
        return false;
    /* The fixed side's recipe comes first. The buggy side's follows, if it has other calls. */
    const GPtrArray *recipes = bundle->recipes->items;
    g_autofree char *mark = g_uuid_string_random();
    g_auto(Checkout) checkout = {
        .bundle = bundle,
        .root = bundle->manifest->folder,
        .checker = checker,
        .tree = checker->trees[side],
        .recipe =
            recipe_for_bundle(recipes->pdata[side == SIDE_BUGGY ? recipes->len - 1 : 0], true),
        .other_side = paths_that_differ(checker, checker->trees[side]),
        .moved = strings_new(),
        .each = g_strconcat("/", mark, NULL),
        .generated = table_new(NULL),
        .test_data = strings_new(),
        .folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC),
        .warnings = warnings,
        .error = error};
    FOR_EACH_ENTRY (path, void, file, checkout.tree)
        if (path_below(path, CHECKOUT_FOLDER))
            return FAIL(error, "its sources have %s, where the scripts would go", path);
    shell_find_moved(&checkout);
    put_own_file(&checkout, ".gitignore", g_strdup("*\n"), HISTORY_FILE);
    put_own_file(&checkout, "functions.sh", g_strdup(checkout_functions), HISTORY_FILE);
    checkout_put_project(&checkout);
    put_own_file(&checkout, "build.sh", checkout_build_script(&checkout), HISTORY_EXECUTABLE);
    put_own_file(&checkout, "test.sh", checkout_test_script(&checkout), HISTORY_EXECUTABLE);
    return !*error;
}
