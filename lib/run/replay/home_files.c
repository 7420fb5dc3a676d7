/* What replays use of AFID_HOME: the contents of cases, and temporary folders. */
#include "run/replay/replay.h"

#include "monitor/home/home.h"
#include "store/blobs.h"

int replay_open_content(const ReplayRequest *request, const char *content, GError **error) {
    GBytes *bytes = request->contents ? g_hash_table_lookup(request->contents, content) : NULL;
    if (bytes) {
        int copy = file_in_memory(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        if (copy < 0)
            error_set(error, AFID_ERROR_FAILED, errno, "cannot hold an input in memory");
        return copy;
    }
    g_autofree char *path =
        request->extra_blobs ? g_build_filename(request->extra_blobs, content, NULL) : NULL;
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (path && fd < 0 && errno != ENOENT)
        return FAIL_ERRNO_WITH(-1, error, "cannot read %s", path);
    return fd >= 0 ? fd : blobs_open(request->home, content, error);
}

GBytes *replay_read_content(const ReplayRequest *request, const char *content, GError **error) {
    if (!content)
        return g_bytes_new("", 0);
    g_auto(Fd) fd = replay_open_content(request, content, error);
    GBytes *bytes = fd >= 0 ? file_map(fd) : NULL;
    if (fd >= 0 && !bytes)
        error_set(error, AFID_ERROR_FAILED, errno, "cannot read blob %s", content);
    return bytes;
}

char *replay_new_folder(const char *home_path) {
    g_autofree char *parent = g_build_filename(home_path, HOME_SCRATCH, NULL);
    char *path = g_strdup_printf("%s/%d-XXXXXX", parent, getpid());
    mkdir(parent, 0700);
    g_mkdtemp(path);
    return path;
}

void replay_discard(const char *home_path, const char *path) {
    g_autofree char *bin = replay_new_folder(home_path);
    (void)rename(path, bin);
    tree_remove(AT_FDCWD, bin);
}
