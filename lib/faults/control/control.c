/* Starts the daemon, in place of one that is outdated if need be, and connects to it. */
#include "faults/control/daemon_files.h"

#include "base/proc.h"
#include "monitor/home/home.h"

#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum {
    START_TIMEOUT_S = 60,
    START_ATTEMPTS = 3,
    LOOK_AGAIN_MS = 10,
};

static GStrv daemon_variables(const char *home_path) {
    static const char *const kept[] = {"HOME", "PATH", "AFID_ENGINE", "XDG_CONFIG_HOME"};
    GStrv variables = g_environ_setenv(NULL, "AFID_HOME", home_path, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            variables = g_environ_setenv(variables, kept[i], g_getenv(kept[i]), TRUE);
    return variables;
}

/* A daemon that was started under `ulimit` can never raise its hard limits, nor can its replays,
 * and one below the seccomp monitor's filter cannot install that of a replay. So it gives way to
 * one from a process that is less confined. */
static bool is_more_confined(pid_t daemon) {
    static const int resources[] = {RLIMIT_AS,     RLIMIT_CPU,   RLIMIT_DATA, RLIMIT_FSIZE,
                                    RLIMIT_NOFILE, RLIMIT_NPROC, RLIMIT_STACK};
    char name[32] = "";
    bool lower = proc_read(daemon, "comm", name, sizeof name) &&
                 strcmp(name, SUPERVISED_DAEMON "\n") == 0 && !proc_is_supervised();
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        struct rlimit ours;
        struct rlimit theirs;
        if (getrlimit(resources[i], &ours) < 0 ||
            prlimit(daemon, resources[i], NULL, &theirs) < 0 || theirs.rlim_max > ours.rlim_max)
            return false;
        lower |= theirs.rlim_max < ours.rlim_max;
    }
    return lower;
}

/* Whether the daemon's program has been replaced, or ours was installed later at another place. */
static bool has_older_program(pid_t daemon) {
    char path[PATH_MAX];
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", daemon);
    struct stat theirs;
    Stamp ours = home_helper(CONTROL_DAEMON, path) ? stamp_of_path(AT_FDCWD, path, 0) : (Stamp){0};
    return ours.mode && stat(link, &theirs) == 0 &&
           (theirs.st_nlink == 0 || timespec_to_ns(theirs.st_ctim) < ours.ctime);
}

/* Tells the holder of the lock to leave if it is a daemon that has to give way to ours, and returns
 * whether it was told. A daemon of a newer release never has to: we could not read its store. */
static bool ask_to_give_way(int home, LockHolder holder) {
    bool is_older = holder.release < AFID_RELEASE;
    if (holder.pid < 0) {
        g_auto(Fd) fd = is_older ? control_try_connect(home) : -1;
        return fd >= 0 && send(fd, CONTROL_STOP "\n", sizeof CONTROL_STOP, MSG_NOSIGNAL) > 0;
    }
    return holder.release <= AFID_RELEASE && control_is_daemon(holder.pid) &&
           (is_older || has_older_program(holder.pid) || is_more_confined(holder.pid)) &&
           kill(holder.pid, SIGTERM) == 0;
}

/* `starting` holds the lock on STARTING_FILE, or is -1. */
static bool spawn_daemon(int home, const char *home_path, int starting, GError **error) {
    g_auto(Fd) log = control_open_log(home);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (log >= 0)
        posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, starting >= 0 ? starting : STDIN_FILENO,
                                     STARTING_FD);
    posix_spawn_file_actions_addclosefrom_np(&actions, STARTING_FD + 1);
    posix_spawn_file_actions_addchdir_np(&actions, "/");

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    char path[PATH_MAX] = CONTROL_DAEMON;
    g_auto(GStrv) variables = daemon_variables(home_path);
    pid_t pid = -1;
    int cause = home_helper(CONTROL_DAEMON, path)
                    ? posix_spawn(&pid, path, &actions, &attributes,
                                  (char *[]){CONTROL_DAEMON, NULL}, variables)
                    : ENOENT;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (cause)
        error_set(error, AFID_ERROR_FAILED, cause, "cannot start %s", path);
    return cause == 0;
}

bool control_start_daemon(int home, const char *home_path, GError **error) {
    g_auto(Fd) starting = openat(home, STARTING_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (starting >= 0 && fcntl(starting, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0)
        return true; /* another command is starting one */
    LockHolder holder = control_lock_holder(home);
    return (holder.pid != 0 && !ask_to_give_way(home, holder)) ||
           spawn_daemon(home, home_path, starting, error);
}

void control_nudge_daemon(int home, const char *home_path) {
    g_auto(Fd) fd = control_try_connect(home);
    if (fd < 0)
        control_start_daemon(home, home_path, NULL);
    else
        send(fd, CONTROL_INGEST "\n", sizeof CONTROL_INGEST, MSG_NOSIGNAL);
}

/* This polls, since a daemon gives no sign that could be waited for when it begins to listen. */
int control_connect_running(int home, int64_t deadline, GError **error) {
    for (;; poll(NULL, 0, LOOK_AGAIN_MS)) {
        bool is_starting = control_is_starting(home);
        int fd = is_starting ? -1 : control_try_connect(home);
        int cause = is_starting ? 0 : errno;
        if (fd >= 0 || (!control_is_starting(home) && control_daemon_pid(home) == 0))
            return fd;
        if (cause == EACCES || cause == EROFS) {
            error_set(error, AFID_ERROR_FAILED, cause,
                      "cannot reach the daemon through " SOCKET_FILE " in AFID_HOME");
            return -1;
        }
        if (clock_now(CLOCK_MONOTONIC) >= deadline) {
            error_set(error, AFID_ERROR_TIMED_OUT, 0,
                      "the daemon does not answer; `afid daemon stop` ends it");
            return -1;
        }
    }
}

/* Returns the log's last line, without its time. */
static char *last_log_line(int home) {
    Stamp stamp;
    g_autoptr(GBytes) bytes = file_read_steady(home, CONTROL_LOG_FILE, &stamp);
    g_autofree char *log = bytes && stamp.size > 0
                               ? g_strchomp(bytes_as_string(bytes))
                               : g_strdup("it left no message; is the disk full?");
    const char *line = strrchr(log, '\n') ? strrchr(log, '\n') + 1 : log;
    return g_strdup(strstr(line, "Z ") ? strstr(line, "Z ") + 2 : line);
}

int control_connect(int home, const char *home_path, int64_t deadline, GError **error) {
    int64_t limit = deadline ? deadline : clock_now(CLOCK_MONOTONIC) + START_TIMEOUT_S * NS_PER_S;
    for (int attempt = 0; attempt < START_ATTEMPTS; attempt++) {
        int fd = control_start_daemon(home, home_path, error)
                     ? control_connect_running(home, limit, error)
                     : -1;
        if (fd >= 0 || *error)
            return fd;
    }
    if (faccessat(home, ".", W_OK, 0) < 0)
        return FAIL_ERRNO_WITH(-1, error, "the daemon cannot write to %s", home_path);
    g_autofree char *cause = last_log_line(home);
    return FAIL_WITH(-1, error, "the daemon does not start: %s", cause);
}
