#include "share/export/scrubber.h"

#include "analysis/reduce/reducer.h"
#include "lang/lexer.h"
#include "share/bundle/bundle.h"

#include <pwd.h>

#define STAND_IN_WORDS "home user host tmp usr "
#define COMMON_NAMES                                                                               \
    "root nobody admin guest test tester dev developer student ubuntu debian fedora linux "        \
    "vagrant "                                                                                     \
    "runner builder build docker node localhost localdomain server laptop desktop "

enum {
    MIN_NAME = 3
};

typedef struct {
    char *from;
    char *to;
    bool is_path;
    bool is_common;
    bool is_word; /* the program's code uses it as a word */
} Replacement;

struct Scrubber {
    GPtrArray *paths; /* Replacement: applied in order, and before `names` */
    GPtrArray *names;
    char *home;
    NameLength name_length;
    const Blanker *blanker;
};

static void rule_free(Replacement *rule) {
    g_free(rule->from);
    g_free(rule->to);
    g_free(rule);
}

/* The stand-in, cut or padded to `length`. */
static char *with_length(const char *stand_in, size_t length, char filler) {
    char *text = g_strnfill(length, filler);
    size_t kept = strnlen(stand_in, length);
    memcpy(text, stand_in, kept);
    if (kept == length && text[length - 1] == '/')
        text[length - 1] = '_';
    return text;
}

/* Whether a match at `at` begins a name or a path. For example, `/root` does in `-I/root`, but not
 * in `a/root` or `</root>`. */
static bool starts_alone(const Replacement *rule, const char *data, size_t at) {
    if (at == 0 || (rule->is_path && strchr(rule->from + 1, '/')))
        return true;
    if (!rule->is_path)
        return !byte_is_in_word(data[at - 1]) || (at > 1 && data[at - 2] == '\\');
    return (at > 1 && data[at - 2] == '-') ||
           !(byte_is_in_word(data[at - 1]) || (data[at - 1] && strchr("<._)]}", data[at - 1])));
}

/* The offset of the next whole match at or after `start`, or -1. */
static gssize find(const Replacement *rule, const char *data, size_t size, size_t start) {
    size_t length = strlen(rule->from);
    for (const char *at;
         start < size && (at = memmem(data + start, size - start, rule->from, length));) {
        size_t offset = (size_t)(at - data);
        if (starts_alone(rule, data, offset) &&
            (offset + length == size || !byte_is_in_word(at[length])))
            return (gssize)offset;
        start = offset + 1;
    }
    return -1;
}

/* Takes `bytes`. */
static GBytes *apply_rule(const Replacement *rule, GBytes *bytes, bool keeps_length) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    gssize at = find(rule, data, size, 0);
    if (at < 0)
        return bytes;
    size_t length = strlen(rule->from);
    g_autofree char *to = keeps_length ? with_length(rule->to, length, rule->is_path ? '/' : 'x')
                                       : g_strdup(rule->to);
    GString *text = g_string_sized_new(size);
    size_t done = 0;
    for (; at >= 0; at = find(rule, data, size, done)) {
        g_string_append(g_string_append_len(text, data + done, at - (gssize)done), to);
        done = (size_t)at + length;
    }
    g_string_append_len(text, data + done, (gssize)(size - done));
    g_bytes_unref(bytes);
    return g_string_free_to_bytes(text);
}

typedef enum {
    REPLACE_PATHS,
    REPLACE_SAFE_NAMES,
    REPLACE_ALL_NAMES,
} Scope;

static GBytes *apply_rules(const Scrubber *scrubber, GBytes *original, Scope scope,
                           bool keeps_length) {
    GBytes *bytes = g_bytes_ref(original);
    FOR_EACH (const Replacement, rule, scrubber->paths)
        bytes = apply_rule(rule, bytes, keeps_length);
    FOR_EACH (const Replacement, rule, scrubber->names)
        if (scope == REPLACE_ALL_NAMES ||
            (scope == REPLACE_SAFE_NAMES && !rule->is_common && !rule->is_word))
            bytes = apply_rule(rule, bytes, keeps_length);
    return bytes;
}

