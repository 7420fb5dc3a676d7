/* Reads the live file system for a replay, and adds the files that its case lacks. A sealed replay
 * sees no live file, but only the folders that lead to its code. */
#include "run/replay/scratch_parts.h"

#include "store/blobs.h"
#include "util/holes.h"

#include <sys/mman.h>

enum {
    MAX_ADDITIONS = 100000,
};

GPtrArray *live_names(const Scratch *scratch, const char *folder) {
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

Stamp live_stamp(const Scratch *scratch, const char *path, int flags) {
    if (!scratch->request->is_sealed)
        return stamp_of_path(AT_FDCWD, path, flags);
    g_autoptr(GPtrArray) names = live_names(scratch, path);
    return (Stamp){.mode = names->len > 0 ? S_IFDIR | 0755 : 0};
}

int live_open(const Scratch *scratch, const char *path, Stamp *stamp) {
    errno = ENOENT;
    return scratch->request->is_sealed ? -1 : file_open_regular(AT_FDCWD, path, stamp);
}

bool live_add_entry(Scratch *scratch, const char *path, GError **error) {
    Stamp stamp = live_stamp(scratch, path, AT_SYMLINK_NOFOLLOW);
    g_autofree char *target = S_ISLNK(stamp.mode) ? g_file_read_link(path, NULL) : NULL;
    if (!target && !S_ISREG(stamp.mode) && !S_ISDIR(stamp.mode))
        return true;
    if (scratch->outcome->added->len >= MAX_ADDITIONS)
        return FAIL(error, "it asks for more than %d files that its case lacks", MAX_ADDITIONS);
    Input *input = scratch_add_input(scratch, path,
                                     target                ? INPUT_SYMLINK
                                     : S_ISDIR(stamp.mode) ? INPUT_FOLDER
                                                           : INPUT_FILE,
                                     &stamp);
    input->target = g_steal_pointer(&target);
    return scratch_put_input(scratch, input, error);
}

static bool replace_by_held_bytes(int *fd, GArray *holes) {
    g_auto(Fd) sparse = *fd;
    *fd = memfd_create("held bytes", MFD_CLOEXEC);
    return *fd >= 0 && holes_remove(sparse, *fd, holes);
}

bool live_add_content(Scratch *scratch, const char *path, GError **error) {
    const ReplayRequest *request = scratch->request;
    Stamp stamp;
    g_auto(Fd) live = live_open(scratch, path, &stamp);
    if (live < 0 && request->is_sealed && privacy_is_secret(scratch, path))
        return FAIL(error,
                    "it needs %s, which is secret by its name or by that of a folder or symlink",
                    path);
    if (live < 0)
        return errno == EACCES || FAIL(error, "it needs %s, which its case does not hold: %s", path,
                                       g_strerror(errno));
    bool is_secret = privacy_is_secret(scratch, path);
    bool is_stored = !is_secret && settings_stores_input(request->settings, path);
    scratch->added_bytes += stamp_held_size(&stamp);
    g_autofree char *size = text_size(stamp_held_size(&stamp));
    if (is_stored &&
        scratch->added_bytes + case_size(request->test_case) > request->settings->max_size)
        return FAIL(error, "it needs %s (%s, over capture.max-size)", path, size);
    if (scratch->added_bytes > MAX(request->settings->max_disk, request->settings->max_size))
        return FAIL(error, "it needs %s (%s, over replay.max-disk)", path, size);
    g_autoptr(GArray) holes = g_array_new(FALSE, FALSE, sizeof(int64_t));
    if (stamp.hole_mb > 0 && !replace_by_held_bytes(&live, holes))
        return FAIL_ERRNO(error, "it needs %s, which cannot be copied", path);
    if (is_secret)
        privacy_learn_secret(scratch, &live);
    if (!is_stored)
        g_debug("the replay reads %s live, and it is not stored: %s", path,
                is_secret ? "it is secret" : "the capture settings leave it out");
    if (!is_stored || !request->keeps_additions)
        return scratch_put_file(scratch,
                                &(Input){.path = (char *)path,
                                         .mode = stamp.mode | S_IRUSR,
                                         .mtime = stamp.mtime,
                                         .holes = holes},
                                live, error);
    g_autoptr(GBytes) bytes =
        stamp.hole_mb > 0 ? file_map(live) : file_read_steady(AT_FDCWD, path, &stamp);
    if (!bytes)
        return FAIL(error, "it needs %s, which keeps changing", path);
    mask_bytes(scratch->mask, MASK_INPUT, &bytes);
    stamp.size = (int64_t)g_bytes_get_size(bytes);
    Input *input = scratch_add_input(scratch, path, INPUT_FILE, &stamp);
    input->use = USE_READ;
    g_array_append_vals(input->holes, holes->data, holes->len);
    input->content = blobs_put(request->home, bytes, error);
    return input->content && scratch_put_input(scratch, input, error);
}
