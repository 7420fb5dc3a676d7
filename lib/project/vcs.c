/* Finds a checkout and runs git in it. The git program is used and not libgit2, which cannot open
 * every repository that git can. */
#include "project/vcs_parts.h"

#include "util/git.h"

static char *read_line(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    return g_strstrip(text);
}

char *vcs_git_folder_in(const char *folder) {
    g_autofree char *path = g_build_filename(folder, ".git", NULL);
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, path);
        bool is_empty = names->len == 0 && access(path, R_OK) == 0;
        return is_empty ? NULL : g_steal_pointer(&path);
    }
    g_autofree char *link = read_line(folder, ".git");
    return link && str_after(link, "gitdir: ")
               ? g_canonicalize_filename(str_after(link, "gitdir: "), folder)
               : NULL;
}

char *vcs_find_checkout(const char *start) {
    g_autofree char *folder = g_strdup(start);
    for (; strlen(folder) > 1; string_replace(&folder, g_path_get_dirname(folder))) {
        g_autofree char *git_folder = vcs_git_folder_in(folder);
        if (git_folder)
            return g_steal_pointer(&folder);
    }
    return NULL;
}

bool vcs_is_commit_id(const char *text) {
    return text && strlen(text) >= 40 && strspn(text, "0123456789abcdef") == strlen(text);
}

/* Starting git takes as long as all else that the developer waits for after a build. So the usual
 * state is read directly: HEAD is a commit, or names a branch that is a file with a commit. */
static bool read_plain_head(const char *git_folder, char **branch, char **commit) {
    g_autofree char *head = read_line(git_folder, "HEAD");
    const char *name = head ? str_after(head, "ref: refs/heads/") : NULL;
    g_autofree char *id = name ? read_line(git_folder, str_after(head, "ref: ")) : g_strdup(head);
    if (!vcs_is_commit_id(id))
        return false;
    *branch = g_strdup(name);
    *commit = g_steal_pointer(&id);
    return true;
}

void vcs_read_head(const char *folder, char **branch, char **commit) {
    g_autofree char *top = vcs_find_checkout(folder);
    g_autofree char *git_folder = top ? vcs_git_folder_in(top) : NULL;
    *branch = *commit = NULL;
    if (!git_folder || read_plain_head(git_folder, branch, commit))
        return;
    const char *arguments[] = {"rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--", NULL};
    g_autoptr(GBytes) output = vcs_run(top, arguments, NULL, 0);
    g_autofree char *text = bytes_as_string(output);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    if (!vcs_is_commit_id(lines[0]) || !lines[1])
        return;
    *commit = g_strdup(lines[0]);
    *branch = g_strdup(str_after(lines[1], "refs/heads/"));
}

GBytes *vcs_run(const char *root, const char *const *arguments, const GString *input,
                int highest_status) {
    g_auto(GStrv) variables = git_variables();
    return git_run(root, variables, arguments, input, highest_status);
}

GBytes *vcs_ask(const char *root, const char *const *arguments, const GString *input) {
    g_autofree char *top = vcs_find_checkout(root);
    return top ? vcs_run(root, arguments, input, 0) : NULL;
}

char *vcs_setting(const char *root, const char *key) {
    const char *arguments[] = {"config", "--get", key, NULL};
    g_autoptr(GBytes) output = vcs_run(root, arguments, NULL, 0);
    return output ? g_strchomp(bytes_as_string(output)) : NULL;
}

void vcs_each_entry(GBytes *output, VcsVisit visit, void *context) {
    gsize size = 0;
    const char *at = output ? g_bytes_get_data(output, &size) : NULL;
    for (const char *end; size > 0 && (end = memchr(at, '\0', size)); at = end + 1) {
        visit(context, at);
        size -= (gsize)(end + 1 - at);
    }
}

GBytes *vcs_committed_file(const char *root, const char *commit, const char *path) {
    if (!vcs_is_commit_id(commit))
        return NULL;
    g_autofree char *name = g_strdup_printf("%s:./%s", commit, path);
    return vcs_ask(root, (const char *[]){"cat-file", "blob", name, NULL}, NULL);
}

char *vcs_ask_text(const char *root, const char *const *arguments) {
    g_autoptr(GBytes) output = vcs_ask(root, arguments, NULL);
    return output ? g_strchomp(bytes_as_string(output)) : NULL;
}
