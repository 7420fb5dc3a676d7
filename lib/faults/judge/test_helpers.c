/* Corrects what a source's path says of it, by its part in the test. A helper outside the tests'
 * folders is test code, and a module that is only named like a test is not. */
#include "faults/judge/test_code.h"

#include "lang/lang.h"

static char *stem_of(const char *path) {
    const char *name = path_name(path);
    g_autofree char *stem = g_strndup(name, strcspn(name, "."));
    return g_utf8_make_valid(stem, -1);
}

static bool path_matches(GRegex **slot, const char *pattern, const char *path) {
    g_autofree char *valid = g_utf8_make_valid(path, -1);
    return text_matches(slot, pattern, valid);
}

static char *text_of(const TestSources *found, const char *path) {
    const char *blob = g_hash_table_lookup(found->blobs, path);
    g_autoptr(GBytes) bytes =
        blob && *blob ? history_blob(found->tests->history, blob, found->error) : NULL;
    return bytes ? text_from_output(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
                 : g_strdup("");
}

/* Whether a test file is named after the source, as test_calc.py is after calc.py. */
static bool has_own_tests(const TestSources *found, const char *path) {
    static GRegex *affix;
    g_autofree char *stem = stem_of(path);
    FOR_EACH_ENTRY (test, void, value, found->tests->whole) {
        g_autofree char *subject = stem_of(test);
        report_rewrite(&subject, &affix, "\\A[Tt]est_?|(?:_test|_spec|Tests?)\\z", "");
        if (strcmp(test, path) != 0 && strcmp(subject, stem) == 0 &&
            framework_is_test_file(NULL, test))
            return true;
    }
    return false;
}

static bool is_code(const TestSources *found, const char *path) {
    return language_of_file(path) && !g_hash_table_contains(found->tests->whole, path) &&
           !framework_is_config(found->test_case, path);
}

static bool has_other_code(const TestSources *found, const char *path) {
    FOR_EACH_ENTRY (other, void, value, found->blobs)
        if (strcmp(other, path) != 0 && is_code(found, other))
            return true;
    return false;
}

/* Such a file is named like a test only by its end, as code_under_test.py and t_test.py are. */
static bool is_misnamed_module(const TestSources *found, const char *path) {
    static GRegex *suffix;
    if (!path_is_script(path) || !path_matches(&suffix, "_test\\.\\w+\\z", path) ||
        case_names_file(found->test_case, path) || g_hash_table_contains(found->reported, path))
        return false;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *neighbour = g_build_filename(strchr(path, '/') ? folder : "", "x", NULL);
    g_autofree char *text = text_of(found, path);
    g_autoptr(GBytes) source = g_bytes_new(text, strlen(text));
    return !settings_is_test_path(found->settings, neighbour) && !test_parts_exist(path, source) &&
           (strstr(path_name(path), "under_test") || has_own_tests(found, path) ||
            !has_other_code(found, path));
}

static bool has_helper_path(const char *path) {
    static GRegex *name;
    return path_matches(&name,
                        "(?:\\A|/)(?:testing|testlib|__tests__|__mocks__|"
                        "(?:test|spec)(?:ing)?[_-]?(?:util|helper|support|tool|fixture)s?)[/.]",
                        path);
}

/* Whether the assertion that has failed is in the source, and that is made for asserting. */
static bool holds_failed_check(const TestSources *found, const char *path) {
    static GRegex *function;
    static GRegex *file;
    FOR_EACH (const CaseRow, row, found->failed) {
        const Failure *failure = row->body ? row->body->failure : NULL;
        const Frame *site =
            failure && failure->kind == KIND_ASSERTION ? failure_site(failure) : NULL;
        if (site && g_strcmp0(site->file, path) == 0 &&
            (path_matches(&file, "(?:\\A|/)(?:helper|check|assert(?:ion)?|matcher)s?\\.", path) ||
             (site->function && path_matches(&function, "\\b(?:assert|expect)", site->function))))
            return true;
    }
    return false;
}

static bool is_used_by_code(const TestSources *found, const char *path, GHashTable *helpers) {
    g_autofree char *stem = stem_of(path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *package = stem_of(folder);
    bool stands_for_folder = strcmp(stem, "__init__") == 0 || strcmp(stem, "index") == 0;
    g_autofree char *name = g_regex_escape_string(stands_for_folder ? package : stem, -1);
    g_autofree char *pattern = g_strconcat(
        "\\b(?:import|from|require|require_relative|include|use)\\b.*\\b", name, "\\b", NULL);
    FOR_EACH_ENTRY (other, void, value, found->blobs) {
        g_autofree char *text = is_code(found, other) && !g_hash_table_contains(helpers, other)
                                    ? text_of(found, other)
                                    : NULL;
        if (text && g_regex_match_simple(pattern, text, 0, 0))
            return true;
    }
    return false;
}

/* Any module under test may be imported by the tests alone. So a helper also has to look like one,
 * and the tests have to have some other subject. */
static void add_helpers(const TestSources *found) {
    g_autoptr(GHashTable) helpers = table_new(NULL);
    bool has_subject = false;
    FOR_EACH_ENTRY (path, void, value, found->blobs) {
        if (!is_code(found, path))
            continue;
        if (has_helper_path(path) || holds_failed_check(found, path))
            set_add(helpers, path);
        else
            has_subject = true;
    }
    FOR_EACH_ENTRY (path, void, value, helpers)
        if (has_own_tests(found, path))
            return;
    FOR_EACH_ENTRY (path, void, value, helpers)
        if (has_subject && !is_used_by_code(found, path, helpers)) {
            g_hash_table_remove(found->tests->partial, path);
            set_add(found->tests->whole, path);
        }
}

void test_helpers_sort_out(const TestSources *found) {
    g_autoptr(GPtrArray) paths = table_sorted_keys(found->blobs);
    FOR_EACH (const char, path, paths)
        if (g_hash_table_contains(found->tests->whole, path) && is_misnamed_module(found, path))
            g_hash_table_remove(found->tests->whole, path);
    add_helpers(found);
}
