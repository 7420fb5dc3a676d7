/* Guesses which sources of a case's code are tests, so that an edit to them alone is not taken for
 * a fix. That a test runner started the program is not enough: it starts the product too. */
#include "faults/judge/trial.h"

#include "lang/lang.h"

static bool is_named_like_test(const char *path) {
    static GRegex *name;
    g_autofree char *valid = g_utf8_make_valid(path_name(path), -1);
    return g_regex_match(
        text_pattern(
            &name,
            "(?:^|[^a-z]|run|self|unit)(?:test|check|spec)s?(?![a-z])|Tests?(?![a-z])|^test"),
        valid, 0, NULL);
}

static bool has_test_path(const Settings *settings, const Provenance *provenance) {
    FOR_EACH_ENTRY (path, void, blob, provenance->sources)
        if (!path_is_header(path) && settings_is_test_path(settings, path))
            return true;
    return false;
}

/* Under a test runner, a program without arguments or stdin is a test: the product gets its input
 * from the test, while a test has its own built in. */
static bool is_test_program(const Trial *trial, const Provenance *provenance) {
    const Case *test_case = trial->row->body;
    const Code *main = test_case->code->pdata[0];
    bool is_named = is_named_like_test(main->path);
    bool takes_nothing =
        test_case->argv->len <= (main->kind == CODE_BINARY ? 1 : 2) && test_case->stdin_size == 0;
    return (test_case->by_test_runner && (is_named || takes_nothing)) ||
           (main->kind == CODE_SCRIPT && is_named) ||
           (main->kind == CODE_BINARY && has_test_path(trial->settings, provenance));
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

static bool defines_main(History *history, const char *blob, GError **error) {
    static GRegex *start;
    g_autoptr(GBytes) bytes = *blob ? history_blob(history, blob, error) : NULL;
    g_autofree char *text =
        bytes ? text_from_output(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
    return text && (g_regex_match(text_pattern(&start, "\\bmain\\s*\\("), text, 0, NULL) ||
                    framework_defines_tests(text));
}

/* Adds the sources that only the test program has. If it shares none with a library or another
 * program, only the source with its main() counts as a test. */
static void add_own_sources(const Trial *trial, History *history, const Provenance *provenance,
                            GHashTable *tests, GError **unreadable, GError **error) {
    const Code *main =
        g_hash_table_lookup(trial->code, ((Code *)trial->row->body->code->pdata[0])->path);
    if (!main || !main->place)
        return;
    g_autoptr(GHashTable) own = table_new(NULL);
    stored_sources_add(trial->storage->store, main->artifact, own, error);
    g_autoptr(GHashTable) shared =
        main->kind == CODE_BINARY ? shared_sources(trial, main, error) : table_new(NULL);
    bool shares = false;
    FOR_EACH_ENTRY (path, void, blob, provenance->sources)
        shares |= g_hash_table_contains(shared, path) && !path_is_header(path);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    FOR_EACH_ENTRY (path, const char, blob, provenance->sources)
        if (g_hash_table_contains(own, path) &&
            (shares ? !g_hash_table_contains(shared, path)
                    : main->kind != CODE_BINARY ||
                          (!path_is_header(path) && defines_main(history, blob, unreadable))))
            g_ptr_array_add(found, (char *)path);
    /* A program that tests no other source is the product. */
    if (found->len < g_hash_table_size(provenance->sources))
        FOR_EACH (const char, path, found)
            set_add(tests, path);
}

GHashTable *test_sources_find(const Trial *trial, History *history, const GArray *code,
                              GError **unreadable, GError **error) {
    GHashTable *tests = table_new(NULL);
    g_autoptr(Provenance) provenance = provenance_new(trial->storage->store, code, error);
    if (is_test_program(trial, provenance))
        add_own_sources(trial, history, provenance, tests, unreadable, error);
    FOR_EACH_ENTRY (path, void, blob, provenance->sources)
        if (settings_is_test_path(trial->settings, path))
            set_add(tests, path);
    return tests;
}
