/* Decides which live files a replay may not see, and which of those that it sees are secret. */
#include "run/replay/scratch_parts.h"

#include "project/workspace.h"
#include "run/replay/libc_paths.h"
#include "run/replay/outcome.h"

/* Whether the path is in the folder or on the way to it. Of a wide folder such as /tmp, only its
 * own entries count. */
static bool is_near(const char *path, const char *folder) {
    const char *rest = path_below(path, folder);
    return (rest && (!workspace_is_wide(folder) || !strchr(rest, '/'))) || path_below(folder, path);
}

static bool is_beside(const char *path, const char *file) {
    g_autofree char *folder = g_path_get_dirname(file);
    return !workspace_is_wide(folder) && path_below(path, folder);
}

static bool is_opened_by(const Input *input, const char *path) {
    return input->type == INPUT_FILE && input->use == USE_READ
               ? is_beside(path, input->path) || strcmp(path, input->path) == 0
               : input->listed && !workspace_is_wide(input->path) && path_below(path, input->path);
}

/* The home folder is closed to a replay, except for the project, the places that the failing run
 * used, and the files that it told libc to open. Those last open nothing around them. If a part of
 * that run was not monitored, those places are not known, so the replay that confirms it may see
 * all. */
static bool is_private(const Scratch *scratch, const char *path) {
    const ReplayRequest *request = scratch->request;
    const Case *test_case = request->test_case;
    g_autofree char *home = path_resolve(g_get_home_dir());
    if (!home[1] || !path_below(path, home) || (!request->is_later && test_case->gaps->len > 0) ||
        is_near(path, request->root) ||
        (!workspace_is_wide(test_case->cwd) && is_near(path, test_case->cwd)))
        return false;
    g_autoptr(GPtrArray) of_libc = libc_paths_of(test_case);
    if (libc_paths_include(of_libc, path) && !privacy_is_secret(scratch, path))
        return false;
    FOR_EACH (const Input, input, test_case->inputs)
        if (is_opened_by(input, path) &&
            !(input->added && libc_paths_include(of_libc, input->path)))
            return false;
    FOR_EACH (const Code, code, test_case->code)
        if (is_beside(path, code->path))
            return false;
    FOR_EACH (const char, argument, test_case->argv) {
        g_autofree char *named = g_canonicalize_filename(argument, test_case->cwd);
        if (!workspace_is_wide(named) && is_near(path, named))
            return false;
    }
    return true;
}

bool privacy_withholds(Scratch *scratch, const char *path) {
    if (scratch->request->is_sealed || !stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW).mode ||
        !is_private(scratch, path))
        return false;
    outcome_note_refusal(scratch->outcome, "it was not shown ", path);
    return true;
}

bool privacy_is_secret(const Scratch *scratch, const char *path) {
    const Input *input = g_hash_table_lookup(scratch->inputs, path);
    return (input && input->secret) || g_hash_table_contains(scratch->secrets, path) ||
           settings_calls_secret(scratch->request->settings, path);
}

void privacy_learn_secret(Scratch *scratch, int *fd) {
    mask_learn_file(scratch->mask, *fd, MASK_INPUT);
    FOR_EACH_ENTRY (path, const Code, code, scratch->request->code)
        mask_spare_path(scratch->mask, path);
    g_autofree char *name = g_strdup_printf("/proc/self/fd/%d", *fd);
    Stamp stamp = stamp_of_fd(*fd);
    g_autoptr(GBytes) bytes =
        stamp.size <= MASK_MAX_FILE ? file_read_steady(AT_FDCWD, name, &stamp) : NULL;
    if (!mask_bytes(scratch->mask, MASK_SECRET_FILE, &bytes))
        return;
    fd_clear(fd);
    *fd = file_in_memory(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}
