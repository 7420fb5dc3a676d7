/* Writes a checkout's build.sh, which follows the recipe as run/build/script.c does in a sandbox.
 */
#include "share/checkout/checkout_parts.h"

#include "lang/lang.h"
#include "model/recipe_additions.h"

static void add_toolchains(GString *script, const Checkout *checkout) {
    const char *home = checkout->bundle->manifest->home;
    g_autoptr(GPtrArray) toolchains = strings_new();
    g_autoptr(GPtrArray) all = suite_all_cases(checkout->bundle->suite);
    strings_add_missing(toolchains, checkout->recipe->toolchains);
    FOR_EACH (const BundleCase, bundle_case, all)
        strings_add_missing(toolchains, bundle_case->test_case->toolchains);
    FOR_EACH (const char, path, toolchains) {
        const char *below_home = home ? path_below(path, home) : NULL;
        if (path_below(path, checkout->root) || !path_is_in_any(path, checkout->moved))
            continue;
        shell_add_word(g_string_append(script, "    toolchain"), checkout, path);
        shell_add_text(script, below_home ? below_home : path);
        g_string_append_c(script, '\n');
    }
}

/* A copy of a source, such as a header in an include folder, follows the edits of its original. */
static void add_leaf(GString *script, const Checkout *checkout, const Leaf *leaf) {
    g_autoptr(GBytes) bytes = bundle_blob(checkout->bundle, leaf->content);
    const char *relative = path_below(leaf->path, checkout->root);
    if (!bytes || (relative && (g_hash_table_contains(checkout->tree, relative) ||
                                g_hash_table_contains(checkout->other_side, relative))))
        return;
    const char *original = checkout_original_of(checkout, leaf->path, bytes);
    if (original) {
        g_autofree char *from = g_build_filename(checkout->root, original, NULL);
        if (g_hash_table_contains(checkout->tree, original))
            shell_add_line(script, checkout, "copy", from, leaf->path, NULL);
        return;
    }
    if (!g_hash_table_contains(checkout->generated, leaf->path)) {
        g_autofree char *name = checkout_put_data(checkout, bytes, NULL);
        shell_add_line(script, checkout, "put", name, leaf->path, leaf->executable ? "755" : "644",
                       "1000000000", NULL);
    }
    shell_add_relocation(script, checkout, leaf->path, bytes);
}

/* Returns the recorded source that new ones with that extension are compiled like, or NULL. One
 * without main() is in more programs, and so is one that is no test. */
static char *find_model(const Checkout *checkout, const GPtrArray *sources, const char *extension) {
    char *best = NULL;
    int best_rank = 0;
    FOR_EACH (const char, source, sources) {
        g_autofree char *path = g_build_filename(checkout->root, source, NULL);
        if (strcmp(path_extension(source), extension) != 0 ||
            !recipe_names_file(checkout->recipe, path))
            continue;
        int rank = (strings_contain(checkout->bundle->manifest->tests, source) ? 1 : 3) +
                   !checker_has_main(checkout->checker, checkout->tree, source, checkout->error);
        if (rank > best_rank)
            string_replace(&best, g_steal_pointer(&path));
        best_rank = MAX(rank, best_rank);
    }
    return best;
}

/* Gives the calls a word $each/new.EXT, which stands for the sources that the user will add. */
static void make_room_for_sources(const Checkout *checkout) {
    g_autoptr(GPtrArray) sources = table_sorted_keys(checkout->tree);
    g_autoptr(GHashTable) extensions = table_new(NULL);
    FOR_EACH (const char, source, sources) {
        const char *extension = path_extension(source);
        if (!source_must_be_named(source) || !set_add(extensions, extension))
            continue;
        g_autofree char *model = find_model(checkout, sources, extension);
        g_autofree char *path = g_strconcat(checkout->each, "/new.", extension, NULL);
        if (model)
            recipe_add_source(checkout->recipe, path, model);
    }
}

/* `absent` is the set of the files that only another side has, or builds. Returns the step's words
 * without those, or NULL if it has no other input. The array does not own them. */
static GPtrArray *words_of(const Step *step, GHashTable *absent) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    bool has_input = false;
    FOR_EACH (char, word, step->argv) {
        g_autofree char *path = g_canonicalize_filename(word, step->cwd);
        if (g_hash_table_contains(absent, path) && word_index > 0)
            continue;
        has_input |= strings_contain(step->inputs, path) && !path_is_header(path);
        g_ptr_array_add(words, word);
    }
    if (!has_input && words->len < step->argv->len)
        return NULL;
    const Language *language = language_of_tool(step->tool);
    if (language && language->adapt_call)
        language->adapt_call(step->tool, INSTRUMENT_NOTHING, words);
    return g_steal_pointer(&words);
}

