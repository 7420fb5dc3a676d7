/* Builds a candidate. A bundle has the recorded calls and seldom the makefile, so the calls are
 * extended by the sources and libraries that the candidate adds. They keep their flags. */
#include "share/check/candidate_parts.h"

#include "lang/build_scripts.h"
#include "lang/lang.h"
#include "model/recipe_additions.h"
#include "store/blobs.h"
#include "util/sha256.h"

/* Which new sources are compiled. One that nothing asks for may be a scratch file. */
typedef enum {
    ADD_NAMED, /* those that the candidate names in a build script */
    ADD_ALL,   /* as a makefile with a wildcard does */
} Adding;

bool source_must_be_named(const char *path) {
    const Language *language = language_of_file(path);
    return language && (LANGUAGE_WITH_EXTENSION(unit_extensions, path) ||
                        (language->merge_calls && language_is_compiled_source(path)));
}

bool checker_has_main(const BundleChecker *checker, Tree *tree, const char *path, GError **error) {
    static GRegex *definition;
    g_autofree char *text = checker_file_text(checker, tree, path, error);
    return text_matches(&definition, "\\b(?:int|void)\\s+main\\s*\\(", text);
}

/* A build may copy a source, as it copies public headers to an include folder. The recipe then has
 * the copy as a leaf, which has to follow the candidate's edit. Returns whether it has one. */
static bool update_copies(const Candidate *candidate, Recipe *recipe, const char *path) {
    const BundleChecker *checker = candidate->checker;
    History *history = checker->context.history;
    GError **error = candidate->error;
    bool has_copy = false;
    FOR_EACH (Leaf, leaf, recipe->prebuilt) {
        if (strcmp(path_name(leaf->path), path_name(path)) != 0)
            continue;
        g_autoptr(GBytes) before = history_file(history, checker->trees[SIDE_BUGGY], path, error);
        g_autoptr(GBytes) now = history_file(history, candidate->tree, path, error);
        g_autofree char *hash = before && now ? bytes_sha256(before) : NULL;
        char *content = g_strcmp0(hash, leaf->content) == 0
                            ? blobs_put(checker->context.home, now, error)
                            : NULL;
        if (content)
            string_replace(&leaf->content, content);
        has_copy |= content != NULL;
    }
    return has_copy;
}

/* Returns the recorded source that a new one is compiled like, or NULL. An edited source is likely
 * to call it, and one without main() is in more programs. Then the nearest is taken. */
static const char *find_model(const Candidate *candidate, const Recipe *recipe, const char *path) {
    const BundleChecker *checker = candidate->checker;
    Tree *buggy = checker->trees[SIDE_BUGGY];
    g_autoptr(GPtrArray) sources = table_sorted_keys(buggy);
    const char *best = NULL;
    size_t best_rank = 0;
    FOR_EACH (const char, source, sources) {
        if (g_strcmp0(path_extension(source), path_extension(path)) != 0)
            continue;
        size_t rank = 1;
        while (source[rank - 1] && source[rank - 1] == path[rank - 1])
            rank++;
        rank += tree_differs_at(buggy, candidate->tree, source) ? 2 * PATH_MAX : 0;
        rank += checker_has_main(checker, buggy, source, candidate->error) ? 0 : PATH_MAX;
        g_autofree char *absolute = g_build_filename(checker->context.root, source, NULL);
        if (rank > best_rank && recipe_names_file(recipe, absolute)) {
            best = source;
            best_rank = rank;
        }
    }
    return best;
}

static bool is_new_unit(const Candidate *candidate, const char *path) {
    return candidate_adds(candidate, path) && source_must_be_named(path) &&
           !checker_has_main(candidate->checker, candidate->tree, path, candidate->error);
}

static bool is_named(const GPtrArray *words, const char *path) {
    const char *name = path_name(path);
    size_t stem = strcspn(name, ".") + 1;
    FOR_EACH (const char, word, words)
        if (strcmp(path_name(word), name) == 0 ||
            (strncmp(path_name(word), name, stem) == 0 && path_has_extension(word, "o ")))
            return true;
    return false;
}

/* Adds the new sources that are compiled to `used`. Returns whether it has added a library. */
static bool extend_calls(const Candidate *candidate, Recipe *recipe, Adding adding,
                         GHashTable *used) {
    const char *root = candidate->checker->context.root;
    g_autofree char *scripts = script_edits_text(candidate);
    g_autoptr(GPtrArray) words = build_script_words(scripts);
    g_autoptr(GPtrArray) libraries = build_script_libraries(scripts);
    FOR_EACH (const char, path, candidate->changes) {
        g_autofree char *absolute = g_build_filename(root, path, NULL);
        bool is_wanted = is_new_unit(candidate, path) && !recipe_names_file(recipe, absolute) &&
                         (adding == ADD_ALL || is_named(words, path));
        const char *model = is_wanted ? find_model(candidate, recipe, path) : NULL;
        g_autofree char *like = model ? g_build_filename(root, model, NULL) : NULL;
        if (like && recipe_add_source(recipe, absolute, like))
            set_add(used, path);
    }
    bool has_library = false;
    FOR_EACH (const char, option, libraries)
        has_library |= recipe_add_library(recipe, option);
    return has_library;
}

static Runner *new_runner(const Candidate *candidate, Adding adding, GHashTable *used) {
    const BundleChecker *checker = candidate->checker;
    g_autoptr(Runner) runner = runner_new(&checker->context);
    bool has_library = false;
    FOR_EACH (const Recipe, recorded, checker->recipes) {
        Recipe *recipe = record_copy(&recipe_schema, recorded);
        FOR_EACH (const char, path, candidate->changes)
            if (update_copies(candidate, recipe, path))
                set_add(used, path);
        if (checker->mode != BUILD_BY_COMMAND)
            has_library |= extend_calls(candidate, recipe, adding, used);
        runner_add_recipe(runner, recipe, checker->mode);
    }
    /* The kept build serves only the recipes as they were recorded. */
    return has_library || g_hash_table_size(used) > 0 ? g_steal_pointer(&runner)
                                                      : checker_new_runner(checker);
}

Runner *candidate_build(const Candidate *candidate, GHashTable *used) {
    g_autoptr(Runner) runner = new_runner(candidate, ADD_NAMED, used);
    if (!runner_build(runner, candidate->tree, 0, candidate->error) || !runner->build_failure)
        return g_steal_pointer(&runner);
    g_autoptr(GHashTable) all = table_new(NULL);
    g_autoptr(Runner) with_all = new_runner(candidate, ADD_ALL, all);
    if (g_hash_table_size(all) == g_hash_table_size(used))
        return g_steal_pointer(&runner);
    set_add_keys(used, all);
    runner_build(with_all, candidate->tree, 0, candidate->error);
    return g_steal_pointer(&with_all);
}
