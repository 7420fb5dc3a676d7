/* `afid-init`: the first process of a replay's sandbox. It starts the command, enforces its limits,
 * and takes its stack if a signal kills it. It then kills what is left, and writes a report. */
#include "init.h"

#include "base/priority.h"
#include "base/proc.h"
#include "monitor/calls/filter.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum {
    POLL_MS = 50,
    MAX_TICK_MS = 10,
    BUSY_SHARE = 20,         /* busy is 1/20 of the time: a loop of filtered calls mostly waits */
    MAX_STRETCH = 10,        /* waiting for a processor extends the time limit at most this much */
    STACK_REACH = 256 << 10, /* a fault this near the stack pointer is a stack overflow */
};

static bool is_fatal(int signal) {
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
           signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

static bool has_overflowed(pid_t thread) {
    siginfo_t signal = {0};
    ptrace(PTRACE_GETSIGINFO, thread, NULL, &signal);
    uintptr_t top = registers_stack_pointer(thread);
    return signal.si_signo == SIGSEGV && signal.si_code > 0 &&
           (uintptr_t)signal.si_addr - top + STACK_REACH < (uintptr_t)2 * STACK_REACH;
}

static bool has_own_filter(const SandboxJob *job, pid_t thread) {
    return proc_status_field(thread, "Seccomp_filters", 10) >
           proc_status_field(getpid(), "Seccomp_filters", 10) +
               filter_count(job->root ? FILTER_CONFINE : 0);
}

static bool watches_throws(const SandboxJob *job) {
    return job->results_file || job->command->failure->wraps_cause;
}

static void resume(const SandboxJob *job, pid_t thread, int status, SandboxReport *report) {
    int signal = WSTOPSIG(status);
    bool is_event = status >> 16 != 0;
    report->saw_thread |= status >> 16 == PTRACE_EVENT_CLONE;
    if (status >> 16 == PTRACE_EVENT_EXIT)
        stack_take_at_exit(thread, report);
    if (!is_event && watches_throws(job) &&
        (job->results_file ? caught_note_throw : caught_note_cause)(thread, report)) {
        signal = 0;
    } else if (!is_event && is_fatal(signal)) {
        if (proc_status_field(thread, "SigCgt", 16) >> (signal - 1) & 1) {
            report->caught_signal = signal;
            if (job->results_file)
                caught_note_signal(thread, signal, has_overflowed(thread), report);
        } else {
            report->overflow = has_overflowed(thread);
            stack_take(thread, report);
        }
    }
    if (!is_event)
        registers_restart_filtered_call(thread);
    /* Under ptrace, even a signal that is ignored interrupts a sleep. */
    if (!is_event && has_own_filter(job, thread))
        registers_repeat_sleep(thread);
    bool is_stopped = status >> 16 == PTRACE_EVENT_STOP && signal != SIGTRAP;
    ptrace(is_stopped ? PTRACE_LISTEN : PTRACE_CONT, thread, NULL, (long)(is_event ? 0 : signal));
}

/* Whether the processes have used a processor for a fair part of the last full second. */
static bool is_busy(const Usage *usage, int64_t elapsed) {
    static int64_t mark;
    static int64_t spent;
    static bool was_busy;
    if (elapsed - mark >= NS_PER_S) {
        /* The sum drops when a thread ends. */
        was_busy = llabs(usage->spent - spent) * BUSY_SHARE >= elapsed - mark;
        mark = elapsed;
        spent = usage->spent;
    }
    return was_busy;
}

/* Returns the total time for which a thread was ready to run but got no processor. */
static int64_t time_starved(const Usage *usage, int64_t elapsed) {
    static int64_t mark;
    static int64_t ran;
    static int64_t starved;
    /* Processor time is counted in ticks, so one round may have more than its share. */
    if (usage->is_ready && usage->ran >= ran)
        starved =
            MAX(0, starved + MAX(elapsed - mark - (usage->ran - ran), -MAX_TICK_MS * NS_PER_MS));
    mark = elapsed;
    ran = usage->ran;
    return starved;
}

static bool meets_bound(const SandboxJob *job, int64_t elapsed, SandboxReport *report) {
    Usage usage = usage_measure();
    report->starved = time_starved(&usage, elapsed);
    report->saw_thread |= usage.has_threads;
    bool was_busy = is_busy(&usage, elapsed);
    bool may_hang = job->command->failure->kind == KIND_HANG;
    g_autofree char *memory = text_size(job->max_memory);
    report->ending = ENDING_BOUND;
    if (usage.memory > job->max_memory) {
        report->hangs = may_hang;
        report->detail = g_strdup_printf("it used more than replay.max-memory = %s", memory);
    } else if (usage.deleted_bytes > job->max_disk) {
        g_autofree char *disk = text_size(job->max_disk);
        report->detail = g_strdup_printf("it wrote more than replay.max-disk = %s", disk);
    } else if (usage.processes > job->max_processes) {
        report->detail =
            g_strdup_printf("it had more than replay.max-processes = %d", (int)job->max_processes);
    } else if (elapsed - report->starved > job->time_bound ||
               elapsed / MAX_STRETCH > job->time_bound) {
        report->ending = ENDING_TIME;
        report->hangs = may_hang && was_busy;
        report->detail =
            g_strdup_printf("it ran for more than %d s", (int)(job->time_bound / NS_PER_S));
    }
    return report->detail != NULL;
}

/* Waits briefly for a child or for a request from the daemon. Returns false if the daemon has hung
 * up. */
static bool wait_for_event(int children) {
    struct pollfd sources[] = {{children, POLLIN, 0}, {SANDBOX_SOCKET_FD, POLLIN, 0}};
    struct signalfd_siginfo signal;
    poll(sources, G_N_ELEMENTS(sources), POLL_MS);
    while (read(children, &signal, sizeof signal) > 0) {
    }
    return !sources[1].revents || rewrite_begin();
}

static void follow(const SandboxJob *job, pid_t command, int children, SandboxReport *report) {
    int64_t started = clock_now(CLOCK_MONOTONIC); /* stands still while the machine is suspended */
    for (int64_t measured = started; !report->detail;) {
        int status = 0;
        pid_t pid = waitpid(-1, &status, WNOHANG | __WALL);
        if (pid > 0 && watches_throws(job))
            breakpoint_note_event(pid, status);
        if (pid > 0 &&
            rewrite_handle_status(pid, status, pid == command && job->takes_stack, report))
            continue;
        if (pid > 0 && WIFSTOPPED(status)) {
            resume(job, pid, status, report);
        } else if (pid == command) {
            report->ending = ENDING_EXITED;
            report->status = status;
            report->duration = clock_now(CLOCK_MONOTONIC) - started;
            return;
        } else if (pid <= 0 && !wait_for_event(children)) {
            return;
        }
        int64_t now = clock_now(CLOCK_MONOTONIC);
        if (now - measured < POLL_MS * NS_PER_MS)
            continue;
        measured = now;
        if (meets_bound(job, now - started, report))
            return;
    }
}

/* Kills the whole group if it can, because that also reaches a child that is just being forked. */
static void kill_process(int pid, void *unused) {
    (void)unused;
    int group = proc_stat(pid).group;
    kill(group > 1 && group != getpgrp() ? -group : pid, SIGKILL);
}

/* Kills all processes in the sandbox. Hanging up makes the daemon close the listener, so that no
 * new group can be made. Orphans are reparented to this process, so the sandbox is empty when it
 * has no children. */
static void end_all(void) {
    shutdown(SANDBOX_SOCKET_FD, SHUT_RDWR);
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | __WALL)) >= 0;)
        if (pid == 0) {
            proc_each_descendant(getpid(), kill_process, NULL);
            poll(NULL, 0, 1);
        } else if (status >> 16 == PTRACE_EVENT_EXIT) { /* even a killed thread stops there */
            ptrace(PTRACE_CONT, pid, NULL, NULL);
        }
}

