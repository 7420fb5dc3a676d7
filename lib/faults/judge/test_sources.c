/* Finds the test code among a case's sources: by their paths, by the files in which the suite's
 * report has its tests, and failing those, by how the program was built and started. */
#include "faults/judge/test_code.h"

#include "lang/lang.h"

typedef struct {
    const Trial *trial;
    const Case *test_case;
    Provenance *sides[2];
    GHashTable *sources; /* the set of those of either side */
    TestCode *tests;
    GError **error;
} Search;

static bool is_named_like_test(const char *path) {
    static GRegex *name;
    g_autofree char *valid = g_utf8_make_valid(path_name(path), -1);
    return g_regex_match(
        text_pattern(
            &name,
            "(?:^|[^a-z]|run|self|unit)(?:test|check|spec)s?(?![a-z])|Tests?(?![a-z])|^test"),
        valid, 0, NULL);
}

/* Whether `holds` is true of the source on either side. */
static bool any_version(const Search *search, const char *path,
                        bool (*holds)(const char *path, GBytes *source)) {
    for (size_t i = 0; i < G_N_ELEMENTS(search->sides); i++) {
        const char *blob = g_hash_table_lookup(search->sides[i]->sources, path);
        g_autoptr(GBytes) bytes =
            blob && *blob ? history_blob(search->tests->history, blob, search->error) : NULL;
        if (bytes && holds(path, bytes))
            return true;
    }
    return false;
}

/* A program that has no other source holds the code under test itself. */
static bool is_only_source(const Search *search, const char *path) {
    FOR_EACH_ENTRY (other, void, value, search->sources)
        if (strcmp(other, path) != 0 && !framework_is_config(search->test_case, other))
            return false;
    return true;
}

/* For a source that is known to define tests. Unless its name says that it has nothing else, only
 * the definitions count. */
static void add_defining_source(const Search *search, const char *path) {
    if (g_hash_table_contains(search->tests->whole, path) ||
        g_hash_table_contains(search->tests->partial, path))
        return;
    bool is_named = is_named_like_test(path);
    /* A linter's plug-in reports each module as a test. */
    bool is_module = path_is_script(path) && !case_names_file(search->test_case, path);
    if (is_only_source(search, path) ||
        (!is_named && (is_module || any_version(search, path, test_parts_exist))))
        set_add(search->tests->partial, path);
    else
        set_add(search->tests->whole, path);
}

/* A report spells a file in full, or from some folder of the project. */
static bool is_reported(const char *root, GHashTable *files, const char *path) {
    g_autofree char *absolute = g_build_filename(root, path, NULL);
    if (g_hash_table_contains(files, absolute))
        return true;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (g_hash_table_contains(files, slash + 1))
            return true;
    return false;
}

static void add_reported_files(const Search *search, int64_t build, GHashTable *files) {
    const CaseRow *row = search->trial->row;
    g_autoptr(TestNames) names =
        store_test_names(search->trial->storage->store,
                         row->status == CASE_SUITE ? row->id : row->suite, build, search->error);
    for (guint i = 0; names && i < names->files->len; i++) {
        const char *file = names->files->pdata[i];
        while (str_after(file, "./") || str_after(file, "../"))
            file = strchr(file, '/') + 1;
        bool is_exact = *file == '/' || g_hash_table_contains(search->sources, file);
        g_hash_table_add(files, is_exact
                                    ? g_canonicalize_filename(file, search->trial->project->root)
                                    : g_strdup(file));
    }
}

static bool has_test_path(const Search *search) {
    FOR_EACH_ENTRY (path, void, value, search->sources)
        if (!path_is_header(path) && settings_is_test_path(search->trial->settings, path))
            return true;
    return false;
}

/* That a test runner started the program is not enough: it starts the product too. But the product
 * gets its input from the test, while a test has its own built in. */
static bool is_test_program(const Search *search) {
    const Case *test_case = search->test_case;
    const Code *main = test_case->code->pdata[0];
    bool is_named = is_named_like_test(main->path);
    /* The first script that an installed runner loads may be any module. */
    bool takes_nothing = test_case->argv->len <= (main->kind == CODE_BINARY ? 1 : 2) &&
                         test_case->stdin_size == 0 &&
                         (main->kind != CODE_SCRIPT || case_names_file(test_case, main->path));
    return ((test_case->framework || test_case->by_test_runner) && (is_named || takes_nothing)) ||
           (main->kind == CODE_SCRIPT && is_named) ||
           (main->kind == CODE_BINARY && has_test_path(search));
}

/* Returns whether the report has named any source. */
static bool add_known_sources(const Search *search, GHashTable *reported) {
    const Case *test_case = search->test_case;
    const Code *main = test_case->code->pdata[0];
    bool has_test_files =
        test_case->framework ||
        (test_case->by_test_runner && (main->kind != CODE_BINARY || is_test_program(search)));
    bool names_any = false;
    FOR_EACH_ENTRY (path, void, value, search->sources) {
        if ((has_test_files && framework_is_test_file(test_case->framework, path)) ||
            (framework_is_config(test_case, path) && !test_parts_are_marked(path)) ||
            settings_is_test_path(search->trial->settings, path))
            set_add(search->tests->whole, path);
        else if (test_parts_are_marked(path))
            set_add(search->tests->partial, path);
        if (is_reported(search->trial->project->root, reported, path)) {
            add_defining_source(search, path);
            names_any = true;
        }
    }
    return names_any;
}

