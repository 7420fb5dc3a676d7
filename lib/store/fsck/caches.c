/* Checks the files that afid can do without, or make again. They are never synced and their readers
 * ignore damage, so the repair is to remove them. */
#include "store/fsck/checker.h"

#include "monitor/eventlog/run_folder.h"
#include "monitor/home/home.h"
#include "monitor/home/notices.h"
#include "monitor/home/passes.h"
#include "store/history/stat_cache.h"

static bool stat_cache_has_damage(int home, const char *home_path G_GNUC_UNUSED, const char *path) {
    return g_str_has_suffix(path, STAT_CACHE_EXTENSION) && stat_cache_is_damaged(home, path);
}

/* A copy of a source is named DEVICE-INODE-SIZE-CTIME. This finds one that has the wrong size or is
 * all zeros. spool_examine finds other damage, once a build has linked to the copy. */
static bool source_has_damage(int home, const char *home_path G_GNUC_UNUSED, const char *path) {
    Stamp stamp;
    g_autoptr(GBytes) bytes = file_read_steady(home, path, &stamp);
    g_auto(GStrv) fields = g_strsplit(path, "-", -1);
    if (!bytes || g_strv_length(fields) < 4)
        return false;
    const char *data = g_bytes_get_data(bytes, NULL);
    return stamp.size != g_ascii_strtoll(fields[2], NULL, 16) ||
           (stamp.size > 0 && !data[0] && memcmp(data, data + 1, (size_t)stamp.size - 1) == 0);
}

/* Such a file is empty, or holds records of NUL-terminated strings. An empty string ends a record,
 * so three NULs in a row are damage. */
static bool strings_have_damage(int home, const char *home_path G_GNUC_UNUSED, const char *path) {
    g_autoptr(GBytes) bytes = file_read_steady(home, path, &(Stamp){0});
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return size > 0 && (!data[0] || data[size - 1] || memmem(data, size, "\0\0", 3));
}

static const FsckCache own_caches[] = {{HOME_HISTORIES, stat_cache_has_damage},
                                       {SOURCES_FOLDER, source_has_damage},
                                       {PASSES_FOLDER, strings_have_damage},
                                       {NOTICES_FOLDER, strings_have_damage},
                                       {0}};

static void check_each(const Checker *checker, const FsckCache *cache) {
    for (; cache->folder; cache++) {
        FOR_EACH_IN_FOLDER (name, checker->home, cache->folder) {
            g_autofree char *path = g_build_filename(cache->folder, name, NULL);
            if (!cache->has_damage(checker->home, checker->home_path, path))
                continue;
            checker_report(checker, DAMAGE_REPAIRED, "%s, which afid can do without, is damaged",
                           path);
            if (checker->repairs)
                tree_remove(checker->home, path);
        }
    }
}

void check_caches(const Checker *checker, const FsckCache *others) {
    check_each(checker, own_caches);
    check_each(checker, others);
}
