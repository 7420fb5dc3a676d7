/* Writes the shell script that runs a recipe: its top-level command, or those of its calls that
 * the changes since the last build affect. */
#include "run/build/builder_parts.h"

#include "lang/lang.h"
#include "monitor/home/home.h"

#define STAND_IN_FOLDER "/tmp/.afid/bin"

typedef struct {
    const Builder *builder;
    GString *text;
    GHashTable *functions; /* by the quoted variables that it sets: a shell function's number */
    GHashTable *leaves;    /* the set of paths of the recipe's prebuilt leaves */
    GHashTable *present;   /* the absolute paths that a step can count on */
    bool remakes_all;
} Writer;

static void add_word(GString *text, const char *word) {
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(text, " %s", quoted);
}

/* Whether the variable refers to a make that has ended, or to the machine outside the sandbox. */
static bool is_left_behind(const char *entry) {
    g_autofree char *name = g_strndup(entry, strcspn(entry, "="));
    return word_list_has("MAKEFLAGS MFLAGS TMPDIR LD_PRELOAD PWD ", name, strlen(name)) ||
           LANGUAGE_WITH_WORD(transient_variables, name);
}

/* Returns the number of the shell function that runs a command with the step's variables. Steps
 * with the same variables share one. */
static guint define_function(Writer *writer, const Step *step) {
    g_autoptr(GString) settings = g_string_new(NULL);
    FOR_EACH (const char, entry, step->variables) {
        if (strchr(entry, '=') && !is_left_behind(entry))
            add_word(settings, entry);
        if (g_str_has_prefix(entry, "PATH=") && writer->builder->mode == BUILD_BY_COMMAND)
            g_string_append(settings, ":" STAND_IN_FOLDER);
    }
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->functions, settings->str));
    if (number)
        return number;
    number = g_hash_table_size(writer->functions) + 1;
    g_hash_table_insert(writer->functions, g_strdup(settings->str), GUINT_TO_POINTER(number));
    g_string_append_printf(writer->text,
                           "with_%u() { env -i%s PWD=\"$PWD\" CCACHE_DISABLE=1 \"$@\"; }\n", number,
                           settings->str);
    return number;
}

static void add_command(Writer *writer, const Step *step, const GPtrArray *words) {
    stage_make_folder(writer->builder, step->cwd);
    guint function = define_function(writer, step);
    g_string_append(writer->text, "cd");
    add_word(writer->text, step->cwd);
    g_string_append_printf(writer->text, "\nwith_%u", function);
    FOR_EACH (const char, word, words)
        add_word(writer->text, word);
    g_string_append_c(writer->text, '\n');
}

static void add_copy(Writer *writer, const char *from, const char *to) {
    stage_remove(writer->builder, to);
    g_string_append(writer->text, "copy");
    add_word(writer->text, from);
    add_word(writer->text, to);
    g_string_append_c(writer->text, '\n');
}

/* Returns the step's words without the input files that this tree lacks, or NULL if it lacks them
 * all. */
static GPtrArray *words_of(const Writer *writer, const Step *step) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_autoptr(GHashTable) inputs = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (char, path, step->inputs)
        g_hash_table_add(inputs, path);
    bool has_input = false;
    FOR_EACH (char, word, step->argv) {
        g_autofree char *path = g_canonicalize_filename(word, step->cwd);
        bool is_input = g_hash_table_contains(inputs, path) && !path_is_header(path);
        bool is_present = g_hash_table_contains(writer->present, path) ||
                          g_hash_table_contains(writer->leaves, path);
        has_input |= is_input && is_present;
        if (!is_input || is_present)
            g_ptr_array_add(words, word);
    }
    if (!has_input && words->len < step->argv->len)
        return NULL;
    flags_adapt(writer->builder->mode, step, words);
    return g_steal_pointer(&words);
}

static bool is_affected(const Writer *writer, const Step *step) {
    GHashTable *dirty = writer->builder->dirty;
    FOR_EACH (const char, path, step->inputs)
        if (g_hash_table_contains(dirty, path))
            return true;
    FOR_EACH (const Link, link, step->moved)
        if (g_hash_table_contains(dirty, link->target))
            return true;
    FOR_EACH (const StepOutput, output, step->outputs)
        if (g_hash_table_contains(dirty, output->path))
            return true;
    return writer->remakes_all;
}

