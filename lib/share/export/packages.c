/* Finds the packages that own the system files that a fault uses, as far as dpkg knows them. */
#include "share/export/export_parts.h"

#include <sys/utsname.h>

enum {
    WORDS_AT_A_TIME = 2000,
    MAX_FILES = 500, /* of one package */
};

/* Takes both a symlink and its target, because they may belong to two packages, such as libfoo-dev
 * and libfoo1. */
static GHashTable *find_files(GHashTable *touched) {
    GHashTable *files = table_new(NULL);
    FOR_EACH_ENTRY (path, void, need, touched) {
        if (!path_is_system(path) || path_below(path, "/proc") || path_below(path, "/sys") ||
            path_below(path, "/dev") || language_is_runtime_file(path) ||
            strpbrk(path, "*?[\\\n") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        g_hash_table_add(files, path_resolve_parent(path));
        g_hash_table_add(files, path_resolve(path));
    }
    return files;
}

/* Returns the lines that dpkg-query prints. Its exit status is ignored, as it fails for any word
 * that it does not know. */
static GPtrArray *ask_dpkg(const char *question, const char *option, const GPtrArray *words) {
    GPtrArray *lines = strings_new();
    for (guint first = 0; first < words->len; first += WORDS_AT_A_TIME) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_add_many(builder, "/usr/bin/dpkg-query", question, option, NULL);
        for (guint i = first; i < MIN(words->len, first + WORDS_AT_A_TIME); i++)
            g_strv_builder_add(builder, words->pdata[i]);
        g_auto(GStrv) command = g_strv_builder_end(builder);
        g_autofree char *output = NULL;
        g_spawn_sync("/", command, (char *[]){NULL}, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                     &output, NULL, NULL, NULL);
        g_auto(GStrv) parts = g_strsplit(output ? output : "", "\n", -1);
        for (char **line = parts; *line; line++)
            g_ptr_array_add(lines, g_strdup(*line));
    }
    return lines;
}

/* Returns the package's name by path. dpkg knows some files of /usr/lib only by their old place in
 * /lib. */
static GHashTable *find_owners(const GPtrArray *paths) {
    GHashTable *owners = table_new(g_free);
    g_autoptr(GPtrArray) spellings = g_ptr_array_new();
    FOR_EACH (char, path, paths) {
        g_ptr_array_add(spellings, path);
        if (path_below(path, "/usr"))
            g_ptr_array_add(spellings, path + strlen("/usr"));
    }
    g_autoptr(GPtrArray) lines = ask_dpkg("--search", NULL, spellings);
    FOR_EACH (const char, line, lines) {
        const char *path = strstr(line, ": /");
        size_t length = strcspn(line, ":, ");
        if (path && line[length] != ' ')
            g_hash_table_replace(owners, path_resolve_parent(path + 2), g_strndup(line, length));
    }
    return owners;
}

static Package *package_named(GHashTable *packages, const char *name) {
    Package *package = g_hash_table_lookup(packages, name);
    if (package)
        return package;
    package = package_new();
    package->name = *name ? g_strdup(name) : NULL;
    g_hash_table_insert(packages, g_strdup(name), package);
    return package;
}

static void find_versions(GHashTable *packages) {
    g_autoptr(GPtrArray) names = table_sorted_keys(packages);
    g_autoptr(GPtrArray) lines = ask_dpkg("--show", "--showformat=${Package} ${Version}\\n", names);
    FOR_EACH (const char, line, lines) {
        g_auto(GStrv) parts = g_strsplit(line, " ", 2);
        Package *package = *parts && parts[1] ? g_hash_table_lookup(packages, *parts) : NULL;
        if (package && *parts[1])
            string_replace(&package->version, g_strdup(parts[1]));
    }
}

static Environment *describe_system(void) {
    Environment *environment = environment_new();
    struct utsname machine = {0};
    uname(&machine);
    char *system = g_get_os_info(G_OS_INFO_KEY_ID);
    environment->system = system ? system : g_strdup("linux");
    environment->release = g_get_os_info(G_OS_INFO_KEY_VERSION_ID);
    environment->architecture = g_strdup(machine.machine);
    return environment;
}

Environment *packages_find(GHashTable *touched, const GPtrArray *toolchains) {
    g_autoptr(GHashTable) files = find_files(touched);
    g_autoptr(GPtrArray) paths = table_sorted_keys(files);
    g_autoptr(GHashTable) owners = find_owners(paths);
    g_autoptr(GHashTable) packages = table_new(NULL);
    g_autoptr(GPtrArray) unowned = strings_new();
    FOR_EACH (const char, path, paths) {
        const char *owner = g_hash_table_lookup(owners, path);
        GPtrArray *list = owner ? package_named(packages, owner)->files : unowned;
        /* Outside /usr/local, a file that no package owns is a cache or a symlink that some package
         * has generated. */
        bool matters = owner || path_below(path, "/usr/local") || g_hash_table_size(owners) == 0;
        if (matters && list->len < MAX_FILES)
            g_ptr_array_add(list, g_strdup(path));
    }
    find_versions(packages);
    strings_add_all(unowned, toolchains);
    if (unowned->len > 0)
        strings_add_all(package_named(packages, "")->files, unowned);
    Environment *environment = describe_system();
    g_autoptr(GPtrArray) names = table_sorted_keys(packages);
    FOR_EACH (const char, name, names)
        g_ptr_array_add(environment->packages, g_hash_table_lookup(packages, name));
    return environment;
}
