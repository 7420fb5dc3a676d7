/* One job's folder, and the sandbox in which its commits are built. The sandbox has no network. It
 * sees the system and the installed tools read-only, and of the developer's files only git's
 * objects. The scratch copy is at the project's own path, so a package that is installed in place
 * leads to that copy. */
#include "share/mine/mine_parts.h"

#include "base/credentials.h"
#include "capture/environment.h"
#include "lang/lang.h"
#include "run/replay/replay.h"
#include "share/bundle/bundle.h"

#include <sys/pidfd.h>
#include <sys/wait.h>

#define WORK_ERRORS "errors"
#define WORK_CONFIG WORK_FOLDER "/config"

static const char settings_folder[] = WORK_CONFIG "/afid";

enum {
    MAX_ANSWER = 1 << 20,
    MAX_BUNDLE = 1 << 30,
};

/* A manager's folder may hold its user's login, as ~/.cargo does. */
static void add_installed(GStrvBuilder *command, const char *root) {
    g_autoptr(GPtrArray) folders = environment_installed_folders(root);
    FOR_EACH (const char, folder, folders)
        g_strv_builder_add_many(command, "--ro-bind", folder, folder, NULL);
    FOR_EACH (const char, folder, folders) {
        g_autoptr(GPtrArray) secrets = settings_secret_files_in(folder);
        FOR_EACH (const char, secret, secrets)
            if (path_below(secret, folder) && g_file_test(secret, G_FILE_TEST_IS_REGULAR))
                g_strv_builder_add_many(command, "--ro-bind", "/dev/null", secret, NULL);
    }
}

static GStrv make_command(const Workshop *workshop, const SideRepository *repository) {
    const char *root = repository->settings->root;
    char helpers[PATH_MAX] = "";
    home_helper(".", helpers);
    g_autofree char *own = path_resolve(helpers);
    g_autofree char *wrapper = g_canonicalize_filename("../../bin/afid", own);
    g_autofree char *program = g_build_filename(own, HOME_FULL_PROGRAM, NULL);
    g_autofree char *tree = g_strconcat(workshop->path, root, NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    namespace_add_basics(command, workshop->path);
    g_strv_builder_add_many(command, "--bind", tree, root, NULL);
    add_installed(command, root);
    g_strv_builder_add_many(command, "--ro-bind", own, own, "--ro-bind", wrapper, wrapper, NULL);
    FOR_EACH (const char, folder, repository->object_folders) {
        g_autofree char *inside = g_strdup_printf(WORK_OBJECTS "/%u", folder_index);
        g_strv_builder_add_many(command, "--ro-bind", folder, inside, NULL);
    }
    g_strv_builder_add_many(command, "--chdir", root, program, "--mine-worker", NULL);
    return g_strv_builder_end(command);
}

static GStrv make_variables(void) {
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **entry = environ; *entry; entry++)
        if (!credential_withholds_variable(*entry) && !str_after(*entry, "GIT_") &&
            !str_after(*entry, "XDG_") && !str_after(*entry, "TMPDIR=") &&
            (!str_after(*entry, "AFID_") || str_after(*entry, "AFID_LOG=")))
            g_strv_builder_add(kept, *entry);
    g_strv_builder_add_many(kept, "AFID_HOME=" WORK_FOLDER "/home", "XDG_CONFIG_HOME=" WORK_CONFIG,
                            NULL);
    return g_strv_builder_end(kept);
}

/* The sandbox gets the settings that decide what a fault is, and none about uploads. */
static bool write_settings(const Workshop *workshop, const Settings *settings, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (const SettingKey *key = setting_keys; key->name; key++) {
        g_auto(GStrv) parts = g_strsplit(key->name, ".", 2);
        g_autofree char *value = settings_show(settings, key);
        if (g_hash_table_contains(settings->origins, key->name) &&
            word_list_has("capture replay tests ", parts[0], strlen(parts[0])))
            g_string_append_printf(text, "[%s]\n%s = %s\n", parts[0], parts[1], value);
    }
    g_autofree char *path = g_strconcat(workshop->path, settings_folder, "/config", NULL);
    return file_save_text(path, text->str, 0600, error);
}

/* The scratch copy is a checkout, since afid takes the files that git tracks for the project's. */
static bool make_checkout(const Workshop *workshop, const SideRepository *repository,
                          GError **error) {
    g_autofree char *git_dir =
        g_strconcat(workshop->path, repository->settings->root, "/.git", NULL);
    g_autofree char *format = vcs_object_format(repository->settings->root);
    g_autofree char *option = g_strconcat("--object-format=", format, NULL);
    g_auto(GStrv) variables = git_variables_for(git_dir);
    g_autoptr(GBytes) output = git_run(
        NULL, variables, (const char *[]){"init", "-q", "--template=", option, NULL}, NULL, 0);
    g_autoptr(GString) alternates = g_string_new(NULL);
    for (guint i = 0; i < repository->object_folders->len; i++)
        g_string_append_printf(alternates, WORK_OBJECTS "/%u\n", i);
    g_autofree char *path = g_build_filename(git_dir, "objects/info/alternates", NULL);
    return output ? file_save_text(path, alternates->str, 0644, error)
                  : FAIL(error, "git cannot make a repository at %s", git_dir);
}

