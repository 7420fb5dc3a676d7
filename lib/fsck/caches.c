/* The files that afid can do without, or make again. They are not synced, and their readers pass
 * over damage, so the repair is to remove them. */
#include "fsck_parts.h"

#include "files.h"
#include "home.h"
#include "lab.h"
#include "ledger.h"
#include "notices.h"
#include "passes.h"
#include "stash.h"

#include <fcntl.h>

static bool ledger_has_damage(const Audit *audit, const char *path) {
    return g_str_has_suffix(path, LEDGER_EXTENSION) && ledger_is_damaged(audit->home, path);
}

/* Its name is DEVICE-INODE-SIZE-CTIME. Zeros in a part of it are found by spool_examine, once a
 * build has linked to it. */
static bool source_has_damage(const Audit *audit, const char *path) {
    Stamp stamp;
    g_autoptr(GBytes) bytes = file_read_steady(audit->home, path, &stamp);
    g_auto(GStrv) fields = g_strsplit(path, "-", -1);
    if (!bytes || g_strv_length(fields) < 4)
        return false;
    const char *data = g_bytes_get_data(bytes, NULL);
    return stamp.size != g_ascii_strtoll(fields[2], NULL, 16) ||
           (stamp.size > 0 && !data[0] && memcmp(data, data + 1, (size_t)stamp.size - 1) == 0);
}

/* It holds strings, with an empty one only after each record; or nothing yet. */
static bool strings_have_damage(const Audit *audit, const char *path) {
    g_autoptr(GBytes) bytes = file_read_steady(audit->home, path, &(Stamp){0});
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return size > 0 && (!data[0] || data[size - 1] || memmem(data, size, "\0\0", 3));
}

static bool build_has_damage(const Audit *audit, const char *path) {
    return attempt_cache_is_damaged(audit->home, path);
}

static bool bundle_has_damage(const Audit *audit, const char *path) {
    g_autofree char *absolute = g_build_filename(audit->home_path, path, NULL);
    g_autoptr(GError) error = NULL;
    /* A name with a dot is that of a file that is being written. */
    g_autoptr(Crate) crate =
        strchr(path, '.') ? NULL : crate_open(audit->home_path, absolute, &error);
    return !crate && error && error->code == AFID_ERROR_DAMAGED;
}

static const struct {
    const char *folder;
    bool (*has_damage)(const Audit *audit, const char *path);
} caches[] = {
    {HOME_HISTORIES, ledger_has_damage},  {STASH_SOURCES_FOLDER, source_has_damage},
    {PASSES_FOLDER, strings_have_damage}, {NOTICES_FOLDER, strings_have_damage},
    {HOME_BUILT, build_has_damage},       {HOME_OUTBOX, bundle_has_damage},
};

void audit_caches(const Audit *audit) {
    for (size_t i = 0; i < G_N_ELEMENTS(caches); i++) {
        g_autoptr(GPtrArray) names = folder_names(audit->home, caches[i].folder);
        FOR_EACH (const char, name, names) {
            g_autofree char *path = g_build_filename(caches[i].folder, name, NULL);
            if (!caches[i].has_damage(audit, path))
                continue;
            audit_report(audit, DAMAGE_REPAIRED, "%s, which afid can do without, is damaged", path);
            if (audit->repairs)
                tree_remove(audit->home, path);
        }
    }
}
