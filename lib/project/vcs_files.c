/* Which files of a working tree git tracks, and which it ignores.
 *
 * git answers for one repository at a time. It gives up at a path in a submodule or behind a
 * symlink, and then says nothing about the other paths either. So each repository is asked in its
 * own folder, and only about paths that it can answer for. */
#include "project/vcs_parts.h"

enum {
    MAX_SUBMODULE_DEPTH = 16,
    NOTHING_IGNORED = 1, /* an exit status of git check-ignore */
};

typedef struct {
    const char *folder;
    const char *prefix; /* the folder relative to the root, with a final slash; or "" */
    int depth;
    VcsVisit visit;
    void *context;
    GHashTable *submodules; /* the set of their paths, relative to `folder` */
} IndexWalk;

static bool is_checkout(const char *folder) {
    g_autofree char *git_folder = vcs_git_folder_in(folder);
    return git_folder && !g_file_test(folder, G_FILE_TEST_IS_SYMLINK);
}

static void walk_index(IndexWalk *walk);

static void visit_index_entry(void *context, const char *name) {
    const IndexWalk *walk = context;
    /* git prints this in a submodule whose git folder is damaged, where the outer repository
     * answers. */
    if (strcmp(name, "./") == 0)
        return;
    g_autofree char *path = g_strconcat(walk->prefix, name, NULL);
    if (!g_hash_table_contains(walk->submodules, name)) {
        walk->visit(walk->context, path);
        return;
    }
    g_autofree char *folder = g_build_filename(walk->folder, name, NULL);
    g_autofree char *prefix = g_strconcat(path, "/", NULL);
    if (walk->depth < MAX_SUBMODULE_DEPTH && is_checkout(folder))
        walk_index(&(IndexWalk){folder, prefix, walk->depth + 1, walk->visit, walk->context, NULL});
    else if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        walk->visit(walk->context, path);
}

/* An entry is a key, a newline, and the path. */
static void add_submodule(void *paths, const char *entry) {
    const char *newline = strchr(entry, '\n');
    if (newline)
        set_add(paths, newline + 1);
}

/* Submodules are walked one by one. --recurse-submodules would leave out one that is not "active",
 * and fail altogether for one that is damaged. They are found by .gitmodules, because --stage takes
 * twice as long. */
static void walk_index(IndexWalk *walk) {
    g_autoptr(GHashTable) submodules = table_new(NULL);
    g_autofree char *list = g_build_filename(walk->folder, ".gitmodules", NULL);
    const char *query[] = {
        "config", "-z", "--file", list, "--get-regexp", "^submodule[.].*[.]path$", NULL};
    g_autoptr(GBytes) listed =
        g_file_test(list, G_FILE_TEST_IS_REGULAR) ? vcs_ask(walk->folder, query, NULL) : NULL;
    vcs_each_entry(listed, add_submodule, submodules);
    g_autoptr(GBytes) output =
        vcs_ask(walk->folder, (const char *[]){"ls-files", "-z", NULL}, NULL);
    walk->submodules = submodules;
    vcs_each_entry(output, visit_index_entry, walk);
    walk->submodules = NULL;
}

void vcs_each_tracked_file(const char *root, VcsVisit visit, void *context) {
    walk_index(&(IndexWalk){root, "", 0, visit, context, NULL});
}

static void add_name(void *names, const char *name) {
    set_add(names, name);
}

GHashTable *vcs_tracked_files(const char *root) {
    GHashTable *names = table_new(NULL);
    vcs_each_tracked_file(root, add_name, names);
    return names;
}

/* Whether one repository ignores one path. */
typedef struct {
    const char *path; /* as the caller named it */
    bool is_nested;   /* it lies in another repository within this one */
    char name[];      /* relative to the repository's top */
} IgnoreQuery;

/* `queries` has an array of IgnoreQuery for the top folder of each repository. */
static void add_query(GHashTable *queries, const char *top, const char *file, const char *path,
                      bool is_nested) {
    GPtrArray *list = g_hash_table_lookup(queries, top);
    if (!list)
        g_hash_table_insert(queries, g_strdup(top), list = g_ptr_array_new_with_free_func(g_free));
    const char *name = path_below(file, top);
    IgnoreQuery *query = g_malloc(sizeof *query + strlen(name) + 1);
    *query = (IgnoreQuery){path, is_nested};
    memcpy(query->name, name, strlen(name) + 1);
    g_ptr_array_add(list, query);
}