Workshop *workshop_new(const char *home_path, const SideRepository *repository, GError **error) {
    Workshop *workshop = g_new(Workshop, 1);
    *workshop =
        (Workshop){replay_new_folder(home_path), .variables = make_variables(), .pid_fd = -1};
    const char *folders[] = {"/tmp", "/var/tmp", settings_folder, g_get_home_dir(),
                             repository->settings->root};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_strconcat(workshop->path, folders[i], NULL);
        if (g_mkdir_with_parents(path, 0755) != 0)
            error_set(error, AFID_ERROR_FAILED, errno, "cannot make %s", path);
    }
    if (*error || !write_settings(workshop, repository->settings, error) ||
        !make_checkout(workshop, repository, error)) {
        workshop_free(workshop);
        return NULL;
    }
    workshop->command = make_command(workshop, repository);
    return workshop;
}

static void reap(Workshop *workshop) {
    if (workshop->pid)
        TEMP_FAILURE_RETRY(waitpid(workshop->pid, NULL, 0));
    workshop->pid = 0;
    fd_clear(&workshop->pid_fd);
    workshop->pid_fd = -1;
}

void workshop_free(Workshop *workshop) {
    if (workshop->pid)
        kill(workshop->pid, SIGKILL);
    reap(workshop);
    tree_remove(AT_FDCWD, workshop->path);
    g_free(workshop->path);
    g_strfreev(workshop->command);
    g_strfreev(workshop->variables);
    g_free(workshop);
}

/* The sandbox may have left symlinks, so none is followed. */
static int open_in_work_folder(const Workshop *workshop, const char *name, int flags) {
    g_auto(Fd) top = open(workshop->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    g_auto(Fd) folder = folder_open_parent(top, WORK_FOLDER "/" WORK_ORDER);
    if (flags & O_CREAT)
        tree_remove(folder, name);
    return openat(folder, name, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
}

static GBytes *read_from_work_folder(const Workshop *workshop, const char *name, int64_t most) {
    g_auto(Fd) fd = open_in_work_folder(workshop, name, O_RDONLY);
    Stamp stamp = stamp_of_fd(fd);
    return fd >= 0 && S_ISREG(stamp.mode) && stamp.size <= most ? file_map(fd) : NULL;
}

/* The sandbox is to get no Ctrl-C, which would pass for a failure of its commit. */
static void leave_session(gpointer unused G_GNUC_UNUSED) {
    setsid();
}

bool workshop_start(Workshop *workshop, const WorkOrder *order, GError **error) {
    enum {
        NEW_FILE = O_WRONLY | O_CREAT | O_EXCL
    };
    g_autofree char *text = record_to_text(&work_order_schema, order);
    g_auto(Fd) order_fd = open_in_work_folder(workshop, WORK_ORDER, NEW_FILE);
    g_auto(Fd) answer_fd = open_in_work_folder(workshop, WORK_ANSWER, NEW_FILE);
    g_auto(Fd) errors_fd = open_in_work_folder(workshop, WORK_ERRORS, NEW_FILE);
    if (answer_fd < 0 || errors_fd < 0 || !file_write_all(order_fd, text, strlen(text)))
        return FAIL_ERRNO(error, "cannot write in %s", workshop->path);
    if (!g_spawn_async_with_fds(NULL, workshop->command, workshop->variables,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, leave_session,
                                NULL, &workshop->pid, -1, errors_fd, errors_fd, error))
        return false;
    workshop->pid_fd = pidfd_open(workshop->pid, 0);
    return workshop->pid_fd >= 0 || FAIL_ERRNO(error, "cannot wait for the sandbox");
}

WorkAnswer *workshop_finish(Workshop *workshop, GError **error) {
    reap(workshop);
    g_autoptr(GBytes) bytes = read_from_work_folder(workshop, WORK_ANSWER, MAX_ANSWER);
    g_autofree char *text = bytes_as_string(bytes);
    if (text && *text)
        return record_from_text(&work_answer_schema, text, error);
    g_autoptr(GBytes) errors = read_from_work_folder(workshop, WORK_ERRORS, MAX_ANSWER);
    g_autofree char *said = bytes_as_string(errors);
    const char *last = said ? strrchr(g_strchomp(said), '\n') : NULL;
    return FAIL_WITH(NULL, error, "%s",
                     last            ? last + 1
                     : said && *said ? said
                                     : "the sandbox gave no answer");
}

GBytes *workshop_bundle(const Workshop *workshop, int64_t number, GError **error) {
    g_autofree char *name = g_strdup_printf("%" PRId64, number);
    GBytes *bytes = read_from_work_folder(workshop, name, MAX_BUNDLE);
    return bytes ? bytes : FAIL_WITH(NULL, error, "its bundle is missing, or is over 1 GB");
}