static void clear_outputs(const Writer *writer, const Step *step) {
    const Builder *builder = writer->builder;
    FOR_EACH (const StepOutput, output, step->outputs) {
        set_add(builder->dirty, output->path);
        if (!step->reworks && !g_hash_table_contains(writer->present, output->path))
            stage_remove(builder, output->path);
        if (output->written_as && !path_is_system(output->written_as))
            stage_remove(builder, output->written_as);
    }
}

static void add_step(Writer *writer, const Step *step) {
    FOR_EACH (const Link, link, step->moved)
        if (g_hash_table_contains(writer->present, link->target))
            set_add(writer->present, link->path);
    g_autoptr(GPtrArray) words = words_of(writer, step);
    bool runs = is_affected(writer, step);
    if (runs)
        clear_outputs(writer, step);
    for (guint i = 0; words && i < step->outputs->len; i++)
        set_add(writer->present, ((const StepOutput *)step->outputs->pdata[i])->path);
    if (!runs || !words)
        return;
    FOR_EACH (const Link, link, step->moved)
        add_copy(writer, link->target, link->path);
    add_command(writer, step, words);
    FOR_EACH (const StepOutput, output, step->outputs)
        if (output->written_as)
            add_copy(writer, output->written_as, output->path);
}

/* The recorded inputs may be out of date for this tree, which can include other headers. They can
 * be trusted only for an edit of a file that nothing includes. */
bool script_remakes_all(const Builder *builder) {
    FOR_EACH_ENTRY (path, void, value, builder->dirty)
        if (!LANGUAGE_WITH_EXTENSION(unit_extensions, path) && !path_has_extension(path, "o d "))
            return true;
    return false;
}

/* The top-level command may put afid in front of its compilers, by name or by path. It gets a
 * stand-in that only runs the rest of its arguments. */
static void put_stand_in(const Builder *builder, GError **error) {
    static const char script[] =
        "#!/bin/sh\n"
        "while :; do case $1 in --) shift; break;; --monitor|--expect) shift 2;;"
        " -*) shift;; *) break;; esac; done\nexec \"$@\"\n";
    g_autoptr(GBytes) bytes = g_bytes_new_static(script, strlen(script));
    stage_offer(builder, STAND_IN_FOLDER "/afid", bytes, S_IXUSR, 0, error);
    char helper[PATH_MAX];
    g_autofree char *installed =
        home_helper("../../bin/afid", helper) ? g_canonicalize_filename(helper, "/") : NULL;
    if (installed && !builder->context->sealed && !path_is_system(installed))
        stage_offer(builder, installed, bytes, S_IXUSR, 0, error);
}

char *script_write(const Builder *builder, GError **error) {
    const Recipe *recipe = builder->recipe;
    g_autoptr(GHashTable) functions = table_new(NULL);
    g_autoptr(GHashTable) leaves = table_new(NULL);
    g_autoptr(GHashTable) present = table_new(NULL);
    Writer writer = {
        builder,   g_string_new("set -e\ncopy() { [ ! -e \"$1\" ] || cp -f \"$1\" \"$2\"; }\n"),
        functions, leaves,
        present,   script_remakes_all(builder)};
    if (builder->mode == BUILD_BY_COMMAND) {
        put_stand_in(builder, error);
        FOR_EACH (const char, place, recipe->wanted)
            stage_remove(builder, place); /* git may track it */
        add_command(&writer, recipe->command, recipe->command->argv);
        return g_string_free(writer.text, FALSE);
    }
    FOR_EACH (const Leaf, leaf, recipe->prebuilt)
        set_add(leaves, leaf->path);
    FOR_EACH_ENTRY (path, void, file, builder->tree)
        g_hash_table_add(present, g_build_filename(builder->context->root, path, NULL));
    FOR_EACH (const Step, step, recipe->calls)
        add_step(&writer, step);
    return g_string_free(writer.text, FALSE);
}
