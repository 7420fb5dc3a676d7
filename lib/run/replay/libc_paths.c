/* Finds the paths that a case tells libc to open. The preload monitor does not see libc's own
 * calls, so such files are first met in the replay that confirms the case.
 *
 * Only the variables that libc defines for this count, and only for the names that it would look
 * for. So LOCPATH gives the files of locales, and not all else in its folders. */
#include "run/replay/libc_paths.h"

#include "project/workspace.h"

#include <fnmatch.h>

#define WILDCARDS "*?["

typedef struct {
    const char *variable; /* a list of files or folders, with colons between */
    const char *below;    /* for folders: the patterns of what libc opens there */
} LibcVariable;

static const LibcVariable libc_variables[] = {
    {"TZ", NULL},
    {"DATEMSK", NULL},
    {"HOSTALIASES", NULL},
    {"RESOLV_HOST_CONF", NULL},
    {"NLSPATH", NULL},
    {"LOCPATH", "*/LC_* */LC_MESSAGES/SYS_LC_MESSAGES"},
    {"GCONV_PATH", "gconv-modules gconv-modules.d/*.conf *.so"},
};

typedef struct {
    char *base;  /* the part before any wildcard */
    GStrv parts; /* the components after that */
} PathPattern;

static void path_pattern_free(PathPattern *pattern) {
    g_free(pattern->base);
    g_strfreev(pattern->parts);
    g_free(pattern);
}

/* Whether a name such as `*` or `.*` matches files of any kind. */
static bool matches_any_file(const char *name) {
    return name[strspn(name, "*?.")] == '\0' || strchr(name, '[');
}

static void add_pattern(GPtrArray *patterns, const Case *test_case, const char *text) {
    g_autofree char *base = g_canonicalize_filename(text, test_case->cwd);
    const char *rest = "";
    char *cut = strpbrk(base, WILDCARDS);
    if (cut) {
        while (*cut != '/')
            cut--;
        *cut = '\0';
        rest = cut + 1;
    }
    g_autofree char *resolved = path_resolve(*base ? base : "/");
    if (*rest && workspace_is_wide(resolved) && matches_any_file(path_name(rest)))
        return;
    const char *names[] = {*base ? base : "/", resolved};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        PathPattern *pattern = g_new(PathPattern, 1);
        *pattern = (PathPattern){g_strdup(names[i]), g_strsplit(rest, "/", -1)};
        g_ptr_array_add(patterns, pattern);
    }
}

/* `%N` and the like, in NLSPATH, stand for the name of the catalog or of the locale. */
static void add_entry(GPtrArray *patterns, const Case *test_case, const char *entry,
                      const char *below) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = entry; *at; at++) {
        bool is_field = *at == '%' && at[1] && strchr("NLltc", at[1]);
        g_string_append_c(text, is_field ? '*' : *at);
        at += is_field;
    }
    g_auto(GStrv) names = g_strsplit(below ? below : ".", " ", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(text->str, *name, NULL);
        add_pattern(patterns, test_case, path);
    }
}

static void add_variables(GPtrArray *patterns, const Case *test_case, char **variables) {
    for (size_t i = 0; i < G_N_ELEMENTS(libc_variables); i++) {
        const char *value = environ_value(variables, libc_variables[i].variable);
        g_auto(GStrv) entries = g_strsplit(value ? value : "", ":", -1);
        for (char **entry = entries; *entry; entry++)
            if (**entry)
                add_entry(patterns, test_case, *entry, libc_variables[i].below);
    }
    const char *zones = environ_value(variables, "TZDIR");
    const char *zone = environ_value(variables, "TZ");
    if (zones && zone) {
        g_autofree char *path = g_build_filename(zones, zone + (*zone == ':'), NULL);
        add_pattern(patterns, test_case, path);
    }
}

/* Replaces a leading `~`, `$NAME` or `${NAME}`, as wordexp does. */
static char *expand_start(const char *word, char **variables) {
    size_t length = strcspn(word, "/");
    g_autofree char *name = *word == '~' && length == 1 ? g_strdup("HOME")
                            : *word == '$'              ? g_strndup(word, length)
                                                        : NULL;
    const char *value =
        name ? environ_value(variables, g_strstrip(g_strdelimit(name, "${}", ' '))) : NULL;
    return value ? g_strconcat(value, word + length, NULL) : g_strdup(word);
}

static void add_arguments(GPtrArray *patterns, const Case *test_case, char **variables) {
    FOR_EACH (const char, argument, test_case->argv) {
        const char *value = *argument == '-' ? strchr(argument, '=') : NULL;
        g_auto(GStrv) words = NULL;
        if (!strpbrk(argument, WILDCARDS) ||
            !g_shell_parse_argv(value ? value + 1 : argument, NULL, &words, NULL))
            continue;
        for (char **word = words; *word; word++) {
            g_autofree char *expanded = expand_start(*word, variables);
            if (strpbrk(*word, WILDCARDS))
                add_pattern(patterns, test_case, expanded);
        }
    }
}

GPtrArray *libc_paths_of(const Case *test_case) {
    GPtrArray *patterns = g_ptr_array_new_with_free_func((GDestroyNotify)path_pattern_free);
    g_autofree char **variables = strings_as_vector(test_case->variables);
    add_variables(patterns, test_case, variables);
    add_arguments(patterns, test_case, variables);
    return patterns;
}

static bool pattern_leads_to(const PathPattern *pattern, const char *path) {
    const char *rest = path_below(path, pattern->base);
    if (!rest)
        return path_below(pattern->base, path) != NULL;
    g_auto(GStrv) names = g_strsplit(rest, "/", -1);
    guint depth = 0;
    for (; names[depth]; depth++)
        if (!pattern->parts[depth] || fnmatch(pattern->parts[depth], names[depth], FNM_PERIOD) != 0)
            return false;
    return !pattern->parts[depth] || g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool libc_paths_include(const GPtrArray *patterns, const char *path) {
    FOR_EACH (const PathPattern, pattern, patterns)
        if (pattern_leads_to(pattern, path))
            return true;
    return false;
}
