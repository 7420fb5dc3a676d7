/* Tells the environment, which a replay reads live, from what a case has to hold. */
#include "capture.h"

#include "files.h"
#include "paths.h"
#include "workspace.h"

#include <unistd.h>

static void add_toolchain(GPtrArray *toolchains, const Trace *trace, const char *folder) {
    g_autofree char *resolved = path_resolve(folder);
    if (!path_is_system(resolved) && !workspace_is_wide(resolved) &&
        strcmp(path_name(resolved), ".local") != 0 &&
        !path_below(trace->command->directory, resolved) &&
        g_file_test(resolved, G_FILE_TEST_IS_DIR))
        strings_add_once(toolchains, resolved);
}

/* PREFIX of PREFIX/bin/program, or NULL. */
static char *prefix_of(const char *program) {
    const char *bin = g_strrstr(program, "/bin/");
    return bin && bin > program ? g_strndup(program, (gsize)(bin - program)) : NULL;
}

/* /opt/NAME or /usr/local/NAME, if the path lies in one. */
static char *package_of(const char *path) {
    const char *rest = path_below(path, "/opt");
    rest = rest ? rest : path_below(path, "/usr/local");
    const char *slash = rest ? strchr(rest, '/') : NULL;
    return slash && !path_below(path, "/usr/local/src") ? g_strndup(path, (gsize)(slash - path))
                                                        : NULL;
}

static void add_for_process(GPtrArray *toolchains, const Trace *trace, const Process *process) {
    if (process->language == LANGUAGE_NONE && process->call != process)
        return;
    g_autofree char *installed = prefix_of(process->executable);
    if (installed)
        add_toolchain(toolchains, trace, installed);
    /* The interpreter of a virtualenv is a symlink, and a script's is only in its arguments. */
    const char *names[] = {process->given_path,
                           process->arguments->len > 0 ? process->arguments->pdata[0] : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *given = process_path(process, names[i]);
        g_autofree char *prefix = prefix_of(given);
        g_autofree char *mark = prefix ? g_build_filename(prefix, "pyvenv.cfg", NULL) : NULL;
        if (mark && access(mark, F_OK) == 0)
            add_toolchain(toolchains, trace, prefix);
    }
}

GPtrArray *capture_find_toolchains(const Trace *trace) {
    static const char *const managers[] = {".pyenv", ".rustup", ".cargo", ".nvm",
                                           ".rbenv", ".sdkman", ".asdf",  ".m2/repository"};
    GPtrArray *toolchains = strings_new();
    g_autofree char *variables_home = NULL;
    FOR_EACH (const char, entry, trace->command->variables)
        if (g_str_has_prefix(entry, "HOME=/"))
            string_replace(&variables_home, g_strdup(entry + strlen("HOME=")));
    for (size_t i = 0; variables_home && i < G_N_ELEMENTS(managers); i++) {
        g_autofree char *folder = g_build_filename(variables_home, managers[i], NULL);
        bool used = false;
        FOR_EACH (const Process, process, trace->processes)
            used |=
                path_below(process->executable, folder) || path_below(process->given_path, folder);
        FOR_EACH (const Event, event, trace->events)
            used |= event->type == EVENT_READ && path_below(event->data, folder);
        if (used)
            add_toolchain(toolchains, trace, folder);
    }
    FOR_EACH (const Process, process, trace->processes)
        add_for_process(toolchains, trace, process);
    FOR_EACH (const Event, event, trace->events) {
        g_autofree char *package = event->type == EVENT_MAP ? package_of(event->data) : NULL;
        if (package && !path_below(event->process->executable, package))
            add_toolchain(toolchains, trace, package);
    }
    return toolchains;
}

bool capture_is_environment(const Capture *capture, const char *path) {
    FOR_EACH (const char, toolchain, capture->toolchains)
        if (path_below(path, toolchain))
            return true;
    return path_is_system(path) || path_below(path, capture->home) || workspace_is_noise(path);
}
