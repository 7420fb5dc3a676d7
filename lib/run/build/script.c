#include "run/build/builder_parts.h"

#include "base/paths.h"
#include "base/str.h"
#include "monitor/home/home.h"
#include "util/files.h"

#define STAND_IN_FOLDER "/tmp/.afid/bin"

typedef struct {
    const Builder *builder;
    GString *text;
    GHashTable *functions; /* the blobs of variables that have one */
    GHashTable *present;   /* the absolute paths that a step can count on */
    bool remakes_all;
} Writer;

static void add_word(GString *text, const char *word) {
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(text, " %s", quoted);
}

/* These name things of a make that has ended, or of the machine outside the sandbox. */
static bool is_left_behind(const char *entry) {
    return word_list_has("MAKEFLAGS MFLAGS CARGO_MAKEFLAGS TMPDIR LD_PRELOAD PWD ", entry,
                         strcspn(entry, "="));
}

/* A function for each set of variables, named after its blob, runs a command with them. */
static void define_function(Writer *writer, const char *blob) {
    if (!set_add(writer->functions, blob))
        return;
    g_autoptr(Variables) set = recipe_read_variables(writer->builder->site->home, blob);
    g_string_append_printf(writer->text, "with_%s() { env -i", blob);
    FOR_EACH (const char, entry, set->variables) {
        if (strchr(entry, '=') && !is_left_behind(entry))
            add_word(writer->text, entry);
        if (g_str_has_prefix(entry, "PATH=") && writer->builder->way == WAY_COMMAND)
            g_string_append(writer->text, ":" STAND_IN_FOLDER);
    }
    g_string_append(writer->text, " PWD=\"$PWD\" CCACHE_DISABLE=1 \"$@\"; }\n");
}

static void add_command(Writer *writer, const char *cwd, const char *variables,
                        const GPtrArray *words) {
    stage_make_folder(writer->builder, cwd);
    define_function(writer, variables ? variables : "");
    g_string_append(writer->text, "cd");
    add_word(writer->text, cwd);
    g_string_append_printf(writer->text, "\nwith_%s", variables ? variables : "");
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

/* A file that this tree lacks is left out. NULL if that leaves the step nothing to do. */
static GPtrArray *words_of(const Writer *writer, const Step *step) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    bool has_input = false;
    FOR_EACH (char, word, step->call->argv) {
        g_autofree char *path = step_path(step, word);
        bool is_input = g_hash_table_contains(step->inputs, path) && !path_is_header(path);
        bool is_present = g_hash_table_contains(writer->present, path) ||
                          g_hash_table_contains(writer->builder->recipe->prebuilt, path);
        has_input |= is_input && is_present;
        if (!is_input || is_present)
            g_ptr_array_add(words, word);
    }
    if (!has_input && words->len < step->call->argv->len)
        return NULL;
    flags_adapt(writer->builder->way, step, words);
    return g_steal_pointer(&words);
}

static bool is_affected(const Writer *writer, const Step *step) {
    GHashTable *dirty = writer->builder->dirty;
    FOR_EACH_ENTRY (path, void, value, step->inputs)
        if (g_hash_table_contains(dirty, path))
            return true;
    FOR_EACH (const Link, link, step->moved)
        if (g_hash_table_contains(dirty, link->target))
            return true;
    FOR_EACH (const Artifact, output, step->outputs)
        if (g_hash_table_contains(dirty, output->place))
            return true;
    return writer->remakes_all;
}

static void clear_outputs(const Writer *writer, const Step *step) {
    const Builder *builder = writer->builder;
    FOR_EACH (const Artifact, output, step->outputs) {
        set_add(builder->dirty, output->place);
        if (!step->reworks && !g_hash_table_contains(writer->present, output->place))
            stage_remove(builder, output->place);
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
        set_add(writer->present, ((const Artifact *)step->outputs->pdata[i])->place);
    if (!runs || !words)
        return;
    FOR_EACH (const Link, link, step->moved)
        add_copy(writer, link->target, link->path);
    add_command(writer, step->call->cwd, step->call->variables, words);
    FOR_EACH (const Artifact, output, step->outputs)
        if (output->written_as)
            add_copy(writer, output->written_as, output->place);
}

/* The recorded inputs tell whom an edit affects only if it is in a file that nothing includes. */
static bool may_affect_all(const Builder *builder) {
    FOR_EACH_ENTRY (path, void, value, builder->dirty)
        if (!path_has_extension(path, "c cc cpp cxx o d "))
            return true;
    return false;
}

/* The top-level command may put afid in front of its compilers, by name or by path. */
static void put_stand_in(const Builder *builder) {
    static const char script[] =
        "#!/bin/sh\n"
        "while :; do case $1 in --) shift; break;; --monitor|--expect) shift 2;;"
        " -*) shift;; *) break;; esac; done\nexec \"$@\"\n";
    g_autoptr(GBytes) bytes = g_bytes_new_static(script, strlen(script));
    stage_put(builder, STAND_IN_FOLDER "/afid", bytes, S_IXUSR, 0, NULL);
    char helper[PATH_MAX];
    g_autofree char *installed =
        home_helper("../../bin/afid", helper) ? g_canonicalize_filename(helper, "/") : NULL;
    if (installed && !builder->site->sealed && !path_is_system(installed))
        stage_put(builder, installed, bytes, S_IXUSR, 0, NULL);
}

char *script_write(const Builder *builder) {
    const Recipe *recipe = builder->recipe;
    g_autoptr(GHashTable) functions = table_new(NULL);
    g_autoptr(GHashTable) present = table_new(NULL);
    Writer writer = {builder,
                     g_string_new("set -e\ncopy() { [ ! -e \"$1\" ] || cp -f \"$1\" \"$2\"; }\n"),
                     functions, present, may_affect_all(builder)};
    if (builder->way == WAY_COMMAND) {
        put_stand_in(builder);
        FOR_EACH (const char, place, recipe->wanted)
            stage_remove(builder, place); /* git may track it */
        add_command(&writer, recipe->build->cwd, recipe->build->variables, recipe->build->command);
        return g_string_free(writer.text, FALSE);
    }
    FOR_EACH_ENTRY (path, void, file, builder->tree)
        g_hash_table_add(present, g_build_filename(recipe->root, path, NULL));
    FOR_EACH (const Step, step, recipe->steps)
        add_step(&writer, step);
    return g_string_free(writer.text, FALSE);
}
