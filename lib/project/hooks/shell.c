/* A line in the start-up files of bash and zsh, the list of projects, and the compiler shims. */
#include "project/hooks/hooks_parts.h"

#include "base/paths.h"
#include "base/tools.h"
#include "monitor/home/home.h"
#include "monitor/home/opt_in.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define SHIMS_NOTE "README"

typedef struct {
    char list[PATH_MAX];
    char shims[PATH_MAX];
    char note[PATH_MAX + sizeof SHIMS_NOTE];
    char bash[PATH_MAX];
    char zsh[PATH_MAX];
} Places;

static bool find_places(Places *places, GError **error) {
    const char *zsh_folder = g_getenv("ZDOTDIR");
    if (!home_config_path(OPT_IN_FILE, places->list) ||
        !home_data_path(OPT_IN_SHIMS, places->shims))
        return FAIL(error, "HOME is not set");
    g_snprintf(places->note, sizeof places->note, "%s/" SHIMS_NOTE, places->shims);
    g_snprintf(places->bash, PATH_MAX, "%s/.bashrc", g_get_home_dir());
    g_snprintf(places->zsh, PATH_MAX, "%s/.zshrc",
               zsh_folder && *zsh_folder ? zsh_folder : g_get_home_dir());
    return true;
}

static GStrv read_list(const Places *places) {
    g_autofree char *text = NULL;
    return g_file_get_contents(places->list, &text, NULL, NULL) ? g_strsplit_set(text, "\r\n", -1)
                                                                : NULL;
}

static bool list_project(const Places *places, const char *root, bool is_in, GError **error) {
    g_auto(GStrv) lines = read_list(places);
    if (!lines)
        return !is_in || FAIL_ERRNO(error, "cannot read %s", places->list);
    GString *kept = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        if (**line && strcmp(*line, root) != 0)
            g_string_append_printf(kept, "%s\n", *line);
    if (is_in)
        g_string_append_printf(kept, "%s\n", root);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(kept);
    return file_rewrite(places->list, bytes, 0600, error);
}

bool shell_follow_move(const char *from, const char *to, GError **error) {
    Places places;
    g_auto(GStrv) lines = find_places(&places, NULL) ? read_list(&places) : NULL;
    return !lines || !g_strv_contains((const char *const *)lines, from) || strpbrk(to, "\r\n") ||
           (list_project(&places, to, true, error) && list_project(&places, from, false, error));
}

static void remove_shims(const Places *places) {
    g_auto(Fd) folder = open(places->shims, O_PATH | O_DIRECTORY | O_CLOEXEC);
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    FOR_EACH (const char, name, names)
        if (S_ISLNK(stamp_of_path(folder, name, AT_SYMLINK_NOFOLLOW).mode))
            unlinkat(folder, name, 0);
}

/* gcc-12 is one, but gcc-ar and clang-format are not. */
static bool is_compiler(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    ToolRole role = tool_role(path);
    return (role == TOOL_COMPILER || (role == TOOL_PACKER && strstr("ar ranlib", name))) &&
           access(path, X_OK) == 0;
}

/* Only for those that are there, or a Makefile that looks for clang would find one. */
static bool add_shims(const Places *places, GError **error) {
    g_autofree char *wrapper = installation_path("bin/afid");
    g_autofree char *search = g_strdup(g_getenv("PATH") ? g_getenv("PATH") : "");
    opt_in_drop_shims(search);
    if (!mark_add(places->note,
                  &(Mark){"", "In PATH, these wrap compilers in the projects that are opted in.\n",
                          false},
                  error))
        return false;
    remove_shims(places);
    g_auto(Fd) shims = open(places->shims, O_PATH | O_DIRECTORY | O_CLOEXEC);
    g_auto(GStrv) folders = g_strsplit(search, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, **folder == '/' ? *folder : "");
        FOR_EACH (const char, name, names)
            if (is_compiler(*folder, name) && symlinkat(wrapper, shims, name) < 0 &&
                errno != EEXIST)
                return FAIL_ERRNO(error, "cannot make %s/%s", places->shims, name);
    }
    return true;
}

static char *loading_line(const Places *places) {
    g_autofree char *script = installation_path("share/afid/hook.sh");
    g_autofree char *prefix = installation_path(".");
    g_autofree char *quoted_script = g_shell_quote(script);
    g_autofree char *quoted_prefix = g_shell_quote(prefix);
    g_autofree char *quoted_shims = g_shell_quote(places->shims);
    return g_strdup_printf("[ ! -r %s ] || . %s %s %s", quoted_script, quoted_script, quoted_prefix,
                           quoted_shims);
}

static bool add_line(const HookRequest *request, const char *shell, const char *file,
                     const char *line, GError **error) {
    g_autofree char *program = g_find_program_in_path(shell);
    if (!program && access(file, F_OK) < 0)
        return true;
    if (!mark_add(file, &(Mark){line, "", false}, error)) {
        string_replace(&(*error)->message, g_strdup_printf("%s; have %s run this line: %s",
                                                           (*error)->message, shell, line));
        return false;
    }
    hook_remark(request, "%s loads afid into each new %s", file, shell);
    return true;
}

static bool install(const HookRequest *request, GError **error) {
    Places places;
    if (request->root && strpbrk(request->root, "\r\n"))
        return FAIL(error, "a project with a line break in its path cannot be opted in");
    if (!find_places(&places, error) || !mark_add(places.list, &(Mark){"", "", false}, error) ||
        (request->root && !list_project(&places, request->root, true, error)) ||
        !add_shims(&places, error))
        return false;
    g_autofree char *line = loading_line(&places);
    if (!add_line(request, "bash", places.bash, line, error) ||
        !add_line(request, "zsh", places.zsh, line, error))
        return false;
    hook_remark(request, "an IDE needs %s first in its PATH", places.shims);
    if (request->root)
        hook_remark(request, "builds and runs in %s need no prefix now", request->root);
    else
        hook_remark(request, "run this again in each project that is to need no prefix");
    return true;
}

static bool uninstall(const HookRequest *request, GError **error) {
    Places places;
    if (!find_places(&places, error))
        return false;
    if (request->only_here)
        return list_project(&places, request->root ? request->root : request->folder, false,
                            error) &&
               (!opt_in_covers(".") ||
                FAIL(error, "a folder above this one is opted in; see %s", places.list));
    if (access(places.note, F_OK) == 0)
        hook_remark(request, "open a new shell, and configure anew each build folder that names %s",
                    places.shims);
    remove_shims(&places);
    return mark_remove(places.zsh, "", error) && mark_remove(places.bash, "", error) &&
           mark_remove(places.note, NULL, error) && mark_remove(places.list, NULL, error);
}

static bool is_active(const HookRequest *request) {
    return opt_in_covers(request->folder);
}

const Hook shell_hook = {"shell", install, uninstall, is_active};
