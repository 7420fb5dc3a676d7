/* Drops the variables of a recipe that no build tool reads. Trying the build without each one would
 * take too long, so this goes by lists: the one here, and those of the languages. */
#include "share/export/export_parts.h"

#include <fnmatch.h>

static bool is_for_tools(const char *name) {
    static const char *const patterns[] = {"PATH",
                                           "HOME",
                                           "LANG",
                                           "LC_ALL",
                                           "LC_CTYPE",
                                           "AR",
                                           "LD",
                                           "LDLIBS",
                                           "LIBS",
                                           "[!M]*FLAGS",
                                           "*LIBRARY_PATH",
                                           "LD_RUN_PATH",
                                           "SOURCE_DATE_EPOCH",
                                           "PKG_CONFIG_*"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return language_builds_read_variable(name);
}

static bool any_has(const GPtrArray *texts, const char *before, const char *name,
                    const char *after) {
    g_autofree char *reference = g_strconcat(before, name, after, NULL);
    FOR_EACH (GBytes, text, texts)
        if (bytes_contain(text, reference))
            return true;
    return false;
}

/* Whether a text refers to the variable, by a language's macro or as a makefile or a script does.
 */
static bool is_named_in(const GPtrArray *texts, const char *name) {
    if (strlen(name) <= 1)
        return false;
    FOR_EACH_LANGUAGE (language)
        if (language->variable_macro && any_has(texts, language->variable_macro, name, "\""))
            return true;
    return any_has(texts, "$(", name, ")") || any_has(texts, "${", name, "}") ||
           any_has(texts, "$", name, "");
}

/* Keeps only the system's folders in PATH, and those in which a program was found. */
static char *trim_search_path(const char *entry, GHashTable *found_in) {
    g_auto(GStrv) folders = g_strsplit(entry + strlen("PATH="), ":", -1);
    GString *kept = g_string_new("PATH=");
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *real = **folder == '/' ? path_resolve(*folder) : NULL;
        if (!real || path_is_system(real) || g_hash_table_contains(found_in, real))
            g_string_append_printf(kept, "%s%s", kept->len > strlen("PATH=") ? ":" : "", *folder);
    }
    return g_string_free(kept, FALSE);
}

static GHashTable *folders_of_programs(GHashTable *touched) {
    GHashTable *folders = table_new(NULL);
    FOR_EACH_ENTRY (path, void, need, touched)
        if (!path_is_system(path) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) &&
            !g_file_test(path, G_FILE_TEST_IS_DIR))
            g_hash_table_add(folders, g_path_get_dirname(path));
    return folders;
}

static void trim_search_paths(GPtrArray *variables, GHashTable *found_in) {
    FOR_EACH (char, entry, variables)
        if (g_str_has_prefix(entry, "PATH="))
            string_replace((char **)&variables->pdata[entry_index],
                           trim_search_path(entry, found_in));
}

/* The sources that can refer to a variable: all of them if a build command such as make is run, and
 * else only those in a language that has a macro for it. */
static GPtrArray *texts_that_name_variables(const Draft *draft) {
    GPtrArray *texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    FOR_EACH_ENTRY (path, void, value, draft->sources) {
        const Language *language = language_of_file(path);
        if (draft->checker->mode != BUILD_BY_COMMAND && !(language && language->variable_macro))
            continue;
        for (Side side = 0; side < SIDES; side++) {
            GBytes *bytes = draft_source(draft, side, path);
            if (bytes)
                g_ptr_array_add(texts, bytes);
        }
    }
    return texts;
}

void build_variables_trim(const Draft *draft) {
    g_autoptr(GPtrArray) texts = texts_that_name_variables(draft);
    g_autoptr(GPtrArray) steps = recipe_list_steps(draft->bundle->recipes);
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(draft->bundle->suite);
    g_autoptr(GHashTable) found_in = folders_of_programs(draft->touched);
    g_autoptr(GHashTable) known = table_new(NULL);
    FOR_EACH (Step, step, steps) {
        for (guint i = step->variables->len; i-- > 0;) {
            const char *entry = step->variables->pdata[i];
            g_autofree char *name = g_strndup(entry, strcspn(entry, "="));
            if (!g_hash_table_contains(known, name))
                g_hash_table_insert(
                    known, g_strdup(name),
                    GINT_TO_POINTER(is_for_tools(name) || is_named_in(texts, name)));
            if (!g_hash_table_lookup(known, name))
                g_ptr_array_remove_index(step->variables, i);
        }
        trim_search_paths(step->variables, found_in);
    }
    FOR_EACH (const BundleCase, bundle_case, bundle_cases)
        trim_search_paths(bundle_case->test_case->variables, found_in);
}
