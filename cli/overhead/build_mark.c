#include "overhead/build_mark.h"

#include "monitor/eventlog/run_folder.h"
#include "monitor/home/running.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool build_mark_set(BuildMark *mark, int home, GError **error) {
    int64_t now = clock_now(CLOCK_REALTIME);
    *mark = (BuildMark){home, running_announce(home, now),
                        g_strdup_printf(RUNS_FOLDER "/%020" G_GINT64_FORMAT "-%d", now, getpid())};
    g_autofree char *path = g_build_filename(mark->folder, RUN_BUILD_MARK, NULL);
    mkdirat(home, mark->folder, 0700);
    g_auto(Fd) fd = openat(home, path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return fd >= 0 || FAIL_ERRNO(error, "cannot write to AFID_HOME");
}

void build_mark_clear(BuildMark *mark) {
    if (!mark->folder)
        return;
    tree_remove(mark->home, mark->folder);
    fd_clear(&mark->lock);
    g_clear_pointer(&mark->folder, g_free);
}
