/* Writes the change between two trees as a patch. */
#include "store/history/history_parts.h"

static int append_line(const git_diff_delta *delta G_GNUC_UNUSED,
                       const git_diff_hunk *hunk G_GNUC_UNUSED, const git_diff_line *line,
                       void *patch) {
    if (line->origin == GIT_DIFF_LINE_CONTEXT || line->origin == GIT_DIFF_LINE_ADDITION ||
        line->origin == GIT_DIFF_LINE_DELETION)
        g_string_append_c(patch, line->origin);
    g_string_append_len(patch, line->content, (gssize)line->content_len);
    return 0;
}

static GString *patch_between(History *history, git_tree *before, git_tree *after, GError **error) {
    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_SHOW_BINARY;
    options.id_abbrev = HISTORY_ID_SIZE - 1; /* git applies a binary patch only with whole ids */
    g_autoptr(git_diff) diff = NULL;
    g_autoptr(GString) patch = g_string_new(NULL);
    bool done =
        before && after &&
        history_succeeds(git_diff_tree_to_tree(&diff, history->repository, before, after, &options),
                         error) &&
        history_succeeds(git_diff_print(diff, GIT_DIFF_FORMAT_PATCH, append_line, patch), error);
    return done ? g_steal_pointer(&patch) : NULL;
}

GString *history_patch(History *history, const char *from, const char *to, GError **error) {
    g_autoptr(git_tree) before = history_root(history, from, error);
    g_autoptr(git_tree) after = history_root(history, to, error);
    return patch_between(history, before, after, error);
}

GString *history_patch_trees(History *history, Tree *from, Tree *to, GError **error) {
    g_autoptr(git_tree) before = history_write_root(history, NULL, from, error);
    g_autoptr(git_tree) after = history_write_root(history, NULL, to, error);
    return patch_between(history, before, after, error);
}
