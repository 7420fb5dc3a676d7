/* Tells the files that a process runs as code from those that it only reads.
 *
 * The extension is not enough. A linter reads scripts of its own language, and if those were code,
 * editing its input would look like a fix. So in doubt a file is an input, which at worst misses a
 * fix. */
#include "capture/recording.h"

#include "base/program.h"

static bool names_file(const Process *process, const char *argument, const char *path) {
    if (!argument || strcmp(path_name(argument), path_name(path)) != 0)
        return false;
    g_autofree char *absolute = process_path(process, argument);
    g_autofree char *given = path_resolve(absolute);
    g_autofree char *opened = path_resolve(path);
    return strcmp(given, opened) == 0;
}

/* The source file that a runtime for bytecode was told to compile and run, or NULL. */
static const char *source_argument(const Process *process, const Language *language) {
    FOR_EACH (const char, argument, process->arguments)
        if (path_has_extension(argument, language->extensions))
            return argument;
    return NULL;
}

static bool is_argument(const Event *event) {
    FOR_EACH (const char, argument, event->process->arguments)
        if (names_file(event->process, argument, event->data))
            return true;
    return false;
}

/* An interpreter that loads a file takes a step that a plain open lacks. One that caches modules
 * looks for a cache file of the same name. The others look at the file's status or real path. */
static bool is_loader_step(const Capture *capture, const Event *event, const Language *language) {
    if (!language->module_cache_extensions)
        return event->type == EVENT_PROBE;
    return event->type == EVENT_READ &&
           path_has_extension(event->data, language->module_cache_extensions) &&
           !capture_is_installed(capture, event->data);
}

/* A key that such a step shares with the read of the module itself. */
static char *module_key(const Event *event, const Language *language) {
    const char *name = path_name(event->data);
    return language->module_cache_extensions
               ? g_strdup_printf("%p %.*s", (void *)event->process, (int)strcspn(name, "."), name)
               : g_strdup_printf("%p %" G_GUINT64_FORMAT, (void *)event->process,
                                 event->stamp.inode);
}

static bool reads_all_scripts(const Process *process) {
    const TestFramework *framework = framework_of_whole_suite(process);
    return framework && framework->reads_all_scripts;
}

/* `runs_own_code`: the process has already loaded code of the project. From then on, a file that
 * its arguments name is more likely its input. */
static bool is_loaded(const Event *event, GHashTable *loader_steps, bool runs_own_code) {
    const Process *process = event->process;
    const Language *language = language_of_interpreter(process->interpreter);
    bool is_read = event->type == EVENT_READ;
    if (language->bytecode_extensions)
        return is_read && (path_has_extension(event->data, language->bytecode_extensions) ||
                           (!runs_own_code &&
                            names_file(process, source_argument(process, language), event->data)));
    if (is_read && names_file(process, process_script(process), event->data))
        return true;
    /* A module whose cache is up to date is only checked for its time, and never read. */
    bool has_cache = language->module_cache_extensions != NULL;
    if (!interpreter_loads(process->interpreter, event->data) ||
        (!is_read && !has_cache && !reads_all_scripts(process)))
        return false;
    g_autofree char *key = module_key(event, language);
    /* A runner may look modules up in native code, by system calls that the monitor misses. */
    return (language->loads_by_plain_open || g_hash_table_contains(loader_steps, key) ||
            framework_of_whole_suite(process)) &&
           (has_cache || !runs_own_code || !is_argument(event) || framework_is_test_run(process));
}

void capture_find_scripts(Capture *capture) {
    g_autoptr(GHashTable) loader_steps = table_new(NULL);
    FOR_EACH (const Event, event, capture->trace->events) {
        const Language *language = language_of_interpreter(event->process->interpreter);
        if (language && is_loader_step(capture, event, language))
            g_hash_table_add(loader_steps, module_key(event, language));
    }
    g_autoptr(GHashTable) running = g_hash_table_new(NULL, NULL);
    FOR_EACH (Event, event, capture->trace->events)
        if ((event->type == EVENT_READ || event->type == EVENT_PROBE) &&
            S_ISREG(event->stamp.mode) && !event->process->call && event->process->interpreter &&
            !capture_is_environment(capture, event->data) &&
            (capture_compiling_runner(capture, event->process)
                 ? capture_runner_loads(capture, event)
                 : is_loaded(event, loader_steps,
                             g_hash_table_contains(running, event->process)))) {
            g_hash_table_add(capture->loads, event);
            g_hash_table_add(running, event->process);
        }
}

bool capture_loads_code(const Capture *capture, const Event *event, CodeKind *kind) {
    if (event->type != EVENT_MAP && !g_hash_table_contains(capture->loads, event))
        return false;
    *kind = event->type == EVENT_MAP            ? CODE_BINARY
            : language_is_bytecode(event->data) ? CODE_BYTECODE
                                                : CODE_SCRIPT;
    return true;
}

const char *capture_hosted_program(const Capture *capture, const Process *process) {
    const char *name = path_name(process->given_path);
    if (!tool_is_valgrind(name) && !g_str_has_prefix(name, "ld-linux"))
        return NULL;
    FOR_EACH (const char, argument, process->arguments) {
        g_autofree char *path = process_path(process, argument);
        if (argument_index > 0 && program_kind(AT_FDCWD, path) != PROGRAM_MISSING)
            return capture_is_environment(capture, path) ? NULL : argument;
    }
    return NULL;
}
