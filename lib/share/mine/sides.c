/* Makes the two trees that are built for a commit. They go into a repository of afid's own, so the
 * developer's gets no new object. */
#include "share/mine/mine_parts.h"

#include "lang/build_scripts.h"
#include "lang/lang.h"
#include "lang/test_parts.h"

static GBytes *run_git(const SideRepository *repository, const char *const *arguments,
                       const GString *input, GError **error) {
    g_auto(GStrv) variables = git_variables_for(repository->path);
    g_autoptr(GString) alternates = g_string_new(NULL);
    for (guint i = 1; i < repository->object_folders->len; i++) {
        g_autofree char *escaped = g_strescape(repository->object_folders->pdata[i], NULL);
        g_string_append_printf(alternates, "%s\"%s\"", i > 1 ? ":" : "", escaped);
    }
    variables =
        g_environ_setenv(variables, "GIT_ALTERNATE_OBJECT_DIRECTORIES", alternates->str, TRUE);
    GBytes *output = *error ? NULL : git_run(NULL, variables, arguments, input, 0);
    return output ? output : FAIL_WITH(NULL, error, "git fails in %s", repository->path);
}

static char *ask_id(const SideRepository *repository, const char *const *arguments,
                    const GString *input, GError **error) {
    g_autoptr(GBytes) output = run_git(repository, arguments, input, error);
    return output ? g_strchomp(bytes_as_string(output)) : NULL;
}

SideRepository *side_repository_new(const Settings *settings, const char *path, GError **error) {
    g_autoptr(SideRepository) repository = g_new(SideRepository, 1);
    *repository = (SideRepository){settings, g_strdup(path), strings_new()};
    g_ptr_array_add(repository->object_folders, g_build_filename(path, "objects", NULL));
    g_autofree char *format = vcs_object_format(settings->root);
    g_autofree char *option = g_strconcat("--object-format=", format, NULL);
    g_autoptr(GBytes) output =
        run_git(repository, (const char *[]){"init", "-q", "--bare", "--template=", option, NULL},
                NULL, error);
    vcs_add_object_folders(settings->root, repository->object_folders);
    return output ? g_steal_pointer(&repository) : NULL;
}

void side_repository_free(SideRepository *repository) {
    g_free(repository->path);
    g_ptr_array_unref(repository->object_folders);
    g_free(repository);
}

/* One commit. Each table is as from vcs_commit_files. */
typedef struct {
    const SideRepository *repository;
    GHashTable *parent;
    GHashTable *fixed;
    GPtrArray *changed; /* the paths at which those differ */
    GHashTable *buggy;  /* by path: "MODE ID", as git update-index reads it */
    GError **error;
} Sides;

static GBytes *read_file(const Sides *sides, GHashTable *files, const char *path) {
    const VcsFile *file = g_hash_table_lookup(files, path);
    return file ? run_git(sides->repository, (const char *[]){"cat-file", "blob", file->id, NULL},
                          NULL, sides->error)
                : NULL;
}