/* Adds a query for each repository from that of `start` down to `file`, which lies below `start`.
 * If there is a symlink on the way, the queries are about that symlink. */
static void add_queries(GHashTable *queries, const char *start, const char *file,
                        const char *path) {
    g_autoptr(GPtrArray) tops = strings_new();
    char *outermost = vcs_find_checkout(start);
    if (outermost)
        g_ptr_array_add(tops, outermost);
    g_autofree char *reached = g_strdup(start);
    g_auto(GStrv) parts = g_strsplit(path_below(file, start), "/", -1);
    for (char **part = parts; *part; part++) {
        string_replace(&reached, g_build_filename(reached, *part, NULL));
        if (g_file_test(reached, G_FILE_TEST_IS_SYMLINK))
            break;
        if (part[1] && is_checkout(reached))
            g_ptr_array_add(tops, g_strdup(reached));
    }
    FOR_EACH (const char, top, tops)
        add_query(queries, top, reached, path, top_index + 1 < tops->len);
}

static void add_ignored_name(void *names, const char *entry) {
    set_add(names, entry + MIN(strlen("./"), strlen(entry)));
}

/* Adds those of `count` names that git ignores to a set. False if git gives no answer. */
static bool check_ignore(const char *top, char *const *names, guint count, bool is_nested,
                         GHashTable *ignored) {
    g_autoptr(GString) input = g_string_new(NULL);
    /* Without "./", a name that starts with a colon would be taken for a pattern. */
    for (guint i = 0; i < count; i++)
        g_string_append_printf(input, "./%s%c", names[i], '\0');
    /* With its index, git refuses a path in a submodule. */
    const char *arguments[] = {"check-ignore", "-z", "--stdin", is_nested ? "--no-index" : NULL,
                               NULL};
    g_autoptr(GBytes) output = vcs_run(top, arguments, input, NOTHING_IGNORED);
    vcs_each_entry(output, add_ignored_name, ignored);
    return output != NULL;
}

/* Adds to a set the names that git ignores. If git fails for the batch, each name is asked alone,
 * and one that still gets no answer counts as ignored, so that it is not stored. */
static void find_ignored_names(const char *top, const GPtrArray *queries, bool is_nested,
                               GHashTable *ignored) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (IgnoreQuery, query, queries)
        if (query->is_nested == is_nested)
            g_ptr_array_add(names, query->name);
    if (names->len == 0 || check_ignore(top, (char **)names->pdata, names->len, is_nested, ignored))
        return;
    bool answers_at_all = check_ignore(top, NULL, 0, is_nested, ignored);
    FOR_EACH (char, name, names)
        if (!answers_at_all || !check_ignore(top, &name, 1, is_nested, ignored))
            set_add(ignored, name);
}

static void answer_queries(const char *top, const GPtrArray *queries, GHashTable *paths) {
    g_autoptr(GHashTable) ignored = table_new(NULL);
    find_ignored_names(top, queries, false, ignored);
    find_ignored_names(top, queries, true, ignored);
    if (g_hash_table_size(ignored) == 0)
        return;
    g_autoptr(GHashTable) tracked = vcs_tracked_files(top);
    FOR_EACH (const IgnoreQuery, query, queries)
        if (g_hash_table_contains(ignored, query->name) &&
            !g_hash_table_contains(tracked, query->name))
            set_add(paths, query->path);
}

GHashTable *vcs_ignored_files(const char *root, const GPtrArray *paths) {
    g_autoptr(GHashTable) queries = table_new((GDestroyNotify)g_ptr_array_unref);
    g_autofree char *real_root = path_resolve(root);
    FOR_EACH (const char, path, paths) {
        g_autofree char *file = g_canonicalize_filename(path, real_root);
        g_autofree char *real = path_resolve(file);
        g_autofree char *real_folder = g_path_get_dirname(real);
        if (path_below(file, real_root))
            add_queries(queries, real_root, file, path);
        if (strcmp(real, file) != 0)
            add_queries(queries, path_below(real, real_root) ? real_root : real_folder, real, path);
    }
    GHashTable *ignored = table_new(NULL);
    FOR_EACH_ENTRY (top, const GPtrArray, list, queries)
        answer_queries(top, list, ignored);
    return ignored;
}
