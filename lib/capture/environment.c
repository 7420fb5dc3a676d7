/* Tells the environment from the project. A replay reads the environment live: the system's
 * folders, and toolchains such as a virtualenv. A case has to hold everything else. */
#include "capture/environment.h"

#include "capture/recording.h"
#include "project/vcs.h"
#include "project/workspace.h"

typedef struct {
    const Trace *trace;
    GPtrArray *toolchains;
    GPtrArray *managers; /* folders that are toolchains if anything in them is used */
    GHashTable *seen;    /* the prefixes that were searched for a mark */
} Finder;

/* No toolchain holds the folder `work`, in which the command runs. */
static void add_folder(GPtrArray *toolchains, const char *folder, const char *work) {
    if (strings_contain(toolchains, folder))
        return;
    g_autofree char *resolved = path_resolve(folder);
    if (!path_is_system(resolved) && !workspace_is_wide(resolved) &&
        strcmp(path_name(resolved), ".local") != 0 && !path_below(work, resolved) &&
        g_file_test(resolved, G_FILE_TEST_IS_DIR))
        strings_add_once(toolchains, resolved);
}

static void add_toolchain(Finder *finder, const char *folder) {
    add_folder(finder->toolchains, folder, finder->trace->command->directory);
}

/* The path up to the last `part`, such as /opt/x for /opt/x/bin/cc and "/bin/". NULL if there is
 * none. */
static char *prefix_of(const char *path, const char *part) {
    const char *found = g_strrstr(path, part);
    return found && found > path ? g_strndup(path, (gsize)(found - path)) : NULL;
}

/* /opt/NAME or /usr/local/NAME, if the path lies in one. */
static char *package_of(const char *path) {
    const char *rest = path_below(path, "/opt");
    rest = rest ? rest : path_below(path, "/usr/local");
    const char *slash = rest ? strchr(rest, '/') : NULL;
    return slash && !path_below(path, "/usr/local/src") ? g_strndup(path, (gsize)(slash - path))
                                                        : NULL;
}

/* Adds the prefix before `part` if it is a virtual environment, of one language or of conda. */
static void add_if_marked(Finder *finder, const char *path, const char *part) {
    g_autofree char *prefix = prefix_of(path, part);
    if (!prefix || !set_add(finder->seen, prefix))
        return;
    g_autofree char *conda = g_build_filename(prefix, "conda-meta", NULL);
    if (access(conda, F_OK) == 0 || language_is_virtual_environment(prefix))
        add_toolchain(finder, prefix);
}

/* Adds the outermost folder of installed packages that the path lies in. */
static void add_package_folder(Finder *finder, const Process *process, const char *path) {
    for (const char *at = strchr(path, '/'), *end; at && (end = strchr(++at, '/')); at = end) {
        size_t length = (size_t)(end - at);
        if (NAMES_WITH_WORD(package_folders, at, length) ||
            (process->interpreter &&
             NAMES_WITH_WORD(own_package_folders, at, length) == process->interpreter)) {
            g_autofree char *folder = g_strndup(path, (gsize)(end - path));
            add_toolchain(finder, folder);
            return;
        }
    }
}

static void add_repository(Finder *finder, const Process *process, const char *path) {
    const Language *language = language_of_interpreter(process->interpreter);
    g_autofree char *folder =
        language && language->repository_mark ? prefix_of(path, language->repository_mark) : NULL;
    if (folder)
        add_toolchain(finder, folder);
}

static void add_for_path(Finder *finder, const Process *process, const char *path) {
    if (path_is_system(path) || path_is_in_any(path, finder->toolchains))
        return;
    FOR_EACH (const char, folder, finder->managers)
        if (path_below(path, folder))
            add_toolchain(finder, folder);
    add_if_marked(finder, path, "/bin/");
    add_if_marked(finder, path, "/lib/");
    add_package_folder(finder, process, path);
    add_repository(finder, process, path);
}

static void add_for_process(Finder *finder, const Process *process) {
    add_for_path(finder, process, process->executable);
    /* The resolved executable is not enough. A virtual environment's interpreter is a symlink to
     * the system's, and a script's interpreter is named only in its arguments. */
    const char *names[] = {process->given_path,
                           process->arguments->len > 0 ? process->arguments->pdata[0] : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *given = process_path(process, names[i]);
        add_for_path(finder, process, given);
    }
    g_autofree char *installed = prefix_of(process->executable, "/bin/");
    /* cargo may find nothing to build, and then starts no compiler that would show its folder. */
    if (installed && (process->interpreter || process->call == process ||
                      LANGUAGE_WITH_WORD(always_building_tools, path_name(process->given_path))))
        add_toolchain(finder, installed);
}

