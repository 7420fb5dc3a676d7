/* Finds a checkout and runs git in it. The git program is used and not libgit2, which cannot open
 * every repository that git can. */
#include "project/vcs_parts.h"

#include "util/git.h"

#include <sys/mman.h>
#include <sys/wait.h>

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

static char *resolve_reference(const char *git_folder, const char *name) {
    g_autofree char *shared = read_line(git_folder, "commondir");
    g_autofree char *common = g_canonicalize_filename(shared ? shared : ".", git_folder);
    char *loose = read_line(common, name);
    if (loose)
        return loose;
    g_autofree char *packed = read_line(common, "packed-refs");
    g_auto(GStrv) lines = g_strsplit(packed ? packed : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *space = strchr(*line, ' ');
        if (space && strcmp(space + 1, name) == 0)
            return g_strndup(*line, (gsize)(space - *line));
    }
    return NULL;
}

bool vcs_is_commit_id(const char *text) {
    return text && strlen(text) >= 40 && strspn(text, "0123456789abcdef") == strlen(text);
}

void vcs_read_head(const char *folder, char **branch, char **commit) {
    g_autofree char *top = vcs_find_checkout(folder);
    g_autofree char *git_folder = top ? vcs_git_folder_in(top) : NULL;
    g_autofree char *head = git_folder ? read_line(git_folder, "HEAD") : NULL;
    const char *reference = head ? str_after(head, "ref: ") : NULL;
    *branch = reference ? g_strdup(str_after(reference, "refs/heads/")) : NULL;
    *commit = reference ? resolve_reference(git_folder, reference) : g_strdup(head);
    if (!vcs_is_commit_id(*commit))
        string_replace(commit, NULL);
}

GBytes *vcs_run(const char *root, const char *const *arguments, const GString *input,
                int highest_status) {
    g_auto(GStrv) command = git_command(arguments);
    g_auto(GStrv) variables = git_variables();
    g_auto(Fd) in = memfd_create("git-input", MFD_CLOEXEC);
    g_auto(Fd) out = memfd_create("git-output", MFD_CLOEXEC);
    if (input && (!file_write_all(in, input->str, input->len) || lseek(in, 0, SEEK_SET) < 0))
        return NULL;
    GPid pid = 0;
    int status = 0;
    if (!g_spawn_async_with_fds(root, command, variables,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                    G_SPAWN_STDERR_TO_DEV_NULL,
                                NULL, NULL, &pid, in, out, -1, NULL) ||
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) != pid || !WIFEXITED(status) ||
        WEXITSTATUS(status) > highest_status)
        return NULL;
    return file_map(out);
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
