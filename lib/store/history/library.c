/* Starts libgit2, and turns its failures into GErrors. */
#include "store/history/history_parts.h"

bool history_succeeds(int result, GError **error) {
    if (result >= 0)
        return true;
    const git_error *cause = git_error_last() ?: &(git_error){"unknown cause", GIT_ERROR_NONE};
    bool is_missing = result == GIT_ENOTFOUND;
    bool is_damaged =
        result == GIT_EMISMATCH || (!is_missing && cause->klass == HISTORY_CLASS_DAMAGED);
    g_autofree char *message =
        g_strconcat("the history cannot be used: ", cause->message,
                    is_missing || is_damaged ? "; run `afid fsck`" : "", NULL);
    if (is_damaged || (!is_missing && cause->klass == GIT_ERROR_OS))
        return storage_fails(error, is_damaged ? STORAGE_ERROR_DAMAGED : STORAGE_ERROR_UNAVAILABLE,
                             0, "%s", message);
    return FAIL(error, "%s", message);
}

bool history_fails(const History *history, GError **error) {
    return storage_fails(error, STORAGE_ERROR_UNAVAILABLE, errno, "cannot write to %s",
                         history->path);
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
