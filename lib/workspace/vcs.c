/* The git program is asked, not libgit2, which cannot open every repository that git can. */
#include "vcs_parts.h"

#include "files.h"
#include "words.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char *read_line(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    return g_strstrip(text);
}

static char *find_git_folder(const char *start) {
    g_autofree char *folder = g_strdup(start);
    for (; strlen(folder) > 1; string_replace(&folder, g_path_get_dirname(folder))) {
        g_autofree char *path = g_build_filename(folder, ".git", NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            return g_steal_pointer(&path);
        g_autofree char *link = read_line(folder, ".git");
        if (link && words_after(link, "gitdir: "))
            return g_canonicalize_filename(words_after(link, "gitdir: "), folder);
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
    g_autofree char *git_folder = find_git_folder(folder);
    g_autofree char *head = git_folder ? read_line(git_folder, "HEAD") : NULL;
    const char *reference = head ? words_after(head, "ref: ") : NULL;
    *branch = reference ? g_strdup(words_after(reference, "refs/heads/")) : NULL;
    *commit = reference ? resolve_reference(git_folder, reference) : g_strdup(head);
    if (!vcs_is_commit_id(*commit))
        string_replace(commit, NULL);
}

GBytes *vcs_ask(const char *root, const char *const *arguments, const GString *input) {
    g_autofree char *git_folder = find_git_folder(root);
    if (!git_folder)
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* A repository's settings must not get to start a program of their choice. */
    g_strv_builder_add_many(builder, "git", "--no-optional-locks", "-c", "core.fsmonitor=false",
                            NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_auto(Fd) in = memfd_create("git-input", MFD_CLOEXEC);
    g_auto(Fd) out = memfd_create("git-output", MFD_CLOEXEC);
    if (input && (!file_write_all(in, input->str, input->len) || lseek(in, 0, SEEK_SET) < 0))
        return NULL;
    GPid pid = 0;
    int status = 0;
    if (!g_spawn_async_with_fds(root, command, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                    G_SPAWN_STDERR_TO_DEV_NULL,
                                NULL, NULL, &pid, in, out, -1, NULL) ||
        TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) != pid || status != 0)
        return NULL;
    return file_map(out);
}

static void each_name(GBytes *output, VcsVisit visit, void *context) {
    gsize size = 0;
    const char *at = output ? g_bytes_get_data(output, &size) : NULL;
    for (const char *end; size > 0 && (end = memchr(at, '\0', size)); at = end + 1) {
        visit(context, at);
        size -= (gsize)(end + 1 - at);
    }
}

static void add_name(void *names, const char *name) {
    set_add(names, name);
}

void vcs_each_tracked_file(const char *root, VcsVisit visit, void *context) {
    g_autoptr(GBytes) output =
        vcs_ask(root, (const char *[]){"ls-files", "-z", "--recurse-submodules", NULL}, NULL);
    each_name(output, visit, context);
}

GHashTable *vcs_tracked_files(const char *root) {
    GHashTable *names = table_new(NULL);
    vcs_each_tracked_file(root, add_name, names);
    return names;
}

GHashTable *vcs_ignored_files(const char *root, const GPtrArray *paths) {
    g_autoptr(GString) input = g_string_new(NULL);
    FOR_EACH (const char, path, paths)
        g_string_append_len(input, path, (gssize)strlen(path) + 1);
    g_autoptr(GBytes) output =
        paths->len == 0
            ? NULL
            : vcs_ask(root, (const char *[]){"check-ignore", "-z", "--stdin", NULL}, input);
    GHashTable *names = table_new(NULL);
    each_name(output, add_name, names);
    return names;
}

GBytes *vcs_committed_file(const char *root, const char *commit, const char *path) {
    if (!vcs_is_commit_id(commit))
        return NULL;
    g_autofree char *name = g_strdup_printf("%s:./%s", commit, path);
    return vcs_ask(root, (const char *[]){"cat-file", "blob", name, NULL}, NULL);
}
