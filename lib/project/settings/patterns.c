/* Matches paths against the settings' patterns: which files are tests, secret, excluded or
 * stored. */
#include "project/settings/settings_parts.h"

#include "util/path_cursor.h"

#include <dirent.h>
#include <fnmatch.h>

enum {

    MAX_ROOT_ENTRIES = 1000 /* that are searched for secret names */
};

/* Whether the pattern matches the path, or a folder on the way there. */
static bool matches_start(const char *pattern, const char *path) {
    size_t length = strcspn(pattern, "/");
    size_t name_length = strcspn(path, "/");
    const char *next = pattern + length + (pattern[length] == '/');
    if (!*pattern)
        return true;
    if (length == 2 && g_str_has_prefix(pattern, "**"))
        return matches_start(next, path) ||
               (path[name_length] && matches_start(pattern, path + name_length + 1));
    g_autofree char *part = g_strndup(pattern, length);
    g_autofree char *name = g_strndup(path, name_length);
    return fnmatch(part, name, 0) == 0 &&
           (path[name_length] ? matches_start(next, path + name_length + 1) : !pattern[length]);
}

/* `relative` is NULL for a file outside the project, and `absolute` if that is not known. */
static bool matches(const char *pattern, const char *relative, const char *absolute) {
    const char *anchored = pattern[0] == '/' ? pattern + 1 : str_after(pattern, "./");
    if (anchored)
        return (relative && matches_start(anchored, relative)) ||
               (absolute && pattern[0] == '/' && matches_start(anchored, absolute + 1));
    g_autofree char *anywhere = g_strconcat("**/", pattern, NULL);
    return matches_start(anywhere, relative ? relative : absolute + 1);
}

static bool any_matches(const Settings *settings, const GPtrArray *patterns, const char *path) {
    const char *relative = settings->root ? path_below(path, settings->root) : NULL;
    FOR_EACH (const char, pattern, patterns)
        if (path[0] == '/' && matches(pattern, relative, path))
            return true;
    return false;
}

bool settings_is_test_path(const Settings *settings, const char *path) {
    FOR_EACH (const char, pattern, settings->test_paths)
        /* A pattern without a slash is for file names only: a folder named test_tube holds no
         * tests. */
        if (matches(pattern, strchr(pattern, '/') ? path : path_name(path), NULL))
            return true;
    return false;
}

static char *in_lower_case(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_utf8_strdown(valid, -1);
}

/* Whoever excludes *.csv means EXPORT.CSV too. */
static bool any_matches_in_any_case(const Settings *settings, const GPtrArray *patterns,
                                    const char *path) {
    if (patterns->len == 0 || path[0] != '/')
        return false;
    g_autofree char *lower = in_lower_case(path);
    const char *below = settings->root ? path_below(path, settings->root) : NULL;
    g_autofree char *relative = below ? in_lower_case(below) : NULL;
    FOR_EACH (const char, pattern, patterns) {
        g_autofree char *lower_pattern = in_lower_case(pattern);
        if (matches(pattern, below, path) || matches(lower_pattern, relative, lower))
            return true;
    }
    return false;
}

bool settings_calls_secret(const Settings *settings, const char *path) {
    FOR_EACH (const char, target, settings->secret_targets)
        if (path_below(path, target))
            return true;
    return path_is_secret_below(path, settings->root);
}

bool settings_excludes(const Settings *settings, const char *path) {
    return settings_calls_secret(settings, path) ||
           any_matches_in_any_case(settings, settings->exclude, path) ||
           any_matches(settings, settings->exclude_targets, path);
}

bool settings_calls_any_name_secret(const Settings *settings, const char *path) {
    if (path_has_no_symlink(path)) {
        g_autofree char *canonical = g_canonicalize_filename(path + strspn(path, "/"), "/");
        return settings_calls_secret(settings, canonical);
    }
    g_auto(PathCursor) cursor = path_cursor_start("/", path);
    for (bool goes_on = true; goes_on;) {
        path_cursor_step(&cursor);
        char target[PATH_MAX];
        ssize_t length = cursor.symlinks < PATH_MAX_SYMLINKS
                             ? readlink(cursor.path, target, sizeof target - 1)
                             : -1;
        target[MAX(length, 0)] = '\0';
        g_autofree char *whole = *target ? path_cursor_whole(&cursor) : NULL;
        if (whole && settings_excludes(settings, whole))
            return true;
        goes_on = *target ? path_cursor_follow(&cursor, target) : !cursor.is_last;
    }
    return settings_calls_secret(settings, cursor.path);
}

bool settings_stores_input(const Settings *settings, const char *path) {
    const GPtrArray *lists[] = {settings->include, settings->project_include};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i]->len > 0 && !any_matches(settings, lists[i], path))
            return false;
    return !settings->blocking_problem && !settings_excludes(settings, path);
}

static void add_target(GPtrArray *targets, const char *folder, const char *pattern) {
    g_autofree char *named = g_canonicalize_filename(pattern, folder);
    g_autofree char *real = path_resolve(named);
    if (strcmp(named, real) != 0 || g_str_has_prefix(pattern, "../"))
        strings_add_once(targets, real);
}

GPtrArray *patterns_find_targets(const GPtrArray *patterns, const char *root) {
    GPtrArray *targets = strings_new();
    FOR_EACH (const char, pattern, patterns) {
        if (pattern[0] == '/')
            add_target(targets, "/", pattern);
        if (root)
            add_target(targets, root, pattern + (pattern[0] == '/'));
    }
    return targets;
}

GPtrArray *settings_secret_files_in(const char *root) {
    GPtrArray *paths = strings_new();
    DIR *folder = root ? opendir(root) : NULL;
    const struct dirent *entry = NULL;
    for (int i = 0; folder && i < MAX_ROOT_ENTRIES && (entry = readdir(folder)); i++) {
        g_autofree char *path =
            path_is_secret(entry->d_name) ? g_build_filename(root, entry->d_name, NULL) : NULL;
        /* Only files count: a folder named .env may be a virtualenv. What is read through such a
         * folder is judged by its own path. */
        if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, path_resolve(path));
    }
    if (folder)
        closedir(folder);
    return paths;
}
