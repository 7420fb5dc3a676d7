/* A bundle names folders that it wants to read, and nobody vouches for it. It gets those that look
 * like toolchains, and one in the developer's home folder is looked for in this user's. */
#include "share/check/lab_parts.h"

#include "base/paths.h"
#include "base/str.h"
#include "project/workspace.h"
#include "util/files.h"

static bool looks_like_toolchain(const char *folder) {
    static const char *const marks[] = {"bin", "lib", "toolchains", "versions", "registry"};
    const char *name = path_name(folder);
    bool is_marked = word_list_has("site-packages dist-packages node_modules gems .gem .gradle "
                                   "repository mise uv gem ",
                                   name, strlen(name));
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        g_autofree char *mark = g_build_filename(folder, marks[i], NULL);
        is_marked |= g_file_test(mark, G_FILE_TEST_IS_DIR);
    }
    return is_marked && g_file_test(folder, G_FILE_TEST_IS_DIR) && !workspace_is_wide(folder) &&
           !path_is_system(folder) && strcmp(name, ".local") != 0;
}

static const Link *detour_of(const Lab *lab, const char *toolchain) {
    FOR_EACH (const Link, detour, lab->detours)
        if (strcmp(detour->path, toolchain) == 0)
            return detour;
    return NULL;
}

static void look_for(Lab *lab, const GPtrArray *toolchains, Lending lending) {
    const char *their_home = lab->bundle->manifest->home;
    g_autofree char *home = path_resolve(g_get_home_dir());
    FOR_EACH (char, toolchain, toolchains) {
        const char *rest = their_home ? path_below(toolchain, their_home) : NULL;
        g_autofree char *named = g_build_filename(rest ? home : toolchain, rest, NULL);
        g_autofree char *local = path_resolve(named);
        if (!detour_of(lab, toolchain) && looks_like_toolchain(local) &&
            (lending == LEND_ALL || !(rest || path_below(local, home))))
            g_ptr_array_add(lab->detours, record_copy(&link_schema, &(Link){toolchain, local}));
    }
}

/* Makes the toolchains those of this machine, and returns the Links that lead to them. */
static GPtrArray *reroute(const Lab *lab, GPtrArray *toolchains) {
    GPtrArray *links = g_ptr_array_new();
    for (guint i = toolchains->len; i-- > 0;) {
        const Link *detour = detour_of(lab, toolchains->pdata[i]);
        if (!detour) {
            g_ptr_array_remove_index(toolchains, i);
        } else if (strcmp(detour->path, detour->target) != 0) {
            string_replace((char **)&toolchains->pdata[i], g_strdup(detour->target));
            g_ptr_array_add(links, (Link *)detour);
        }
    }
    return links;
}

void toolchains_find(Lab *lab, Lending lending) {
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(lab->bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, bundle_cases)
        look_for(lab, bundle_case->test_case->toolchains, lending);
    FOR_EACH (Recipe, recipe, lab->recipes) {
        look_for(lab, recipe->toolchains, lending);
        g_autoptr(GPtrArray) links = reroute(lab, recipe->toolchains);
        FOR_EACH (const Link, link, links)
            g_ptr_array_add(recipe->links, record_copy(&link_schema, link));
    }
}

void toolchains_lend(const Lab *lab, Case *run) {
    g_autoptr(GPtrArray) links = reroute(lab, run->toolchains);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    FOR_EACH (const Link, link, links) {
        Input *input = input_new();
        input->path = g_strdup(link->path);
        input->type = INPUT_SYMLINK;
        input->target = g_strdup(link->target);
        g_ptr_array_add(inputs, input);
    }
    case_add_inputs(run, inputs);
}

bool toolchains_have(const Lab *lab, const char *path) {
    return path_is_system(path) ? g_file_test(path, G_FILE_TEST_EXISTS)
                                : detour_of(lab, path) != NULL;
}
