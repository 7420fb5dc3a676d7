/* Finds the language and the licence of a project, for the manifest. */
#include "share/export/export_parts.h"

enum {
    MAX_LICENCE = 1 << 20
};

/* The files of the fix decide, then any source, then the case's interpreter. */
char *project_language(const Draft *draft, Tree *buggy, Tree *fixed) {
    g_autoptr(GPtrArray) paths = tree_changes(buggy, fixed);
    g_autoptr(GPtrArray) all = table_sorted_keys(fixed);
    const char *extensions = checker_first_case(draft->checker)->script_extensions;
    strings_add_all(paths, all);
    if (extensions)
        g_ptr_array_add(paths, g_strdup_printf(".%.*s", (int)strcspn(extensions, " "), extensions));
    FOR_EACH (const char, path, paths) {
        const Language *language = LANGUAGE_WITH_EXTENSION(extensions, path);
        if (language)
            return g_strdup(language->name);
    }
    return g_strdup("other");
}

static bool is_licence(const char *name) {
    static GRegex *licence;
    return g_utf8_validate(name, -1, NULL) &&
           g_regex_match(text_pattern(&licence, "(?i)\\A(?:(?:un)?licen[cs]e|copying)(?:[-_]\\w+)*"
                                                "(?:\\.(?:md|txt|rst|mit|bsd|gpl|lesser))?\\z"),
                         name, 0, NULL);
}

/* A revision of a project without version control has only the files that were built, so the live
 * folder is searched too. */
GBytes *project_licence(const RebuildPlan *plan, char **name, GError **error) {
    g_autoptr(GPtrArray) paths = table_sorted_keys(plan->fixed);
    FOR_EACH (const char, path, paths) {
        const TreeFile *file = g_hash_table_lookup(plan->fixed, path);
        if (is_licence(path) && file->mode != HISTORY_SYMLINK) {
            *name = g_strdup(path);
            return history_blob(plan->context->history, file->blob, error);
        }
    }
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, plan->project->root);
    g_ptr_array_sort(names, strings_compare);
    FOR_EACH (const char, candidate, names) {
        g_autofree char *path = g_build_filename(plan->project->root, candidate, NULL);
        Stamp stamp =
            is_licence(candidate) ? stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW) : (Stamp){0};
        if (S_ISREG(stamp.mode) && stamp.size <= MAX_LICENCE) {
            *name = g_strdup(candidate);
            return file_read_steady(AT_FDCWD, path, &stamp);
        }
    }
    return NULL;
}
