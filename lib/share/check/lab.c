#include "share/check/lab_parts.h"

#include "monitor/home/home.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>

/* Takes `path`. */
static Crate *crate_of(Bundle *bundle, char *path) {
    if (bundle)
        mkdirat(bundle->folder, HOME_SCRATCH, 0700);
    else
        tree_remove(AT_FDCWD, path);
    g_free(path);
    return bundle;
}

Crate *crate_new(const char *home_path, GError **error) {
    char *path = replay_new_folder(home_path);
    return crate_of(bundle_new(path, error), path);
}

Crate *crate_open(const char *home_path, const char *file, GError **error) {
    g_auto(Fd) fd = open(file, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_set(error, AFID_ERROR_FAILED, errno, "cannot read %s", file);
        return NULL;
    }
    char *path = replay_new_folder(home_path);
    Crate *crate = crate_of(bundle_unpack(fd, path, BUNDLE_MAX_UNPACKED, error), path);
    g_prefix_error(error, "%s: ", file);
    return crate;
}

void crate_free(Crate *crate) {
    tree_remove(AT_FDCWD, crate->path);
    bundle_free(crate);
}

Lab *lab_new(Bundle *bundle, const char *home_path, const Budget *budget, GError **error) {
    Store *store = store_open(bundle->path, STORE_READ, error);
    if (!store)
        return NULL;
    Lab *lab = g_new0(Lab, 1);
    *lab = (Lab){.bundle = bundle,
                 .budget = budget,
                 .storage = {bundle->folder, home_path, store},
                 .recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free),
                 .detours = g_ptr_array_new_with_free_func((GDestroyNotify)link_free)};
    return lab;
}

static bool read_trees(Lab *lab, GError **error) {
    const Manifest *manifest = lab->bundle->manifest;
    const char *const commits[] = {[SIDE_FIXED] = manifest->fixed,
                                   [SIDE_ISOLATED] = manifest->isolated,
                                   [SIDE_BUGGY] = manifest->buggy};
    for (Side side = 0; side < SIDES; side++)
        if ((side != SIDE_ISOLATED || strcmp(commits[side], manifest->fixed) != 0) &&
            !(lab->trees[side] = history_tree(lab->history, commits[side], error)))
            return false;
    return true;
}

Lab *lab_open(Bundle *bundle, const char *home_path, const Budget *budget, Lending lending,
              GError **error) {
    g_autoptr(Lab) lab = lab_new(bundle, home_path, budget, error);
    if (!lab || !(lab->history = bundle_history(bundle, HISTORY_READ, error)) ||
        !read_trees(lab, error))
        return NULL;
    lab->settings = settings_load(NULL);
    lab->site = (Site){.home = bundle->folder,
                       .home_path = home_path,
                       .history = lab->history,
                       .settings = lab->settings,
                       .cancel_fd = budget->over_fd,
                       .sealed = lab->trees[SIDE_FIXED]};
    FOR_EACH (const Procedure, procedure, bundle->cookbook->ways) {
        Recipe *recipe = procedure_to_recipe(procedure, bundle, error);
        if (!recipe)
            return NULL;
        g_ptr_array_add(lab->recipes, recipe);
        lab->way = procedure->command ? WAY_COMMAND : WAY_CALLS;
    }
    toolchains_find(lab, lending);
    return g_steal_pointer(&lab);
}

void lab_free(Lab *lab) {
    for (Side side = 0; side < SIDES; side++) {
        g_clear_pointer(&lab->sides[side], assembly_free);
        g_clear_pointer(&lab->trees[side], g_hash_table_unref);
    }
    g_ptr_array_unref(lab->recipes);
    g_ptr_array_unref(lab->detours);
    g_clear_pointer(&lab->history, history_close);
    g_clear_pointer(&lab->settings, settings_free);
    store_close(lab->storage.store);
    g_free(lab->cache);
    g_free(lab);
}
