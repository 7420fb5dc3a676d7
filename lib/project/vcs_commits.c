/* The developer's commits: what they hold, and how they are related. */
#include "project/vcs_parts.h"

/* What git printed, as text without the last newline. NULL if it failed. */
static char *ask_text(const char *root, const char *const *arguments) {
    g_autoptr(GBytes) output = vcs_ask(root, arguments, NULL);
    return output ? g_strchomp(bytes_as_string(output)) : NULL;
}

static GStrv ask_lines(const char *root, const char *const *arguments) {
    g_autofree char *text = ask_text(root, arguments);
    return g_strsplit(text ? text : "", "\n", -1);
}

char *vcs_hooks_folder(const char *folder) {
    g_autofree char *path =
        ask_text(folder, (const char *[]){"rev-parse", "--git-path", "hooks", NULL});
    return path ? g_canonicalize_filename(path, folder) : NULL;
}

char *vcs_top_folder(const char *folder) {
    return ask_text(folder, (const char *[]){"rev-parse", "--show-toplevel", NULL});
}

/* An entry is "MODE blob ID", a tab, and the path. */
static void add_commit_file(void *files, const char *entry) {
    char *rest = NULL;
    unsigned mode = (unsigned)g_ascii_strtoull(entry, &rest, 8);
    const char *tab = strchr(rest, '\t');
    if (!tab || !g_str_has_prefix(rest, " blob "))
        return;
    const char *id = rest + strlen(" blob ");
    VcsFile *file = g_malloc0(sizeof *file + (size_t)(tab - id) + 1);
    file->mode = mode;
    memcpy(file->id, id, (size_t)(tab - id));
    g_hash_table_replace(files, g_strdup(tab + 1), file);
}

GHashTable *vcs_commit_files(const char *root, const char *commit) {
    GHashTable *files = table_new(g_free);
    g_autoptr(GBytes) output =
        vcs_is_commit_id(commit)
            ? vcs_ask(root, (const char *[]){"ls-tree", "-r", "-z", commit, NULL}, NULL)
            : NULL;
    vcs_each_entry(output, add_commit_file, files);
    return files;
}

GHashTable *vcs_absent_objects(const char *root, const char *commit) {
    GHashTable *ids = table_new(NULL);
    if (!vcs_is_commit_id(commit))
        return ids;
    g_auto(GStrv) lines =
        ask_lines(root, (const char *[]){"rev-list", "--objects", "--missing=print", "--quiet",
                                         "--no-walk", commit, "--", NULL});
    for (char **line = lines; *line; line++)
        if (**line == '?')
            set_add(ids, *line + 1);
    return ids;
}

GPtrArray *vcs_blobs(const char *root, const GPtrArray *ids) {
    g_autoptr(GString) input = g_string_new(NULL);
    FOR_EACH (const char, id, ids)
        g_string_append_printf(input, "%s\n", id);
    g_autoptr(GBytes) output =
        vcs_ask(root, (const char *[]){"cat-file", "--batch=%(objectsize)", NULL}, input);
    g_autoptr(GPtrArray) blobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    gsize size = 0;
    const char *data = output ? g_bytes_get_data(output, &size) : NULL;
    for (gsize at = 0; at < size && memchr(data + at, '\n', size - at);) {
        char *end = NULL;
        gsize length = g_ascii_strtoull(data + at, &end, 10);
        at = (gsize)(end + 1 - data);
        if (*end != '\n' || length > size - at)
            return NULL;
        g_ptr_array_add(blobs, g_bytes_new_from_bytes(output, at, length));
        at += length + 1;
    }
    return blobs->len == ids->len ? g_steal_pointer(&blobs) : NULL;
}

