/* The developer chose the failing run to be shared, and no other. So a guard that comes from
 * another run may hold only what is committed, or what the failing case has anyway. */
#include "share/export/export_parts.h"

#include "base/paths.h"
#include "project/vcs.h"
#include "share/export/secrets.h"

enum {
    MAX_SIZE = 1 << 20,
    MAX_PLAIN_ARGUMENT = 4, /* bytes, as in "-v" and "100" */
};

struct GuardRules {
    const Draft *draft;
    const Case *first;
    GHashTable *tracked; /* absolute paths, and the folders on the way to them */
    GHashTable *inputs;  /* by path: those of the failing case */
    GPtrArray *sources;  /* the GBytes of the program's */
    char *head;          /* the commit that is checked out, or NULL */
};

static void add_source(GuardRules *rules, const char *relative) {
    const BundleChecker *checker = rules->draft->checker;
    const TreeFile *file =
        relative ? g_hash_table_lookup(checker->trees[SIDE_BUGGY], relative) : NULL;
    GBytes *bytes = file ? history_blob(checker->context.history, file->blob, NULL) : NULL;
    if (bytes)
        g_ptr_array_add(rules->sources, bytes);
}

GuardRules *guard_rules_new(const Draft *draft) {
    const char *root = draft->plan->project->root;
    GuardRules *rules = g_new0(GuardRules, 1);
    *rules = (GuardRules){draft,
                          checker_first_case(draft->checker),
                          table_new(NULL),
                          g_hash_table_new(g_str_hash, g_str_equal),
                          g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                          NULL};
    g_autofree char *branch = NULL;
    vcs_read_head(root, &branch, &rules->head);
    g_autoptr(GHashTable) tracked = vcs_tracked_files(root);
    FOR_EACH_ENTRY (relative, void, value, tracked) {
        g_autofree char *path = g_build_filename(root, relative, NULL);
        paths_add_with_folders(rules->tracked, path);
    }
    FOR_EACH (Input, input, rules->first->inputs)
        g_hash_table_insert(rules->inputs, input->path, input);
    FOR_EACH (const Code, code, rules->first->code)
        add_source(rules, path_below(code->path, root));
    const Recipe *recipe = draft->checker->recipes->pdata[0];
    FOR_EACH (const char, relative, recipe->sources)
        add_source(rules, relative);
    return rules;
}

void guard_rules_free(GuardRules *rules) {
    g_hash_table_unref(rules->tracked);
    g_hash_table_unref(rules->inputs);
    g_ptr_array_unref(rules->sources);
    g_free(rules->head);
    g_free(rules);
}

/* Such as the name of an option or of a subcommand. */
static bool is_known_word(const GuardRules *rules, const char *word) {
    g_autofree char *path = g_canonicalize_filename(word, rules->first->cwd);
    bool is_known_path =
        g_hash_table_contains(rules->tracked, path) || g_hash_table_contains(rules->inputs, path);
    /* In a/../b, the name a is not part of the path. */
    const char *back = g_strrstr(word, "/..");
    bool is_direct = !back || word + strspn(word, "./") > back;
    if (strlen(word) <= MAX_PLAIN_ARGUMENT || strings_contain(rules->first->argv, word) ||
        (is_known_path && is_direct))
        return true;
    FOR_EACH (GBytes, source, rules->sources)
        if (bytes_contain(source, word + strspn(word, "-")))
            return true;
    return false;
}

static bool is_known_argument(const GuardRules *rules, const char *argument) {
    g_auto(GStrv) parts = g_strsplit(argument, "=", 2);
    return is_known_word(rules, argument) ||
           (parts[1] && is_known_word(rules, parts[0]) && is_known_word(rules, parts[1]));
}

static bool is_committed(const GuardRules *rules, const char *path, GBytes *bytes) {
    const char *root = rules->draft->plan->project->root;
    g_autoptr(GBytes) committed =
        rules->head && path_below(path, root)
            ? vcs_committed_file(root, rules->head, path_below(path, root))
            : NULL;
    return committed && g_bytes_equal(committed, bytes);
}

bool guard_rules_allow_code(const GuardRules *rules, const CheckResult *take) {
    FOR_EACH (const Code, code, take->outcome->code_used)
        if (code->kind == CODE_SCRIPT && !g_hash_table_contains(rules->tracked, code->path) &&
            !case_stands_on(rules->first, code->path))
            return false;
    return true;
}

bool guard_rules_allow(const GuardRules *rules, const Case *guard) {
    FOR_EACH (const char, argument, guard->argv)
        if (!is_known_argument(rules, argument))
            return false;
    int64_t size = 0;
    FOR_EACH (const Input, input, guard->inputs) {
        const Input *own = g_hash_table_lookup(rules->inputs, input->path);
        if (case_stands_on(guard, input->path) ||
            (own && (!input->content || g_strcmp0(input->content, own->content) == 0)))
            continue;
        g_autoptr(GBytes) bytes = bundle_blob(rules->draft->bundle, input->content);
        size += bytes ? input->size : 0;
        if (!g_hash_table_contains(rules->tracked, input->path) || size > MAX_SIZE ||
            (bytes && (!is_committed(rules, input->path, bytes) || secrets_are_in(bytes))))
            return false;
    }
    return true;
}
