/* Each commit leaves several small files, which packing turns into deltas in one. The git program
 * does that (pack.sh), as libgit2 cannot replace a pack or drop what it has packed. */
#include "store/history/history_parts.h"

#include "util/git.h"

enum {
    FANOUT = 256, /* folders of loose objects, which fill evenly */
    MAX_LOOSE = 2048,
};

extern const char history_pack_script[];

bool history_needs_packing(History *history) {
    g_autoptr(GPtrArray) names = folder_names(history->folder, "objects/00");
    return names->len * FANOUT > MAX_LOOSE;
}

/* Removes the lock and the temporary files of a packer that was killed. */
static void clear_leftovers(History *history) {
    unlinkat(history->folder, "packed-refs.lock", 0);
    g_auto(Fd) folder = openat(history->folder, HISTORY_PACKS, O_PATH | O_DIRECTORY | O_CLOEXEC);
    FOR_EACH_IN_FOLDER (name, folder, ".")
        if (g_str_has_prefix(name, "tmp_") || g_str_has_prefix(name, ".tmp-"))
            unlinkat(folder, name, 0);
}

GPid history_start_packing(History *history, GSpawnChildSetupFunc setup, GError **error) {
    clear_leftovers(history);
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    g_autoptr(git_refdb) references = NULL;
    int result = git_repository_refdb(&references, history->repository);
    if (!history_succeeds(result < 0 ? result : git_refdb_compress(references), error))
        return 0;
    char *command[] = {"sh", "-c", (char *)history_pack_script, NULL};
    g_auto(GStrv) variables = git_variables_for(".");
    GPid pid = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async(history->path, command, variables,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, setup, NULL, &pid, &cause))
        error_set(error, AFID_ERROR_FAILED, 0, "the history cannot be packed: %s", cause->message);
    return pid;
}