/* The sources of the libraries that the program links, and of the project's other programs. */
static GHashTable *shared_sources(const Trial *trial, const Code *main, GError **error) {
    Store *store = trial->storage->store;
    GHashTable *shared = table_new(NULL);
    g_autoptr(GPtrArray) edges = store_edges(store, main->artifact, error);
    FOR_EACH (const Edge, edge, edges)
        if (edge->input && LANGUAGE_WITH_EXTENSION(archive_extensions, edge->path))
            stored_sources_add(store, edge->input, shared, error);
    g_autoptr(GPtrArray) others = store_code_as_of(store, trial->project->id, G_MAXINT64, error);
    FOR_EACH (const Artifact, other, others)
        if (other->kind == CODE_BINARY && other->call && !is_named_like_test(other->place) &&
            strcmp(path_name(other->place), path_name(main->place)) != 0)
            stored_sources_add(store, other->id, shared, error);
    return shared;
}

/* The `func main` of a package is not run by its tests. */
static bool starts_tests(const char *path, GBytes *source) {
    static GRegex *start;
    g_autofree char *text =
        text_from_output(g_bytes_get_data(source, NULL), g_bytes_get_size(source));
    return g_regex_match(text_pattern(&start, "(?<!func )\\bmain\\s*\\("), text, 0, NULL) ||
           test_parts_exist(path, source);
}

/* Adds the sources that only the test program has. If it shares none with a library or another
 * program, or if it reports each test, only those with main() or with definitions of tests count.
 */
static void add_own_sources(const Search *search) {
    const Trial *trial = search->trial;
    const Code *main =
        g_hash_table_lookup(trial->code, ((Code *)search->test_case->code->pdata[0])->path);
    if (!main || !main->place)
        return;
    g_autoptr(GHashTable) own = table_new(NULL);
    stored_sources_add(trial->storage->store, main->artifact, own, search->error);
    g_autoptr(GHashTable) shared =
        main->kind == CODE_BINARY ? shared_sources(trial, main, search->error) : table_new(NULL);
    bool shares = false;
    FOR_EACH_ENTRY (path, void, value, search->sources)
        shares |= !search->test_case->framework && g_hash_table_contains(shared, path) &&
                  !path_is_header(path);
    FOR_EACH_ENTRY (path, void, value, search->sources) {
        if (!g_hash_table_contains(own, path) || g_hash_table_contains(shared, path) ||
            test_parts_are_marked(path))
            continue;
        if (shares)
            set_add(search->tests->whole, path);
        else if (main->kind != CODE_BINARY ||
                 (!path_is_header(path) && any_version(search, path, starts_tests)))
            add_defining_source(search, path);
    }
}

static void sort_out_helpers(const Search *search, GHashTable *files) {
    g_autoptr(GHashTable) blobs = table_new(NULL);
    g_autoptr(GHashTable) reported = table_new(NULL);
    FOR_EACH_ENTRY (path, void, value, search->sources) {
        g_hash_table_insert(blobs, g_strdup(path),
                            g_hash_table_lookup(search->sides[0]->sources, path)
                                ?: g_hash_table_lookup(search->sides[1]->sources, path));
        if (is_reported(search->trial->project->root, files, path))
            set_add(reported, path);
    }
    CaseRow *row = search->trial->row;
    int64_t suite = row->status == CASE_SUITE ? row->id : row->suite;
    g_autoptr(GPtrArray) members =
        suite ? store_suite_members(search->trial->storage->store, suite, search->error) : NULL;
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    g_ptr_array_add(failed, row);
    if (members)
        g_ptr_array_extend(failed, members, NULL, NULL);
    test_helpers_sort_out(&(TestSources){search->test_case, search->trial->settings, blobs,
                                         reported, failed, search->tests, search->error});
}

TestCode *test_sources_find(const Trial *trial, History *history, const Verdict *before,
                            const Verdict *now, GError **error) {
    g_autoptr(Provenance) earlier = provenance_new(trial->storage->store, before->code, error);
    g_autoptr(Provenance) later = provenance_new(trial->storage->store, now->code, error);
    g_autoptr(GHashTable) sources = table_new(NULL);
    set_add_keys(sources, earlier->sources);
    set_add_keys(sources, later->sources);
    Search search = {trial,   trial->row->body,       {earlier, later},
                     sources, test_code_new(history), error};
    g_autoptr(GHashTable) reported = table_new(NULL);
    add_reported_files(&search, before->build, reported);
    add_reported_files(&search, now->build, reported);
    if (!add_known_sources(&search, reported) && is_test_program(&search))
        add_own_sources(&search);
    if (case_is_test_run(search.test_case))
        sort_out_helpers(&search, reported);
    return search.tests;
}
