/* Finds what the builds of a draft were seen to use: sources, folders, and files of the live
 * project that are in no revision. The recipes are trimmed to that. */
#include "share/export/export_parts.h"

#include "store/blobs.h"

static void need_source(const Draft *draft, const char *path) {
    const char *relative = path_below(path, draft_root(draft));
    for (Side side = 0; relative && side < SIDES; side++)
        if (draft->checker->trees[side] &&
            g_hash_table_contains(draft->checker->trees[side], relative))
            set_add(draft->sources, relative);
}

static void find_sources(const Draft *draft, GHashTable *built) {
    FOR_EACH_ENTRY (path, void, need, built)
        if (GPOINTER_TO_INT(need) > NEED_NOTHING)
            need_source(draft, path);
    FOR_EACH_ENTRY (path, void, value, draft->scripts)
        need_source(draft, path);
    FOR_EACH (const Recipe, recipe, draft->checker->recipes)
        set_add_all(draft->sources, recipe->sources);
}

/* make checks the times of many files that nothing reads. Those leave as empty files. */
static void find_unread_sources(const Draft *draft, GHashTable *built) {
    FOR_EACH_ENTRY (relative, void, value, draft->sources) {
        g_autofree char *path = g_build_filename(draft_root(draft), relative, NULL);
        bool is_read = observation_need(built, path) == NEED_CONTENT ||
                       g_hash_table_contains(draft->scripts, path);
        FOR_EACH (const Recipe, recipe, draft->checker->recipes)
            is_read |= recipe_has_source(recipe, relative);
        if (is_read && !draft_withholds(draft, path))
            continue;
        g_debug("export empties the source %s: %s", relative,
                is_read ? "it is secret or excluded" : "no build or run has read it");
        set_add(draft->unread, relative);
    }
}

/* The folders of the sources that the builds used. The recipe has to list them, because the files
 * in them may all stay behind. */
static GHashTable *find_folders(const Draft *draft, GHashTable *built) {
    GHashTable *folders = table_new(NULL);
    FOR_EACH_ENTRY (relative, void, file, draft->checker->trees[SIDE_BUGGY]) {
        g_autofree char *path = g_build_filename(draft_root(draft), relative, NULL);
        for (char *slash; (slash = strrchr(path, '/')) && slash > path;) {
            *slash = '\0';
            if (path_below(path, draft_root(draft)) && g_hash_table_contains(built, path))
                set_add(folders, path);
        }
    }
    return folders;
}

/* Adds to the recipes a file, symlink or folder of the live project that a build used and that no
 * revision has. */
static void add_leftover(const Draft *draft, const char *path, Need need, GHashTable *folders,
                         GError **error) {
    Stamp stamp = stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW);
    g_autofree char *target = g_file_read_link(path, NULL);
    g_autoptr(GBytes) bytes = !S_ISREG(stamp.mode) ? NULL
                              : need == NEED_CONTENT && !draft_withholds(draft, path)
                                  ? file_read_steady(AT_FDCWD, path, &stamp)
                                  : g_bytes_new("", 0);
    g_autofree char *content = bytes ? blobs_put(draft->bundle->folder, bytes, error) : NULL;
    if (S_ISDIR(stamp.mode))
        set_add(folders, path);
    FOR_EACH (Recipe, recipe, draft->bundle->recipes->items)
        if (content)
            g_ptr_array_add(
                recipe->prebuilt,
                record_copy(&leaf_schema, &(Leaf){(char *)path, content, stamp.mode & S_IXUSR}));
        else if (target)
            g_ptr_array_add(recipe->links,
                            record_copy(&link_schema, &(Link){(char *)path, target}));
}

static void trim_links(GPtrArray *links, GHashTable *built) {
    g_autoptr(GHashTable) seen = table_new(NULL);
    for (guint i = links->len; i-- > 0;) {
        const Link *link = links->pdata[i];
        if (!g_hash_table_contains(built, link->path) || !set_add(seen, link->path))
            g_ptr_array_remove_index(links, i);
    }
}

bool build_needs_find(Draft *draft, GError **error) {
    g_autoptr(GHashTable) built = table_new(NULL);
    g_autoptr(GHashTable) leftovers = table_new(NULL);
    for (Side side = 0; side < SIDES; side++) {
        const Runner *runner = draft->checker->sides[side];
        const Builder *builder = runner ? runner_builder(runner) : NULL;
        if (builder) {
            observation_merge_paths(built, builder->touched);
            observation_merge_paths(leftovers, builder->leftovers);
        }
    }
    observation_merge_paths(draft->touched, built);
    find_sources(draft, built);
    find_unread_sources(draft, built);
    g_autoptr(GHashTable) folders = find_folders(draft, built);
    g_autoptr(GPtrArray) paths = table_sorted_keys(leftovers);
    FOR_EACH (const char, path, paths)
        if (observation_need(built, path) > NEED_NOTHING)
            add_leftover(draft, path, observation_need(built, path), folders, error);
    g_autoptr(GPtrArray) sorted = table_sorted_keys(folders);
    FOR_EACH (Recipe, recipe, draft->bundle->recipes->items) {
        trim_links(recipe->links, built);
        strings_add_all(recipe->folders, sorted);
        for (guint i = recipe->toolchains->len; i-- > 0;)
            if (!g_hash_table_contains(built, recipe->toolchains->pdata[i]))
                g_ptr_array_remove_index(recipe->toolchains, i);
    }
    build_variables_trim(draft);
    return !*error;
}
