/* Finds the secret files that a command used, under whatever name it reached them. They are never
 * stored, and the values in them are masked wherever else they turn up. */
#include "capture/recording.h"

#include "project/workspace.h"

enum {
    MAX_SEARCHED_ENTRIES = 20000, /* of the project, for a symlink that leads to stdin */
};

static void learn_file(const Capture *capture, const char *path, MaskReach reach) {
    Stamp stamp;
    g_auto(Fd) fd = file_open_regular(AT_FDCWD, path, &stamp);
    if (fd >= 0)
        mask_learn_file(capture->mask, fd, reach);
}

static bool is_secret(const Capture *capture, const char *path) {
    g_autofree char *ordinary = g_canonicalize_filename(path, "/");
    return capture_is_environment(capture, ordinary)
               ? path_is_secret(ordinary)
               : settings_calls_any_name_secret(capture->settings, path);
}

static void note_secret_file(const Capture *capture, const Stamp *stamp) {
    if (S_ISREG(stamp->mode))
        g_hash_table_add(capture->secret_files, stamp_version(stamp));
}

static void find_opened_files(const Capture *capture) {
    g_autoptr(GHashTable) ordinary = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) opened = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Event, event, capture->trace->events) {
        bool opens = event->type == EVENT_READ || event->type == EVENT_WRITE;
        if (event->type < EVENT_PROBE ||
            !(S_ISREG(event->stamp.mode) || event->type == EVENT_WRITE) ||
            (event->process->call && path_is_system(event->data)) ||
            g_hash_table_contains(ordinary, event->data))
            continue;
        if (!is_secret(capture, event->data)) {
            g_hash_table_add(ordinary, (char *)event->data);
            continue;
        }
        note_secret_file(capture, &event->stamp);
        /* A test that writes a .env takes the values from its own sources, which must stay as they
         * are. So they are masked only in output. */
        bool is_made =
            event->type == EVENT_WRITE && (!event->stamp.mode || (event->flags & EVENT_TRUNCATES));
        if (opens && g_hash_table_add(opened, (char *)event->data))
            learn_file(capture, event->data, is_made ? MASK_OUTPUT : MASK_INPUT);
    }
}

/* Whether a symlink with an excluded name leads to the file. The shell has opened the command's
 * stdin, so only the resolved path is known, and the project must be searched. */
static bool is_behind_secret_link(const Capture *capture, const Stamp *stamp) {
    const char *root = capture->settings->root;
    g_autoptr(GPtrArray) folders = strings_new();
    g_ptr_array_add(folders, g_strdup(root ? root : capture->trace->command->directory));
    guint count = 0;
    FOR_EACH (const char, folder, folders) {
        FOR_EACH_IN_FOLDER (name, AT_FDCWD, folder) {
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

/* The command need not open a secret file to get its values, as in `prog $(cat api.token)`. So
 * those of the project are always learned. */
void capture_find_secret_files(const Capture *capture) {
    const char *root = capture->settings->root;
    g_autoptr(GPtrArray) paths = root
                                     ? g_ptr_array_ref(capture->settings->secret_targets)
                                     : settings_secret_files_in(capture->trace->command->directory);
    FOR_EACH (const char, path, paths)
        learn_file(capture, path, MASK_INPUT);
    find_opened_files(capture);
}

void capture_find_secret_inputs(const Capture *capture, const Process *process) {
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

bool capture_is_secret_file(const Capture *capture, const Stamp *stamp) {
    g_autofree char *version =
        g_hash_table_size(capture->secret_files) > 0 ? stamp_version(stamp) : NULL;
    return version && g_hash_table_contains(capture->secret_files, version);
}
