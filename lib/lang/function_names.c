#include "lang/function_names.h"

#include "lang/language.h"
#include "lang/native_symbols.h"

static const Language *language_by_file(const Frame *frame) {
    return frame->file ? LANGUAGE_WITH_EXTENSION(frame_extensions, frame->file) : NULL;
}

/* A symbol's mangling tells the language even where the frame has no file. */
static const Language *language_by_symbol_or_file(const Frame *frame) {
    g_autofree char *symbol = g_utf8_make_valid(frame->function, -1);
    const Language *language = LANGUAGE_WITH_MATCH(mangled_symbols, symbol);
    return language ? language : language_by_file(frame);
}

char *function_plain_name(const Frame *frame) {
    if (!frame->function)
        return NULL;
    char *name = g_utf8_make_valid(frame->function, -1);
    const Language *by_file = language_by_file(frame);
    if (by_file && by_file->generated_parts) {
        pattern_remove(by_file->generated_parts, &name);
        return name;
    }
    /* A script may have any extension or none, so each language's call notes are looked for. */
    FOR_EACH_LANGUAGE (language)
        pattern_remove(language->call_notes, &name);
    if (!by_file || !by_file->call_notes)
        symbol_drop_suffixes(&name);
    const Language *language = language_by_symbol_or_file(frame);
    if (language && language->demangle)
        language->demangle(&name);
    else
        symbol_drop_types(&name);
    return name;
}

char *function_steady_name(const Frame *frame) {
    char *name = function_plain_name(frame);
    const Language *language = name ? language_by_symbol_or_file(frame) : NULL;
    if (language && language->drop_scope)
        language->drop_scope(&name);
    return name;
}

bool function_is_runtime(const Frame *frame) {
    g_autofree char *name = function_plain_name(frame);
    return !name || symbol_is_system(name) || LANGUAGE_WITH_MATCH(runtime_functions, name);
}
