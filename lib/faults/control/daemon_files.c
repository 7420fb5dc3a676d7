#include "faults/control/daemon_files.h"

#include "base/proc.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#define LOCK_FILE "daemon.lock"

enum {
    MAX_LOG_SIZE = 1 << 20,
    MAX_ANSWER = 1024,
};

static bool lock_byte(int fd, int command, off_t offset) {
    struct flock lock = {.l_type = F_WRLCK, .l_start = offset, .l_len = 1};
    return fcntl(fd, command, &lock) == 0;
}

int control_lock(int home) {
    if (proc_is_supervised())
        prctl(PR_SET_NAME, SUPERVISED_DAEMON);
    g_auto(Fd) fd = openat(home, LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    Stamp inherited = stamp_of_fd(STARTING_FD);
    Stamp starting = stamp_of_path(home, STARTING_FILE, 0);
    /* If a command has started this daemon, it has told any other one to leave, so this waits. */
    bool is_next = starting.mode && stamp_same_file(&inherited, &starting);
    bool locked = fd >= 0 && lock_byte(fd, is_next ? F_OFD_SETLKW : F_OFD_SETLK, 0) &&
                  lock_byte(fd, F_SETLK, AFID_RELEASE);
    /* From now on no client reaches the previous daemon, which may still be exiting. */
    if (locked)
        unlinkat(home, SOCKET_FILE, 0);
    if (is_next)
        close(STARTING_FD);
    return locked ? g_steal_fd(&fd) : -1;
}

LockHolder control_lock_holder(int home) {
    g_auto(Fd) fd = openat(home, LOCK_FILE, O_RDONLY | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK, .l_start = 1};
    if (fd < 0 || fcntl(fd, F_GETLK, &lock) < 0 || lock.l_type == F_UNLCK)
        return (LockHolder){0};
    return (LockHolder){.pid = lock.l_pid > 0 ? lock.l_pid : -1, .release = lock.l_start};
}

int control_daemon_pid(int home) {
    return control_lock_holder(home).pid;
}

bool control_is_starting(int home) {
    g_auto(Fd) fd = openat(home, STARTING_FILE, O_RDONLY | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK};
    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool control_is_daemon(int pid) {
    char name[32] = "";
    return pid > 0 && proc_read(pid, "comm", name, sizeof name) &&
           g_str_has_prefix(name, CONTROL_DAEMON);
}

/* This goes through a descriptor, since AFID_HOME may be too long for a socket's address. */
static struct sockaddr_un address_in(int home, const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", home, name);
    return address;
}

int control_listen(int home, GError **error) {
    struct sockaddr_un address = address_in(home, SOCKET_FILE);
    g_auto(Fd) fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
        fchmodat(home, SOCKET_FILE, 0600, 0) == 0 && listen(fd, SOMAXCONN) == 0)
        return g_steal_fd(&fd);
    return FAIL_ERRNO_WITH(-1, error, "cannot listen on %s", SOCKET_FILE);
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

/* Reads no further than the newline, since a subscriber's first change may follow at once. */
bool control_read_answer(int fd, char **problem) {
    char answer[MAX_ANSWER];
    size_t size = 0;
    while (size < MAX_ANSWER - 1 && TEMP_FAILURE_RETRY(read(fd, &answer[size], 1)) == 1 &&
           answer[size] != '\n')
        size++;
    answer[size] = '\0';
    *problem = g_strdup(str_after(g_strchomp(answer), "error "));
    return size > 0;
}

/* The file is cut in place, because the daemon and its children have it open as their stderr. */
static void keep_newer_half(int log, int64_t size) {
    g_autofree char *half = g_malloc(MAX_LOG_SIZE / 2);
    ssize_t count = pread(log, half, MAX_LOG_SIZE / 2, size - MAX_LOG_SIZE / 2);
    const char *line_end = count > 0 ? memchr(half, '\n', (size_t)count) : NULL;
    if (ftruncate(log, 0) == 0 && line_end)
        file_write_all(log, line_end + 1, (size_t)(half + count - line_end - 1));
}

int control_open_log(int home) {
    int log = openat(home, CONTROL_LOG_FILE, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    int64_t size = stamp_of_fd(log).size;
    if (size > MAX_LOG_SIZE)
        keep_newer_half(log, size);
    return log;
}