static char *read_text(const Sides *sides, GHashTable *files, const char *path) {
    g_autoptr(GBytes) bytes = read_file(sides, files, path);
    return bytes && g_bytes_get_size(bytes) > 0
               ? text_from_output(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
               : g_strdup("");
}

static void set_entry(GHashTable *entries, const char *path, unsigned mode, const char *id) {
    g_hash_table_replace(entries, g_strdup(path), g_strdup_printf("%o %s", mode, id));
}

static GHashTable *entries_of(GHashTable *files) {
    GHashTable *entries = table_new(g_free);
    FOR_EACH_ENTRY (path, const VcsFile, file, files)
        set_entry(entries, path, file->mode, file->id);
    return entries;
}

static void take_from_commit(const Sides *sides, const char *path) {
    const VcsFile *file = g_hash_table_lookup(sides->fixed, path);
    if (file)
        set_entry(sides->buggy, path, file->mode, file->id);
    else
        g_hash_table_remove(sides->buggy, path);
}

/* For a source that has tests among its code. Returns which of them the commit has changed. */
static TestEdit take_test_parts(const Sides *sides, const char *path) {
    g_autoptr(GBytes) before = read_file(sides, sides->parent, path);
    g_autoptr(GBytes) after = read_file(sides, sides->fixed, path);
    TestEdit edit = test_parts_compare(path, before, after);
    g_autoptr(GBytes) mixed =
        edit.tests && before && after ? test_parts_mix(path, before, after) : NULL;
    if (!mixed)
        return edit;
    g_autoptr(GString) input =
        g_string_new_len(g_bytes_get_data(mixed, NULL), (gssize)g_bytes_get_size(mixed));
    g_autofree char *id =
        ask_id(sides->repository, (const char *[]){"hash-object", "-w", "--stdin", NULL}, input,
               sides->error);
    if (id)
        set_entry(sides->buggy, path,
                  ((const VcsFile *)g_hash_table_lookup(sides->fixed, path))->mode, id);
    return edit;
}

static char *stem_of(const char *path) {
    const char *name = path_name(path);
    return g_strndup(name, strcspn(name, "."));
}

/* Whether the build script's edit adds or removes the name of a test that the commit does. */
static bool registers_test(const Sides *sides, const char *script) {
    g_autofree char *before = read_text(sides, sides->parent, script);
    g_autofree char *after = read_text(sides, sides->fixed, script);
    FOR_EACH (const char, path, sides->changed) {
        g_autofree char *stem = stem_of(path);
        if (commits_is_test_file(sides->repository->settings, path) &&
            !strstr(before, stem) != !strstr(after, stem))
            return true;
    }
    return false;
}

static void add_words(GHashTable *words, const char *text) {
    static GRegex *word;
    g_autoptr(GMatchInfo) match = report_search(&word, "", "[^\\W\\d]\\w*", text);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL))
        g_hash_table_add(words, report_group(match, 0));
}

static void add_new_names(const Sides *sides, const char *path, GPtrArray *names) {
    g_autofree char *before = read_text(sides, sides->parent, path);
    g_autofree char *after = read_text(sides, sides->fixed, path);
    g_autoptr(GHashTable) old = table_new(NULL);
    g_autoptr(GHashTable) new = table_new(NULL);
    add_words(old, before);
    add_words(new, after);
    g_autofree char *valid = g_utf8_make_valid(path, -1);
    if (!g_hash_table_contains(sides->parent, path))
        add_words(new, valid);
    FOR_EACH_ENTRY (word, void, value, new)
        if (!g_hash_table_contains(old, word))
            g_ptr_array_add(names, g_strdup(word));
}

/* Gives the buggy side the commit's tests. Returns what the commit has changed. */
static TestEdit take_tests(const Sides *sides, WorkOrder *order) {
    TestEdit all = {0};
    FOR_EACH (const char, path, sides->changed) {
        TestEdit edit = {.code = true};
        if (commits_is_test_file(sides->repository->settings, path) ||
            (build_script_is_named(path) && registers_test(sides, path))) {
            take_from_commit(sides, path);
            edit = (TestEdit){.tests = true};
        } else if (test_parts_are_marked(path)) {
            edit = take_test_parts(sides, path);
        }
        if (edit.code && language_of_file(path)) {
            add_new_names(sides, path, order->new_names);
            order->is_compiled |= !path_is_script(path);
        }
        all = (TestEdit){all.tests || edit.tests, all.code || edit.code};
    }
    return all;
}

