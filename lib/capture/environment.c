/* Tells the environment, which a replay reads live, from what a case has to hold. */
#include "capture/capture.h"

#include "base/paths.h"
#include "base/str.h"
#include "project/workspace.h"
#include "util/files.h"

#include <unistd.h>

typedef struct {
    const Trace *trace;
    GPtrArray *toolchains;
    GPtrArray *managers; /* folders that are toolchains if anything in them is used */
    GHashTable *seen;    /* the prefixes that were searched for a mark */
} Finder;

static void add_toolchain(Finder *finder, const char *folder) {
    if (strings_contain(finder->toolchains, folder))
        return;
    g_autofree char *resolved = path_resolve(folder);
    if (!path_is_system(resolved) && !workspace_is_wide(resolved) &&
        strcmp(path_name(resolved), ".local") != 0 &&
        !path_below(finder->trace->command->directory, resolved) &&
        g_file_test(resolved, G_FILE_TEST_IS_DIR))
        strings_add_once(finder->toolchains, resolved);
}

/* PREFIX of PREFIX/bin/program for a `part` of "/bin/", or NULL. */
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

/* A virtualenv or a conda environment. */
static void add_if_marked(Finder *finder, const char *path, const char *part) {
    static const char *const marks[] = {"pyvenv.cfg", "conda-meta"};
    g_autofree char *prefix = prefix_of(path, part);
    if (!prefix || !set_add(finder->seen, prefix))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        g_autofree char *mark = g_build_filename(prefix, marks[i], NULL);
        if (access(mark, F_OK) == 0)
            add_toolchain(finder, prefix);
    }
}

static void add_for_path(Finder *finder, const Process *process, const char *path) {
    const char *const stores[] = {"/site-packages/", "/dist-packages/",
                                  process->language == LANGUAGE_RUBY ? "/gems/" : "/node_modules/"};
    if (path_is_system(path))
        return;
    FOR_EACH (const char, toolchain, finder->toolchains)
        if (path_below(path, toolchain))
            return;
    FOR_EACH (const char, folder, finder->managers)
        if (path_below(path, folder))
            add_toolchain(finder, folder);
    add_if_marked(finder, path, "/bin/");
    add_if_marked(finder, path, "/lib/");
    for (size_t i = 0; i < G_N_ELEMENTS(stores); i++) {
        const char *store = strstr(path, stores[i]);
        g_autofree char *folder =
            store ? g_strndup(path, (gsize)(store - path) + strlen(stores[i]) - 1) : NULL;
        if (folder)
            add_toolchain(finder, folder);
    }
}

static void add_for_process(Finder *finder, const Process *process) {
    add_for_path(finder, process, process->executable);
    /* The interpreter of a virtualenv is a symlink, and a script's is only in its arguments. */
    const char *names[] = {process->given_path,
                           process->arguments->len > 0 ? process->arguments->pdata[0] : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *given = process_path(process, names[i]);
        add_for_path(finder, process, given);
    }
    g_autofree char *installed = prefix_of(process->executable, "/bin/");
    if (installed && (process->language != LANGUAGE_NONE || process->call == process))
        add_toolchain(finder, installed);
}

static GPtrArray *find_managers(const Process *command) {
    static const char *const places[][2] = {
        {"HOME", ".pyenv"},
        {"HOME", ".rustup"},
        {"HOME", ".cargo"},
        {"HOME", ".nvm"},
        {"HOME", ".rbenv"},
        {"HOME", ".rvm"},
        {"HOME", ".sdkman"},
        {"HOME", ".asdf"},
        {"HOME", ".volta"},
        {"HOME", ".gradle"},
        {"HOME", ".m2/repository"},
        {"HOME", "perl5"},
        {"HOME", ".local/share/mise"},
        {"HOME", ".local/share/uv"},
        {"HOME", ".local/share/gem"},
        {"HOME", ".gem"},
        {"PYENV_ROOT", ""},
        {"RUSTUP_HOME", ""},
        {"CARGO_HOME", ""},
        {"NVM_DIR", ""},
        {"RBENV_ROOT", ""},
        {"GOROOT", ""},
        {"ASDF_DATA_DIR", ""},
    };
    GPtrArray *folders = strings_new();
    g_autofree char **variables = strings_as_vector(command->variables);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const char *base = environ_value(variables, places[i][0]);
        if (base && base[0] == '/')
            g_ptr_array_add(folders, g_canonicalize_filename(places[i][1], base));
    }
    return folders;
}

GPtrArray *capture_find_toolchains(const Trace *trace) {
    g_autoptr(GPtrArray) managers = find_managers(trace->command);
    g_autoptr(GHashTable) seen = table_new(NULL);
    Finder finder = {trace, strings_new(), managers, seen};
    FOR_EACH (const Process, process, trace->processes)
        add_for_process(&finder, process);
    FOR_EACH (const Event, event, trace->events) {
        /* Python only looks at the time of a module whose bytecode is in its cache. */
        if (event->type >= EVENT_PROBE && event->type <= EVENT_MAP && S_ISREG(event->stamp.mode))
            add_for_path(&finder, event->process, event->data);
        g_autofree char *package = event->type == EVENT_MAP ? package_of(event->data) : NULL;
        if (package && !path_below(event->process->executable, package))
            add_toolchain(&finder, package);
    }
    return finder.toolchains;
}

bool capture_is_installed(const Capture *capture, const char *path) {
    FOR_EACH (const char, toolchain, capture->toolchains)
        if (path_below(path, toolchain))
            return true;
    return path_is_system(path);
}

bool capture_is_environment(const Capture *capture, const char *path) {
    return capture_is_installed(capture, path) || path_below(path, capture->home) ||
           workspace_is_noise(path);
}
