#include "lang/language.h"

#include <fnmatch.h>

const Language *const languages[] = {
#define ROW(name) &name##_language,
#include "lang/languages/table.h"
#undef ROW
    NULL};

const Language *language_with_word(size_t member, const char *word) {
    FOR_EACH_LANGUAGE (language) {
        const char *list = G_STRUCT_MEMBER(const char *, language, member);
        if (list && word_list_has(list, word, strlen(word)))
            return language;
    }
    return NULL;
}

const Language *language_with_extension(size_t member, const char *path) {
    return language_with_word(member, path_extension(path));
}

const Language *language_with_match(size_t member, const char *text) {
    FOR_EACH_LANGUAGE (language)
        if (pattern_matches(G_STRUCT_MEMBER(Pattern *, language, member), text))
            return language;
    return NULL;
}

/* The two tables have the same order. */
const Language *language_of_interpreter(const KnownNames *interpreter) {
    return interpreter ? languages[interpreter - known_names] : NULL;
}

const Language *language_of_file(const char *path) {
    const char *extension = path_extension(path);
    FOR_EACH_LANGUAGE (language) {
        const char *lists[] = {language->extensions, language->compiled_extensions,
                               language->frame_extensions, language->names->header_extensions,
                               language->names->loaded_extensions};
        for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
            if (lists[i] && word_list_has(lists[i], extension, strlen(extension)))
                return language;
    }
    return NULL;
}

/* The name may have a target before it and a version after it: x86_64-linux-gnu-gcc-12. */
const Language *language_of_tool(const char *tool) {
    g_auto(GStrv) parts = g_strsplit(path_name(tool ? tool : ""), "-", -1);
    const Language *language = NULL;
    for (char **part = parts; *part && !language; part++)
        language = LANGUAGE_WITH_WORD(adapted_tools, *part);
    return language;
}

bool language_is_compiled_source(const char *path) {
    return path_is_header(path) || LANGUAGE_WITH_EXTENSION(compiled_extensions, path);
}

bool language_is_bytecode(const char *path) {
    return LANGUAGE_WITH_EXTENSION(bytecode_extensions, path) != NULL;
}

const Language *language_of_package_folder(const char *name) {
    const KnownNames *names = NAMES_WITH_WORD(package_folders, name, strlen(name));
    return names ? languages[names - known_names] : NULL;
}

bool language_is_package_cache(const char *path) {
    for (const char *at = strstr(path, "/."); at; at = strstr(at + 1, "/.")) {
        g_autofree char *folder = g_strndup(path, (gsize)(at - path));
        const Language *language = language_of_package_folder(path_name(folder));
        if (language && language->package_caches &&
            word_list_has(language->package_caches, at + 1, strcspn(at + 1, "/")))
            return true;
    }
    return false;
}

bool language_is_runtime_file(const char *path) {
    FOR_EACH_LANGUAGE (language)
        if (language->is_runtime_file && language->is_runtime_file(path))
            return true;
    return language_is_package_cache(path);
}

GStrv language_split_words(const char *list) {
    g_autofree char *trimmed = g_strchomp(g_strdup(list ? list : ""));
    return g_strsplit(trimmed, " ", -1);
}

bool language_is_virtual_environment(const char *folder) {
    FOR_EACH_LANGUAGE (language) {
        g_auto(GStrv) marks = language_split_words(language->names->environment_marks);
        for (char **mark = marks; *mark; mark++) {
            g_autofree char *path = g_build_filename(folder, *mark, NULL);
            if (g_file_test(path, G_FILE_TEST_EXISTS))
                return true;
        }
    }
    return false;
}

bool language_is_package_folder(const char *name) {
    return NAMES_WITH_WORD(package_folders, name, strlen(name)) ||
           NAMES_WITH_WORD(own_package_folders, name, strlen(name));
}

bool language_builds_read_variable(const char *name) {
    FOR_EACH_LANGUAGE (language) {
        g_auto(GStrv) patterns = language_split_words(language->build_variables);
        for (char **pattern = patterns; *pattern; pattern++)
            if (fnmatch(*pattern, name, 0) == 0)
                return true;
    }
    return false;
}
