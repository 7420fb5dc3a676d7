#include "run/replay/conduct.h"

#include "base/paths.h"
#include "util/files.h"

#include <fcntl.h>
#include <sys/statvfs.h>

enum {
    MAX_HELD = 128 /* descriptors of inputs */
};

Conduct *conduct_new(void) {
    Conduct *conduct = g_new0(Conduct, 1);
    conduct->touched = table_new(NULL);
    conduct->read = table_new(NULL);
    conduct->written = table_new((GDestroyNotify)g_bytes_unref);
    return conduct;
}

void conduct_free(Conduct *conduct) {
    g_bytes_unref(conduct->output);
    g_hash_table_unref(conduct->touched);
    g_hash_table_unref(conduct->read);
    g_hash_table_unref(conduct->written);
    g_free(conduct->errors);
    g_free(conduct);
}

Need conduct_need(GHashTable *touched, const char *path) {
    return (Need)GPOINTER_TO_INT(g_hash_table_lookup(touched, path));
}

static void raise_need(GHashTable *touched, const char *path, Need need) {
    g_hash_table_replace(touched, g_strdup(path),
                         GINT_TO_POINTER(MAX(need, conduct_need(touched, path))));
}

void conduct_merge_paths(GHashTable *into, GHashTable *from) {
    FOR_EACH_ENTRY (path, void, need, from)
        raise_need(into, path, (Need)GPOINTER_TO_INT(need));
}

void conduct_note_path(const Scratch *scratch, const char *path, Need need) {
    if (scratch->outcome->conduct)
        raise_need(scratch->outcome->conduct->touched, path, need);
}

/* What was put there has the time of its input. */
static GBytes *written_file(const Scratch *scratch, const char *path) {
    const Input *input = g_hash_table_lookup(scratch->inputs, path);
    g_auto(Fd) dir = folder_open_parent(scratch->root, path);
    Stamp stamp = stamp_of_path(dir, path_name(path), AT_SYMLINK_NOFOLLOW);
    if (!S_ISREG(stamp.mode) || stamp.size > CONDUCT_MAX_FILE ||
        (input && stamp.mtime == input->mtime) ||
        g_hash_table_contains(scratch->request->code, path))
        return NULL;
    g_auto(Fd) fd = openat(dir, path_name(path), O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    return file_map(fd);
}

/* The program may remove or replace the file, so it is held on to. */
void conduct_note_opening(const Scratch *scratch, const char *path) {
    const Input *input =
        scratch->outcome->conduct ? g_hash_table_lookup(scratch->inputs, path) : NULL;
    if (!input || !input->content || g_hash_table_size(scratch->opened) >= MAX_HELD ||
        g_hash_table_contains(scratch->opened, path))
        return;
    g_auto(Fd) dir = folder_open_parent(scratch->root, path);
    int fd = openat(dir, path_name(path), O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0)
        g_hash_table_insert(scratch->opened, g_strdup(path), GINT_TO_POINTER(fd + 1));
}

/* An input starts with an access time of zero. Where that tells nothing, because the file is gone
 * or the file system keeps no such times, opening it counts as reading it. */
static void find_read_inputs(const Scratch *scratch, Conduct *conduct) {
    struct statvfs disk;
    bool keeps_times = fstatvfs(scratch->root, &disk) == 0 && !(disk.f_flag & ST_NOATIME);
    FOR_EACH_ENTRY (path, const Input, input, scratch->inputs) {
        if (!input->content)
            continue;
        int held = GPOINTER_TO_INT(g_hash_table_lookup(scratch->opened, path)) - 1;
        g_auto(Fd) dir = held < 0 ? folder_open_parent(scratch->root, path) : -1;
        struct stat st;
        bool tells = held >= 0 ? fstat(held, &st) == 0
                               : fstatat(dir, path_name(path), &st, AT_SYMLINK_NOFOLLOW) == 0 &&
                                     timespec_to_ns(st.st_mtim) == input->mtime;
        if (keeps_times && tells ? st.st_atime != 0
                                 : conduct_need(conduct->touched, path) == NEED_CONTENT)
            set_add(conduct->read, path);
    }
}

void conduct_conclude(const Scratch *scratch, const Transcript *transcript, const char *errors) {
    Conduct *conduct = scratch->outcome->conduct;
    if (!conduct)
        return;
    conduct->output =
        g_bytes_new(transcript->head->str, MIN(transcript->head->len, CONDUCT_MAX_OUTPUT));
    conduct->errors = g_strdup(errors);
    find_read_inputs(scratch, conduct);
    g_autoptr(GPtrArray) paths = table_sorted_keys(scratch->settled);
    FOR_EACH (const char, path, paths) {
        GBytes *bytes = g_hash_table_size(conduct->written) < CONDUCT_MAX_FILES
                            ? written_file(scratch, path)
                            : NULL;
        if (bytes)
            g_hash_table_insert(conduct->written, g_strdup(path), bytes);
    }
}