static char *replaced_text(const Scrubber *scrubber, const char *text, Scope scope) {
    g_autoptr(GBytes) original = g_bytes_new_static(text, strlen(text));
    g_autoptr(GBytes) bytes = apply_rules(scrubber, original, scope, false);
    return bytes_as_string(bytes);
}

static Replacement *add_rule(GPtrArray *rules, const char *from, const char *to,
                             NameLength name_length) {
    Replacement *rule = g_new0(Replacement, 1);
    *rule = (Replacement){g_strdup(from),
                          name_length == LENGTH_SAME ? with_length(to, strlen(from), 'x')
                                                     : g_strdup(to),
                          .is_path = from[0] == '/'};
    g_ptr_array_add(rules, rule);
    return rule;
}

static void add_name(Scrubber *scrubber, const char *name, const char *stand_in) {
    if (!name || !*name || strchr(name, '/') || word_list_has(STAND_IN_WORDS, name, strlen(name)))
        return;
    Replacement *rule = add_rule(scrubber->names, name, stand_in, scrubber->name_length);
    rule->is_common = strlen(name) < MIN_NAME || word_list_has(COMMON_NAMES, name, strlen(name));
}

static void add_host(Scrubber *scrubber, const char *host) {
    g_autofree char *first = host ? g_strndup(host, strcspn(host, ".")) : NULL;
    add_name(scrubber, host, BUNDLE_HOST);
    add_name(scrubber, first, BUNDLE_HOST);
}

static int by_length(gconstpointer a, gconstpointer b) {
    return (int)strlen((*(Replacement *const *)b)->from) -
           (int)strlen((*(Replacement *const *)a)->from);
}

static void add_home(Scrubber *scrubber, const char *home) {
    g_autofree char *canonical = home && home[0] == '/' ? g_canonicalize_filename(home, "/") : NULL;
    if (!canonical || !canonical[1] || path_is_system(canonical) ||
        strcmp(canonical, "/tmp") == 0 || strcmp(canonical, "/home") == 0 ||
        strcmp(canonical, "/nonexistent") == 0)
        return;
    g_autofree char *resolved = path_resolve(canonical);
    const Replacement *rule =
        add_rule(scrubber->paths, resolved, BUNDLE_HOME, scrubber->name_length);
    if (!scrubber->home)
        scrubber->home = g_strdup(rule->to);
    add_rule(scrubber->paths, canonical, rule->to, LENGTH_ANY);
}

/* Adds a rule for each folder above `path` whose name contains the user's or the host's name. */
static void add_folders_above(Scrubber *scrubber, const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        g_autofree char *folder = g_strndup(path, (gsize)(slash - path));
        g_autofree char *from = replaced_text(scrubber, folder, REPLACE_PATHS);
        g_autofree char *to = replaced_text(scrubber, folder, REPLACE_ALL_NAMES);
        if (strcmp(from, to) != 0 && !path_is_system(folder))
            add_rule(scrubber->paths, from, to, LENGTH_ANY);
    }
}

/* Renames the folder to "dirN" or "dN". The new name is no longer than the old, so that it also
 * fits into binary data. */
static void add_neutral_folder(Scrubber *scrubber, const char *folder, guint number) {
    g_autofree char *from = replaced_text(scrubber, folder, REPLACE_PATHS);
    if (scrubber->home && path_below(scrubber->home, from))
        return;
    g_autofree char *parent = g_path_get_dirname(from);
    size_t length = strlen(path_name(from));
    g_autofree char *name = g_strdup_printf(length > strlen("dir9") ? "dir%u" : "d%u", number);
    if (scrubber->name_length == LENGTH_SAME)
        string_replace(&name, with_length(name, length, 'x'));
    g_autofree char *to = g_build_filename(parent, name, NULL);
    if (strcmp(from, to) != 0)
        add_rule(scrubber->paths, from, to, LENGTH_ANY);
}

