/* Writes the run.sh of a standalone test by filling in run.sh.in. Each word of the case is quoted.
 */
#include "analysis/standalone/layout.h"

extern const char standalone_script[];

enum {
    MIN_TIMEOUT_S = 20,
    TIME_FACTOR = 10,
};

static void add_quoted(GString *text, const char *word) {
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append(text,
                    *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=_")]
                        ? word
                        : quoted);
}

static void add_below(GString *text, const char *variable, const char *relative) {
    g_string_append_printf(text, "\"$%s\"%s", variable, *relative ? "/" : "");
    if (*relative)
        add_quoted(text, relative);
}

static void add_in_work(GString *text, const Layout *layout, const char *path) {
    g_autofree char *place = layout_place(layout, path);
    add_below(g_string_append_c(text, ' '), "work", place);
}

static void add_in_project(GString *text, const Layout *layout, const char *path) {
    g_autofree char *relative = path_from(layout->root, path);
    add_below(g_string_append_c(text, ' '), "root", relative);
}

/* Adds the word with $work in place of the top folder, wherever a path in it starts with that. */
static void add_text(GString *text, const Layout *layout, const char *word) {
    g_autofree char *mark = g_uuid_string_random();
    g_autofree char *marked =
        layout->top[1] ? text_with_moved_paths(word, layout->top, mark) : g_strdup(word);
    g_auto(GStrv) parts = g_strsplit(marked, mark, -1);
    for (char **part = parts; *part; part++) {
        g_string_append(text, part > parts ? "\"$work\"" : "");
        if (**part)
            add_quoted(text, *part);
    }
    g_string_append(text, *word ? "" : "''");
}

static void add_word(GString *text, const Layout *layout, const char *word) {
    const char *starts[] = {word, strchr(word, '=') ? strchr(word, '=') + 1 : word};
    g_string_append_c(text, ' ');
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autofree char *path = g_canonicalize_filename(starts[i], layout->test_case->cwd);
        if (!strings_contain(layout->outside, path))
            continue;
        g_autofree char *before = g_strndup(word, (gsize)(starts[i] - word));
        g_autofree char *place = layout_place(layout, path);
        if (*before)
            add_quoted(text, before);
        add_below(text, "work", place);
        return;
    }
    add_text(text, layout, word);
}

/* Links the project's code into $work. A later version may have other modules or classes, so all
 * files beside one that have its extension are linked. */
static void add_code(GString *text, const Layout *layout) {
    g_autoptr(GHashTable) lines = table_new(NULL);
    FOR_EACH (const Code, code, layout->test_case->code) {
        const char *place = code->place ? code->place : code->path;
        g_autofree char *folder = g_path_get_dirname(place);
        bool takes_all = code->kind != CODE_BINARY && *path_extension(place);
        g_autoptr(GString) line = g_string_new("code");
        add_in_work(line, layout, folder);
        add_in_project(line, layout, takes_all ? folder : place);
        if (takes_all)
            add_quoted(g_string_append(line, "/*."), path_extension(place));
        if (set_add(lines, line->str))
            g_string_append_printf(text, "%s\n", line->str);
    }
}

/* Adds commands for what git would not keep in files/: folders, symlinks, sizes and permissions. */
static void add_input(GString *text, const Layout *layout, const Input *input) {
    g_autofree char *place = layout_place(layout, input->path);
    bool has_only_size = input->type == INPUT_FILE && !input->content;
    bool is_locked =
        input->type == INPUT_FILE && input->use > USE_NEARBY && (input->mode & 0600) != 0600;
    if (!place || !*place || case_has_code_or_cwd_in(layout->test_case, input->path))
        return;
    if (input->type == INPUT_FOLDER)
        g_string_append(text, "mkdir -p");
    else if (input->type == INPUT_SYMLINK)
        add_word(g_string_append(text, "ln -sfn --"), layout, input->target);
    else if (has_only_size || is_locked)
        g_string_append_printf(text, has_only_size ? "truncate -s %" PRId64 : "chmod %03" PRIo64,
                               has_only_size ? input->size : input->mode & ACCESSPERMS);
    else
        return;
    add_in_work(text, layout, input->path);
    g_string_append_c(text, '\n');
}

static void add_need(GString *text, const char *folder, const char *name) {
    g_autofree char *relative = g_strconcat(folder, name, NULL);
    add_below(g_string_append(text, "need "), "here", relative);
    g_string_append_c(text, '\n');
}

