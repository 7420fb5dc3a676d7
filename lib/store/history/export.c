/* Writes a git bundle, for which libgit2 has no call: a header that names branches, and a pack. */
#include "store/history/history_parts.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_packbuilder, git_packbuilder_free)

char *history_bundle_header(const char *const *branches, const char *const *revisions) {
    GString *header = g_string_new("# v2 git bundle\n");
    for (size_t i = 0; branches[i]; i++)
        g_string_append_printf(header, "%s refs/heads/%s\n", revisions[i], branches[i]);
    g_string_append_printf(header, "%s HEAD\n\n", revisions[0]);
    return g_string_free(header, FALSE);
}

git_revwalk *history_walk_from(History *history, const char *const *revisions, GError **error) {
    g_autoptr(git_revwalk) walk = NULL;
    int result = git_revwalk_new(&walk, history->repository);
    for (git_oid id; result == 0 && *revisions; revisions++)
        result = git_oid_fromstr(&id, *revisions) < 0 ? -1 : git_revwalk_push(walk, &id);
    return history_succeeds(result, error) ? g_steal_pointer(&walk) : NULL;
}

static int write_bytes(void *bytes, size_t size, void *fd) {
    return file_write_all(*(int *)fd, bytes, size) ? 0 : GIT_EUSER;
}

bool history_export(History *history, int fd, const char *const *branches,
                    const char *const *revisions, GError **error) {
    g_autofree char *header = history_bundle_header(branches, revisions);
    g_autoptr(git_revwalk) walk = history_walk_from(history, revisions, error);
    g_autoptr(git_packbuilder) pack = NULL;
    if (!walk || !history_succeeds(git_packbuilder_new(&pack, history->repository), error) ||
        !history_succeeds(git_packbuilder_insert_walk(pack, walk), error))
        return false;
    int result = write_bytes(header, strlen(header), &fd);
    result = result < 0 ? result : git_packbuilder_foreach(pack, write_bytes, &fd);
    return result == GIT_EUSER ? FAIL_ERRNO(error, "cannot write a git bundle")
                               : history_succeeds(result, error);
}
