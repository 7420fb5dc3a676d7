/* `afid-init`: process 1 of a replay's sandbox. It starts the command, keeps it within its bounds,
 * takes its stack if a signal kills it, and reports. When it ends, the kernel ends all the rest. */
#include "init.h"

#include "files.h"
#include "proc.h"
#include "text.h"

#include <elf.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MS = 50,
    BUSY_SHARE = 20,         /* a loop of calls that the filter stops mostly waits */
    MAX_STRETCH = 10,        /* of the time bound, by waiting for a CPU */
    STACK_REACH = 256 << 10, /* a fault this near the stack pointer is the stack's end */
    IDLE_IO_PRIORITY = 3 << 13,
};

static bool is_fatal(int signal) {
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
           signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

/* A 32-bit program has a shorter set of registers. */
static uintptr_t stack_pointer(pid_t thread) {
    union {
        struct user_regs_struct wide;
        uint32_t narrow[sizeof(struct user_regs_struct) / sizeof(uint32_t)];
    } registers = {0};
    struct iovec filled = {&registers, sizeof registers};
    ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &filled);
    bool is_narrow = filled.iov_len < sizeof registers;
#if defined(__x86_64__)
    return is_narrow ? registers.narrow[15] : registers.wide.rsp;
#else
    return is_narrow ? registers.narrow[13] : registers.wide.sp;
#endif
}

static bool has_overflowed(pid_t thread) {
    siginfo_t signal = {0};
    ptrace(PTRACE_GETSIGINFO, thread, NULL, &signal);
    uintptr_t top = stack_pointer(thread);
    return signal.si_signo == SIGSEGV && signal.si_code > 0 &&
           (uintptr_t)signal.si_addr - top + STACK_REACH < (uintptr_t)2 * STACK_REACH;
}

static void resume(pid_t thread, int status, SandboxReport *report) {
    int signal = WSTOPSIG(status);
    bool is_event = status >> 16 != 0;
    if (!is_event && is_fatal(signal)) {
        if (proc_status_field(thread, "SigCgt", 16) >> (signal - 1) & 1) {
            report->caught_signal = signal;
        } else {
            report->overflow = has_overflowed(thread);
            stack_take(thread, report);
        }
    }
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

static bool meets_bound(const SandboxJob *job, int64_t elapsed, SandboxReport *report) {
    static int64_t starved;
    Usage usage = usage_measure();
    starved = MAX(starved, usage.starved);
    report->was_busy = is_busy(&usage, elapsed);
    g_autofree char *memory = text_size(job->max_memory);
    report->ending = ENDING_BOUND;
    if (usage.memory > job->max_memory) {
        report->detail = g_strdup_printf("it used more than replay.max-memory = %s", memory);
    } else if (usage.processes > job->max_processes) {
        report->detail =
            g_strdup_printf("it had more than replay.max-processes = %d", (int)job->max_processes);
    } else if (elapsed - starved > job->time_bound || elapsed / MAX_STRETCH > job->time_bound) {
        report->ending = ENDING_TIME;
        report->detail =
            g_strdup_printf("it ran for more than %d s", (int)(job->time_bound / NS_PER_S));
    }
    return report->detail != NULL;
}

static void follow(const SandboxJob *job, pid_t command, const sigset_t *children,
                   SandboxReport *report) {
    int64_t started = clock_now(CLOCK_MONOTONIC); /* stands still while the machine is suspended */
    for (int64_t measured = started;;) {
        int status = 0;
        pid_t pid = waitpid(-1, &status, WNOHANG | __WALL);
        if (pid > 0 && WIFSTOPPED(status)) {
            resume(pid, status, report);
        } else if (pid == command) {
            report->ending = ENDING_EXITED;
            report->status = status;
            report->duration = clock_now(CLOCK_MONOTONIC) - started;
            return;
        } else if (pid <= 0) {
            sigtimedwait(children, NULL, &(struct timespec){.tv_nsec = POLL_MS * NS_PER_MS});
        }
        int64_t now = clock_now(CLOCK_MONOTONIC);
        if (now - measured < POLL_MS * NS_PER_MS)
            continue;
        measured = now;
        if (meets_bound(job, now - started, report))
            return;
    }
}

/* A new session has its own scheduling group, which would compete with the developer's as an equal.
 */
static void yield_to_others(void) {
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
    syscall(SYS_ioprio_set, 1, 0, IDLE_IO_PRIORITY);
    g_auto(Fd) group = open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC);
    file_write_all(group, "19", 2);
}

static void run(const SandboxJob *job, SandboxReport *report) {
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
    int go[2];
    int complaint[2];
    pid_t command =
        pipe2(go, O_CLOEXEC) < 0 || pipe2(complaint, O_CLOEXEC | O_NONBLOCK) < 0 ? -1 : fork();
    if (command < 0)
        return;
    char text[PATH_MAX];
    if (command == 0) {
        close(go[1]);
        yield_to_others();
        if (read(go[0], text, 1) == 0)
            launch_command(job, complaint[1]);
        _exit(1);
    }
    if (job->takes_stack)
        ptrace(PTRACE_SEIZE, command, NULL, (long)PTRACE_O_TRACECLONE);
    close(go[1]);
    follow(job, command, &children, report);
    if (report->ending == ENDING_TIME && job->command->failure->kind == KIND_HANG)
        hang_locate(command, report);
    ssize_t length = read(complaint[0], text, sizeof text);
    if (length > 0) {
        report->ending = ENDING_NO_START;
        string_replace(&report->detail, g_strndup(text, (gsize)length));
    }
}

int main(void) {
    g_autoptr(GBytes) bytes = getpid() == 1 ? file_map(SANDBOX_JOB_FD) : NULL;
    SandboxJob *job =
        bytes ? record_from_text(&sandbox_job_schema, g_bytes_get_data(bytes, NULL), NULL) : NULL;
    if (!job || !job->command) {
        text_complain("afid-init is a helper of afid, and not meant to be run by hand");
        return 2;
    }
    for (int fd = SANDBOX_JOB_FD; fd < SANDBOX_FDS; fd++)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    ioctl(SANDBOX_TERMINAL_FD, TIOCSCTTY, 0);
    SandboxReport *report = sandbox_report_new();
    run(job, report);
    char *text = record_to_text(&sandbox_report_schema, report);
    _exit(file_write_all(SANDBOX_REPORT_FD, text, strlen(text) + 1) ? 0 : 1);
}