/* Makes the test stop if one of its files is missing, since it might then pass. */
static void add_needs(GString *text, const Layout *layout) {
    const Case *test_case = layout->test_case;
    FOR_EACH (const Input, input, test_case->inputs) {
        g_autofree char *place = input->content ? layout_place(layout, input->path) : NULL;
        if (place)
            add_need(text, "files/", place);
    }
    if (test_case->stdin_kind == STDIN_FILE || test_case->stdin_kind == STDIN_PIPE)
        add_need(text, "", "stdin");
    if (test_case->expected)
        add_need(text, "", "expected");
}

static char *setup_of(const Layout *layout) {
    GString *text = g_string_new(NULL);
    add_needs(text, layout);
    add_code(text, layout);
    add_in_work(g_string_append(text, "mkdir -p"), layout, layout->test_case->cwd);
    FOR_EACH (const char, path, layout->outside)
        g_string_append_printf(text, " \"$work\"/outside-%u", path_index + 1);
    g_string_append_c(text, '\n');
    FOR_EACH (const Input, input, layout->test_case->inputs)
        add_input(text, layout, input);
    add_in_work(g_string_append(text, "cd"), layout, layout->test_case->cwd);
    return g_string_free(text, FALSE);
}

/* A toolchain in the project, such as a virtual environment, is not copied. */
static void add_program(GString *text, const Layout *layout) {
    const Case *test_case = layout->test_case;
    const char *typed = test_case->argv->pdata[0];
    g_autofree char *given = g_canonicalize_filename(test_case->program, test_case->cwd);
    g_autofree char *program = path_resolve(given);
    FOR_EACH (const Code, code, test_case->code)
        if (strcmp(code->path, program) == 0) {
            g_autofree char *relative =
                path_from(test_case->cwd, code->place ? code->place : code->path);
            g_autofree char *word = g_strconcat(strchr(relative, '/') ? "" : "./", relative, NULL);
            add_quoted(g_string_append_c(text, ' '), word);
            return;
        }
    if (path_below(given, layout->root))
        add_in_project(text, layout, given);
    else
        add_word(text, layout, typed);
}

static char *command_of(const Layout *layout) {
    const Case *test_case = layout->test_case;
    GString *text = g_string_new(NULL);
    int64_t duration = test_case->failure->kind == KIND_HANG ? 0 : test_case->duration;
    case_add_limit_lines(text, test_case, "    ulimit -S -");
    g_string_append_printf(text, "    %stimeout %" PRId64 " env -i PATH=\"$PATH\"",
                           test_case->stdin_kind == STDIN_PIPE ? "cat \"$here/stdin\" | " : "",
                           MAX(MIN_TIMEOUT_S, TIME_FACTOR * duration / NS_PER_S));
    FOR_EACH (const char, entry, test_case->variables)
        if (!g_str_has_prefix(entry, "PATH="))
            add_word(text, layout, entry);
    FOR_EACH (const char, name, test_case->withheld) {
        g_autofree char *entry = g_strconcat(name, "=" CREDENTIAL_STAND_IN, NULL);
        add_word(text, layout, entry);
    }
    add_program(text, layout);
    for (guint i = 1; i < test_case->argv->len; i++)
        add_word(text, layout, test_case->argv->pdata[i]);
    g_string_append(text, test_case->stdin_kind == STDIN_FILE     ? " <\"$here/stdin\""
                          : test_case->stdin_kind == STDIN_CLOSED ? " <&-"
                          : test_case->stdin_kind == STDIN_PIPE   ? ""
                                                                  : " </dev/null");
    return g_string_free(text, FALSE);
}

static gboolean fill_in(const GMatchInfo *match, GString *result, gpointer values) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_string_append(result, g_hash_table_lookup(values, name));
    return FALSE;
}

char *layout_script(const Layout *layout, const char *folder, const char *summary, int status) {
    static GRegex *placeholder;
    /* A test that is written elsewhere is run from the project's root, or told where that is. */
    g_autofree char *relative =
        path_below(folder, layout->root) ? path_from(folder, layout->root) : NULL;
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_hash_table_insert(values, "SUMMARY", text_printable(summary));
    g_hash_table_insert(values, "ROOT",
                        relative ? g_strconcat("$here/", relative, NULL) : g_strdup("."));
    g_hash_table_insert(values, "SETUP", setup_of(layout));
    g_hash_table_insert(values, "COMMAND", command_of(layout));
    g_hash_table_insert(values, "STATUS", g_strdup_printf("%d", status));
    return g_regex_replace_eval(text_pattern(&placeholder, "@([A-Z]+)@"), standalone_script, -1, 0,
                                0, fill_in, values, NULL);
}
