/* Finds the files that a program loads as a part of itself, such as SQL, templates and schemas.
 * They count as scripts, so that a replay sees their edits, and a fix may lie in one. An input must
 * never count so: editing it until the program passes would be a false fix. */
#include "capture/input_tree.h"

#include "project/vcs.h"

enum {
    MAX_PROGRAM_FILES = 200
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

/* Whether the user has named the file, or a folder below the root that has it. */
static bool is_given(const Process *process, const char *root, const char *path) {
    FOR_EACH (const char, argument, process->arguments) {
        g_autofree char *named = g_canonicalize_filename(argument, process->directory);
        if (argument_index > 0 && (strstr(argument, path_name(path)) ||
                                   (path_below(path, named) && !path_below(root, named))))
            return true;
    }
    return strcmp(process->input_path, path) == 0;
}

static bool code_names(const InputTree *tree, const char *relative) {
    g_autofree char *folder = g_path_get_dirname(relative);
    FOR_EACH (const InputNode, node, tree->code) {
        g_auto(Fd) fd = open(node->input->path, O_RDONLY | O_CLOEXEC);
        g_autoptr(GBytes) code = file_map(fd);
        if (bytes_contain(code, path_name(relative)) ||
            (strchr(relative, '/') && bytes_contain(code, path_name(folder))))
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
            found->len < MAX_PROGRAM_FILES && is_of_program_kind(relative) &&
            !g_hash_table_contains(tree->changes, input->path) &&
            !settings_is_test_path(settings, relative) &&
            !settings_excludes(settings, input->path) &&
            !is_given(tree->process, settings->root, input->path) && code_names(tree, relative))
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
