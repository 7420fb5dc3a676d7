/* Teaches the mask the secret values that a command was given, and takes back those that turn out
 * to be harmless or cannot be masked. */
#include "capture/recording.h"

enum {
    MAX_SEARCHED_CODE = 64 << 20, /* bytes of one file */
};

/* The paths of code cannot change in a replay. So a value that is part of one, such as a password
 * that is also the project's name, is not masked. */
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

static void search_code(const Capture *capture, const char *path) {
    Stamp stamp = stamp_of_path(AT_FDCWD, path, 0);
    g_autoptr(GBytes) code =
        stamp.size <= MAX_SEARCHED_CODE && !capture_is_environment(capture, path)
            ? file_read_steady(AT_FDCWD, path, &stamp)
            : NULL;
    mask_settle_by_code(capture->mask, code);
}

/* An argument that only might be a secret is harmless if it names a file or occurs in the code.
 * Code that this command generated or built proves nothing, since it may have got the value from
 * that argument. */
static void check_doubtful_values(const Capture *capture) {
    bool has_built = capture->trace->header->flags & LOG_SAW_TOOL;
    g_autoptr(GHashTable) searched = table_new(NULL);
    FOR_EACH (const Process, process, capture->trace->processes)
        if (!has_built && set_add(searched, process->executable))
            search_code(capture, process->executable);
    FOR_EACH (const Event, event, capture->trace->events) {
        CodeKind kind;
        if (event->type < EVENT_PROBE || (!event->stamp.mode && event->type <= EVENT_READ))
            continue;
        mask_settle_by_path(capture->mask, event->data, event->process->directory);
        if (event->type == EVENT_WRITE || event->type == EVENT_RENAME)
            set_add(searched, event->type == EVENT_WRITE ? event->data : event->second);
        bool is_source = event->process->call ? language_is_compiled_source(event->data)
                                              : capture_loads_code(capture, event, &kind) &&
                                                    (kind == CODE_SCRIPT || !has_built);
        if (event->type == EVENT_READ && is_source && set_add(searched, event->data))
            search_code(capture, event->data);
    }
}

void capture_find_secrets(const Capture *capture) {
    capture_find_secret_files(capture);
    FOR_EACH (const Process, process, capture->trace->processes) {
        mask_learn_arguments(capture->mask, process->arguments);
        mask_learn_variables(capture->mask, process->variables);
        capture_find_secret_inputs(capture, process);
    }
    capture_learn_passwords(capture);
    if (mask_has_doubts(capture->mask))
        check_doubtful_values(capture);
    if (!mask_is_empty(capture->mask))
        spare_paths_of_code(capture);
}