GPtrArray *vcs_first_parents(const char *root, const char *commit, int most) {
    GPtrArray *commits = strings_new();
    if (!vcs_is_commit_id(commit))
        return commits;
    g_autofree char *limit = g_strdup_printf("--max-count=%d", most);
    g_autofree char *text = ask_text(
        root, (const char *[]){"rev-list", "--first-parent", limit, commit, "--", ".", NULL});
    g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1)
                               : ask_lines(root, (const char *[]){"rev-list", "--first-parent",
                                                                  limit, commit, "--", NULL});
    for (char **line = lines; *line; line++)
        g_ptr_array_add(commits, g_strdup(*line));
    return commits;
}

/* One line for each commit. */
static GStrv log_of(const char *root, const char *format, const char *limit, const char *commits) {
    return ask_lines(
        root, (const char *[]){"log", "--no-show-signature", format, limit, commits, "--", NULL});
}

char *vcs_describe(const char *root, const char *commit) {
    g_auto(GStrv) lines =
        vcs_is_commit_id(commit) ? log_of(root, "--format=%as %s", "-1", commit) : NULL;
    return lines ? g_strdup(lines[0]) : NULL;
}

int64_t vcs_commit_time(const char *root, const char *commit) {
    g_auto(GStrv) lines =
        vcs_is_commit_id(commit) ? log_of(root, "--format=%ct", "-1", commit) : NULL;
    return lines && lines[0] ? g_ascii_strtoll(lines[0], NULL, 10) : 0;
}

static char *merge_base(const char *root, const char *a, const char *b) {
    return ask_text(root, (const char *[]){"merge-base", a, b, NULL});
}

static bool is_same_branch(Checkout a, Checkout b) {
    return a.branch && g_strcmp0(a.branch, b.branch) == 0;
}

/* Whether `later` has an amended or rebased copy of a commit of `earlier`. Those keep the author
 * and the date. On another branch, the subject has to match too. */
static bool is_rewritten(const char *root, Checkout earlier, Checkout later) {
    const char *format =
        is_same_branch(earlier, later) ? "--format=%ae %at" : "--format=%ae %at %s";
    g_autofree char *lost = g_strconcat(later.head, "..", earlier.head, NULL);
    g_autofree char *gained = g_strconcat(earlier.head, "..", later.head, NULL);
    g_auto(GStrv) before =
        log_of(root, format, is_same_branch(earlier, later) ? "-1000" : "-1", lost);
    g_auto(GStrv) after = log_of(root, format, "-1000", gained);
    for (char **commit = before; *commit; commit++)
        if (g_strv_contains((const char *const *)after, *commit))
            return true;
    return false;
}

bool vcs_continues(const char *root, Checkout earlier, Checkout later) {
    if (!vcs_is_commit_id(earlier.head) || !vcs_is_commit_id(later.head) ||
        strcmp(earlier.head, later.head) == 0)
        return true;
    g_autofree char *base = merge_base(root, earlier.head, later.head);
    /* Git has pruned the earlier commit, or the repository was made anew. */
    if (!base && !vcs_commit_time(root, earlier.head))
        return is_same_branch(earlier, later);
    return g_strcmp0(base, earlier.head) == 0 || is_rewritten(root, earlier, later);
}

bool vcs_carries_edits(const char *root, Checkout earlier, Checkout later) {
    if (!vcs_continues(root, earlier, later))
        return false;
    if (!earlier.head || !later.head || !earlier.branch || is_same_branch(earlier, later))
        return true;
    g_autofree char *name = g_strconcat("refs/heads/", earlier.branch, NULL);
    g_autofree char *tip =
        ask_text(root, (const char *[]){"rev-parse", "--verify", "-q", name, NULL});
    /* If the earlier branch has no new commit, the edits were still uncommitted and came along. If
     * it is gone, it is assumed to have been merged. */
    if (!tip || strcmp(tip, earlier.head) == 0)
        return tip || strcmp(later.head, earlier.head) != 0;
    g_autofree char *base = merge_base(root, tip, later.head);
    return base && strcmp(base, earlier.head) != 0;
}
