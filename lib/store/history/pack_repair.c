/* Repairs damaged packs: makes a lost index again, or saves the objects that can still be read. */
#include "store/history/pack_check.h"

/* The indexer writes the pack again, under the name that it has. */
static bool index_again(const char *path, GBytes *pack, GError **error) {
    g_autofree char *folder = g_build_filename(path, HISTORY_PACKS, NULL);
    g_autoptr(git_indexer) indexer = NULL;
    git_indexer_progress progress = {0};
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    int result = git_indexer_new(&indexer, folder, 0600, NULL, NULL);
    result = result < 0 ? result
                        : git_indexer_append(indexer, g_bytes_get_data(pack, NULL),
                                             g_bytes_get_size(pack), &progress);
    return history_succeeds(result < 0 ? result : git_indexer_commit(indexer, &progress), error);
}

/* libgit2 opens a pack only if its first and last bytes are those that the index calls for. */
static bool restore_ends(int folder, const char *stem, GBytes *index) {
    g_autofree char *path = g_strconcat(stem, ".pack", NULL);
    char header[12] = "PACK\0\0\0\2";
    memcpy(header + 8, g_bytes_get_region(index, 4, PACK_COUNT_IN_INDEX, 1), 4);
    fchmodat(folder, path, 0600, 0);
    g_auto(Fd) fd = openat(folder, path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && file_write_all(fd, header, sizeof header) && lseek(fd, 0, SEEK_END) >= 0 &&
           file_write_all(fd, pack_sum_at_end(index, 2), PACK_SUM_SIZE);
}

typedef struct {
    History *history;
    git_odb *pack;
} Salvage;

static int keep_if_readable(const git_oid *id, void *context) {
    const Salvage *salvage = context;
    g_autoptr(git_odb_object) object = NULL;
    if (git_odb_read(&object, salvage->pack, id) < 0)
        return 0;
    g_autofree char *name = g_strdup(git_oid_tostr_s(id));
    LooseObject loose = {git_odb_object_type(object), git_odb_object_size(object),
                         (void *)git_odb_object_data(object)};
    return stage_object(salvage->history, name, &loose) ? 0 : GIT_EUSER;
}

static bool salvage_objects(const char *path, const char *stem, GError **error) {
    g_autoptr(History) history = history_open_at(path, HISTORY_WRITE, error);
    if (!history)
        return false;
    g_autofree char *index = g_strdup_printf("%s/%s.idx", path, stem);
    g_autoptr(git_odb) pack = NULL;
    git_odb_backend *backend = NULL;
    int result = git_odb_new(&pack);
    result = result < 0 ? result : git_odb_backend_one_pack(&backend, index);
    result = result < 0 ? result : git_odb_add_backend(pack, backend, 1);
    result =
        result < 0 ? result : git_odb_foreach(pack, keep_if_readable, &(Salvage){history, pack});
    if (result == GIT_EUSER)
        return history_fails(history, error);
    return history_succeeds(result, error) && stage_publish(history, NULL, error);
}

static void remove_part(int folder, const char *stem, const char *extension) {
    g_autofree char *path = g_strconcat(stem, extension, NULL);
    unlinkat(folder, path, 0);
}

static bool repair(int folder, const char *path, const char *stem, GError **error) {
    g_autoptr(GBytes) pack = pack_map(folder, stem, ".pack");
    g_autoptr(GBytes) index = pack_map(folder, stem, ".idx");
    if (!pack)
        return FAIL_ERRNO(error, "cannot read %s/%s.pack", path, stem);
    if (index && !pack_is_damaged(folder, stem, PACK_WHOLE))
        return true;
    if (pack_ends_with_own_sum(pack)) {
        remove_part(folder, stem, ".idx");
        return index_again(path, pack, error);
    }
    if (pack_index_is_sound(index) && !restore_ends(folder, stem, index))
        return FAIL_ERRNO(error, "cannot write %s/%s.pack", path, stem);
    if (pack_index_is_sound(index) && !salvage_objects(path, stem, error))
        return false;
    remove_part(folder, stem, ".pack");
    remove_part(folder, stem, ".idx");
    return true;
}

bool packs_repair(int folder, const char *path, GError **error) {
    history_start_library();
    g_autoptr(GPtrArray) stems = packs_list(folder);
    FOR_EACH (const char, stem, stems)
        if (!repair(folder, path, stem, error))
            return false;
    return true;
}
