#include "run/replay/scratch_parts.h"

#include "lang/lang.h"
#include "monitor/home/home.h"
#include "util/holes.h"

/* An access time of zero shows later whether the file was read. */
static void set_times(int dir, const char *name, int64_t mtime) {
    const struct timespec times[] = {{0}, timespec_from_ns(mtime)};
    utimensat(dir, name, times, AT_SYMLINK_NOFOLLOW);
}

bool scratch_put_file(Scratch *scratch, const Input *file, int from, GError **error) {
    g_auto(Fd) dir = folder_open_parent(scratch->root, file->path);
    const char *name = path_name(file->path);
    unsigned mode = (unsigned)file->mode & ACCESSPERMS;
    unlinkat(dir, name, 0);
    g_auto(Fd) to = openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (to < 0 ||
        !(from < 0 ? ftruncate(to, file->size) == 0 : holes_insert(from, to, file->holes)) ||
        fchmod(to, mode) < 0)
        return FAIL_ERRNO(error, "cannot put %s into the sandbox", file->path);
    set_times(dir, name, file->mtime);
    if (from < 0)
        set_add(scratch->size_only, file->path);
    else
        g_hash_table_remove(scratch->size_only, file->path);
    if (g_strcmp0(file->path, scratch->request->test_case->last_input) == 0) {
        fd_clear(&scratch->last_input);
        scratch->last_input = openat(dir, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    }
    return true;
}

int scratch_put_socket(Scratch *scratch, const char *path) {
    if (scratch_is_environment(scratch, path))
        return EROFS;
    g_auto(Fd) dir = folder_open_parent(scratch->root, path);
    set_add(scratch->requested, path);
    /* Behind a symlink, which is not followed, the program does without the file. */
    if (dir < 0)
        return errno == ELOOP ? 0 : errno;
    return mknodat(dir, path_name(path), S_IFSOCK | S_IRWXU, 0) < 0 ? errno : 0;
}

bool scratch_put_input(Scratch *scratch, const Input *input, GError **error) {
    if (input->type == INPUT_FILE) {
        g_auto(Fd) from =
            input->content ? replay_open_content(scratch->request, input->content, error) : -1;
        return (from >= 0 || !input->content) && scratch_put_file(scratch, input, from, error);
    }
    if (input->type != INPUT_FOLDER && input->type != INPUT_SYMLINK)
        return true;
    g_auto(Fd) dir = folder_open_parent(scratch->root, input->path);
    const char *name = path_name(input->path);
    int result = input->type == INPUT_FOLDER ? mkdirat(dir, name, 0755)
                                             : symlinkat(input->target, dir, name);
    return result == 0 || errno == EEXIST ||
           FAIL_ERRNO(error, "cannot put %s into the sandbox", input->path);
}

void scratch_offer_folder(Scratch *scratch, const char *path) {
    g_autoptr(GError) error = NULL;
    scratch_put_input(scratch, &(Input){.path = (char *)path, .type = INPUT_FOLDER}, &error);
    error_pass_storage(&scratch->error, error);
}

bool scratch_put_code(Scratch *scratch, const char *path, const Code *code, GError **error) {
    if (!code->content)
        return FAIL(error, "%s was changed before afid could keep it", path);
    g_auto(Fd) from = replay_open_content(scratch->request, code->content, error);
    Input file = {.path = (char *)path, .mode = code->mode | S_IRUSR, .mtime = scratch->code_time};
    return from >= 0 && scratch_put_file(scratch, &file, from, error);
}

static bool populate(Scratch *scratch, GError **error) {
    const Case *test_case = scratch->request->test_case;
    static const Input temporary[] = {{.path = "/tmp", .type = INPUT_FOLDER},
                                      {.path = "/dev/shm", .type = INPUT_FOLDER}};
    for (size_t i = 0; i < G_N_ELEMENTS(temporary); i++) {
        g_hash_table_replace(scratch->inputs, temporary[i].path, (Input *)&temporary[i]);
        if (!scratch_put_input(scratch, &temporary[i], error))
            return false;
    }
    FOR_EACH (Input, input, test_case->inputs) {
        g_hash_table_replace(scratch->inputs, input->path, input);
        if (!scratch_put_input(scratch, input, error))
            return false;
    }
    /* The case's own code is put there at once. The kernel opens a script's interpreter without a
     * call that we could stop, and a listing has to show the code too. */
    FOR_EACH (const Code, own, test_case->code) {
        const Code *code = g_hash_table_lookup(scratch->request->code, own->path);
        if (code && code->content && !scratch_put_code(scratch, own->path, code, error))
            return false;
    }
    const GPtrArray *added = scratch->request->added_files;
    for (guint i = 0; added && i < added->len; i++) {
        const Code *code = g_hash_table_lookup(scratch->request->code, added->pdata[i]);
        if (code && code->content && !scratch_put_code(scratch, code->path, code, error))
            return false;
    }
    /* Folders get their times and modes last, because filling them would change or need those. */
    for (guint i = test_case->inputs->len; i-- > 0;) {
        const Input *input = test_case->inputs->pdata[i];
        g_auto(Fd) dir =
            input->type == INPUT_FOLDER ? folder_open_parent(scratch->root, input->path) : -1;
        if (dir < 0 ||
            !S_ISDIR(stamp_of_path(dir, path_name(input->path), AT_SYMLINK_NOFOLLOW).mode))
            continue;
        set_times(dir, path_name(input->path), input->mtime);
        fchmodat(dir, path_name(input->path), (mode_t)input->mode & ALLPERMS, 0);
    }
    return true;
}

static void close_held(void *held) {
    close(GPOINTER_TO_INT(held) - 1);
}

Scratch *scratch_new(const ReplayRequest *request, ReplayOutcome *outcome, GError **error) {
    g_autoptr(Scratch) scratch = g_new0(Scratch, 1);
    *scratch = (Scratch){.request = request,
                         .outcome = outcome,
                         .path = request->stage ? g_strdup(request->stage)
                                                : replay_new_folder(request->home_path),
                         .inputs = g_hash_table_new(g_str_hash, g_str_equal),
                         .requested = table_new(NULL),
                         .size_only = table_new(NULL),
                         .live_scripts = table_new(NULL),
                         .secrets = table_new(NULL),
                         .opened = table_new(close_held),
                         .mask = mask_new(),
                         .code_time = clock_now(CLOCK_REALTIME),
                         .last_input = -1};
    mask_learn_fingerprints(scratch->mask, request->test_case->fingerprints);
    char helpers[PATH_MAX] = "/";
    home_helper(".", helpers);
    scratch->helpers = g_canonicalize_filename(helpers, "/");
    scratch->root = open(scratch->path, O_PATH | O_CLOEXEC);
    if (scratch->root < 0)
        error_set(error, AFID_ERROR_FAILED, errno, "cannot make %s", scratch->path);
    return scratch->root >= 0 && populate(scratch, error) ? g_steal_pointer(&scratch) : NULL;
}

void scratch_free(Scratch *scratch) {
    fd_clear(&scratch->root);
    fd_clear(&scratch->last_input);
    if (!scratch->request->stage)
        tree_remove(AT_FDCWD, scratch->path);
    g_hash_table_unref(scratch->inputs);
    g_hash_table_unref(scratch->requested);
    g_hash_table_unref(scratch->size_only);
    g_hash_table_unref(scratch->live_scripts);
    g_hash_table_unref(scratch->opened);
    g_hash_table_unref(scratch->secrets);
    mask_free(scratch->mask);
    g_clear_error(&scratch->error);
    g_free(scratch->helpers);
    g_free(scratch->path);
    g_free(scratch);
}

bool scratch_is_environment(const Scratch *scratch, const char *path) {
    FOR_EACH (const char, toolchain, scratch->request->test_case->toolchains)
        if (path_below(path, toolchain))
            return !language_is_package_cache(path);
    return path_is_system(path);
}

void scratch_add_mount_points(Scratch *scratch) {
    g_autoptr(GPtrArray) paths = folder_names(AT_FDCWD, "/");
    strings_add_all(paths, scratch->request->test_case->toolchains);
    g_ptr_array_add(paths, g_strdup(SANDBOX_HELPERS));
    FOR_EACH (const char, name, paths) {
        g_autofree char *path = g_canonicalize_filename(name, "/");
        if (name[0] == '/' || path_is_system(path))
            scratch_offer_folder(scratch, path);
    }
}

bool scratch_is_off_limits(const Scratch *scratch, const char *path) {
    return scratch_is_environment(scratch, path) || path_below(path, SANDBOX_HELPERS) ||
           path_below(path, SANDBOX_TEST_FOLDER) || path_below(path, scratch->request->home_path);
}

Input *scratch_add_input(Scratch *scratch, const char *path, InputType type, const Stamp *stamp) {
    Input *input = input_new();
    input->path = g_strdup(path);
    input->type = type;
    input->mode = (stamp->mode & ACCESSPERMS) | S_IRUSR;
    input->size = type == INPUT_FILE ? stamp->size : 0;
    input->mtime = stamp->mtime;
    input->added = true;
    g_ptr_array_add(scratch->outcome->added, input);
    g_hash_table_replace(scratch->inputs, input->path, input);
    return input;
}

/* Nothing is added to a folder that the failing run listed, since that held nothing else; nor to
 * one that the replay has made itself. */
bool scratch_may_add_below(const Scratch *scratch, const char *path) {
    g_autofree char *parent = g_path_get_dirname(path);
    const Input *folder = g_hash_table_lookup(scratch->inputs, parent);
    return strlen(parent) == 1 || (folder && folder->type == INPUT_FOLDER && !folder->listed);
}

bool scratch_is_code_of_case(const Scratch *scratch, const char *path) {
    FOR_EACH (const Code, own, scratch->request->test_case->code)
        if (strcmp(own->path, path) == 0)
            return true;
    return false;
}

bool scratch_last_input_was_read(const Scratch *scratch) {
    struct stat st;
    return scratch->last_input >= 0 && fstat(scratch->last_input, &st) == 0 && st.st_atime != 0;
}

/* An unchanged input still has the mtime that it was given. */
GBytes *scratch_written_file(const Scratch *scratch, const char *path, int64_t most) {
    const Input *input = g_hash_table_lookup(scratch->inputs, path);
    g_auto(Fd) dir = folder_open_parent(scratch->root, path);
    Stamp stamp = stamp_of_path(dir, path_name(path), AT_SYMLINK_NOFOLLOW);
    if (!S_ISREG(stamp.mode) || stamp.size > most || (input && stamp.mtime == input->mtime) ||
        g_hash_table_contains(scratch->request->code, path))
        return NULL;
    g_auto(Fd) fd = openat(dir, path_name(path), O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    return file_map(fd);
}

/* Under the redirect engine, stacks have real paths from /proc/self/maps. */
static void hide_scratch(const Scratch *scratch, char **text) {
    if (!*text)
        return;
    GString *cleaned = g_string_new(*text);
    g_string_replace(cleaned, scratch->path, "", 0);
    string_replace(text, g_string_free(cleaned, FALSE));
}

void scratch_clean_failure(const Scratch *scratch, Failure *failure) {
    if (!failure)
        return;
    case_mask_failure(failure, scratch->mask);
    hide_scratch(scratch, &failure->errors);
    FOR_EACH (Frame, frame, failure->frames)
        hide_scratch(scratch, &frame->module);
}

void scratch_note_use(Scratch *scratch, Code *code) {
    if (!g_ptr_array_find(scratch->outcome->code_used, code, NULL))
        g_ptr_array_add(scratch->outcome->code_used, code);
}