static void run(const SandboxJob *job, SandboxReport *report) {
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
    if (job->results_file)
        caught_prepare(job);
    int go[2];
    int error_pipe[2];
    pid_t command =
        pipe2(go, O_CLOEXEC) < 0 || pipe2(error_pipe, O_CLOEXEC | O_NONBLOCK) < 0 ? -1 : fork();
    if (command < 0)
        return;
    char text[PATH_MAX];
    if (command == 0) {
        close(go[1]);
        priority_yield_to_others();
        caught_redirect_output(job);
        if (read(go[0], text, 1) == 0)
            launch_command(job, error_pipe[1]);
        _exit(1);
    }
    if (job->takes_stack)
        ptrace(PTRACE_SEIZE, command, NULL,
               (long)(PTRACE_O_TRACECLONE | PTRACE_O_TRACESYSGOOD |
                      (watches_throws(job) ? PTRACE_O_TRACEEXEC : 0) |
                      (job->takes_exit_stack ? PTRACE_O_TRACEEXIT : 0)));
    close(go[1]);
    follow(job, command, signalfd(-1, &children, SFD_CLOEXEC | SFD_NONBLOCK), report);
    if (report->hangs)
        hang_locate(job, command, report);
    end_all();
    ssize_t length = read(error_pipe[0], text, sizeof text);
    if (length > 0) {
        report->ending = ENDING_NO_START;
        string_replace(&report->detail, g_strndup(text, (gsize)length));
    }
}

