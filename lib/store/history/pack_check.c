/* Finds damaged packs, and saves what can be saved of them.
 *
 * A pack and its index each end with the SHA-1 of all before that. Just ahead of its own, the index
 * has that of the pack. */
#include "store/history/history_parts.h"

#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    SUM_SIZE = 20,
    COUNT_IN_INDEX = 8 + 255 * 4, /* the number of objects: the last entry of its first table */
    MIN_INDEX_SIZE = COUNT_IN_INDEX + 4 + 2 * SUM_SIZE,
};

static char *with_extension(const char *stem, const char *extension) {
    return g_strconcat(stem, extension, NULL);
}

static GBytes *map_part(int folder, const char *stem, const char *extension) {
    g_autofree char *path = with_extension(stem, extension);
    g_auto(Fd) fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
    return file_map(fd);
}

/* The checksum that is `number` from the end, counting from 1. */
static const void *sum_at_end(GBytes *bytes, size_t number) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return size < number * SUM_SIZE ? NULL : data + size - number * SUM_SIZE;
}

static bool ends_with_own_sum(GBytes *bytes) {
    const void *stored = bytes ? sum_at_end(bytes, 1) : NULL;
    if (!stored)
        return false;
    guint8 actual[SUM_SIZE];
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, g_bytes_get_data(bytes, NULL),
                      (gssize)g_bytes_get_size(bytes) - SUM_SIZE);
    g_checksum_get_digest(sum, actual, &(gsize){sizeof actual});
    return memcmp(actual, stored, SUM_SIZE) == 0;
}

static bool is_sound_index(GBytes *index) {
    return ends_with_own_sum(index) && g_bytes_get_size(index) >= MIN_INDEX_SIZE;
}

static GPtrArray *list_packs(int folder) {
    GPtrArray *stems = strings_new();
    g_autoptr(GPtrArray) names = folder_names(folder, HISTORY_PACKS);
    FOR_EACH (const char, name, names)
        if (g_str_has_prefix(name, "pack-") && g_str_has_suffix(name, ".pack"))
            g_ptr_array_add(stems, g_strdup_printf(HISTORY_PACKS "/%.*s",
                                                   (int)(strlen(name) - strlen(".pack")), name));
    return stems;
}

/* A pack is without an index for a moment while it is made, and a packer may remove it any time. */
static bool is_damaged(int folder, const char *stem, PackPart part) {
    g_autoptr(GBytes) pack = map_part(folder, stem, ".pack");
    g_autoptr(GBytes) index = map_part(folder, stem, ".idx");
    if (pack && index &&
        (!is_sound_index(index) || !sum_at_end(pack, 1) ||
         memcmp(sum_at_end(pack, 1), sum_at_end(index, 2), SUM_SIZE) != 0))
        return true;
    return pack && part == PACK_WHOLE && !ends_with_own_sum(pack);
}

GPtrArray *packs_find_damaged(int folder, PackPart part) {
    GPtrArray *stems = list_packs(folder);
    for (guint i = stems->len; i-- > 0;)
        if (!is_damaged(folder, stems->pdata[i], part))
            g_ptr_array_remove_index(stems, i);
    return stems;
}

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
    g_autofree char *path = with_extension(stem, ".pack");
    char header[12] = "PACK\0\0\0\2";
    memcpy(header + 8, g_bytes_get_region(index, 4, COUNT_IN_INDEX, 1), 4);
    fchmodat(folder, path, 0600, 0);
    g_auto(Fd) fd = openat(folder, path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && file_write_all(fd, header, sizeof header) && lseek(fd, 0, SEEK_END) >= 0 &&
           file_write_all(fd, sum_at_end(index, 2), SUM_SIZE);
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
    g_autofree char *path = with_extension(stem, extension);
    unlinkat(folder, path, 0);
}

static bool repair(int folder, const char *path, const char *stem, GError **error) {
    g_autoptr(GBytes) pack = map_part(folder, stem, ".pack");
    g_autoptr(GBytes) index = map_part(folder, stem, ".idx");
    if (!pack)
        return FAIL_ERRNO(error, "cannot read %s/%s.pack", path, stem);
    if (index && !is_damaged(folder, stem, PACK_WHOLE))
        return true;
    if (ends_with_own_sum(pack)) {
        remove_part(folder, stem, ".idx");
        return index_again(path, pack, error);
    }
    if (is_sound_index(index) && !restore_ends(folder, stem, index))
        return FAIL_ERRNO(error, "cannot write %s/%s.pack", path, stem);
    if (is_sound_index(index) && !salvage_objects(path, stem, error))
        return false;
    remove_part(folder, stem, ".pack");
    remove_part(folder, stem, ".idx");
    return true;
}

bool packs_repair(int folder, const char *path, GError **error) {
    history_start_library();
    g_autoptr(GPtrArray) stems = list_packs(folder);
    FOR_EACH (const char, stem, stems)
        if (!repair(folder, path, stem, error))
            return false;
    return true;
}
