/* The git hook: has post-commit, and on request pre-push, call afid.
 *
 * An existing hook that is a shell script gets one more line. Any other moves to a sibling folder,
 * where it keeps its name and a relative symlink still works, and a new script calls it there. */
#include "project/hooks/hooks_parts.h"

#include "base/program.h"
#include "project/vcs.h"

#define ASIDE ".before-afid"
#define BOILERPLATE "#!/bin/sh\n"
#define FORWARDER                                                                                  \
    BOILERPLATE "earlier=${0%/*}" ASIDE "/${0##*/}\n"                                              \
                "[ ! -x \"$earlier\" ] || exec \"$earlier\" \"$@\"\n"

static char *find_folder(const HookRequest *request, GError **error) {
    char *folder = vcs_hooks_folder(request->folder);
    if (!folder)
        error_set(error, AFID_ERROR_FAILED, 0, "%s is in no git repository", request->folder);
    return folder;
}

static bool is_shell_script(const char *path) {
    unsigned mode = stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW).mode;
    ScriptLine line;
    if (!S_ISREG(mode) || !(mode & S_IXUSR) || !program_read_script_line(path, &line))
        return false;
    const char *name = path_name(line.interpreter);
    name = strcmp(name, "env") == 0 && line.option ? line.option : name;
    return word_list_has("sh bash dash ksh zsh ", name, strlen(name));
}

static bool is_in_working_tree(const HookRequest *request, const char *path) {
    g_autofree char *top = vcs_top_folder(request->folder);
    g_autofree char *absolute = g_canonicalize_filename(path, request->folder);
    const char *relative = top ? path_below(absolute, top) : NULL;
    return relative && !path_below(relative, ".git");
}

static bool install_one(const HookRequest *request, const char *folder, const char *name,
                        GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *aside = g_strconcat(folder, ASIDE, NULL);
    g_autofree char *earlier = g_build_filename(aside, name, NULL);
    bool is_there = stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW).mode != 0;
    bool moves = is_there && !is_shell_script(path);
    if (moves && ((mkdir(aside, 0777) < 0 && errno != EEXIST) ||
                  renameat2(AT_FDCWD, path, AT_FDCWD, earlier, RENAME_NOREPLACE) < 0))
        return FAIL_ERRNO(error, "cannot move %s to %s", path, earlier);
    g_autofree char *own_name = g_strconcat("share/afid/", name, NULL);
    g_autofree char *own = installation_path(own_name);
    g_autofree char *quoted = g_shell_quote(own);
    g_autofree char *line =
        g_strdup_printf("[ ! -x %s ] || %s </dev/null || exit 1", quoted, quoted);
    if (!marked_line_add(path, &(MarkedLine){line, moves ? FORWARDER : BOILERPLATE, true}, error))
        return false;
    hook_remark(request, "%s calls afid%s%s", path, moves ? ", and then the hook that is now " : "",
                moves ? earlier : "");
    if (is_in_working_tree(request, path))
        hook_remark(request, "%s is in your working tree: keep that change out of commits", path);
    return true;
}

static bool remove_one(const char *folder, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *aside = g_strconcat(folder, ASIDE, NULL);
    g_autofree char *earlier = g_build_filename(aside, name, NULL);
    bool was_moved = stamp_of_path(AT_FDCWD, earlier, AT_SYMLINK_NOFOLLOW).mode != 0;
    if (!marked_line_remove(path, was_moved ? FORWARDER : BOILERPLATE, error))
        return false;
    if (was_moved && renameat2(AT_FDCWD, earlier, AT_FDCWD, path, RENAME_NOREPLACE) < 0)
        return FAIL_ERRNO(error, "cannot move %s back to %s", earlier, path);
    rmdir(aside);
    return true;
}

static bool install(const HookRequest *request, GError **error) {
    g_autofree char *folder = find_folder(request, error);
    g_autofree char *pushing = folder ? g_build_filename(folder, "pre-push", NULL) : NULL;
    return folder && install_one(request, folder, "post-commit", error) &&
           (!(request->replays || marked_line_is_in(pushing)) ||
            install_one(request, folder, "pre-push", error));
}

static bool uninstall(const HookRequest *request, GError **error) {
    g_autofree char *folder = find_folder(request, error);
    return folder && remove_one(folder, "pre-push", error) &&
           remove_one(folder, "post-commit", error);
}

static bool is_active(const HookRequest *request) {
    g_autofree char *folder = find_folder(request, NULL);
    g_autofree char *path = folder ? g_build_filename(folder, "post-commit", NULL) : NULL;
    return path && marked_line_is_in(path);
}

const Hook git_hook = {"git", install, uninstall, is_active};
