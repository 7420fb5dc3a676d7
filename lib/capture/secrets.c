/* Finds the secrets that a command was given, before anything of it is written down: its secret
 * files, under whatever name they were reached, and the values for its mask. */
#include "capture.h"

#include "files.h"
#include "paths.h"

#include <fcntl.h>

static void learn_file(const Capture *capture, const char *path, MaskReach reach) {
    Stamp stamp;
    g_auto(Fd) fd = file_open_regular(AT_FDCWD, path, &stamp);
    if (fd >= 0)
        mask_learn_file(capture->mask, fd, reach);
}

static bool is_secret(const Capture *capture, const char *path) {
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    return capture_is_environment(capture, plain)
               ? path_is_secret(plain)
               : settings_calls_any_name_secret(capture->settings, path);
}

static void note_secret_file(const Capture *capture, const Stamp *stamp) {
    if (S_ISREG(stamp->mode))
        g_hash_table_add(capture->secret_files, stamp_version(stamp));
}

static void find_secret_files(const Capture *capture) {
    g_autoptr(GHashTable) plain = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) opened = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Event, event, capture->trace->events) {
        bool opens = event->type == EVENT_READ || event->type == EVENT_WRITE;
        if (event->type < EVENT_PROBE ||
            !(S_ISREG(event->stamp.mode) || event->type == EVENT_WRITE) ||
            (event->process->call && path_is_system(event->data)) ||
            g_hash_table_contains(plain, event->data))
            continue;
        if (!is_secret(capture, event->data)) {
            g_hash_table_add(plain, (char *)event->data);
            continue;
        }
        note_secret_file(capture, &event->stamp);
        /* A test that makes a .env fills it with values from its own sources. */
        bool is_made =
            event->type == EVENT_WRITE && (!event->stamp.mode || (event->flags & EVENT_TRUNCATES));
        if (opens && g_hash_table_add(opened, (char *)event->data))
            learn_file(capture, event->data, is_made ? MASK_OUTPUT : MASK_INPUT);
    }
}

/* What a process was given without opening it. */
static void learn_from_start(const Capture *capture, const Process *process) {
    mask_learn_arguments(capture->mask, process->arguments);
    mask_learn_variables(capture->mask, process->variables);
    if (process->call)
        return;
    if (S_ISREG(process->start.heritage.input.mode) && process->input_path[0] == '/' &&
        is_secret(capture, process->input_path))
        learn_file(capture, process->input_path, MASK_INPUT);
    FOR_EACH (const char, argument, process->arguments) {
        const char *sign = argument[0] == '-' ? strchr(argument, '=') : NULL;
        g_autofree char *path = process_path(process, sign ? sign + 1 : argument);
        Stamp stamp = stamp_of_path(AT_FDCWD, path, 0);
        if (S_ISREG(stamp.mode) && is_secret(capture, path))
            note_secret_file(capture, &stamp);
    }
}

/* Code keeps its paths, so a password that is also the name of the project cannot be masked. */
static void spare_paths_of_code(const Capture *capture) {
    FOR_EACH (const Process, process, capture->trace->processes) {
        mask_spare_path(capture->mask, process->directory);
        mask_spare_path(capture->mask, process->executable);
    }
    FOR_EACH (const Event, event, capture->trace->events) {
        CodeKind kind;
        if (event->type == EVENT_READ && event->stamp.mode &&
            (event->process->call || capture_loads_code(capture, event, &kind)))
            mask_spare_path(capture->mask, event->data);
    }
}

void capture_find_secrets(const Capture *capture) {
    find_secret_files(capture);
    FOR_EACH (const Process, process, capture->trace->processes)
        learn_from_start(capture, process);
    capture_learn_passwords(capture);
    if (!mask_is_empty(capture->mask))
        spare_paths_of_code(capture);
}

bool capture_is_secret_file(const Capture *capture, const Stamp *stamp) {
    g_autofree char *version =
        g_hash_table_size(capture->secret_files) > 0 ? stamp_version(stamp) : NULL;
    return version && g_hash_table_contains(capture->secret_files, version);
}

void capture_mask_kept(const Capture *capture, char **content, int64_t *size) {
    g_autoptr(GBytes) bytes = *content && !mask_is_empty(capture->mask)
                                  ? spool_kept_bytes(capture->writer, *content)
                                  : NULL;
    if (!mask_bytes(capture->mask, MASK_INPUT, &bytes))
        return;
    spool_drop(capture->writer, content);
    *size = (int64_t)g_bytes_get_size(bytes);
    *content = spool_keep_bytes(capture->writer, g_bytes_get_data(bytes, NULL), (size_t)*size);
}

GPtrArray *capture_masked_arguments(const Capture *capture, const Process *process) {
    GPtrArray *arguments = strings_new();
    strings_add_all(arguments, process->arguments);
    mask_arguments(capture->mask, arguments);
    return arguments;
}
