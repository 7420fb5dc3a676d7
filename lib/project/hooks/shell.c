/* The shell hook, which wraps commands without the `afid` prefix. It has three parts: a line in the
 * start-up files of bash and zsh, the list of projects that are opted in, and a folder of symlinks
 * that stand in for compilers. */
#include "project/hooks/hooks_parts.h"

#include "base/tools.h"
#include "monitor/home/home.h"
#include "monitor/home/opt_in.h"

#define SHIMS_NOTE "README"

typedef struct {
    char list[PATH_MAX];
    char shims[PATH_MAX];
    char note[PATH_MAX + sizeof SHIMS_NOTE];
    char bash[PATH_MAX];
    char zsh[PATH_MAX];
} HookPaths;

static bool find_paths(HookPaths *paths, GError **error) {
    const char *zsh_folder = g_getenv("ZDOTDIR");
    if (!home_config_path(OPT_IN_FILE, paths->list) || !home_data_path(OPT_IN_SHIMS, paths->shims))
        return FAIL(error, "HOME is not set");
    g_snprintf(paths->note, sizeof paths->note, "%s/" SHIMS_NOTE, paths->shims);
    g_snprintf(paths->bash, PATH_MAX, "%s/.bashrc", g_get_home_dir());
    g_snprintf(paths->zsh, PATH_MAX, "%s/.zshrc",
               zsh_folder && *zsh_folder ? zsh_folder : g_get_home_dir());
    return true;
}

static GStrv read_list(const HookPaths *paths) {
    g_autofree char *text = NULL;
    return g_file_get_contents(paths->list, &text, NULL, NULL) ? g_strsplit_set(text, "\r\n", -1)
                                                               : NULL;
}

static bool set_opted_in(const HookPaths *paths, const char *root, bool is_in, GError **error) {
    g_auto(GStrv) lines = read_list(paths);
    if (!lines)
        return !is_in || FAIL_ERRNO(error, "cannot read %s", paths->list);
    GString *kept = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        if (**line && strcmp(*line, root) != 0)
            g_string_append_printf(kept, "%s\n", *line);
    if (is_in)
        g_string_append_printf(kept, "%s\n", root);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(kept);
    return file_rewrite(paths->list, bytes, 0600, error);
}

bool shell_follow_move(const char *from, const char *to, GError **error) {
    HookPaths paths;
    g_auto(GStrv) lines = find_paths(&paths, NULL) ? read_list(&paths) : NULL;
    return !lines || !g_strv_contains((const char *const *)lines, from) || strpbrk(to, "\r\n") ||
           (set_opted_in(&paths, to, true, error) && set_opted_in(&paths, from, false, error));
}

static void remove_shims(const HookPaths *paths) {
    g_auto(Fd) folder = open(paths->shims, O_PATH | O_DIRECTORY | O_CLOEXEC);
    FOR_EACH_IN_FOLDER (name, folder, ".")
        if (S_ISLNK(stamp_of_path(folder, name, AT_SYMLINK_NOFOLLOW).mode))
            unlinkat(folder, name, 0);
}

/* gcc-12 is a compiler, but gcc-ar and clang-format are not. */
static bool is_compiler(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    ToolRole role = tool_role(path);
    return (role == TOOL_COMPILER || (role == TOOL_PACKER && strstr("ar ranlib", name))) &&
           access(path, X_OK) == 0;
}

/* Only installed compilers get a shim, or a Makefile that looks for clang would find one where
 * there is none. */
static bool add_shims(const HookPaths *paths, GError **error) {
    g_autofree char *wrapper = installation_path("bin/afid");
    g_autofree char *search = g_strdup(g_getenv("PATH") ? g_getenv("PATH") : "");
    opt_in_drop_shims(search);
    if (!marked_line_add(
            paths->note,
            &(MarkedLine){"", "In PATH, these wrap compilers in the projects that are opted in.\n",
                          false},
            error))
        return false;
    remove_shims(paths);
    g_auto(Fd) shims = open(paths->shims, O_PATH | O_DIRECTORY | O_CLOEXEC);
    g_auto(GStrv) folders = g_strsplit(search, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        FOR_EACH_IN_FOLDER (name, AT_FDCWD, **folder == '/' ? *folder : "")
            if (is_compiler(*folder, name) && symlinkat(wrapper, shims, name) < 0 &&
                errno != EEXIST)
                return FAIL_ERRNO(error, "cannot make %s/%s", paths->shims, name);
    }
    return true;
}

static char *loading_line(const HookPaths *paths) {
    g_autofree char *script = installation_path("share/afid/hook.sh");
    g_autofree char *prefix = installation_path(".");
    g_autofree char *quoted_script = g_shell_quote(script);
    g_autofree char *quoted_prefix = g_shell_quote(prefix);
    g_autofree char *quoted_shims = g_shell_quote(paths->shims);
    return g_strdup_printf("[ ! -r %s ] || . %s %s %s", quoted_script, quoted_script, quoted_prefix,
                           quoted_shims);
}

static bool add_line(const HookRequest *request, const char *shell, const char *file,
                     const char *line, GError **error) {
    g_autofree char *program = g_find_program_in_path(shell);
    if (!program && access(file, F_OK) < 0)
        return true;
    if (!marked_line_add(file, &(MarkedLine){line, "", false}, error)) {
        string_replace(&(*error)->message, g_strdup_printf("%s; have %s run this line: %s",
                                                           (*error)->message, shell, line));
        return false;
    }
    hook_remark(request, "%s loads afid into each new %s", file, shell);
    return true;
}

static bool install(const HookRequest *request, GError **error) {
    HookPaths paths;
    if (request->root && strpbrk(request->root, "\r\n"))
        return FAIL(error, "a project with a line break in its path cannot be opted in");
    if (!find_paths(&paths, error) ||
        !marked_line_add(paths.list, &(MarkedLine){"", "", false}, error) ||
        (request->root && !set_opted_in(&paths, request->root, true, error)) ||
        !add_shims(&paths, error))
        return false;
    g_autofree char *line = loading_line(&paths);
    if (!add_line(request, "bash", paths.bash, line, error) ||
        !add_line(request, "zsh", paths.zsh, line, error))
        return false;
    hook_remark(request, "an IDE needs %s first in its PATH", paths.shims);
    if (request->root)
        hook_remark(request, "builds and runs in %s need no prefix now", request->root);
    else
        hook_remark(request, "run this again in each project that is to need no prefix");
    return true;
}

static bool uninstall(const HookRequest *request, GError **error) {
    HookPaths paths;
    if (!find_paths(&paths, error))
        return false;
    if (request->only_here)
        return set_opted_in(&paths, request->root ? request->root : request->folder, false,
                            error) &&
               (!opt_in_covers(".") ||
                FAIL(error, "a folder above this one is opted in; see %s", paths.list));
    if (access(paths.note, F_OK) == 0)
        hook_remark(request, "open a new shell, and configure anew each build folder that names %s",
                    paths.shims);
    remove_shims(&paths);
    return marked_line_remove(paths.zsh, "", error) && marked_line_remove(paths.bash, "", error) &&
           marked_line_remove(paths.note, NULL, error) &&
           marked_line_remove(paths.list, NULL, error);
}

static bool is_active(const HookRequest *request) {
    return opt_in_covers(request->folder);
}

const Hook shell_hook = {"shell", install, uninstall, is_active};