static void add_command(GString *script, const Checkout *checkout, const char *function,
                        const Step *step, const GPtrArray *words) {
    g_string_append_printf(script, "    %s", function);
    shell_add_word(script, checkout, step->cwd);
    FOR_EACH (const char, entry, step->variables) {
        size_t length = strcspn(entry, "=");
        g_autofree char *name = g_strndup(entry, length);
        if (entry[length] &&
            !word_list_has("MAKEFLAGS MFLAGS TMPDIR LD_PRELOAD PWD ", name, length) &&
            !LANGUAGE_WITH_WORD(transient_variables, name))
            shell_add_word(script, checkout, entry);
    }
    g_string_append(script, " --");
    FOR_EACH (const char, word, words)
        shell_add_word(script, checkout, word);
    g_string_append_c(script, '\n');
}

static void add_step(GString *script, const Checkout *checkout, const Step *step,
                     GHashTable *absent, GHashTable *folders) {
    g_autoptr(GPtrArray) words = words_of(step, absent);
    const char *new_object = NULL;
    FOR_EACH (const StepOutput, output, step->outputs) {
        g_autofree char *folder = g_path_get_dirname(output->written_as ?: output->path);
        if (!words)
            set_add(absent, output->path);
        else if (path_below(output->path, checkout->each))
            new_object = output->path;
        else if (set_add(folders, folder))
            shell_add_line(script, checkout, "folder", folder, NULL);
    }
    if (!words)
        return;
    FOR_EACH (const Link, link, step->moved)
        shell_add_line(script, checkout, "copy", link->target, link->path, NULL);
    add_command(script, checkout, new_object ? "call_for_each" : "call", step, words);
    FOR_EACH (const StepOutput, output, step->outputs)
        if (output->written_as)
            shell_add_line(script, checkout, "copy", output->written_as, output->path, NULL);
}

static void add_calls(GString *script, const Checkout *checkout, GHashTable *absent) {
    g_autoptr(GHashTable) folders = table_new(NULL);
    make_room_for_sources(checkout);
    FOR_EACH (const Step, step, checkout->recipe->calls)
        add_step(script, checkout, step, absent, folders);
}

/* The script tells a new source from the others by this list. */
static char *put_list_of_sources(const Checkout *checkout) {
    g_autoptr(GPtrArray) sources = table_sorted_keys(checkout->tree);
    g_autoptr(GPtrArray) leaves = table_sorted_keys(checkout->generated);
    GString *list = g_string_new(NULL);
    FOR_EACH (const char, path, sources)
        g_string_append_printf(list, "./%s\n", path);
    FOR_EACH (const char, path, leaves)
        g_string_append_printf(list, "./%s\n", path_below(path, checkout->root));
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(list);
    return checkout_put_data(checkout, bytes, NULL);
}

char *checkout_build_script(const Checkout *checkout) {
    const Recipe *recipe = checkout->recipe;
    GString *script = shell_new_script(
        checkout, "# Builds a copy of the project in root/, from clean. Exits 0 if that works.\n");
    g_string_append(script, "\nbuild() {\n");
    FOR_EACH (const char, path, checkout->test_data)
        shell_add_line(script, checkout, "absent", path, NULL);
    g_autofree char *list = put_list_of_sources(checkout);
    shell_add_line(script, checkout, "find_new_sources", list, NULL);
    add_toolchains(script, checkout);
    FOR_EACH (const Leaf, leaf, recipe->prebuilt)
        add_leaf(script, checkout, leaf);
    FOR_EACH (const char, path, recipe->folders)
        shell_add_line(script, checkout, "folder", path, NULL);
    FOR_EACH (const Link, link, recipe->links)
        shell_add_line(script, checkout, "symlink", link->target, link->path, NULL);
    g_autoptr(GHashTable) absent = table_new(NULL);
    FOR_EACH_ENTRY (relative, void, value, checkout->other_side)
        if (!g_hash_table_contains(checkout->tree, relative))
            g_hash_table_add(absent, g_build_filename(checkout->root, relative, NULL));
    if (recipe->command) {
        FOR_EACH (const char, path, recipe->wanted)
            shell_add_line(script, checkout, "absent", path, NULL);
        add_command(script, checkout, "whole_build", recipe->command, recipe->command->argv);
    } else {
        add_calls(script, checkout, absent);
    }
    FOR_EACH (const char, path, recipe->wanted)
        if (!g_hash_table_contains(absent, path))
            shell_add_line(script, checkout, "made", path, NULL);
    return g_string_free(g_string_append(script, "}\n\nrun_build\n"), FALSE);
}
