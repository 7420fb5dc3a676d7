#include "child.h"

#include "program.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128,
};

/* execvp hands any file that the kernel refuses to the shell; a shell keeps binaries back. */
static bool is_foreign_binary(const char *path) {
    char head[128];
    FILE *file = fopen(path, "re");
    size_t count = file ? fread(head, 1, sizeof head, file) : 0;
    if (file)
        (void)fclose(file);
    const char *newline = memchr(head, '\n', count);
    return memchr(head, '\0', newline ? (size_t)(newline - head) : count) != NULL;
}

void child_exec(char **command, char **variables) {
    char path[PATH_MAX];
    bool found = program_find(command[0], getenv("PATH"), path, sizeof path);
    if (found)
        execve(path, command, variables);
    int error = errno;
    if (!found || (error == ENOEXEC && !is_foreign_binary(path))) {
        execvpe(command[0], command, variables);
        error = errno;
    }

    bool searched = !strchr(command[0], '/');
    struct stat st;
    if (!searched && stat(command[0], &st) == 0 && S_ISDIR(st.st_mode))
        error = EISDIR;
    const char *cause = strerror(error);
    if (error == ENOENT && found)
        cause = "its interpreter does not exist";
    else if (error == ENOENT && searched)
        cause = "command not found";
    dprintf(STDERR_FILENO, "afid: %s: %s\n", command[0], cause);
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

void child_prepare(Child *child) {
    *child = (Child){0};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &child->mask);
    /* While SIGCHLD is ignored there is no status to wait for. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child->on_child);
}

void child_restore_signals(const Child *child) {
    sigaction(SIGCHLD, &child->on_child, NULL);
    sigprocmask(SIG_SETMASK, &child->mask, NULL);
}

int child_start(Child *child, char **command, char **variables, void (*before_exec)(void *),
                void *context) {
    pid_t wrapper = getpid();
    child->pid = fork();
    if (child->pid != 0)
        return child->pid < 0 ? errno : 0;
    /* SIGKILL is the one signal that the wrapper cannot pass on. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != wrapper)
        (void)raise(SIGKILL);
    before_exec(context);
    child_restore_signals(child);
    child_exec(command, variables);
}

static void take_default_action(int signal) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal);
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    (void)raise(signal);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

/* Whether the command has ended. */
static bool follow_child(Child *child) {
    while (waitpid(child->pid, &child->status, WNOHANG | WUNTRACED) == child->pid) {
        if (!WIFSTOPPED(child->status))
            return true;
        /* Whoever sent SIGSTOP to the command alone will not know to continue the wrapper. */
        if (WSTOPSIG(child->status) != SIGSTOP)
            take_default_action(WSTOPSIG(child->status));
    }
    return false;
}

static void pass_on(Child *child, const siginfo_t *signal) {
    if (signal->si_pid == child->pid)
        return;
    child->received |= UINT64_C(1) << (signal->si_signo - 1);
    /* The terminal signals the whole group, so the command has its own. A hang-up goes to the
     * session's leader alone, and an alarm that was set before exec stays with this process. */
    bool has_its_own = signal->si_code == SI_KERNEL && signal->si_signo != SIGALRM &&
                       !(signal->si_signo == SIGHUP && getsid(0) == getpid());
    if (signal->si_code == SI_QUEUE)
        sigqueue(child->pid, signal->si_signo, signal->si_value);
    else if (!has_its_own)
        kill(child->pid, signal->si_signo);
}

void child_wait(Child *child) {
    sigset_t all;
    sigfillset(&all);
    for (;;) {
        siginfo_t signal;
        if (sigwaitinfo(&all, &signal) < 0)
            continue;
        if (signal.si_signo != SIGCHLD)
            pass_on(child, &signal);
        else if (follow_child(child))
            return;
    }
}

void child_end_alike(const Child *child) {
    if (WIFEXITED(child->status))
        _exit(WEXITSTATUS(child->status));
    /* The command's core is the one that is wanted. */
    prctl(PR_SET_DUMPABLE, 0);
    take_default_action(WTERMSIG(child->status));
    _exit(EXIT_BY_SIGNAL + WTERMSIG(child->status));
}
