/* Tells the files that a process runs from those that it only reads.
 *
 * An extension is not enough: a linter reads scripts of its own language, and were those code,
 * editing its input would look like a fix. In doubt a file is an input, which can only lose a fix.
 */
#include "capture/capture.h"

#include "base/paths.h"
#include "base/program.h"
#include "base/str.h"
#include "util/files.h"

#include <fcntl.h>

bool capture_is_test_runner(const Process *process) {
    const char *name = path_name(process->executable);
    const char *script = process_script(process);
    name = script ? path_name(script) : name;
    if (word_list_has("ctest prove pytest py.test rspec jest mocha ", name, strlen(name)))
        return true;
    bool has_targets =
        word_list_has("make gmake ninja meson cargo go npm npm-cli.js rake ", name, strlen(name)) ||
        (process->language == LANGUAGE_PYTHON && !script);
    FOR_EACH (const char, argument, process->arguments)
        if (has_targets &&
            word_list_has("check test tests pytest unittest ", argument, strlen(argument)))
            return true;
    return false;
}

static bool names_file(const Process *process, const char *argument, const char *path) {
    if (!argument || strcmp(path_name(argument), path_name(path)) != 0)
        return false;
    g_autofree char *absolute = process_path(process, argument);
    g_autofree char *given = path_resolve(absolute);
    g_autofree char *opened = path_resolve(path);
    return strcmp(given, opened) == 0;
}

static const char *java_source(const Process *process) {
    FOR_EACH (const char, argument, process->arguments)
        if (path_has_extension(argument, "java "))
            return argument;
    return NULL;
}

static bool is_argument(const Event *event) {
    FOR_EACH (const char, argument, event->process->arguments)
        if (names_file(event->process, argument, event->data))
            return true;
    return false;
}

/* Each loader shows itself by a step that a plain open lacks. Python looks for bytecode of the same
 * name, and the others at the file's status or its real path. */
static char *loader_sign(const Event *event) {
    const char *name = path_name(event->data);
    return event->process->language == LANGUAGE_PYTHON
               ? g_strdup_printf("%p %.*s", (void *)event->process, (int)strcspn(name, "."), name)
               : g_strdup_printf("%p %" G_GUINT64_FORMAT, (void *)event->process,
                                 event->stamp.inode);
}

static bool is_loaded(const Event *event, GHashTable *signs, bool runs_own_code) {
    const Process *process = event->process;
    Language language = process->language;
    if (language == LANGUAGE_JAVA)
        return event->type == EVENT_READ &&
               (path_has_extension(event->data, "class jar ") ||
                (!runs_own_code && names_file(process, java_source(process), event->data)));
    if (event->type == EVENT_READ && names_file(process, process_script(process), event->data))
        return true;
    /* Python only looks at the time of a module whose bytecode is in its cache. */
    if (!language_loads(language, event->data) ||
        (event->type == EVENT_PROBE && language != LANGUAGE_PYTHON))
        return false;
    g_autofree char *sign = loader_sign(event);
    return (language == LANGUAGE_SHELL || g_hash_table_contains(signs, sign)) &&
           (language == LANGUAGE_PYTHON || !runs_own_code || !is_argument(event) ||
            capture_is_test_runner(process));
}

void capture_find_scripts(Capture *capture) {
    g_autoptr(GHashTable) signs = table_new(NULL);
    FOR_EACH (const Event, event, capture->trace->events) {
        Language language = event->process->language;
        if (language == LANGUAGE_PYTHON
                ? event->type == EVENT_READ && path_has_extension(event->data, "pyc ") &&
                      !capture_is_installed(capture, event->data)
                : language != LANGUAGE_NONE && event->type == EVENT_PROBE)
            g_hash_table_add(signs, loader_sign(event));
    }
    g_autoptr(GHashTable) running = g_hash_table_new(NULL, NULL);
    FOR_EACH (Event, event, capture->trace->events)
        if ((event->type == EVENT_READ || event->type == EVENT_PROBE) &&
            S_ISREG(event->stamp.mode) && !event->process->call &&
            event->process->language != LANGUAGE_NONE &&
            !capture_is_environment(capture, event->data) &&
            is_loaded(event, signs, g_hash_table_contains(running, event->process))) {
            g_hash_table_add(capture->loads, event);
            g_hash_table_add(running, event->process);
        }
}

bool capture_loads_code(const Capture *capture, const Event *event, CodeKind *kind) {
    if (event->type != EVENT_MAP && !g_hash_table_contains(capture->loads, event))
        return false;
    *kind = event->type == EVENT_MAP                        ? CODE_BINARY
            : path_has_extension(event->data, "class jar ") ? CODE_BYTECODE
                                                            : CODE_SCRIPT;
    return true;
}

const char *capture_guest(const Capture *capture, const Process *process) {
    const char *name = path_name(process->given_path);
    if (strcmp(name, "valgrind") != 0 && !g_str_has_prefix(name, "ld-linux"))
        return NULL;
    FOR_EACH (const char, argument, process->arguments) {
        g_autofree char *path = process_path(process, argument);
        if (argument_index > 0 && program_kind(AT_FDCWD, path) != PROGRAM_MISSING)
            return capture_is_environment(capture, path) ? NULL : argument;
    }
    return NULL;
}
