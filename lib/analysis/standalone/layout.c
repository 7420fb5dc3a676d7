#include "analysis/standalone/layout.h"

static void widen(char **top, const char *path) {
    while (!path_below(path, *top))
        string_replace(top, g_path_get_dirname(*top));
}

/* Notes an input outside `top` that the word names, as a whole or after its first `=`. */
static void note_named(Layout *layout, const char *word) {
    const char *names[] = {word, strchr(word, '=') ? strchr(word, '=') + 1 : word};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_canonicalize_filename(names[i], layout->test_case->cwd);
        FOR_EACH (const Input, input, layout->test_case->inputs)
            if (!path_below(path, layout->top) && !path_below(layout->top, path) &&
                strcmp(input->path, path) == 0)
                strings_add_once(layout->outside, path);
    }
}

Layout layout_make(const Case *test_case, const char *root) {
    Layout layout = {test_case, root, g_strdup(root), strings_new()};
    widen(&layout.top, test_case->cwd);
    FOR_EACH (const Code, code, test_case->code)
        widen(&layout.top, code->place ? code->place : code->path);
    FOR_EACH (const char, word, test_case->argv)
        note_named(&layout, word);
    FOR_EACH (const char, entry, test_case->variables)
        note_named(&layout, entry);
    return layout;
}

void layout_clear(Layout *layout) {
    g_free(layout->top);
    g_ptr_array_unref(layout->outside);
}

char *layout_place(const Layout *layout, const char *path) {
    if (path_below(path, layout->top))
        return g_strdup(path_below(path, layout->top));
    FOR_EACH (const char, named, layout->outside)
        if (path_below(path, named)) {
            g_autofree char *folder = g_strdup_printf("outside-%u", named_index + 1);
            return g_build_filename(folder, path_name(named), path_below(path, named), NULL);
        }
    return NULL;
}

char *path_from(const char *folder, const char *path) {
    g_autofree char *common = g_strdup(folder);
    g_autoptr(GString) up = g_string_new(NULL);
    for (; !path_below(path, common); string_replace(&common, g_path_get_dirname(common)))
        g_string_append(up, up->len ? "/.." : "..");
    return g_build_filename(up->str, path_below(path, common), NULL);
}
