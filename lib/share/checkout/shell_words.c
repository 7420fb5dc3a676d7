/* Puts the text of a bundle into a shell script as literal words. The scripts have the bundle's
 * files below $root, so the paths in those words are moved there. */
#include "share/checkout/checkout_parts.h"

/* Notes the topmost folder of the path that is not the system's. */
static void add_moved(Checkout *checkout, const char *path) {
    g_autofree char *top = g_strdup(path);
    for (const char *end = path; end && *path == '/' && path[1];) {
        end = strchr(end + 1, '/');
        string_replace(&top, end ? g_strndup(path, (gsize)(end - path)) : g_strdup(path));
        if (!path_is_system(top)) {
            strings_add_once(checkout->moved, top);
            return;
        }
    }
}

static void add_moved_of_step(Checkout *checkout, const Step *step) {
    add_moved(checkout, step->cwd);
    FOR_EACH (const StepOutput, output, step->outputs) {
        add_moved(checkout, output->path);
        add_moved(checkout, output->written_as ?: output->path);
    }
}

void shell_find_moved(Checkout *checkout) {
    const Recipe *recipe = checkout->recipe;
    add_moved(checkout, "/tmp");
    add_moved(checkout, checkout->root);
    add_moved(checkout, checkout->bundle->manifest->home ?: BUNDLE_HOME);
    FOR_EACH (const Step, step, recipe->calls)
        add_moved_of_step(checkout, step);
    if (recipe->command)
        add_moved_of_step(checkout, recipe->command);
    FOR_EACH (const Leaf, leaf, recipe->prebuilt)
        add_moved(checkout, leaf->path);
    FOR_EACH (const Link, link, recipe->links)
        add_moved(checkout, link->path);
    g_autoptr(GPtrArray) all = suite_all_cases(checkout->bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, all) {
        add_moved(checkout, bundle_case->test_case->cwd);
        FOR_EACH (const Code, code, bundle_case->test_case->code)
            add_moved(checkout, code->path);
        FOR_EACH (const Input, input, bundle_case->test_case->inputs)
            if (input->type != INPUT_ABSENT)
                add_moved(checkout, input->path);
        FOR_EACH (const Response, response, bundle_case->responses)
            FOR_EACH (const Member, file, response->files)
                add_moved(checkout, file->name);
    }
}

static void add_quoted(GString *script, const char *text) {
    bool is_plain = !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=_")];
    g_autofree char *quoted = is_plain ? NULL : g_shell_quote(text);
    g_string_append(script, is_plain ? text : quoted);
}

void shell_add_text(GString *script, const char *text) {
    g_string_append(script, *text ? " " : " ''");
    add_quoted(script, text);
}

void shell_add_word(GString *script, const Checkout *checkout, const char *word) {
    const char *mark = checkout->each + 1;
    if (path_below(word, checkout->each) && *word) {
        add_quoted(g_string_append(script, " \"$each\"/"), path_below(word, checkout->each));
        return;
    }
    g_autofree char *marked = g_strdup(word);
    FOR_EACH (const char, folder, checkout->moved) {
        g_autofree char *below = g_strconcat(mark, folder, NULL);
        string_replace(&marked, text_with_moved_paths(marked, folder, below));
    }
    g_auto(GStrv) parts = g_strsplit(marked, mark, -1);
    g_string_append(script, *word ? " " : " ''");
    for (char **part = parts; *part; part++)
        add_quoted(g_string_append(script, part > parts ? "\"$root\"" : ""), *part);
}

void shell_add_line(GString *script, const Checkout *checkout, const char *function, ...) {
    va_list words;
    va_start(words, function);
    g_string_append_printf(script, "    %s", function);
    for (const char *word; (word = va_arg(words, const char *));)
        shell_add_word(script, checkout, word);
    va_end(words);
    g_string_append_c(script, '\n');
}

void shell_add_relocation(GString *script, const Checkout *checkout, const char *path,
                          GBytes *bytes) {
    g_autofree char *text = bytes_contain(bytes, checkout->root) ? bytes_as_string(bytes) : NULL;
    if (text && strlen(text) == g_bytes_get_size(bytes))
        shell_add_line(script, checkout, "relocate", path, NULL);
}

GString *shell_new_script(const Checkout *checkout, const char *purpose) {
    GString *script = g_string_new(NULL);
    g_string_printf(script,
                    "#!/bin/sh\n%s"
                    "here=$(CDPATH='' cd -- \"$(dirname -- \"$0\")\" && pwd -P) || exit 2\n"
                    ". \"$here/functions.sh\"\n"
                    "recorded_at",
                    purpose);
    shell_add_text(script, checkout->root);
    return g_string_append_c(script, '\n');
}
