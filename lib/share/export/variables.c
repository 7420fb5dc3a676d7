/* Trying a recipe without a variable would take a build, so those that tools read are listed here.
 */
#include "share/export/export_parts.h"

#include "base/paths.h"
#include "util/files.h"

#include <fnmatch.h>

static bool is_for_tools(const char *name) {
    static const char *const patterns[] = {"PATH",
                                           "HOME",
                                           "LANG",
                                           "LC_ALL",
                                           "LC_CTYPE",
                                           "CC",
                                           "CXX",
                                           "CPP",
                                           "AR",
                                           "AS",
                                           "LD",
                                           "LDLIBS",
                                           "LIBS",
                                           "[!M]*FLAGS",
                                           "CPATH",
                                           "C*_INCLUDE_PATH",
                                           "*LIBRARY_PATH",
                                           "LD_RUN_PATH",
                                           "COMPILER_PATH",
                                           "GCC_EXEC_PREFIX",
                                           "SOURCE_DATE_EPOCH",
                                           "PKG_CONFIG_*",
                                           "CLASSPATH",
                                           "JAVA_HOME",
                                           "*JAVA*_OPTIONS",
                                           "GO[!O]*",
                                           "GOOS",
                                           "CGO_*",
                                           "CARGO_[!M]*",
                                           "CARGO_MANIFEST_DIR",
                                           "RUST*",
                                           "OUT_DIR"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

/* As in Rust's env!("NAME"), or a makefile's $(NAME). */
static bool is_named_in(const GPtrArray *texts, const char *name) {
    static const char *const forms[][2] = {{"env!(\"", "\""}, {"$(", ")"}, {"${", "}"}, {"$", ""}};
    for (size_t i = 0; strlen(name) > 1 && i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *mention = g_strconcat(forms[i][0], name, forms[i][1], NULL);
        FOR_EACH (GBytes, text, texts)
            if (bytes_contain(text, mention))
                return true;
    }
    return false;
}

/* Of the folders to look in, only those in which something was found. */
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

/* The sources of a C compiler are not searched, as it reads no variable for them. */
static GPtrArray *texts_that_name_variables(const Draft *draft) {
    GPtrArray *texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    FOR_EACH_ENTRY (path, void, value, draft->sources)
        for (Side side = 0; side < SIDES; side++) {
            Tree *tree = draft->checker->trees[side];
            const TreeFile *file = tree ? g_hash_table_lookup(tree, path) : NULL;
            GBytes *bytes = file && (draft->checker->mode == BUILD_BY_COMMAND ||
                                     path_has_extension(path, "rs "))
                                ? history_blob(draft->checker->context.history, file->blob, NULL)
                                : NULL;
            if (bytes)
                g_ptr_array_add(texts, bytes);
        }
    return texts;
}

void variables_trim(const Draft *draft) {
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