/* `places` is a list such as Language.manager_folders. */
static void add_managers(GPtrArray *folders, char **variables, const char *places) {
    g_auto(GStrv) words = language_split_words(places);
    for (char **place = words; *place; place++) {
        g_auto(GStrv) parts = g_strsplit(*place, "/", 2);
        const char *base = environ_value(variables, parts[0]);
        if (base && base[0] == '/')
            g_ptr_array_add(folders, g_canonicalize_filename(parts[1] ? parts[1] : "", base));
    }
}

static GPtrArray *find_managers(char **variables) {
    GPtrArray *folders = strings_new();
    add_managers(folders, variables, "HOME/.asdf HOME/.local/share/mise ASDF_DATA_DIR ");
    FOR_EACH_LANGUAGE (language)
        add_managers(folders, variables, language->manager_folders);
    return folders;
}

GPtrArray *capture_find_toolchains(const Trace *trace) {
    g_autofree char **variables = strings_as_vector(trace->command->variables);
    g_autoptr(GPtrArray) managers = find_managers(variables);
    g_autoptr(GHashTable) seen = table_new(NULL);
    Finder finder = {trace, strings_new(), managers, seen};
    FOR_EACH (const Process, process, trace->processes)
        add_for_process(&finder, process);
    FOR_EACH (const Event, event, trace->events) {
        /* A probe counts too: an interpreter never reads a module whose cache is up to date. */
        if (event->type >= EVENT_PROBE && event->type <= EVENT_MAP && S_ISREG(event->stamp.mode))
            add_for_path(&finder, event->process, event->data);
        g_autofree char *package = event->type == EVENT_MAP ? package_of(event->data) : NULL;
        if (package && !path_below(event->process->executable, package))
            add_toolchain(&finder, package);
    }
    return finder.toolchains;
}

/* A folder such as ~/bin or ~/.local/bin stands for itself. Any other bin folder is taken for a
 * part of an installation. */
static void add_search_path(GPtrArray *folders, const char *root) {
    g_auto(GStrv) entries = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **entry = entries; *entry; entry++) {
        if (**entry != '/' || path_below(*entry, root))
            continue;
        g_autofree char *prefix = g_path_get_dirname(*entry);
        g_autofree char *libraries = g_build_filename(prefix, "lib", NULL);
        if (g_file_test(libraries, G_FILE_TEST_IS_DIR))
            add_folder(folders, prefix, root);
        add_folder(folders, *entry, root);
    }
}

GPtrArray *environment_installed_folders(const char *root) {
    g_autoptr(GPtrArray) known = find_managers(environ);
    FOR_EACH_LANGUAGE (language)
        add_managers(known, environ, language->package_stores);
    g_autoptr(GHashTable) tracked = vcs_tracked_files(root);
    FOR_EACH_IN_FOLDER (name, AT_FDCWD, root) {
        g_autofree char *path = g_build_filename(root, name, NULL);
        if (language_is_package_folder(name) || language_is_virtual_environment(path))
            g_ptr_array_add(known, g_steal_pointer(&path));
    }
    GPtrArray *folders = strings_new();
    FOR_EACH (const char, folder, known)
        add_folder(folders, folder, root);
    add_search_path(folders, root);
    /* A project may keep its packages in git. */
    FOR_EACH_ENTRY (relative, void, value, tracked) {
        g_autofree char *top =
            g_strdup_printf("%s/%.*s", root, (int)strcspn(relative, "/"), relative);
        guint index = 0;
        if (g_ptr_array_find_with_equal_func(folders, top, g_str_equal, &index))
            g_ptr_array_remove_index(folders, index);
    }
    g_ptr_array_sort(folders, strings_compare);
    return folders;
}

bool capture_is_installed(const Capture *capture, const char *path) {
    return path_is_in_any(path, capture->toolchains) || path_is_system(path);
}

bool capture_is_environment(const Capture *capture, const char *path) {
    return capture_is_installed(capture, path) || path_below(path, capture->home) ||
           language_is_runtime_file(path);
}
