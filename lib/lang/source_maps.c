#include "lang/source_maps.h"

#include "lang/language.h"

static const Language *language_of_compiled_scripts(const Case *test_case) {
    FOR_EACH (const Code, code, test_case->code) {
        const Language *language = code->kind == CODE_BYTECODE
                                       ? LANGUAGE_WITH_EXTENSION(emitted_extensions, code->path)
                                       : NULL;
        if (language)
            return language;
    }
    return NULL;
}

/* The expected output of a program may have a stack in it. */
GStrv source_maps_enable(const Case *test_case, GStrv variables) {
    const Language *language = test_case->expected ? NULL : language_of_compiled_scripts(test_case);
    if (!language)
        return variables;
    g_autofree char *options =
        g_strjoin(" ", language->source_map_option,
                  g_environ_getenv(variables, language->options_variable), NULL);
    return g_environ_setenv(variables, language->options_variable, options, TRUE);
}

bool source_maps_only_quote(const Case *test_case, const char *path) {
    const Language *language = LANGUAGE_WITH_EXTENSION(source_map_extensions, path);
    if (!language || language != language_of_compiled_scripts(test_case))
        return false;
    /* A case may also run sources, through a loader. */
    FOR_EACH (const Code, code, test_case->code)
        if (code->kind == CODE_SCRIPT &&
            path_has_extension(code->path, language->source_map_extensions))
            return false;
    return true;
}
