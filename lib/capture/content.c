/* Finds the bytes that a file had when the command saw it: in the stash, if the command changed
 * it later, and otherwise on disk, wherever the command moved it. */
#include "capture/capture.h"

#include "base/paths.h"
#include "monitor/eventlog/run_folder.h"
#include "util/files.h"

#include <fcntl.h>

/* Up to here a copy costs a trifle beside the link that made the file, and it survives `strip`
 * or `cp` writing over the original. */
#define MAX_COPIED_CODE (INT64_C(8) << 20)

void capture_index_content(Capture *capture) {
    FOR_EACH (Event, event, capture->trace->events) {
        if (event->type == EVENT_RENAME && !(event->flags & EVENT_HARD_LINK))
            g_ptr_array_add(capture->renames, event);
        if (event->type != EVENT_SAVED)
            continue;
        GPtrArray *versions = g_hash_table_lookup(capture->saved, &event->stamp.inode);
        if (!versions)
            g_hash_table_insert(capture->saved, &event->stamp.inode, versions = g_ptr_array_new());
        g_ptr_array_add(versions, event);
    }
}

char *capture_final_path(const Capture *capture, const char *path, guint since) {
    char *final = g_strdup(path);
    FOR_EACH (const Event, event, capture->renames) {
        if (event->index < since || !strstr(final, path_name(event->data)))
            continue;
        g_autofree char *from = path_resolve_parent(event->data);
        const char *rest = path_below(final, from);
        g_autofree char *to = rest ? path_resolve_parent(event->second) : NULL;
        if (rest)
            string_replace(&final, g_build_filename(to, rest, NULL));
    }
    return final;
}

static bool holds(const Stamp *found, const Sighting *sighting) {
    return stamp_same_version(found, &sighting->stamp) ||
           (sighting->appended && stamp_same_file(found, &sighting->stamp) &&
            found->size >= sighting->stamp.size);
}

static char *keep_saved(const Capture *capture, const Sighting *sighting) {
    int64_t size = sighting->stamp.size;
    char *name = sighting->saved_file ? spool_keep_stashed(capture->writer, sighting->saved_file,
                                                           &sighting->stamp, size)
                                      : NULL;
    const GPtrArray *versions = g_hash_table_lookup(capture->saved, &sighting->stamp.inode);
    for (guint i = 0; !name && versions && i < versions->len; i++) {
        const Event *event = versions->pdata[i];
        /* A file is saved just before the event of the call that changes it. */
        if (stamp_same_version(&event->stamp, &sighting->stamp) ||
            (event->index >= sighting->since && holds(&event->stamp, sighting)))
            name = spool_keep_stashed(capture->writer, event->saved_file, &event->stamp, size);
    }
    return name;
}

static char *keep_live(const Capture *capture, const Sighting *sighting, const char *path) {
    Stamp found;
    g_auto(Fd) fd = file_open_regular(AT_FDCWD, path, &found);
    if (fd < 0 || !holds(&found, sighting))
        return NULL;
    char *name = spool_keep_range(capture->writer, fd, 0, sighting->stamp.size);
    found = stamp_of_fd(fd);
    if (!holds(&found, sighting))
        spool_drop(capture->writer, &name);
    return name;
}

static char *keep(const Capture *capture, const Sighting *sighting) {
    if (sighting->stamp.size == 0)
        return spool_keep_bytes(capture->writer, "", 0);
    char *name = keep_saved(capture, sighting);
    name = name ? name : keep_live(capture, sighting, sighting->path);
    if (name)
        return name;
    g_autofree char *moved = capture_final_path(capture, sighting->path, sighting->since);
    name = keep_live(capture, sighting, moved);
    /* An input goes by the path that it had at the start, though its folder may have moved before
     * it was seen. */
    string_replace(&moved, name ? NULL : capture_final_path(capture, sighting->path, 0));
    return name ? name : keep_live(capture, sighting, moved);
}

char *capture_keep(const Capture *capture, const Sighting *sighting) {
    return settings_excludes(capture->settings, sighting->path) ||
                   capture_is_secret_file(capture, &sighting->stamp)
               ? NULL
               : keep(capture, sighting);
}

char *capture_pin(const Capture *capture, const Sighting *sighting) {
    char *name =
        sighting->stamp.size > MAX_COPIED_CODE && !language_is_bytecode(sighting->path)
            ? spool_keep_link(capture->writer, sighting->path, &sighting->stamp)
            : NULL;
    return name ? name : keep(capture, sighting);
}

/* The monitor knows no patterns, and only one name of each file. */
void capture_uncache_excluded(const Capture *capture) {
    FOR_EACH (const Event, event, capture->trace->events) {
        if (event->type != EVENT_READ || !event->saved_file)
            continue;
        g_autofree char *path =
            capture->settings->exclude->len > 0 ? path_resolve(event->data) : NULL;
        if (capture_is_secret_file(capture, &event->stamp) ||
            (path && settings_excludes(capture->settings, path)))
            source_copy_remove(capture->home, &event->stamp);
    }
}
