/* Lets a bundle use this machine's toolchains. A bundle names folders that it wants to read, and
 * nobody vouches for it. So it gets only those that look like toolchains. A toolchain in its
 * author's home folder is looked for in this user's. */
#include "share/check/checker_parts.h"

#include "lang/lang.h"
#include "project/workspace.h"

static bool is_repository(const char *folder) {
    FOR_EACH_LANGUAGE (language) {
        g_autofree char *mark =
            language->repository_mark ? g_strconcat(folder, language->repository_mark, NULL) : NULL;
        g_autofree char *parent = mark ? g_path_get_dirname(mark) : NULL;
        if (parent && g_file_test(parent, G_FILE_TEST_IS_DIR))
            return true;
    }
    return false;
}

static bool looks_like_toolchain(const char *folder) {
    static const char *const marks[] = {"bin", "lib", "toolchains", "versions", "registry"};
    const char *name = path_name(folder);
    bool is_marked = language_is_package_folder(name) || LANGUAGE_WITH_WORD(store_names, name) ||
                     strcmp(name, "mise") == 0 || is_repository(folder);
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        g_autofree char *mark = g_build_filename(folder, marks[i], NULL);
        is_marked |= g_file_test(mark, G_FILE_TEST_IS_DIR);
    }
    return is_marked && g_file_test(folder, G_FILE_TEST_IS_DIR) && !workspace_is_wide(folder) &&
           !path_is_system(folder) && strcmp(name, ".local") != 0;
}

static const Link *link_of(const BundleChecker *checker, const char *toolchain) {
    FOR_EACH (const Link, link, checker->toolchain_links)
        if (strcmp(link->path, toolchain) == 0)
            return link;
    return NULL;
}

static void look_for(BundleChecker *checker, const GPtrArray *toolchains, ToolchainAccess allowed) {
    const char *their_home = checker->bundle->manifest->home;
    g_autofree char *home = path_resolve(g_get_home_dir());
    FOR_EACH (char, toolchain, toolchains) {
        const char *rest = their_home ? path_below(toolchain, their_home) : NULL;
        g_autofree char *named = g_build_filename(rest ? home : toolchain, rest, NULL);
        g_autofree char *local = path_resolve(named);
        if (!link_of(checker, toolchain) && looks_like_toolchain(local) &&
            (allowed == TOOLCHAINS_ALL || !(rest || path_below(local, home))))
            g_ptr_array_add(checker->toolchain_links,
                            record_copy(&link_schema, &(Link){toolchain, local}));
    }
}

/* Replaces each toolchain by its path on this machine, or drops it if it has none. Returns the
 * Links for those whose path has changed. */
static GPtrArray *reroute(const BundleChecker *checker, GPtrArray *toolchains) {
    GPtrArray *links = g_ptr_array_new();
    for (guint i = toolchains->len; i-- > 0;) {
        const Link *link = link_of(checker, toolchains->pdata[i]);
        if (!link) {
            g_ptr_array_remove_index(toolchains, i);
        } else if (strcmp(link->path, link->target) != 0) {
            string_replace((char **)&toolchains->pdata[i], g_strdup(link->target));
            g_ptr_array_add(links, (Link *)link);
        }
    }
    return links;
}

void toolchains_find(BundleChecker *checker, ToolchainAccess allowed) {
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(checker->bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, bundle_cases)
        look_for(checker, bundle_case->test_case->toolchains, allowed);
    FOR_EACH (Recipe, recipe, checker->recipes) {
        look_for(checker, recipe->toolchains, allowed);
        g_autoptr(GPtrArray) links = reroute(checker, recipe->toolchains);
        FOR_EACH (const Link, link, links)
            g_ptr_array_add(recipe->links, record_copy(&link_schema, link));
    }
}

Case *checker_local_case(const BundleChecker *checker, const Case *original) {
    Case *test_case = record_copy(&case_schema, original);
    if (!checker->context.sealed)
        return test_case; /* it was recorded here */
    g_autoptr(GPtrArray) links = reroute(checker, test_case->toolchains);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    FOR_EACH (const Link, link, links) {
        Input input = {.path = link->path, .type = INPUT_SYMLINK, .target = link->target};
        g_ptr_array_add(inputs, record_copy(&input_schema, &input));
    }
    case_add_inputs(test_case, inputs);
    return test_case;
}

bool toolchains_have(const BundleChecker *checker, const char *path) {
    return path_is_system(path) ? g_file_test(path, G_FILE_TEST_EXISTS)
                                : link_of(checker, path) != NULL;
}
