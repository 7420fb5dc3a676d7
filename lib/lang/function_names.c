#include "lang/function_names.h"

#include "lang/language.h"
#include "lang/native_symbols.h"

static const Language *language_of_frame(const Frame *frame) {
    const Language *by_file = frame->file ? LANGUAGE_WITH_EXTENSION(frame_extensions, frame->file) : NULL;
    if (by_file)
        return by_file;
    g_autofree char *function = g_utf8_make_valid(frame->function, -1);
    FOR_EACH_LANGUAGE (language)
        if (pattern_matches(language->own_functions, function))
            return language;
    return NULL;
}

char *function_plain_name(const Frame *frame) {
    if (!frame->function)
        return NULL;
    char *name = g_utf8_make_valid(frame->function, -1);
    const Language *language = language_of_frame(frame);
    if (language && language->make_name_plain) {
        language->make_name_plain(&name, frame);
    } else {
        symbol_drop_suffixes(&name);
        symbol_drop_types(&name);
    }
    return name;
}

char *function_steady_name(const Frame *frame) {
    char *name = function_plain_name(frame);
    const Language *language = name ? language_of_frame(frame) : NULL;
    if (language && language->make_name_steady)
        language->make_name_steady(&name);
    return name;
}

bool function_is_runtime(const Frame *frame) {
    g_autofree char *name = function_plain_name(frame);
    return !name || symbol_is_system(name) || LANGUAGE_WITH_MATCH(runtime_functions, name);
}
