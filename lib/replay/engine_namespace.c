#include "engine.h"

#include "files.h"
#include "home.h"
#include "paths.h"

#include <fcntl.h>

static void add_system(GStrvBuilder *command) {
    static const char *const folders[] = {"/usr",   "/etc",    "/bin", "/sbin", "/lib", "/lib32",
                                          "/lib64", "/libx32", "/sys", "/nix",  "/gnu", "/snap"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *target = g_file_read_link(folders[i], NULL);
        if (target)
            g_strv_builder_add_many(command, "--symlink", target, folders[i], NULL);
        else if (g_file_test(folders[i], G_FILE_TEST_IS_DIR))
            g_strv_builder_add_many(command, "--ro-bind", folders[i], folders[i], NULL);
    }
}

/* A project in a place like /usr/src must come from the scratch root all the same. */
static void add_exceptions(GStrvBuilder *command, const Scratch *scratch, const char *folder) {
    g_autoptr(GPtrArray) names = folder_names(scratch->root, folder + 1);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *own = g_strconcat(scratch->path, path, NULL);
        if (!path_is_system(path) &&
            S_ISDIR(stamp_of_path(AT_FDCWD, own, AT_SYMLINK_NOFOLLOW).mode))
            g_strv_builder_add_many(command, "--bind", own, path, NULL);
    }
}

GPid engine_start_namespace(const Scratch *scratch, const int fds[SANDBOX_FDS], GError **error) {
    char helpers[PATH_MAX] = "";
    home_helper(".", helpers);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "bwrap", "--unshare-all", "--unshare-user",
                            "--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL",
                            "--bind", scratch->path, "/", "--proc", "/proc", "--dev", "/dev", NULL);
    add_system(builder);
    add_exceptions(builder, scratch, "/usr");
    add_exceptions(builder, scratch, "/usr/local");
    add_exceptions(builder, scratch, "/dev");
    FOR_EACH (const char, toolchain, scratch->request->test->toolchains)
        g_strv_builder_add_many(builder, "--ro-bind-try", toolchain, toolchain, NULL);
    g_strv_builder_add_many(builder, "--remount-ro", "/dev", "--ro-bind", helpers, SANDBOX_HELPERS,
                            "--chdir", "/", SANDBOX_HELPERS "/afid-init", NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);

    const int numbers[] = {SANDBOX_JOB_FD, SANDBOX_REPORT_FD, SANDBOX_LOG_FD, SANDBOX_SOCKET_FD,
                           SANDBOX_TERMINAL_FD};
    GPid pid = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, (const char *const *)command, (const char *[]){NULL},
            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, fds[0], fds[1], fds[2],
            fds + SANDBOX_JOB_FD, numbers, G_N_ELEMENTS(numbers), &pid, NULL, NULL, NULL, &cause))
        error_set(error, AFID_ERROR_FAILED, 0, "replays need bubblewrap: %s", cause->message);
    return pid;
}
