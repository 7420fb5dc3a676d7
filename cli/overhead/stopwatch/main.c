/* `afid-stopwatch`: runs and times one command for `afid overhead` (stopwatch_protocol.h).
 *
 *     afid-stopwatch SOCKET PROGRAM ARG0 [ARG...]
 *
 * It is a small static program of its own, because a process starts with the peak memory of the one
 * that forked it, and pays at its exec for giving that memory up. */
#include "base/exec.h"
#include "base/stamp.h"
#include "overhead/stopwatch_protocol.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_TROUBLE = 2,
    BYTES_PER_KB = 1024,
};

static StopwatchReport read_usage(int whose) {
    struct rusage used = {0};
    getrusage(whose, &used);
    return (StopwatchReport){.wall = clock_now(CLOCK_MONOTONIC),
                             .cpu = (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * NS_PER_S +
                                    (used.ru_utime.tv_usec + used.ru_stime.tv_usec) * NS_PER_US,
                             .page_faults = used.ru_minflt + used.ru_majflt,
                             .context_switches = used.ru_nvcsw + used.ru_nivcsw,
                             .peak_memory = used.ru_maxrss * BYTES_PER_KB};
}

static _Noreturn void become_timed(int socket, char **words, StopwatchReport *start) {
    pid_t self = getpid();
    char byte;
    if (send(socket, &self, sizeof self, MSG_NOSIGNAL) < 0 || recv(socket, &byte, 1, 0) != 1)
        _exit(EXIT_TROUBLE);
    *start = read_usage(RUSAGE_SELF);
    exec_command(words[0], words + 1, environ);
}

/* Orphans come to this process, so those that end in time are counted too. */
static StopwatchReport await_end(pid_t command, const StopwatchReport *start) {
    int status = 0;
    for (pid_t ended = 0; ended != command && ended >= 0;)
        ended = wait(&status);
    StopwatchReport report = read_usage(RUSAGE_CHILDREN);
    report.wall -= start->wall;
    report.cpu -= start->cpu;
    report.page_faults -= start->page_faults;
    report.context_switches -= start->context_switches;
    report.status = status;
    pid_t other;
    while ((other = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    report.leaves_processes = other == 0;
    return report;
}

int main(int count, char **arguments) {
    int socket = count > 3 ? (int)strtol(arguments[1], NULL, 10) : -1;
    if (socket <= STDERR_FILENO || fcntl(socket, F_SETFD, FD_CLOEXEC) < 0) {
        dprintf(STDERR_FILENO, "afid: " STOPWATCH_PROGRAM
                               " is a helper of afid, and not meant to be run by hand\n");
        return EXIT_TROUBLE;
    }
    StopwatchReport *start =
        mmap(NULL, sizeof *start, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sigset_t all;
    sigset_t inherited;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &inherited);
    (void)signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t command = start == MAP_FAILED ? -1 : fork();
    if (command < 0)
        return EXIT_TROUBLE;
    if (command == 0) {
        sigprocmask(SIG_SETMASK, &inherited, NULL);
        become_timed(socket, arguments + 2, start);
    }
    StopwatchReport report = await_end(command, start);
    send(socket, &report, sizeof report, MSG_NOSIGNAL);
    for (char byte; recv(socket, &byte, 1, 0) > 0;)
        continue;
    _exit(0);
}
