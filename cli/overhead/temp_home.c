#include "overhead/temp_home.h"

#include "base/proc.h"
#include "faults/control/control.h"
#include "monitor/home/home.h"

#include <math.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum {
    MAX_IDLE_NS = 200000 /* CPU time: more than the daemon needs to go idle, less than any work */
};

/* The name starts with this process's id, by which a daemon tells that a scratch folder is in use.
 */
static char *make_folder(const char *user_home, GError **error) {
    g_autofree char *parent =
        user_home ? g_build_filename(user_home, HOME_SCRATCH, NULL) : g_strdup(g_get_tmp_dir());
    g_autofree char *path = g_strdup_printf("%s/%d-overhead-XXXXXX", parent, getpid());
    mkdir(parent, 0700);
    if (g_mkdtemp(path))
        return path_resolve(path);
    return FAIL_ERRNO_WITH(NULL, error, "cannot make a folder in %s", parent);
}

/* Returns the process's CPU time without its children's, or -1 if it is gone. */
static int64_t own_time(int pid) {
    clockid_t clock;
    struct timespec time;
    return pid > 0 && clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &time) == 0
               ? timespec_to_ns(time)
               : -1;
}

/* Unlike afid_home_ask, this can be cancelled, and fails if the daemon dies meanwhile. */
static bool await_daemon(TempHome *home, int cancel_fd, GError **error) {
    g_auto(Fd) fd = control_connect(home->fd, home->path, 0, error);
    if (fd < 0)
        return false;
    send(fd, CONTROL_WAIT "\n", sizeof CONTROL_WAIT, MSG_NOSIGNAL);
    struct pollfd awaited[] = {{cancel_fd, POLLIN, 0}, {fd, POLLIN, 0}};
    home->was_left_busy = TEMP_FAILURE_RETRY(poll(awaited, 2, TEMP_HOME_MAX_WAIT_S * 1000)) == 0;
    if (awaited[0].revents)
        return FAIL(error, "interrupted");
    g_autofree char *problem = NULL;
    if (!home->was_left_busy && !control_read_answer(fd, &problem))
        return FAIL(error, "the daemon of the measurement has died");
    /* Closing its end of the socket is the last work that the daemon does for this request. */
    shutdown(fd, SHUT_WR);
    poll(awaited, 2, home->was_left_busy ? 0 : 1000);
    home->idle_at = own_time(home->daemon);
    return !problem || FAIL(error, "the daemon of the measurement cannot go on: %s", problem);
}

bool temp_home_open(TempHome *home, const char *user_home, GError **error) {
    char *path = make_folder(user_home, error);
    if (!path)
        return false;
    *home = (TempHome){.path = path, .fd = home_open(path)};
    if (home->fd < 0)
        return FAIL(error, "cannot use %s: %s", path, g_strerror(-home->fd));
    g_auto(Fd) connection = control_connect(home->fd, path, 0, error);
    home->daemon = control_daemon_pid(home->fd);
    return connection >= 0;
}

/* A request costs the daemon CPU time, so it is not asked after a run that gave it no work. */
bool temp_home_await_idle(TempHome *home, int cancel_fd, GError **error) {
    g_autoptr(GPtrArray) entries = folder_names(home->fd, HOME_SPOOL);
    bool has_slept = entries->len == 0 && own_time(home->daemon) - home->idle_at < MAX_IDLE_NS;
    return has_slept || home->was_left_busy || await_daemon(home, cancel_fd, error);
}

double temp_home_daemon_time(const TempHome *home) {
    int64_t own = own_time(home->daemon);
    if (own < 0 || control_daemon_pid(home->fd) != home->daemon)
        return NAN;
    int64_t tick = NS_PER_S / sysconf(_SC_CLK_TCK);
    return (double)(own + (int64_t)proc_stat(home->daemon).waited_ticks * tick);
}

void temp_home_clear(TempHome *home) {
    if (!home->path)
        return;
    control_stop_daemon(home->path, NULL);
    if (home->daemon > 0)
        waitpid(home->daemon, NULL, WNOHANG);
    fd_clear(&home->fd);
    tree_remove(AT_FDCWD, home->path);
    g_clear_pointer(&home->path, g_free);
}
