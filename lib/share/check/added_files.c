/* The files that a candidate adds for its program to load: scripts, and data such as a table or a
 * template. A case knows of neither, so each run is given them. */
#include "share/check/candidate_parts.h"

#include "lang/build_scripts.h"
#include "lang/lang.h"

/* Whether a run has the file as an input, or writes it. A candidate cannot supply those. */
static bool belongs_to_run(const BundleCase *bundle_case, const char *path) {
    FOR_EACH (const Input, input, bundle_case->test_case->inputs)
        if (input->type != INPUT_ABSENT &&
            (strcmp(input->path, path) == 0 ||
             (input->type != INPUT_FOLDER && path_below(path, input->path))))
            return true;
    FOR_EACH (const Response, response, bundle_case->responses)
        FOR_EACH (const Member, file, response->files)
            if (strcmp(file->name, path) == 0)
                return true;
    return false;
}

/* A hidden file configures some tool, which may be the test runner. */
static bool is_data(const char *relative) {
    return !language_of_file(relative) && !build_script_is_named(relative) && relative[0] != '.' &&
           !strstr(relative, "/.");
}

GPtrArray *added_files_find(const Candidate *candidate) {
    const BundleChecker *checker = candidate->checker;
    g_autoptr(GPtrArray) all = suite_all_cases(checker->bundle->suite);
    GPtrArray *paths = strings_new();
    FOR_EACH (const char, relative, candidate->changes) {
        g_autofree char *path = g_build_filename(checker->context.root, relative, NULL);
        bool is_given =
            candidate_adds(candidate, relative) &&
            (is_data(relative) || framework_case_loads(checker_first_case(checker), path));
        FOR_EACH (const BundleCase, bundle_case, all)
            is_given = is_given && !belongs_to_run(bundle_case, path);
        if (is_given)
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}

/* If the buggy code passes once it has those files, they are a change of its input. */
char *added_files_check(const Candidate *candidate, GHashTable *used) {
    const BundleChecker *checker = candidate->checker;
    Tree *fixed = checker->trees[SIDE_FIXED];
    g_autoptr(Tree) tree = tree_copy(checker->trees[SIDE_BUGGY]);
    const char *first = NULL;
    FOR_EACH (const char, path, candidate->changes) {
        if (!candidate_adds(candidate, path) || !is_data(path) ||
            !g_hash_table_contains(used, path) || (fixed && g_hash_table_contains(fixed, path)))
            continue;
        tree_take(tree, candidate->tree, path);
        first = first ? first : path;
    }
    g_autoptr(Runner) runner = first ? checker_new_runner(checker) : NULL;
    if (!runner || !runner_build(runner, tree, 0, candidate->error) || runner->build_failure)
        return NULL;
    g_autoptr(CheckResult) result =
        checker_run_on(checker, runner, checker_first_case(checker), RUN_ONCE, candidate->error);
    return result && check_result_is(result, RESULT_PASS)
               ? g_strdup_printf("it changes the input: with the new file %s, the buggy code "
                                 "passes too",
                                 first)
               : NULL;
}
