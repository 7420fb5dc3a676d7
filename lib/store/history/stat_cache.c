/* The file has a hash of the rest, the revision, and then the mark and the path of each entry.
 * Numbers are the machine's uint64_t, and texts end with NUL. */
#include "store/history/stat_cache.h"

#include "base/hash.h"
#include "monitor/home/home.h"

enum {
    FORMAT = 1, /* seeds the hash */
    HEAD_SIZE = sizeof(uint64_t) + HISTORY_ID_SIZE,
};

struct StatCache {
    int home;
    char *name;
    GBytes *stored;       /* holds the paths that were read */
    GStringChunk *others; /* and this the rest */
    GArray *entries;
    GHashTable *numbers; /* by path: 1 + the index of its entry */
};

static void add_entry(StatCache *cache, StatCacheEntry entry) {
    g_array_append_val(cache->entries, entry);
    g_hash_table_insert(cache->numbers, (char *)entry.path, GUINT_TO_POINTER(cache->entries->len));
}

static uint64_t number_at(const char *bytes) {
    uint64_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

/* Part of the stored format: with another hash, `afid fsck` would call older files damaged. */
static uint64_t hash_of(const char *bytes, size_t size) {
    return hash_bytes(FORMAT, bytes + sizeof(uint64_t), size - sizeof(uint64_t));
}

static bool is_whole(GBytes *stored) {
    gsize size = 0;
    const char *bytes = stored ? g_bytes_get_data(stored, &size) : NULL;
    return size >= HEAD_SIZE && !bytes[size - 1] && number_at(bytes) == hash_of(bytes, size);
}

bool stat_cache_is_damaged(int dir, const char *path) {
    g_autoptr(GBytes) stored = file_read_steady(dir, path, &(Stamp){0});
    return stored && !is_whole(stored);
}

static bool load(StatCache *cache, const char *revision) {
    g_auto(Fd) fd = openat(cache->home, cache->name, O_RDONLY | O_CLOEXEC);
    cache->stored = file_map(fd);
    gsize size = 0;
    const char *bytes = is_whole(cache->stored) ? g_bytes_get_data(cache->stored, &size) : NULL;
    if (!bytes || strcmp(bytes + sizeof(uint64_t), revision) != 0)
        return false;
    for (size_t at = HEAD_SIZE; at + sizeof(uint64_t) < size;) {
        const char *path = bytes + at + sizeof(uint64_t);
        add_entry(cache, (StatCacheEntry){path, number_at(bytes + at), true});
        at += sizeof(uint64_t) + strlen(path) + 1;
    }
    return true;
}

StatCache *stat_cache_open(int home, int64_t project, History *history, const char *revision,
                           GError **error) {
    StatCache *cache = g_new0(StatCache, 1);
    *cache = (StatCache){
        .home = home,
        .name = g_strdup_printf(HOME_HISTORIES "/%" PRId64 STAT_CACHE_EXTENSION, project),
        .others = g_string_chunk_new(1 << 16),
        .entries = g_array_new(FALSE, FALSE, sizeof(StatCacheEntry)),
        .numbers = g_hash_table_new(g_str_hash, g_str_equal)};
    if (!revision || load(cache, revision))
        return cache;
    g_autoptr(Tree) tree = history_tree(history, revision, error);
    if (!tree) {
        stat_cache_free(cache);
        return NULL;
    }
    g_autoptr(GPtrArray) paths = table_sorted_keys(tree);
    FOR_EACH (const char, path, paths)
        add_entry(cache, (StatCacheEntry){g_string_chunk_insert(cache->others, path), 0, true});
    return cache;
}

void stat_cache_free(StatCache *cache) {
    g_hash_table_unref(cache->numbers);
    g_array_unref(cache->entries);
    g_string_chunk_free(cache->others);
    g_bytes_unref(cache->stored);
    g_free(cache->name);
    g_free(cache);
}

/* A device may have another number after a reboot. */
uint64_t stat_cache_mark(const Stamp *stamp) {
    uint64_t times = hash_mix((uint64_t)stamp->mtime, (uint64_t)stamp->ctime);
    return hash_mix(hash_mix(stamp->inode, (uint64_t)stamp->size), hash_mix(times, stamp->mode)) |
           1;
}

bool stat_cache_has(const StatCache *cache, const char *path) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(cache->numbers, path));
    return number > 0 && g_array_index(cache->entries, StatCacheEntry, number - 1).in_revision;
}

void stat_cache_add(StatCache *cache, const char *path) {
    if (!g_hash_table_contains(cache->numbers, path))
        add_entry(cache, (StatCacheEntry){.path = g_string_chunk_insert(cache->others, path)});
}

GArray *stat_cache_entries(StatCache *cache) {
    return cache->entries;
}

void stat_cache_save(const StatCache *cache, const char *revision) {
    g_autoptr(GString) bytes = g_string_new_len((char[sizeof(uint64_t)]){0}, sizeof(uint64_t));
    g_string_append_len(bytes, revision, HISTORY_ID_SIZE);
    for (guint i = 0; i < cache->entries->len; i++) {
        const StatCacheEntry *entry = &g_array_index(cache->entries, StatCacheEntry, i);
        if (!entry->in_revision)
            continue;
        g_string_append_len(bytes, (const char *)&entry->mark, sizeof entry->mark);
        g_string_append_len(bytes, entry->path, (gssize)strlen(entry->path) + 1);
    }
    memcpy(bytes->str, &(uint64_t){hash_of(bytes->str, bytes->len)}, sizeof(uint64_t));
    home_write_file(cache->home, cache->name, bytes->str, bytes->len);
}