Scrubber *scrubber_new(const Case *test_case, const char *root, const GPtrArray *folders,
                       NameLength name_length) {
    Scrubber *scrubber = g_new0(Scrubber, 1);
    *scrubber = (Scrubber){g_ptr_array_new_with_free_func((GDestroyNotify)rule_free),
                           g_ptr_array_new_with_free_func((GDestroyNotify)rule_free),
                           .name_length = name_length};
    g_autofree char **variables = strings_as_vector(test_case->variables);
    const struct passwd *account = getpwuid(getuid());
    const char *const users[] = {account ? account->pw_name : NULL, g_getenv("USER"),
                                 g_getenv("LOGNAME"), environ_value(variables, "USER"),
                                 environ_value(variables, "LOGNAME")};
    const char *const homes[] = {environ_value(variables, "HOME"), g_getenv("HOME"),
                                 account ? account->pw_dir : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(users); i++)
        add_name(scrubber, users[i], BUNDLE_USER);
    add_host(scrubber, g_get_host_name());
    add_host(scrubber, environ_value(variables, "HOSTNAME"));
    add_host(scrubber, test_case->ambient ? test_case->ambient->host : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(homes); i++)
        add_home(scrubber, homes[i]);
    g_ptr_array_sort(scrubber->names, by_length);
    g_ptr_array_sort(scrubber->paths, by_length);
    FOR_EACH (const char, folder, folders)
        add_neutral_folder(scrubber, folder, folder_index + 1);
    add_folders_above(scrubber, root);
    add_folders_above(scrubber, test_case->cwd);
    return scrubber;
}

void scrubber_free(Scrubber *scrubber) {
    g_ptr_array_unref(scrubber->paths);
    g_ptr_array_unref(scrubber->names);
    g_free(scrubber->home);
    g_free(scrubber);
}

void scrubber_learn_code(Scrubber *scrubber, GBytes *source) {
    g_autoptr(GBytes) bytes = apply_rules(scrubber, source, REPLACE_PATHS, false);
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree bool *is_text = lexer_find_text(NULL, bytes);
    FOR_EACH (Replacement, rule, scrubber->names)
        for (gssize at = -1; !rule->is_word && !rule->is_common &&
                             (at = find(rule, data, size, (size_t)(at + 1))) >= 0;)
            rule->is_word = !is_text[at];
}

void scrubber_learn_path(Scrubber *scrubber, const char *path) {
    FOR_EACH (Replacement, rule, scrubber->names)
        rule->is_word |= find(rule, path, strlen(path), 0) >= 0;
}

void scrubber_set_blanker(Scrubber *scrubber, const Blanker *blanker) {
    scrubber->blanker = blanker;
}

char *scrub_text(const Scrubber *scrubber, const char *text) {
    size_t length = strcspn(text, "=");
    bool is_name =
        text[length] && word_list_has("USER USERNAME LOGNAME HOSTNAME HOST ", text, length);
    return replaced_text(scrubber, text, is_name ? REPLACE_ALL_NAMES : REPLACE_SAFE_NAMES);
}

GBytes *scrub_bytes(const Scrubber *scrubber, GBytes *bytes, bool is_rigid) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autoptr(GBytes) blanked =
        scrubber->blanker ? blanker_apply(scrubber->blanker, bytes) : g_bytes_ref(bytes);
    return apply_rules(scrubber, blanked, REPLACE_SAFE_NAMES,
                       is_rigid || (size && memchr(data, 0, size)));
}

const char *scrubber_home(const Scrubber *scrubber) {
    return scrubber->home;
}

bool scrubber_is_above_home(const Scrubber *scrubber, const char *folder) {
    FOR_EACH (const Replacement, rule, scrubber->paths) {
        g_autofree char *parent = g_path_get_dirname(rule->from);
        g_autofree char *above = scrub_text(scrubber, parent);
        if (path_below(above, folder))
            return true;
    }
    return false;
}

char *scrub_host(const Scrubber *scrubber, const char *host) {
    return replaced_text(scrubber, host, REPLACE_ALL_NAMES);
}

int64_t scrubber_find_name(const Scrubber *scrubber, GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    FOR_EACH (const Replacement, rule, scrubber->names) {
        gssize at = rule->is_common ? -1 : find(rule, data, size, 0);
        if (at >= 0)
            return at;
    }
    return -1;
}
