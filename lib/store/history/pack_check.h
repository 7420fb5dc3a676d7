/* Finds damaged packs, without libgit2.
 *
 * A pack and its index each end with the SHA-1 of all their earlier bytes. Just before its own, the
 * index has that of the pack. A `stem` is a pack's path below the repository, without extension. */
#pragma once

#include "store/history/history_parts.h"

enum {
    PACK_SUM_SIZE = 20,
    PACK_COUNT_IN_INDEX = 8 + 255 * 4, /* the offset at which an index has its number of objects */
};

typedef enum {
    PACK_ENDS, /* checks the index, and that the pack ends with the checksum that the index names */
    PACK_WHOLE, /* also reads all of the pack */
} PackPart;

/* Both return stems. */
GPtrArray *packs_list(int folder);
GPtrArray *packs_find_damaged(int folder, PackPart part);
bool pack_is_damaged(int folder, const char *stem, PackPart part);

/* Maps a pack or its index. Returns NULL if that cannot be read. */
GBytes *pack_map(int folder, const char *stem, const char *extension);
/* Returns the last checksum of a file for `number` 1, and the one before it for 2; or NULL. */
const void *pack_sum_at_end(GBytes *bytes, size_t number);
/* For both, the bytes may be NULL. */
bool pack_ends_with_own_sum(GBytes *bytes);
bool pack_index_is_sound(GBytes *index);

/* pack_repair.c: indexes each pack that needs it. Of a damaged pack, the objects that can be read
 * are kept. The repository must not be open, as libgit2 remembers the size of each pack. */
bool packs_repair(int folder, const char *path, GError **error);
