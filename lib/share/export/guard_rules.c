/* Decides whether a passing run of the developer's may leave the machine as a guard.
 *
 * The developer chose to share the failing run, and no other. So a guard may hold only what is
 * committed, or what the failing case holds anyway. */
#include "share/export/export_parts.h"

#include "lang/framework.h"
#include "project/vcs.h"
#include "share/export/secrets.h"

enum {
    MAX_SIZE = 1 << 20,
    MAX_SHORT_ARGUMENT = 4, /* bytes, as in "-v" and "100" */
};

struct GuardRules {
    const Draft *draft;
    const Case *first;
    GHashTable *tracked; /* absolute paths, and the folders on the way to them */
    GHashTable *inputs;  /* by path: those of the failing case */
    GPtrArray *sources;  /* GBytes: the program's sources */
    char *head;          /* the commit that is checked out, or NULL */
};

static void add_source(GuardRules *rules, const char *relative) {
    GBytes *bytes = relative ? draft_source(rules->draft, SIDE_BUGGY, relative) : NULL;
    if (bytes)
        g_ptr_array_add(rules->sources, bytes);
}

GuardRules *guard_rules_new(const Draft *draft) {
    const char *root = draft_root(draft);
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

/* Whether the word tells nothing new: it is short, is in the failing command, names a known file,
 * or occurs in the sources, as the name of an option does. */
static bool is_known_word(const GuardRules *rules, const char *word) {
    g_autofree char *path = g_canonicalize_filename(word, rules->first->cwd);
    bool is_known_path =
        g_hash_table_contains(rules->tracked, path) || g_hash_table_contains(rules->inputs, path);
    /* "secret/../b" leads to a known path, but still gives the name "secret" away. */
    const char *back = g_strrstr(word, "/..");
    bool is_direct = !back || word + strspn(word, "./") > back;
    if (strlen(word) <= MAX_SHORT_ARGUMENT || strings_contain(rules->first->argv, word) ||
        (is_known_path && is_direct) || framework_is_task_name(word))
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
    const char *root = draft_root(rules->draft);
    g_autoptr(GBytes) committed =
        rules->head && path_below(path, root)
            ? vcs_committed_file(root, rules->head, path_below(path, root))
            : NULL;
    return committed && g_bytes_equal(committed, bytes);
}

/* Logs why a guard stays behind, and returns false. */
static bool refuse(const char *subject, const char *reason) {
    g_debug("a passing run does not leave as a guard: %s %s", subject, reason);
    return false;
}

bool guard_rules_allow_code(const GuardRules *rules, const CheckResult *result) {
    FOR_EACH (const Code, code, result->outcome->code_used)
        if (code->kind == CODE_SCRIPT && !g_hash_table_contains(rules->tracked, code->path) &&
            !case_has_code_or_cwd_in(rules->first, code->path))
            return refuse(code->path, "is a script that git does not track");
    return true;
}

void guard_rules_add_untracked(const GuardRules *rules, const Case *guard, GHashTable *read,
                               GHashTable *paths) {
    FOR_EACH (const Input, input, guard->inputs)
        if (path_below(input->path, draft_root(rules->draft)) &&
            !g_hash_table_contains(rules->tracked, input->path) &&
            !g_hash_table_contains(rules->inputs, input->path) &&
            !case_has_code_or_cwd_in(guard, input->path) &&
            !g_hash_table_contains(read, input->path))
            set_add(paths, input->path);
}

bool guard_rules_allow(const GuardRules *rules, const Case *guard) {
    FOR_EACH (const char, argument, guard->argv)
        if (argument_index > 0 && !is_known_argument(rules, argument))
            return refuse("one of its arguments", "is neither in the sources nor a tracked file");
    int64_t size = 0;
    FOR_EACH (const Input, input, guard->inputs) {
        const Input *own = g_hash_table_lookup(rules->inputs, input->path);
        if (case_has_code_or_cwd_in(guard, input->path) ||
            (own && (!input->content || g_strcmp0(input->content, own->content) == 0)))
            continue;
        g_autoptr(GBytes) bytes = bundle_blob(rules->draft->bundle, input->content);
        size += bytes ? input->size : 0;
        if (!g_hash_table_contains(rules->tracked, input->path))
            return refuse(input->path, "is not tracked by git");
        if (size > MAX_SIZE)
            return refuse(input->path, "takes its inputs over the size limit");
        if (bytes && !is_committed(rules, input->path, bytes))
            return refuse(input->path, "differs from what is committed");
        g_autoptr(GArray) secrets = bytes ? secrets_find(bytes, NULL) : NULL;
        if (secrets && secrets->len > 0)
            return refuse(input->path, "holds a key or token");
    }
    return true;
}
