#include "run/replay/scratch_parts.h"

#include "base/paths.h"
#include "monitor/home/home.h"
#include "project/workspace.h"
#include "store/blobs.h"
#include "util/files.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MAX_ADDITIONS = 100000,
};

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
    g_auto(Fd) hollow =
        from < 0 ? openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (from < 0 ? hollow < 0 || ftruncate(hollow, file->size) < 0 || fchmod(hollow, mode) < 0
                 : !file_copy(from, dir, name, mode, error))
        return FAIL_ERRNO(error, "cannot put %s into the sandbox", file->path);
    set_times(dir, name, file->mtime);
    if (from < 0)
        set_add(scratch->hollow, file->path);
    else
        g_hash_table_remove(scratch->hollow, file->path);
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
    set_add(scratch->settled, path);
    /* Behind a symlink, which is not followed, the program does without the file. */
    if (dir < 0)
        return errno == ELOOP ? 0 : errno;
    return mknodat(dir, path_name(path), S_IFSOCK | S_IRWXU, 0) < 0 ? errno : 0;
}

int replay_open_content(const ReplayRequest *request, const char *content, GError **error) {
    GBytes *bytes = request->contents ? g_hash_table_lookup(request->contents, content) : NULL;
    if (bytes) {
        int copy = file_in_memory(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        if (copy < 0)
            error_set(error, AFID_ERROR_FAILED, errno, "cannot hold an input in memory");
        return copy;
    }
    g_autofree char *path =
        request->extra_blobs ? g_build_filename(request->extra_blobs, content, NULL) : NULL;
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return fd >= 0 ? fd : blobs_open(request->home, content, error);
}

GBytes *replay_read_content(const ReplayRequest *request, const char *content, GError **error) {
    if (!content)
        return g_bytes_new("", 0);
    g_auto(Fd) fd = replay_open_content(request, content, error);
    GBytes *bytes = fd >= 0 ? file_map(fd) : NULL;
    if (fd >= 0 && !bytes)
        error_set(error, AFID_ERROR_FAILED, errno, "cannot read blob %s", content);
    return bytes;
}

static bool put_input(Scratch *scratch, const Input *input, GError **error) {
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

static bool put_code(Scratch *scratch, const char *path, const Code *code, GError **error) {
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
        if (!put_input(scratch, &temporary[i], error))
            return false;
    }
    FOR_EACH (Input, input, test_case->inputs) {
        g_hash_table_replace(scratch->inputs, input->path, input);
        if (!put_input(scratch, input, error))
            return false;
    }
    /* The kernel opens a script's interpreter unseen, and a listing has to show the code too. */
    FOR_EACH (const Code, own, test_case->code) {
        const Code *code = g_hash_table_lookup(scratch->request->code, own->path);
        if (code && code->content && !put_code(scratch, own->path, code, error))
            return false;
    }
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

char *replay_new_folder(const char *home_path) {
    g_autofree char *parent = g_build_filename(home_path, HOME_SCRATCH, NULL);
    char *path = g_strdup_printf("%s/%d-XXXXXX", parent, getpid());
    mkdir(parent, 0700);
    g_mkdtemp(path);
    return path;
}

void replay_discard(const char *home_path, const char *path) {
    g_autofree char *bin = replay_new_folder(home_path);
    (void)rename(path, bin);
    tree_remove(AT_FDCWD, bin);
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
                         .settled = table_new(NULL),
                         .hollow = table_new(NULL),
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
    g_hash_table_unref(scratch->settled);
    g_hash_table_unref(scratch->hollow);
    g_hash_table_unref(scratch->live_scripts);
    g_hash_table_unref(scratch->opened);
    g_hash_table_unref(scratch->secrets);
    mask_free(scratch->mask);
    g_free(scratch->helpers);
    g_free(scratch->path);
    g_free(scratch);
}

bool scratch_is_environment(const Scratch *scratch, const char *path) {
    FOR_EACH (const char, toolchain, scratch->request->test_case->toolchains)
        if (path_below(path, toolchain))
            return true;
    return path_is_system(path);
}

void scratch_add_mount_points(Scratch *scratch) {
    g_autoptr(GPtrArray) paths = folder_names(AT_FDCWD, "/");
    strings_add_all(paths, scratch->request->test_case->toolchains);
    g_ptr_array_add(paths, g_strdup(SANDBOX_HELPERS));
    FOR_EACH (const char, name, paths) {
        g_autofree char *path = g_canonicalize_filename(name, "/");
        if (name[0] == '/' || path_is_system(path))
            put_input(scratch, &(Input){.path = path, .type = INPUT_FOLDER}, NULL);
    }
}

bool scratch_is_off_limits(const Scratch *scratch, const char *path) {
    return scratch_is_environment(scratch, path) || workspace_is_noise(path) ||
           path_below(path, SANDBOX_HELPERS) || path_below(path, scratch->request->home_path);
}

static Input *add_input(Scratch *scratch, const char *path, InputType type, const Stamp *stamp) {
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

bool scratch_add_live_entry(Scratch *scratch, const char *path, GError **error) {
    Stamp stamp = outside_stamp(scratch, path, AT_SYMLINK_NOFOLLOW);
    g_autofree char *target = S_ISLNK(stamp.mode) ? g_file_read_link(path, NULL) : NULL;
    if (!target && !S_ISREG(stamp.mode) && !S_ISDIR(stamp.mode))
        return true;
    if (scratch->outcome->added->len >= MAX_ADDITIONS)
        return FAIL(error, "it asks for more than %d files that its case lacks", MAX_ADDITIONS);
    Input *input = add_input(scratch, path,
                             target                ? INPUT_SYMLINK
                             : S_ISDIR(stamp.mode) ? INPUT_FOLDER
                                                   : INPUT_FILE,
                             &stamp);
    input->target = g_steal_pointer(&target);
    return put_input(scratch, input, error);
}

static bool add_live_content(Scratch *scratch, const char *path, GError **error) {
    const ReplayRequest *request = scratch->request;
    Stamp stamp;
    g_auto(Fd) live = outside_open(scratch, path, &stamp);
    if (live < 0 && request->is_sealed && privacy_is_secret(scratch, path))
        return FAIL(error,
                    "it needs %s, which is secret by its name or by that of a folder or symlink",
                    path);
    if (live < 0)
        return errno == EACCES ||
               FAIL_ERRNO(error, "it needs %s, which its case does not hold", path);
    bool is_secret = privacy_is_secret(scratch, path);
    bool is_stored = !is_secret && settings_stores_input(request->settings, path);
    scratch->added_bytes += stamp.size;
    g_autofree char *size = text_size(stamp.size);
    if (is_stored &&
        scratch->added_bytes + case_size(request->test_case) > request->settings->max_size)
        return FAIL(error, "it needs %s (%s, over capture.max-size)", path, size);
    if (scratch->added_bytes > MAX(request->settings->max_disk, request->settings->max_size))
        return FAIL(error, "it needs %s (%s, over replay.max-disk)", path, size);
    if (is_secret)
        privacy_learn_secret(scratch, &live);
    if (!is_stored || !request->keeps_additions)
        return scratch_put_file(
            scratch,
            &(Input){.path = (char *)path, .mode = stamp.mode | S_IRUSR, .mtime = stamp.mtime},
            live, error);
    g_autoptr(GBytes) bytes = file_read_steady(AT_FDCWD, path, &stamp);
    if (!bytes)
        return FAIL(error, "it needs %s, which keeps changing", path);
    mask_bytes(scratch->mask, MASK_INPUT, &bytes);
    stamp.size = (int64_t)g_bytes_get_size(bytes);
    Input *input = add_input(scratch, path, INPUT_FILE, &stamp);
    input->use = USE_READ;
    input->content = blobs_put(request->home, bytes, error);
    return input->content && put_input(scratch, input, error);
}

/* A folder that the failing run listed held nothing else, and one that the replay made is its own.
 */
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

static bool provide_one(Scratch *scratch, const char *path, Need need, GError **error) {
    const Input *input = g_hash_table_lookup(scratch->inputs, path);
    bool is_data = input && input->type == INPUT_FILE && input->use == USE_READ;
    Code *code = is_data ? NULL : g_hash_table_lookup(scratch->request->code, path);
    bool is_first = set_add(scratch->settled, path);
    if (need == NEED_NOTHING) {
        scratch->outcome->remade_code |= scratch_is_code_of_case(scratch, path);
        g_hash_table_remove(scratch->hollow, path);
        g_hash_table_remove(scratch->live_scripts, path);
        return true;
    }
    if (!is_data && scripts_provide(scratch, path, need, is_first, error))
        return !*error;
    if (code) {
        if (need == NEED_CONTENT && !g_ptr_array_find(scratch->outcome->code_used, code, NULL))
            g_ptr_array_add(scratch->outcome->code_used, code);
        return !is_first || (code->content && scratch_is_code_of_case(scratch, path)) ||
               put_code(scratch, path, code, error);
    }
    if (is_first && !input && scratch_may_add_below(scratch, path) &&
        !privacy_withholds(scratch, path) && !scratch_add_live_entry(scratch, path, error))
        return false;
    input = g_hash_table_lookup(scratch->inputs, path);
    if (need != NEED_CONTENT || !input || input->type != INPUT_FILE)
        return true;
    if (input->content && input->use == USE_NEARBY) {
        /* It was kept in case it would be wanted, and now it is. */
        Input *wanted = record_copy(&input_schema, input);
        wanted->use = USE_READ;
        g_ptr_array_add(scratch->outcome->added, wanted);
        g_hash_table_replace(scratch->inputs, wanted->path, wanted);
    }
    string_replace(&scratch->outcome->last_opened, g_strdup(path));
    scratch->outcome->opened_last_input |=
        g_strcmp0(path, scratch->request->test_case->last_input) == 0;
    return !g_hash_table_contains(scratch->hollow, path) || !(input->mode & S_IRUSR) ||
           privacy_withholds(scratch, path) || add_live_content(scratch, path, error);
}

void scratch_provide(Scratch *scratch, const char *path, Need need) {
    g_autoptr(GError) error = NULL;
    if (!scratch->request->stage && !scratch_is_off_limits(scratch, path) &&
        !provide_one(scratch, path, need, &error) && !scratch->outcome->unavailable)
        scratch->outcome->unavailable = g_strdup(error->message);
}

const GPtrArray *scratch_provide_listing(Scratch *scratch, const char *path) {
    const Input *known = g_hash_table_lookup(scratch->inputs, path);
    if (known && known->listed)
        scripts_reveal(scratch, path);
    if (!known || known->type != INPUT_FOLDER || known->listed || scratch->request->stage ||
        (workspace_is_wide(path) && !path_below(path, scratch->request->root)))
        return known && known->listed ? known->entries : NULL;
    g_autoptr(GPtrArray) names = outside_names(scratch, path);
    FOR_EACH (const char, name, names) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        scratch_provide(scratch, child, NEED_ENTRY);
    }
    Input *folder =
        add_input(scratch, path, INPUT_FOLDER,
                  &(Stamp){.mode = (uint32_t)known->mode | S_IXUSR, .mtime = known->mtime});
    folder->listed = true;
    g_ptr_array_extend_and_steal(folder->entries, g_steal_pointer(&names));
    return folder->entries;
}

bool scratch_last_input_was_read(const Scratch *scratch) {
    struct stat st;
    return scratch->last_input >= 0 && fstat(scratch->last_input, &st) == 0 && st.st_atime != 0;
}
