/* Finds the files that a program loads as a part of itself, such as SQL, templates and schemas.
 * They count as scripts, so that a replay sees their edits, and a fix may lie in one. An input must
 * never count so: editing it until the program passes would be a false fix. So a file
 * stays an input in doubt, and `afid accept` can still take its edit
 * (faults/intake/accept_inputs.c). */
#include "capture/input_tree.h"

#include "base/failure_words.h"
#include "project/vcs.h"

#define DATA_EXTENSIONS ".txt .md .csv .tsv .log .json .jsonl .yaml .yml .toml .ini .conf .cfg "

enum {
    MAX_PROGRAM_FILES = 200,
    MAX_TEMPLATE = 256 << 10, /* bytes */
    MAX_FIELDS = 20,
};

static bool is_of_program_kind(const char *relative) {
    static GRegex *kind;
    g_autofree char *valid = g_utf8_make_valid(relative, -1);
    return text_matches(&kind,
                        "(?:\\A|/)(?:sql|migrations|templates?|schemas?|shaders)/|"
                        "schema\\.(?:json|ya?ml)\\z|"
                        "\\.(?:sql|graphql|proto|xsd|xslt?|dtd|avsc|j2|jinja2?|te?mpl|template|tpl|"
                        "mako|hbs|mustache|erb|ejs|liquid|ftl|lark|peg|glsl|vert|frag)\\z",
                        valid);
}

static bool is_in_data_folder(const char *relative) {
    static GRegex *folder;
    g_autofree char *valid = g_utf8_make_valid(relative, -1);
    return text_matches(
        &folder, "(?i)(?:\\A|/)_*(?:test[-_]?data|fixture|golden|snapshot|sample|input)s?_*/",
        valid);
}

/* Returns the names in placeholders such as `{{ user.name }}` and `<%= total %>`. There are none
 * for data and settings, which may have placeholders too, or for a file directly in the root. */
static GPtrArray *template_fields(const Input *input, const char *relative) {
    GPtrArray *fields = strings_new();
    if (input->size > MAX_TEMPLATE || !strchr(relative, '/') ||
        path_has_extension(relative, DATA_EXTENSIONS))
        return fields;
    g_auto(Fd) fd = open(input->path, O_RDONLY | O_CLOEXEC);
    g_autoptr(GBytes) bytes = file_map(fd);
    g_autofree char *text = bytes_as_string(bytes);
    if (!text || (!strstr(text, "{{") && !strstr(text, "<%=")))
        return fields;
    g_autoptr(GRegex) field =
        g_regex_new("(?:\\{\\{|<%=)[-\\s.@$]*([A-Za-z_]\\w{2,})", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(field, text, 0, &match);
         g_match_info_matches(match) && fields->len < MAX_FIELDS; g_match_info_next(match, NULL))
        g_ptr_array_add(fields, g_match_info_fetch(match, 1));
    return fields;
}

/* Whether the user has named the file, or a folder below the root that has it. */
static bool is_given(const Process *process, const char *root, const char *path) {
    FOR_EACH (const char, argument, process->arguments) {
        g_autofree char *named = g_canonicalize_filename(argument, process->directory);
        if (argument_index > 0 && (strstr(argument, path_name(path)) ||
                                   (path_below(path, named) && !path_below(root, named))))
            return true;
    }
    FOR_EACH (const char, variable, process->variables)
        if (strstr(variable, path_name(path)))
            return true;
    return strcmp(process->input_path, path) == 0;
}

static bool is_test(const Settings *settings, const InputNode *code) {
    const char *relative = path_below(code->input->path, settings->root);
    return path_is_named_like_test(code->input->path) ||
           (relative && settings_is_test_path(settings, relative));
}

static bool names_file(GBytes *code, const char *relative) {
    g_autofree char *folder = g_path_get_dirname(relative);
    return bytes_contain(code, path_name(relative)) ||
           (strchr(relative, '/') && bytes_contain(code, path_name(folder)));
}

/* Whether the program's code names the file, and the file is either of a kind that holds code, or a
 * template for values that the code names too. What only a test names is test data. But a compiled
 * test holds the product's code as well, so there the kind alone decides. */
static bool belongs_to_code(const InputTree *tree, const Input *input, const char *relative) {
    bool is_of_kind = is_of_program_kind(relative);
    g_autoptr(GPtrArray) fields = is_of_kind ? strings_new() : template_fields(input, relative);
    if (!is_of_kind && fields->len == 0)
        return false;
    bool is_named = false;
    bool is_filled = is_of_kind;
    FOR_EACH (const InputNode, node, tree->code) {
        if (is_test(tree->capture->settings, node) && (node->kind != CODE_BINARY || !is_of_kind))
            continue;
        g_auto(Fd) fd = open(node->input->path, O_RDONLY | O_CLOEXEC);
        g_autoptr(GBytes) code = file_map(fd);
        is_named = is_named || names_file(code, relative);
        FOR_EACH (const char, field, fields)
            is_filled = is_filled || bytes_contain(code, field);
        if (is_named && is_filled)
            return true;
    }
    return false;
}

void input_tree_take_program_files(InputTree *tree) {
    const Settings *settings = tree->capture->settings;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    FOR_EACH (InputNode, node, tree->nodes) {
        const Input *input = node->input;
        const char *relative = settings->root ? path_below(input->path, settings->root) : NULL;
        if (relative && !node->is_code && input->type == INPUT_FILE && input->use == USE_READ &&
            found->len < MAX_PROGRAM_FILES && !is_in_data_folder(relative) &&
            !g_hash_table_contains(tree->changes, input->path) &&
            !settings_is_test_path(settings, relative) &&
            !settings_excludes(settings, input->path) &&
            !is_given(tree->process, settings->root, input->path) &&
            belongs_to_code(tree, input, relative))
            g_ptr_array_add(found, node);
    }
    g_autoptr(GHashTable) tracked = found->len > 0 ? vcs_tracked_files(settings->root) : NULL;
    FOR_EACH (InputNode, node, found) {
        if (!g_hash_table_contains(tracked, path_below(node->input->path, settings->root)))
            continue;
        g_debug("%s counts as a part of the program, and not as its input", node->input->path);
        node->is_code = true;
        node->kind = CODE_SCRIPT;
        g_ptr_array_add(tree->code, node);
    }
}
