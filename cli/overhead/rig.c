#include "overhead/rig.h"

#include "base/proc.h"
#include "base/str.h"
#include "faults/control/control.h"
#include "monitor/home/home.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STIR_NS = 200000 /* more than the daemon needs to fall asleep, and less than any work */
};

/* The daemon takes the number at the start of a scratch folder's name for its owner. */
static char *make_folder(const char *user_home, GError **error) {
    g_autofree char *parent =
        user_home ? g_build_filename(user_home, HOME_SCRATCH, NULL) : g_strdup(g_get_tmp_dir());
    g_autofree char *path = g_strdup_printf("%s/%d-overhead-XXXXXX", parent, getpid());
    mkdir(parent, 0700);
    if (g_mkdtemp(path))
        return path_resolve(path);
    error_set(error, AFID_ERROR_FAILED, errno, "cannot make a folder in %s", parent);
    return NULL;
}

/* -1 if it is gone. */
static int64_t own_time(int pid) {
    clockid_t clock;
    struct timespec time;
    return pid > 0 && clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &time) == 0
               ? timespec_to_ns(time)
               : -1;
}

static bool await_daemon(Rig *rig, int cancel_fd, GError **error) {
    g_auto(Fd) fd = control_connect(rig->home, rig->path, 0, error);
    if (fd < 0)
        return false;
    send(fd, CONTROL_WAIT "\n", sizeof CONTROL_WAIT, MSG_NOSIGNAL);
    struct pollfd awaited[] = {{cancel_fd, POLLIN, 0}, {fd, POLLIN, 0}};
    rig->was_left_busy = TEMP_FAILURE_RETRY(poll(awaited, 2, RIG_MAX_WAIT_S * 1000)) == 0;
    if (awaited[0].revents)
        return FAIL(error, "interrupted");
    char answer[1024] = "";
    if (!rig->was_left_busy && read(fd, answer, sizeof answer - 1) <= 0)
        return FAIL(error, "the daemon of the measurement has died");
    const char *problem = str_after(g_strchomp(answer), "error ");
    /* Its last deed is to close its end. */
    shutdown(fd, SHUT_WR);
    poll(awaited, 2, rig->was_left_busy ? 0 : 1000);
    rig->idle_at = own_time(rig->daemon);
    return !problem || FAIL(error, "the daemon of the measurement cannot go on: %s", problem);
}

bool rig_open(Rig *rig, const char *user_home, GError **error) {
    char *path = make_folder(user_home, error);
    if (!path)
        return false;
    *rig = (Rig){.path = path, .home = home_open(path)};
    if (rig->home < 0)
        return FAIL(error, "cannot use %s: %s", path, g_strerror(-rig->home));
    g_auto(Fd) connection = control_connect(rig->home, path, 0, error);
    rig->daemon = control_daemon_pid(rig->home);
    return connection >= 0;
}

/* Asking costs the daemon time, so it is not asked after a run that has left it alone. */
bool rig_settle(Rig *rig, int cancel_fd, GError **error) {
    g_autoptr(GPtrArray) entries = folder_names(rig->home, HOME_SPOOL);
    bool has_slept = entries->len == 0 && own_time(rig->daemon) - rig->idle_at < STIR_NS;
    return has_slept || rig->was_left_busy || await_daemon(rig, cancel_fd, error);
}

double rig_daemon_time(const Rig *rig) {
    int64_t own = own_time(rig->daemon);
    if (own < 0 || control_daemon_pid(rig->home) != rig->daemon)
        return NAN;
    int64_t tick = NS_PER_S / sysconf(_SC_CLK_TCK);
    return (double)(own + (int64_t)proc_stat(rig->daemon).waited_ticks * tick);
}

void rig_clear(Rig *rig) {
    if (!rig->path)
        return;
    control_stop_daemon(rig->path, NULL);
    if (rig->daemon > 0)
        waitpid(rig->daemon, NULL, WNOHANG);
    fd_clear(&rig->home);
    tree_remove(AT_FDCWD, rig->path);
    g_clear_pointer(&rig->path, g_free);
}
