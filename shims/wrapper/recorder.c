#include "recorder.h"

#include "monitor/home/home.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define RECORDER "afid-record"
#define COMPLAINT "afid: this command is not recorded: "

/* Returns the few variables that afid-record gets. Others, such as LD_PRELOAD, could change how it
 * runs. */
static char **own_variables(void) {
    static const char *const kept[] = {"AFID_", "XDG_", "HOME=", "PATH=", "LANG=", "LC_"};
    static char *variables[64];
    size_t count = 0;
    for (char **entry = environ; *entry && count + 1 < sizeof variables / sizeof *variables;
         entry++)
        for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
            if (strncmp(*entry, kept[i], strlen(kept[i])) == 0)
                variables[count++] = *entry;
    return variables;
}

/* A descriptor of -1 is none. Returns 0 or an errno. */
static int spawn(pid_t *pid, const char *mode, int log_fd, int start_pipe) {
    const int fds[] = {log_fd, start_pipe};
    char words[2][16];
    for (size_t i = 0; i < 2; i++) {
        (void)snprintf(words[i], sizeof words[i], "%d", fds[i]);
        fcntl(fds[i], F_SETFD, 0);
    }
    char path[PATH_MAX];
    char *arguments[] = {RECORDER, (char *)mode, words[0], words[1], NULL};
    int error = home_helper(RECORDER, path)
                    ? posix_spawn(pid, path, NULL, NULL, arguments, own_variables())
                    : ENOENT;
    fcntl(log_fd, F_SETFD, FD_CLOEXEC);
    return error;
}

static void await(pid_t pid, int error) {
    int status = 0;
    if (error)
        dprintf(STDERR_FILENO, COMPLAINT "cannot start " RECORDER ": %s\n", strerror(error));
    else if (waitpid(pid, &status, 0) == pid && WIFSIGNALED(status))
        dprintf(STDERR_FILENO, COMPLAINT RECORDER ": %s\n", strsignal(WTERMSIG(status)));
}

void recorder_prepare(Recorder *recorder, int log_fd) {
    int start_pipe[2];
    if (pipe2(start_pipe, O_CLOEXEC) < 0)
        return;
    recorder->start_pipe = start_pipe[1];
    if (spawn(&recorder->pid, "record", log_fd, start_pipe[0]) != 0)
        recorder->pid = 0;
    close(start_pipe[0]);
}

void recorder_record(Recorder *recorder, int log_fd) {
    /* While it waited, it may have been stopped with the group, or killed by name. */
    bool is_ready = recorder->pid && kill(recorder->pid, SIGCONT) == 0 &&
                    write(recorder->start_pipe, "", 1) == 1;
    if (!is_ready)
        recorder_cancel(recorder);
    int error = is_ready ? 0 : spawn(&recorder->pid, "record", log_fd, -1);
    await(recorder->pid, error);
    recorder->pid = 0;
}

void recorder_cancel(Recorder *recorder) {
    if (recorder->pid && kill(recorder->pid, SIGKILL) == 0)
        waitpid(recorder->pid, NULL, 0);
    recorder->pid = 0;
}

static void run_and_wait(const char *mode) {
    pid_t pid = 0;
    int error = spawn(&pid, mode, -1, -1);
    await(pid, error);
}

void recorder_save_limits(void) {
    run_and_wait("limits");
}

void recorder_wake_daemon(void) {
    run_and_wait("wake");
}
