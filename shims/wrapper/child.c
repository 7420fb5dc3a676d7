#include "child.h"

#include "base/proc.h"
#include "monitor/eventlog/eventlog_format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_BY_SIGNAL = 128
};

void child_prepare(Child *child) {
    *child = (Child){0};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &child->mask);
    child->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    /* While SIGCHLD is ignored there is no status to wait for. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child->on_child);
}

void child_restore_signals(const Child *child) {
    sigaction(SIGCHLD, &child->on_child, NULL);
    sigprocmask(SIG_SETMASK, &child->mask, NULL);
}

static volatile sig_atomic_t deferred_stop;

static void defer_stop(int signal) {
    deferred_stop = signal;
}

/* If the child stopped before its exec, the wrapper would be stuck in vfork and could not stop too.
 * So stop signals are caught, and sent again later. The exec resets the handlers. */
static void defer_stops(void) {
    static const int stops[] = {SIGTSTP, SIGTTIN, SIGTTOU};
    for (size_t i = 0; i < sizeof stops / sizeof *stops; i++)
        if (signal(stops[i], defer_stop) == SIG_IGN)
            (void)signal(stops[i], SIG_IGN);
}

static _Noreturn void run_child(const Child *child, pid_t wrapper, ChildBody body, void *context) {
    /* SIGKILL is the one signal that ends the wrapper before it can be passed on. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != wrapper)
        kill(getpid(), SIGKILL);
    defer_stops();
    child_restore_signals(child);
    body(context);
    _exit(EXIT_BY_SIGNAL);
}

/* vfork saves a tenth of what a short command costs under afid. The wrapper has one thread, so the
 * child may allocate. */
int child_start(Child *child, ChildBody body, void *context) {
    if (child->signals < 0)
        return EMFILE;
    pid_t wrapper = getpid();
    group_signals_start(&child->group_signals);
    sigpending(&child->early);
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t pid = vfork();
    if (pid == 0)
        run_child(child, wrapper, body, context);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    int error = pid < 0 ? errno : 0;
    child->pid = pid;
    if (error) {
        group_signals_stop(&child->group_signals);
        group_signals_reap(&child->group_signals);
    } else if (deferred_stop) {
        kill(pid, deferred_stop);
    }
    return error;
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

/* Whether the command has left the wrapper's process group for one of its own. Without afid, that
 * group would be the shell's job. */
static bool leads_the_job(const Child *child) {
    return getpgrp() == getpid() && getpgid(child->pid) == child->pid;
}

static void return_terminal(const Child *child) {
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (tcgetpgrp(terminal) == getpgrp())
        tcsetpgrp(terminal, child->pid);
    close(terminal);
}

static void pass_on(Child *child, const struct signalfd_siginfo *signal) {
    int number = (int)signal->ssi_signo;
    pid_t sender = (pid_t)signal->ssi_pid;
    bool was_for_group =
        group_signals_take(&child->group_signals, number) && !sigismember(&child->early, number);
    sigdelset(&child->early, number);
    if (sender == getpid() || (sender > 0 && sender == child->group_signals.pid))
        return;
    if (sender == child->pid) {
        if (!was_for_group)
            kill(getppid(), number); /* the command meant to signal its parent */
        return;
    }
    child->received |= LOG_SIGNAL_BIT(number);
    if (number == SIGCONT && child->had_terminal)
        return_terminal(child);
    if (was_for_group && leads_the_job(child))
        kill(-child->pid, number);
    else if (signal->ssi_code == SI_QUEUE)
        sigqueue(child->pid, number, (union sigval){.sival_ptr = (void *)signal->ssi_ptr});
    else if (!was_for_group)
        kill(child->pid, number);
}

ChildState child_poll(Child *child) {
    for (struct signalfd_siginfo signal; read(child->signals, &signal, sizeof signal) > 0;)
        if (signal.ssi_signo != SIGCHLD)
            pass_on(child, &signal);
    if (waitpid(child->pid, &child->status, WNOHANG | WUNTRACED) != child->pid)
        return CHILD_RUNS;
    if (WIFSTOPPED(child->status))
        return CHILD_STOPPED;
    /* Ctrl-C can end the command before its copy of the signal is read here. */
    for (struct signalfd_siginfo signal; read(child->signals, &signal, sizeof signal) > 0;)
        if (signal.ssi_signo != SIGCHLD && (pid_t)signal.ssi_pid != child->pid)
            child->received |= LOG_SIGNAL_BIT(signal.ssi_signo);
    group_signals_stop(&child->group_signals);
    return CHILD_ENDED;
}

void child_mirror_stop(Child *child) {
    ProcStat command = proc_stat(child->pid);
    if (command.state != 'T')
        return;
    child->had_terminal |= leads_the_job(child) && command.foreground == child->pid;
    /* Whoever continues the command alone does not know of the wrapper. */
    group_signals_follow_child(&child->group_signals, child->pid);
    take_default_action(WSTOPSIG(child->status));
    group_signals_follow_child(&child->group_signals, 0);
}

void child_mirror_exit(const Child *child) {
    group_signals_reap(&child->group_signals);
    if (WIFEXITED(child->status))
        _exit(WEXITSTATUS(child->status));
    /* The command's core is the one that is wanted. */
    prctl(PR_SET_DUMPABLE, 0);
    take_default_action(WTERMSIG(child->status));
    _exit(EXIT_BY_SIGNAL + WTERMSIG(child->status));
}
