/* Finds the bytes that a file had when the command saw it. If the command changed the file later,
 * the monitor saved them in the run's folder. Otherwise they are on disk, wherever the command
 * moved the file. */
#include "capture/recording.h"

#include "monitor/eventlog/run_folder.h"
#include "util/log.h"

/* Up to this size, a copy costs little beside the link step that made the file. Unlike a hard link,
 * it survives `strip` or `cp` writing over the original. */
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

static bool holds(const Stamp *found, const SeenFile *seen) {
    return stamp_same_version(found, &seen->stamp) ||
           (seen->appended && stamp_same_file(found, &seen->stamp) &&
            found->size >= seen->stamp.size);
}

static char *keep_saved(const Capture *capture, const SeenFile *seen) {
    int64_t size = seen->stamp.size;
    char *name = seen->saved_file
                     ? spool_keep_saved(capture->writer, seen->saved_file, &seen->stamp, size)
                     : NULL;
    const GPtrArray *versions = g_hash_table_lookup(capture->saved, &seen->stamp.inode);
    for (guint i = 0; !name && versions && i < versions->len; i++) {
        const Event *event = versions->pdata[i];
        /* A file is saved just before the event of the call that changes it. */
        if (stamp_same_version(&event->stamp, &seen->stamp) ||
            (event->index >= seen->since && holds(&event->stamp, seen)))
            name = spool_keep_saved(capture->writer, event->saved_file, &event->stamp, size);
    }
    return name;
}

static char *keep_live(const Capture *capture, const SeenFile *seen, const char *path) {
    Stamp found;
    g_auto(Fd) fd = file_open_regular(AT_FDCWD, path, &found);
    if (fd < 0 || !holds(&found, seen))
        return NULL;
    char *name = spool_keep_range(capture->writer, fd, 0, seen->stamp.size);
    found = stamp_of_fd(fd);
    if (!holds(&found, seen))
        spool_drop(capture->writer, &name);
    return name;
}

static char *keep(const Capture *capture, const SeenFile *seen) {
    if (seen->stamp.size == 0)
        return spool_keep_bytes(capture->writer, "", 0);
    char *name = keep_saved(capture, seen);
    name = name ? name : keep_live(capture, seen, seen->path);
    if (name)
        return name;
    g_autofree char *moved = capture_final_path(capture, seen->path, seen->since);
    name = keep_live(capture, seen, moved);
    /* An input is named by the path that it had at the start. Its folder may have been moved even
     * before the file was seen. */
    string_replace(&moved, name ? NULL : capture_final_path(capture, seen->path, 0));
    return name ? name : keep_live(capture, seen, moved);
}

void capture_log_path(const Capture *capture, const char *path, const char *decision) {
    g_autofree char *masked = log_is_debug() ? g_strdup(path) : NULL;
    mask_text(capture->mask, MASK_OUTPUT, &masked);
    if (masked)
        g_debug("%s %s", masked, decision);
}

char *capture_keep(const Capture *capture, const SeenFile *seen) {
    if (!settings_excludes(capture->settings, seen->path) &&
        !capture_is_secret_file(capture, &seen->stamp))
        return keep(capture, seen);
    capture_log_path(capture, seen->path, "is not stored: it is excluded, or looks secret");
    return NULL;
}

char *capture_pin(const Capture *capture, const SeenFile *seen) {
    char *name = seen->stamp.size > MAX_COPIED_CODE && !language_is_bytecode(seen->path)
                     ? spool_keep_link(capture->writer, seen->path, &seen->stamp)
                     : NULL;
    return name ? name : keep(capture, seen);
}

/* The monitor has copied them because it does not read the settings, and sees only one name of each
 * file. */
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
