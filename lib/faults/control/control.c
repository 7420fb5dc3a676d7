#include "faults/control/control_parts.h"

#include "base/proc.h"
#include "monitor/home/home.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define LOCK_FILE "daemon.lock"
#define STARTING_FILE "daemon.starting"
#define SOCKET_FILE "daemon.socket"
#define SUPERVISED_DAEMON CONTROL_DAEMON "-filtered"

enum {
    STARTING_FD = 3, /* in the daemon */
    MAX_LOG_SIZE = 1 << 20,
    START_TIMEOUT_S = 60,
    START_ATTEMPTS = 3,
    LOOK_AGAIN_MS = 10,
};

/* A classic lock, since that names its holder. Closing any descriptor of the file would drop it,
 * so the daemon must never ask for its own process id. */
int control_lock(int home) {
    if (proc_is_supervised())
        prctl(PR_SET_NAME, SUPERVISED_DAEMON);
    g_auto(Fd) fd = openat(home, LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct flock lock = {.l_type = F_WRLCK};
    Stamp inherited = stamp_of_fd(STARTING_FD);
    Stamp starting = stamp_of_path(home, STARTING_FILE, 0);
    /* Its starter has made sure that any other daemon is on its way out. */
    bool is_next = starting.mode && stamp_same_file(&inherited, &starting);
    bool locked = fd >= 0 && fcntl(fd, is_next ? F_SETLKW : F_SETLK, &lock) == 0;
    if (is_next)
        close(STARTING_FD);
    return locked ? g_steal_fd(&fd) : -1;
}

/* Whoever starts a daemon takes a second lock and hands it on, and the daemon lets go once it has
 * its own. So there is no moment at which a daemon is on its way and nobody can tell. */
bool control_is_starting(int home) {
    g_auto(Fd) fd = openat(home, STARTING_FILE, O_RDONLY | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK};
    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

int control_daemon_pid(int home) {
    g_auto(Fd) fd = openat(home, LOCK_FILE, O_RDONLY | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK};
    if (fd < 0 || fcntl(fd, F_GETLK, &lock) < 0 || lock.l_type == F_UNLCK)
        return 0;
    return lock.l_pid > 0 ? lock.l_pid : -1; /* -1: in another container */
}

/* AFID_HOME may be longer than a socket's address can be. */
static struct sockaddr_un address_in(int home, const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", home, name);
    return address;
}

int control_listen(int home, GError **error) {
    struct sockaddr_un address = address_in(home, SOCKET_FILE);
    g_auto(Fd) fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    unlinkat(home, SOCKET_FILE, 0);
    if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
        fchmodat(home, SOCKET_FILE, 0600, 0) == 0 && listen(fd, SOMAXCONN) == 0)
        return g_steal_fd(&fd);
    error_set(error, AFID_ERROR_FAILED, errno, "cannot listen on %s", SOCKET_FILE);
    return -1;
}

static GStrv daemon_variables(const char *home_path) {
    static const char *const kept[] = {"HOME", "PATH", "AFID_ENGINE", "XDG_CONFIG_HOME"};
    GStrv variables = g_environ_setenv(NULL, "AFID_HOME", home_path, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            variables = g_environ_setenv(variables, kept[i], g_getenv(kept[i]), TRUE);
    return variables;
}

static int open_log(int home) {
    bool is_full = stamp_of_path(home, CONTROL_LOG_FILE, 0).size > MAX_LOG_SIZE;
    return openat(home, CONTROL_LOG_FILE,
                  O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (is_full ? O_TRUNC : 0), 0600);
}

/* A daemon that was started under `ulimit` can never raise its hard limits, nor can its replays,
 * and one below the seccomp monitor's filter cannot install that of a replay. So it gives way to
 * one from a process that is less confined. */
static bool is_more_confined(pid_t daemon) {
    static const int resources[] = {RLIMIT_AS,     RLIMIT_CPU,   RLIMIT_DATA, RLIMIT_FSIZE,
                                    RLIMIT_NOFILE, RLIMIT_NPROC, RLIMIT_STACK};
    char name[32] = "";
    bool lower = daemon > 0 && proc_read(daemon, "comm", name, sizeof name) &&
                 strcmp(name, SUPERVISED_DAEMON "\n") == 0 && !proc_is_supervised();
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        struct rlimit ours;
        struct rlimit theirs;
        if (daemon < 0 || getrlimit(resources[i], &ours) < 0 ||
            prlimit(daemon, resources[i], NULL, &theirs) < 0 || theirs.rlim_max > ours.rlim_max)
            return false;
        lower |= theirs.rlim_max < ours.rlim_max;
    }
    return lower;
}

bool control_is_daemon(int pid) {
    char name[32] = "";
    return pid > 0 && proc_read(pid, "comm", name, sizeof name) &&
           g_str_has_prefix(name, CONTROL_DAEMON);
}

/* Its program has been replaced, or ours was installed later, elsewhere. */
static bool is_outdated(pid_t daemon) {
    char path[PATH_MAX];
    if (!control_is_daemon(daemon) || !home_helper(CONTROL_DAEMON, path))
        return false;
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", daemon);
    struct stat theirs;
    Stamp ours = stamp_of_path(AT_FDCWD, path, 0);
    return ours.mode && stat(link, &theirs) == 0 &&
           (theirs.st_nlink == 0 || timespec_to_ns(theirs.st_ctim) < ours.ctime);
}

bool control_start_daemon(int home, const char *home_path, GError **error) {
    g_auto(Fd) starting = openat(home, STARTING_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (starting >= 0 && fcntl(starting, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0)
        return true;
    pid_t running = control_daemon_pid(home);
    if (running != 0 &&
        (!(is_more_confined(running) || is_outdated(running)) || kill(running, SIGTERM) < 0))
        return true;
    g_auto(Fd) log = open_log(home);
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

int control_try_connect(int home) {
    struct sockaddr_un address = address_in(home, SOCKET_FILE);
    /* A blocking call would wait for ever once a stuck daemon's backlog is full. */
    g_auto(Fd) fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                   fcntl(fd, F_SETFL, 0) == 0
               ? g_steal_fd(&fd)
               : -1;
}

void control_nudge_daemon(int home, const char *home_path) {
    g_auto(Fd) fd = control_try_connect(home);
    if (fd < 0)
        control_start_daemon(home, home_path, NULL);
    else
        send(fd, CONTROL_INGEST "\n", sizeof CONTROL_INGEST, MSG_NOSIGNAL);
}

/* Between its start and listening, a daemon gives no sign that could be waited for. */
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
    if (faccessat(home, ".", W_OK, 0) < 0) {
        error_set(error, AFID_ERROR_FAILED, errno, "the daemon cannot write to %s", home_path);
        return -1;
    }
    g_autofree char *cause = last_log_line(home);
    error_set(error, AFID_ERROR_FAILED, 0, "the daemon does not start: %s", cause);
    return -1;
}
