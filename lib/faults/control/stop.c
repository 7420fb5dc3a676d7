/* Stops the daemon within seconds, whatever state it and AFID_HOME are in.
 *
 * This uses signals, as the socket cannot be reached in a read-only or removed AFID_HOME. Killing a
 * daemon that does not leave is safe: the next one redoes whatever it had not committed. */
#include "faults/control/daemon_files.h"

#include "monitor/home/home.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>

enum {
    LEAVE_MS = 3000, /* for the daemon to leave by itself */
    DIE_MS = 2000,   /* for the kernel to end it */
    TOTAL_S = 6,     /* after which no further daemon is dealt with */
    LOOK_AGAIN_MS = 10,
};

static bool becomes_readable(int fd, int milliseconds) {
    return TEMP_FAILURE_RETRY(poll(&(struct pollfd){fd, POLLIN, 0}, 1, milliseconds)) > 0;
}

static bool send_signal(int process, int number) {
    return syscall(SYS_pidfd_send_signal, process, number, NULL, 0) == 0 || errno == ESRCH;
}

static bool end_process(int pid, GError **error) {
    g_auto(Fd) process = (int)syscall(SYS_pidfd_open, pid, 0);
    if (process < 0)
        return errno == ESRCH || FAIL_ERRNO(error, "cannot stop the daemon, process %d", pid);
    if (!control_is_daemon(pid))
        return becomes_readable(process, LEAVE_MS) ||
               FAIL(error, "process %d, probably `afid fsck`, has taken the daemon's place", pid);
    if (!send_signal(process, SIGTERM) || !send_signal(process, SIGCONT))
        return FAIL_ERRNO(error, "cannot stop the daemon, process %d", pid);
    return becomes_readable(process, LEAVE_MS) ||
           (send_signal(process, SIGKILL) && becomes_readable(process, DIE_MS)) ||
           FAIL(error,
                "the daemon, process %d, was killed and has not ended yet; "
                "it may be waiting for the disk, or be held by a debugger",
                pid);
}

/* No signal reaches a process in another container. */
static bool ask_to_leave(int home, GError **error) {
    g_auto(Fd) fd = control_try_connect(home);
    if (fd < 0)
        return FAIL_ERRNO(error, "the daemon runs in another container, and cannot be reached");
    send(fd, CONTROL_STOP "\n", sizeof CONTROL_STOP, MSG_NOSIGNAL);
    return becomes_readable(fd, LEAVE_MS) ||
           FAIL(error, "the daemon runs in another container, and does not answer; stop it there");
}

static bool was_started_for(int pid, const char *home_path) {
    g_autofree char *mounts = g_strdup_printf("/proc/%d/ns/mnt", pid);
    g_autofree char *environment = g_strdup_printf("/proc/%d/environ", pid);
    Stamp theirs = stamp_of_path(AT_FDCWD, mounts, 0);
    Stamp ours = stamp_of_path(AT_FDCWD, "/proc/self/ns/mnt", 0);
    g_autofree char *variables = NULL;
    gsize size = 0;
    if (!stamp_same_file(&theirs, &ours) ||
        !g_file_get_contents(environment, &variables, &size, NULL))
        return false;
    for (const char *at = variables; at < variables + size; at += strlen(at) + 1) {
        const char *value = str_after(at, "AFID_HOME=");
        g_autofree char *resolved = value ? path_resolve(value) : NULL;
        if (resolved)
            return strcmp(resolved, home_path) == 0;
    }
    return false;
}

/* Returns a daemon whose lock file has been removed or cannot be read, or 0. */
static int find_by_environment(const char *home_path) {
    FOR_EACH_IN_FOLDER (name, AT_FDCWD, "/proc") {
        int pid = (int)g_ascii_strtoll(name, NULL, 10);
        if (pid > 0 && control_is_daemon(pid) && was_started_for(pid, home_path))
            return pid;
    }
    return 0;
}

bool control_stop_daemon(const char *home_path, GError **error) {
    g_autofree char *resolved = path_resolve(home_path);
    g_auto(Fd) home = open(resolved, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int64_t deadline = clock_now(CLOCK_MONOTONIC) + TOTAL_S * NS_PER_S;
    for (;;) {
        bool is_starting = control_is_starting(home);
        int pid = control_daemon_pid(home);
        pid = pid ? pid : find_by_environment(resolved);
        if (!pid && !is_starting)
            break;
        if (clock_now(CLOCK_MONOTONIC) > deadline)
            return FAIL(error, "the daemon cannot be stopped, as other commands keep starting it");
        if (!pid)
            poll(NULL, 0, LOOK_AGAIN_MS);
        else if (!(pid > 0 ? end_process(pid, error) : ask_to_leave(home, error)))
            return false;
    }
    unlinkat(home, HOME_ASLEEP, 0);
    return true;
}
