/* What lies around a case: the live file system, or for a sealed replay only the way to its code.
 */
#include "run/replay/scratch_parts.h"

#include "base/paths.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>

GPtrArray *outside_names(const Scratch *scratch, const char *folder) {
    if (!scratch->request->is_sealed)
        return folder_names(AT_FDCWD, folder);
    g_autoptr(GHashTable) found = table_new(NULL);
    FOR_EACH_ENTRY (path, const Code, code, scratch->request->code) {
        const char *rest = code->content ? path_below(path, folder) : NULL;
        if (rest && *rest)
            g_hash_table_add(found, g_strndup(rest, strcspn(rest, "/")));
    }
    g_autoptr(GPtrArray) sorted = table_sorted_keys(found);
    GPtrArray *names = strings_new();
    strings_add_all(names, sorted);
    return names;
}

Stamp outside_stamp(const Scratch *scratch, const char *path, int flags) {
    if (!scratch->request->is_sealed)
        return stamp_of_path(AT_FDCWD, path, flags);
    g_autoptr(GPtrArray) names = outside_names(scratch, path);
    return (Stamp){.mode = names->len > 0 ? S_IFDIR | 0755 : 0};
}

int outside_open(const Scratch *scratch, const char *path, Stamp *stamp) {
    errno = ENOENT;
    return scratch->request->is_sealed ? -1 : file_open_regular(AT_FDCWD, path, stamp);
}
