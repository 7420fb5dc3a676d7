/* The namespace engine: has bubblewrap mount the scratch root as "/", with the environment mounted
 * read-only over it. */
#include "run/replay/engine_parts.h"

#include "lang/lang.h"
#include "monitor/home/home.h"

static const char *const system_folders[] = {"/usr",   "/etc",    "/bin", "/sbin", "/lib", "/lib32",
                                             "/lib64", "/libx32", "/sys", "/nix",  "/gnu", "/snap"};

static void add_system(GStrvBuilder *command) {
    for (size_t i = 0; i < G_N_ELEMENTS(system_folders); i++) {
        g_autofree char *target = g_file_read_link(system_folders[i], NULL);
        if (target)
            g_strv_builder_add_many(command, "--symlink", target, system_folders[i], NULL);
        else if (g_file_test(system_folders[i], G_FILE_TEST_IS_DIR))
            g_strv_builder_add_many(command, "--ro-bind", system_folders[i], system_folders[i],
                                    NULL);
    }
}

/* A project in a place like /usr/src lies below a system folder, but must still come from the
 * scratch root. */
static void add_exceptions(GStrvBuilder *command, const Scratch *scratch, const char *folder) {
    FOR_EACH_IN_FOLDER (name, scratch->root, folder + 1) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *own = g_strconcat(scratch->path, path, NULL);
        if (!path_is_system(path) &&
            S_ISDIR(stamp_of_path(AT_FDCWD, own, AT_SYMLINK_NOFOLLOW).mode))
            g_strv_builder_add_many(command, "--bind", own, path, NULL);
    }
}

/* A tool may write its cache among the installed packages. There the replay gets an empty folder of
 * its own, provided that the real one exists to mount it on. */
static void add_package_caches(GStrvBuilder *command, const Scratch *scratch,
                               const char *toolchain) {
    const Language *language = language_of_package_folder(path_name(toolchain));
    g_auto(GStrv) names = language_split_words(language ? language->package_caches : NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(toolchain, *name, NULL);
        if (!S_ISDIR(stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW).mode))
            continue;
        g_auto(Fd) dir = folder_open_parent(scratch->root, path);
        mkdirat(dir, *name, 0755);
        g_autofree char *own = g_strconcat(scratch->path, path, NULL);
        if (S_ISDIR(stamp_of_path(dir, *name, AT_SYMLINK_NOFOLLOW).mode))
            g_strv_builder_add_many(command, "--bind", own, path, NULL);
    }
}

static void add_scratch(GStrvBuilder *command, const Scratch *scratch) {
    const Ambient *ambient = scratch->request->test_case->ambient;
    if (ambient && ambient->host && strlen(ambient->host) <= HOST_NAME_MAX)
        g_strv_builder_add_many(command, "--hostname", ambient->host, NULL);
    add_exceptions(command, scratch, "/usr");
    add_exceptions(command, scratch, "/usr/local");
    add_exceptions(command, scratch, "/dev");
    FOR_EACH (const char, toolchain, scratch->request->test_case->toolchains)
        g_strv_builder_add_many(command, "--ro-bind-try", toolchain, toolchain, NULL);
    FOR_EACH (const char, toolchain, scratch->request->test_case->toolchains)
        add_package_caches(command, scratch, toolchain);
}

static bool is_mount_point_safe(const Scratch *scratch, const char *path, GError **error) {
    g_auto(Fd) dir = folder_open_parent(scratch->root, path);
    bool is_link = dir < 0 ? errno == ELOOP
                           : S_ISLNK(stamp_of_path(dir, path_name(path), AT_SYMLINK_NOFOLLOW).mode);
    return !is_link || FAIL(error, "the sandbox has a symlink in the way of %s", path);
}

bool namespace_check(const Scratch *scratch, GError **error) {
    static const char *const others[] = {"/proc", "/dev", "/usr/local", SANDBOX_HELPERS};
    bool is_safe = true;
    for (size_t i = 0; i < G_N_ELEMENTS(system_folders); i++)
        is_safe &= !S_ISDIR(stamp_of_path(AT_FDCWD, system_folders[i], AT_SYMLINK_NOFOLLOW).mode) ||
                   is_mount_point_safe(scratch, system_folders[i], error);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        is_safe &= is_mount_point_safe(scratch, others[i], error);
    FOR_EACH (const char, toolchain, scratch->request->test_case->toolchains)
        is_safe &= is_mount_point_safe(scratch, toolchain, error);
    return is_safe;
}

void namespace_add_basics(GStrvBuilder *command, const char *root) {
    g_strv_builder_add_many(command, "bwrap", "--unshare-all", "--unshare-user",
                            "--die-with-parent", "--new-session", "--cap-drop", "ALL", NULL);
    if (root)
        g_strv_builder_add_many(command, "--bind", root, "/", NULL);
    g_strv_builder_add_many(command, "--proc", "/proc", "--dev", "/dev", NULL);
    add_system(command);
}

GStrv namespace_command(const Scratch *scratch) {
    char helpers[PATH_MAX] = "";
    home_helper(".", helpers);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    namespace_add_basics(builder, scratch ? scratch->path : NULL);
    g_strv_builder_add(builder, "--as-pid-1");
    if (scratch)
        add_scratch(builder, scratch);
    g_strv_builder_add_many(builder, "--remount-ro", "/dev", "--ro-bind", helpers, SANDBOX_HELPERS,
                            "--chdir", "/", SANDBOX_HELPERS "/afid-init",
                            scratch ? NULL : SANDBOX_TRY_START, NULL);
    return g_strv_builder_end(builder);
}

void namespace_answer(Scratch *scratch, const Request *request) {
    g_auto(CallPaths) paths = {0};
    if (request->call->kind == SYSCALL_LIST) {
        listing_answer(scratch, request, -1);
        return;
    }
    /* Such a call, like io_uring, would bypass the virtual network. */
    if (request->call->action == ACTION_BYPASS) {
        request_answer(request, -ENOSYS);
        return;
    }
    if (request->call->path >= 0)
        path_calls_provide(scratch, request, 0, &paths);
    request_continue(request);
}
