/* The developer's commits: what they hold, and how they are related. */
#include "project/vcs_parts.h"

static GStrv ask_lines(const char *root, const char *const *arguments) {
    g_autofree char *text = vcs_ask_text(root, arguments);
    return g_strsplit(text ? text : "", "\n", -1);
}

char *vcs_hooks_folder(const char *folder) {
    g_autofree char *path =
        vcs_ask_text(folder, (const char *[]){"rev-parse", "--git-path", "hooks", NULL});
    return path ? g_canonicalize_filename(path, folder) : NULL;
}

char *vcs_top_folder(const char *folder) {
    return vcs_ask_text(folder, (const char *[]){"rev-parse", "--show-toplevel", NULL});
}

typedef struct {
    GHashTable *files;
    const char *folder;
    const char *prefix; /* the folder relative to the root */
} CommitWalk;

static void walk_commit(const CommitWalk *walk, const char *commit);

/* An entry is "MODE TYPE ID", a tab, and the path. The type of a submodule is "commit". */
static void add_commit_file(void *context, const char *entry) {
    const CommitWalk *walk = context;
    g_auto(GStrv) parts = g_strsplit_set(entry, " \t", 4);
    if (g_strv_length(parts) < 4)
        return;
    g_autofree char *path = g_build_filename(walk->prefix, parts[3], NULL);
    g_autofree char *folder = g_build_filename(walk->folder, parts[3], NULL);
    if (strcmp(parts[1], "commit") == 0) {
        g_autofree char *git_folder = vcs_git_folder_in(folder);
        if (git_folder && !g_file_test(folder, G_FILE_TEST_IS_SYMLINK))
            walk_commit(&(CommitWalk){walk->files, folder, path}, parts[2]);
        return;
    }
    VcsFile *file = g_malloc0(sizeof *file + strlen(parts[2]) + 1);
    file->mode = (unsigned)g_ascii_strtoull(parts[0], NULL, 8);
    file->folder = g_intern_string(walk->folder);
    memcpy(file->id, parts[2], strlen(parts[2]));
    g_hash_table_replace(walk->files, g_steal_pointer(&path), file);
}

static void walk_commit(const CommitWalk *walk, const char *commit) {
    g_autoptr(GBytes) output =
        vcs_is_commit_id(commit)
            ? vcs_ask(walk->folder, (const char *[]){"ls-tree", "-r", "-z", commit, NULL}, NULL)
            : NULL;
    vcs_each_entry(output, add_commit_file, (void *)walk);
}

GHashTable *vcs_commit_files(const char *root, const char *commit) {
    GHashTable *files = table_new(g_free);
    walk_commit(&(CommitWalk){files, root, ""}, commit);
    return files;
}

/* Whether the index has the file with that id, and as git last saw it the file had these bytes. */
static bool index_vouches_for(const VcsFile *file, const char *path, GBytes *bytes) {
    Stamp stamp = stamp_of_path(AT_FDCWD, path, 0);
    g_autoptr(GBytes) live = file_read_steady(AT_FDCWD, path, &stamp);
    g_autofree char *entry =
        vcs_ask_text(file->folder, (const char *[]){"--literal-pathspecs", "ls-files", "--stage",
                                                    "--debug", path, NULL});
    g_autofree char *time = g_strdup_printf("mtime: %" PRId64 ":%" PRId64 "\n",
                                            stamp.mtime / NS_PER_S, stamp.mtime % NS_PER_S);
    return live && g_bytes_equal(live, bytes) && entry && strstr(entry, file->id) &&
           strstr(entry, time);
}

/* A filter is a program of the repository's choice, which may write into it. So none is started. */
bool vcs_checks_out_as(const VcsFile *file, const char *path, GBytes *bytes) {
    g_autofree char *filter =
        vcs_ask_text(file->folder, (const char *[]){"check-attr", "filter", "--", path, NULL});
    if (!filter || !g_str_has_suffix(filter, ": unspecified"))
        return index_vouches_for(file, path, bytes);
    g_autoptr(GString) input =
        g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    const char *arguments[] = {"hash-object", "--stdin", "--path", path_below(path, file->folder),
                               NULL};
    g_autoptr(GBytes) id = vcs_ask(file->folder, arguments, input);
    return bytes_contain(id, file->id);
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

GPtrArray *vcs_first_parents(const char *root, const char *commit, const char *since, int most) {
    GPtrArray *commits = strings_new();
    if (!vcs_is_commit_id(commit) || (since && !vcs_is_commit_id(since)))
        return commits;
    g_autofree char *limit = g_strdup_printf("--max-count=%d", most);
    g_autofree char *range = g_strconcat(since ? since : commit, since ? ".." : NULL, commit, NULL);
    g_autofree char *text = vcs_ask_text(
        root, (const char *[]){"rev-list", "--first-parent", limit, range, "--", ".", NULL});
    g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1)
                               : ask_lines(root, (const char *[]){"rev-list", "--first-parent",
                                                                  limit, range, "--", NULL});
    for (char **line = lines; *line; line++)
        g_ptr_array_add(commits, g_strdup(*line));
    return commits;
}

/* One line for each commit. */
static GStrv log_of(const char *root, const char *format, const char *limit, const char *commits) {
    return ask_lines(
        root, (const char *[]){"log", "--no-show-signature", format, limit, commits, "--", NULL});
}

GPtrArray *vcs_parents(const char *root, const char *commit) {
    GPtrArray *parents = strings_new();
    if (!vcs_is_commit_id(commit))
        return parents;
    g_autofree char *all = g_strconcat(commit, "^@", NULL);
    g_auto(GStrv) lines = ask_lines(root, (const char *[]){"rev-parse", all, NULL});
    for (char **line = lines; *line; line++)
        g_ptr_array_add(parents, g_strdup(*line));
    return parents;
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
    return vcs_ask_text(root, (const char *[]){"merge-base", a, b, NULL});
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
        vcs_ask_text(root, (const char *[]){"rev-parse", "--verify", "-q", name, NULL});
    /* If the earlier branch has no new commit, the edits were still uncommitted and came along. If
     * it is gone, it is assumed to have been merged. */
    if (!tip || strcmp(tip, earlier.head) == 0)
        return tip || strcmp(later.head, earlier.head) != 0;
    g_autofree char *base = merge_base(root, tip, later.head);
    return base && strcmp(base, earlier.head) != 0;
}