/* `absent` has the objects that a partial clone lacks. `parent` may be NULL. */
static char *commit_entries(const Sides *sides, GHashTable *entries, GHashTable *absent,
                            const char *parent) {
    g_autoptr(GString) list = g_string_new(NULL);
    FOR_EACH_ENTRY (path, const char, entry, entries)
        if (!g_hash_table_contains(absent, strchr(entry, ' ') + 1))
            g_string_append_printf(list, "%s\t%s%c", entry, path, '\0');
    g_autofree char *index = g_build_filename(sides->repository->path, "index", NULL);
    unlink(index);
    g_free(ask_id(sides->repository, (const char *[]){"update-index", "-z", "--index-info", NULL},
                  list, sides->error));
    g_autofree char *tree =
        ask_id(sides->repository, (const char *[]){"write-tree", NULL}, NULL, sides->error);
    g_autoptr(GString) commit = g_string_new(NULL);
    g_string_printf(commit, "tree %s\n", tree ? tree : "");
    if (parent)
        g_string_append_printf(commit, "parent %s\n", parent);
    g_string_append(commit, "author afid <afid> 0 +0000\ncommitter afid <afid> 0 +0000\n\n");
    return ask_id(sides->repository,
                  (const char *[]){"hash-object", "-w", "-t", "commit", "--stdin", NULL}, commit,
                  sides->error);
}

static void add_changed_paths(GHashTable *one, GHashTable *other, GHashTable *paths) {
    FOR_EACH_ENTRY (path, const VcsFile, file, one) {
        const VcsFile *same = g_hash_table_lookup(other, path);
        if (!same || same->mode != file->mode || strcmp(same->id, file->id) != 0)
            set_add(paths, path);
    }
}

static const char *find_absent_file(const Sides *sides, GHashTable *absent) {
    FOR_EACH (const char, path, sides->changed) {
        const VcsFile *files[] = {g_hash_table_lookup(sides->parent, path),
                                  g_hash_table_lookup(sides->fixed, path)};
        for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
            if (files[i] && g_hash_table_contains(absent, files[i]->id))
                return path;
    }
    return g_hash_table_size(sides->fixed) == 0 ? "its files" : NULL;
}

GBytes *sides_make(const SideRepository *repository, MineResult *result, WorkOrder *order,
                   GError **error) {
    const char *root = repository->settings->root;
    g_autoptr(GPtrArray) parents = vcs_parents(root, result->commit);
    const char *parent_id = parents->len > 0 ? parents->pdata[0] : NULL;
    g_autoptr(GHashTable) parent = vcs_commit_files(root, parent_id);
    g_autoptr(GHashTable) fixed = vcs_commit_files(root, result->commit);
    g_autoptr(GHashTable) absent = vcs_absent_objects(root, result->commit);
    g_autoptr(GHashTable) absent_before = vcs_absent_objects(root, parent_id);
    set_add_keys(absent, absent_before);
    g_autoptr(GHashTable) paths = table_new(NULL);
    add_changed_paths(parent, fixed, paths);
    add_changed_paths(fixed, parent, paths);
    g_autoptr(GPtrArray) changed = table_sorted_keys(paths);
    g_autoptr(GHashTable) buggy = entries_of(parent);
    Sides sides = {repository, parent, fixed, changed, buggy, error};
    const char *lacking = find_absent_file(&sides, absent);
    if (lacking) {
        result->outcome = MINE_MISSING_OBJECTS;
        result->detail = g_strconcat("this clone lacks ", lacking, NULL);
        return NULL;
    }
    TestEdit edit = take_tests(&sides, order);
    if (!edit.tests || !edit.code) {
        result->outcome = edit.tests ? MINE_NO_CODE : MINE_NO_TESTS;
        return NULL;
    }
    g_autoptr(GHashTable) base_entries = entries_of(parent);
    g_autoptr(GHashTable) fixed_entries = entries_of(fixed);
    g_autofree char *base = commit_entries(&sides, base_entries, absent, NULL);
    order->buggy = commit_entries(&sides, buggy, absent, NULL);
    order->fixed = commit_entries(&sides, fixed_entries, absent, order->buggy);
    return run_git(repository,
                   (const char *[]){"diff-tree", "-p", "--binary", base, order->buggy, NULL}, NULL,
                   error);
}