/* The try_ functions return the name of the feature that a container's profile or an old kernel
 * denies, or NULL. */
static const char *try_filter(void) {
    bool holds_calls = false;
    int listener = filter_install(0, &holds_calls);
    errno = -listener;
    return listener < 0 ? "seccomp" : NULL;
}

static const char *try_confinement(void) {
    pid_t child = fork();
    if (child == 0)
        _exit(pause());
    char byte = 0;
    bool can_trace =
        child > 0 && ptrace(PTRACE_SEIZE, child, NULL, NULL) == 0 &&
        process_vm_readv(child, &(struct iovec){&byte, 1}, 1, &(struct iovec){&byte, 1}, 1, 0) == 1;
    int cause = errno;
    if (child > 0 && kill(child, SIGKILL) == 0)
        waitpid(child, NULL, __WALL);
    errno = cause;
    if (!can_trace)
        return "ptrace";
    if (access("/proc/thread-self/children", R_OK) < 0)
        return "/proc/thread-self/children";
    return landlock_enter(NULL) ? try_filter() : "Landlock";
}

int main(int count, char **arguments) {
    bool tries_confinement = count > 1 && strcmp(arguments[1], SANDBOX_TRY_CONFINEMENT) == 0;
    if (tries_confinement || (count > 1 && strcmp(arguments[1], SANDBOX_TRY_START) == 0)) {
        const char *denied = tries_confinement ? try_confinement() : try_filter();
        if (denied)
            dprintf(STDERR_FILENO, "%s: %s\n", denied, strerror(errno));
        _exit(denied != NULL);
    }
    g_autoptr(GBytes) bytes = file_map(SANDBOX_JOB_FD);
    SandboxJob *job =
        bytes && g_bytes_get_size(bytes)
            ? record_from_text(&sandbox_job_schema, g_bytes_get_data(bytes, NULL), NULL)
            : NULL;
    if (!job || !job->command) {
        text_complain("afid-init is a helper of afid, and not meant to be run by hand");
        return 2;
    }
    for (int fd = SANDBOX_JOB_FD; fd < SANDBOX_FDS; fd++)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    ioctl(SANDBOX_TERMINAL_FD, TIOCSCTTY, 0);
    SandboxReport *report = sandbox_report_new();
    run(job, report);
    char *text = record_to_text(&sandbox_report_schema, report);
    _exit(file_write_all(SANDBOX_REPORT_FD, text, strlen(text) + 1) ? 0 : 1);
}
