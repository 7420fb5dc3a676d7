/* Starts libgit2, and turns its failures into GErrors. */
#include "store/history/history_parts.h"

bool history_succeeds(int result, GError **error) {
    const git_error *cause = result < 0 ? git_error_last() : NULL;
    return result >= 0 ||
           FAIL(error, "the history cannot be used: %s%s", cause ? cause->message : "unknown cause",
                result == GIT_ENOTFOUND || result == GIT_EMISMATCH ? "; run `afid fsck`" : "");
}

bool history_fails(const History *history, GError **error) {
    return FAIL_ERRNO(error, "cannot write to %s", history->path);
}

void history_start_library(void) {
    static gsize started;
    if (!g_once_init_enter(&started))
        return;
    git_libgit2_init();
    for (int level = GIT_CONFIG_LEVEL_SYSTEM; level <= GIT_CONFIG_LEVEL_GLOBAL; level++)
        git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
    /* By default a folder of more than a hundred files is read anew for each look-up. */
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, SIZE_MAX);
    g_once_init_leave(&started, 1);
}
