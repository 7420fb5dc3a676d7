/* Finds the secrets that a command was given, before anything of it is written down: its secret
 * files, under whatever name they were reached, and the values for its mask. */
#include "capture/capture.h"

#include "base/paths.h"
#include "project/workspace.h"
#include "util/files.h"

#include <fcntl.h>

enum {
    MAX_SEARCHED_CODE = 64 << 20, /* bytes of one file */
    MAX_SEARCHED_ENTRIES = 20000, /* of the project, for a symlink that leads to stdin */
};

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

/* The shell has opened it, and only its resolved path is left. */
static bool is_behind_secret_link(const Capture *capture, const Stamp *stamp) {
    const char *root = capture->settings->root;
    g_autoptr(GPtrArray) folders = strings_new();
    g_ptr_array_add(folders, g_strdup(root ? root : capture->trace->command->directory));
    guint count = 0;
    FOR_EACH (const char, folder, folders) {
        g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, folder);
        FOR_EACH (const char, name, names) {
            if (++count > MAX_SEARCHED_ENTRIES)
                return false;
            g_autofree char *path = g_build_filename(folder, name, NULL);
            unsigned mode = stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW).mode;
            Stamp target = S_ISLNK(mode) && settings_excludes(capture->settings, path)
                               ? stamp_of_path(AT_FDCWD, path, 0)
                               : (Stamp){0};
            if (target.mode && stamp_same_file(&target, stamp))
                return true;
            if (S_ISDIR(mode) && strcmp(name, ".git") != 0 && !workspace_is_wide(folder) &&
                !capture_is_environment(capture, path))
                g_ptr_array_add(folders, g_steal_pointer(&path));
        }
    }
    return false;
}

/* Its arguments, its variables and its stdin. */
static void learn_from_start(const Capture *capture, const Process *process) {
    mask_learn_arguments(capture->mask, process->arguments);
    mask_learn_variables(capture->mask, process->variables);
    if (process->call)
        return;
    const Stamp *input = &process->start.inherited.input;
    bool may_be_fault =
        capture->trace->header->status != 0 || !(capture->trace->header->flags & LOG_SAW_TOOL);
    if (S_ISREG(input->mode) && process->input_path[0] == '/' &&
        (is_secret(capture, process->input_path) ||
         (!process->parent && may_be_fault && is_behind_secret_link(capture, input)))) {
        note_secret_file(capture, input);
        learn_file(capture, process->input_path, MASK_INPUT);
    }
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

static void search_code(const Capture *capture, const char *path) {
    Stamp stamp = stamp_of_path(AT_FDCWD, path, 0);
    g_autoptr(GBytes) code =
        stamp.size <= MAX_SEARCHED_CODE && !capture_is_environment(capture, path)
            ? file_read_steady(AT_FDCWD, path, &stamp)
            : NULL;
    mask_settle_by_code(capture->mask, code);
}

/* What this command has generated or built may have got the value from the argument. */
static void settle_doubts(const Capture *capture) {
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
        bool is_source = event->process->call ? workspace_is_source(event->data)
                                              : capture_loads_code(capture, event, &kind) &&
                                                    (kind == CODE_SCRIPT || !has_built);
        if (event->type == EVENT_READ && is_source && set_add(searched, event->data))
            search_code(capture, event->data);
    }
}

/* Its values may have come by way of the shell, as with `prog $(cat api.token)`. */
static void learn_files_of_project(const Capture *capture) {
    const char *root = capture->settings->root;
    g_autoptr(GPtrArray) paths = root
                                     ? g_ptr_array_ref(capture->settings->secret_targets)
                                     : settings_secret_files_in(capture->trace->command->directory);
    FOR_EACH (const char, path, paths)
        learn_file(capture, path, MASK_INPUT);
}

void capture_find_secrets(const Capture *capture) {
    learn_files_of_project(capture);
    find_secret_files(capture);
    FOR_EACH (const Process, process, capture->trace->processes)
        learn_from_start(capture, process);
    capture_learn_passwords(capture);
    if (mask_has_doubts(capture->mask))
        settle_doubts(capture);
    if (!mask_is_empty(capture->mask))
        spare_paths_of_code(capture);
}

bool capture_is_secret_file(const Capture *capture, const Stamp *stamp) {
    g_autofree char *version =
        g_hash_table_size(capture->secret_files) > 0 ? stamp_version(stamp) : NULL;
    return version && g_hash_table_contains(capture->secret_files, version);
}

bool capture_mask_kept(const Capture *capture, char **content, int64_t *size) {
    g_autoptr(GBytes) bytes = *content && !mask_is_empty(capture->mask)
                                  ? spool_kept_bytes(capture->writer, *content)
                                  : NULL;
    if (!mask_bytes(capture->mask, MASK_INPUT, &bytes))
        return false;
    spool_drop(capture->writer, content);
    *size = (int64_t)g_bytes_get_size(bytes);
    *content = spool_keep_bytes(capture->writer, g_bytes_get_data(bytes, NULL), (size_t)*size);
    return true;
}

GPtrArray *capture_masked_arguments(const Capture *capture, const Process *process) {
    GPtrArray *arguments = strings_new();
    strings_add_all(arguments, process->arguments);
    mask_arguments(capture->mask, arguments);
    return arguments;
}
