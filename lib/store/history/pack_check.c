#include "store/history/pack_check.h"

enum {
    MIN_INDEX_SIZE = PACK_COUNT_IN_INDEX + 4 + 2 * PACK_SUM_SIZE
};

GBytes *pack_map(int folder, const char *stem, const char *extension) {
    g_autofree char *path = g_strconcat(stem, extension, NULL);
    g_auto(Fd) fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
    return file_map(fd);
}

const void *pack_sum_at_end(GBytes *bytes, size_t number) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return size < number * PACK_SUM_SIZE ? NULL : data + size - number * PACK_SUM_SIZE;
}

bool pack_ends_with_own_sum(GBytes *bytes) {
    const void *stored = bytes ? pack_sum_at_end(bytes, 1) : NULL;
    if (!stored)
        return false;
    guint8 actual[PACK_SUM_SIZE];
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, g_bytes_get_data(bytes, NULL),
                      (gssize)g_bytes_get_size(bytes) - PACK_SUM_SIZE);
    g_checksum_get_digest(sum, actual, &(gsize){sizeof actual});
    return memcmp(actual, stored, PACK_SUM_SIZE) == 0;
}

bool pack_index_is_sound(GBytes *index) {
    return pack_ends_with_own_sum(index) && g_bytes_get_size(index) >= MIN_INDEX_SIZE;
}

GPtrArray *packs_list(int folder) {
    GPtrArray *stems = strings_new();
    FOR_EACH_IN_FOLDER (name, folder, HISTORY_PACKS)
        if (g_str_has_prefix(name, "pack-") && g_str_has_suffix(name, ".pack"))
            g_ptr_array_add(stems, g_strdup_printf(HISTORY_PACKS "/%.*s",
                                                   (int)(strlen(name) - strlen(".pack")), name));
    return stems;
}

/* A pack is without an index for a moment while it is made, and a packer may remove it any time. */
bool pack_is_damaged(int folder, const char *stem, PackPart part) {
    g_autoptr(GBytes) pack = pack_map(folder, stem, ".pack");
    g_autoptr(GBytes) index = pack_map(folder, stem, ".idx");
    if (pack && index &&
        (!pack_index_is_sound(index) || !pack_sum_at_end(pack, 1) ||
         memcmp(pack_sum_at_end(pack, 1), pack_sum_at_end(index, 2), PACK_SUM_SIZE) != 0))
        return true;
    return pack && part == PACK_WHOLE && !pack_ends_with_own_sum(pack);
}

GPtrArray *packs_find_damaged(int folder, PackPart part) {
    GPtrArray *stems = packs_list(folder);
    for (guint i = stems->len; i-- > 0;)
        if (!pack_is_damaged(folder, stems->pdata[i], part))
            g_ptr_array_remove_index(stems, i);
    return stems;
}
