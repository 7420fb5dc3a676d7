/* Handles the stopped calls on stdin, stdout and stderr.
 *
 * The bytes of a write are copied from the program's memory, and the write then goes on. A read of
 * a pipe or a terminal is made here in the program's place, on the same open file and with the same
 * size. It is made only once bytes are available, so nothing is consumed that the program would
 * have left. */
#include "monitor/supervisor/internal.h"

#include "base/buffers.h"
#include "base/proc.h"
#include "base/str.h"
#include "base/sys.h"
#include "monitor/calls/filter.h"
#include "monitor/observer/streams.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <termios.h>
#include <unistd.h>

#define UBSAN_MARK ": runtime error: "

enum {
    MAX_TRANSFER = 1 << 20,
    /* A listener is not told when a signal arrives for a stopped thread, so it polls at these
     * intervals. */
    LOOK_SOON_MS = 5,
    LOOK_LATER_MS = 50,
    MAX_BLOCK_US = 100000,
};

static char transfer[MAX_TRANSFER + 1];

/* UndefinedBehaviorSanitizer's findings count even if the program then exits 0. */
static void listen_for_report(Observer *observer, size_t count) {
    transfer[count] = '\0';
    const char *mark = strstr(transfer, UBSAN_MARK);
    if (mark && mark > transfer && mark[-1] >= '0' && mark[-1] <= '9')
        observer_note_report(observer, REPORT_SANITIZER, (const char *[]){transfer, NULL}, '\n');
}

static void note_write(const Tracee *tracee, const Request *request) {
    Observer *observer = tracee_observer(tracee);
    int fd = tracee_copy_fd(tracee, request_descriptor(request));
    Stream stream = streams_identify(observer, fd, request_descriptor(request));
    stream.by_fork = tracee->pid != observer->pid;
    size_t count = fd < 0 ? 0 : request_written(request, transfer, MAX_TRANSFER);
    if (count > 0)
        streams_note_write(observer, &stream, &(struct iovec){transfer, count}, count);
    if (stream.number == STDERR_FILENO && !stream.by_fork && observer->may_run_project_code)
        listen_for_report(observer, count);
    close(fd);
}

/* Notes that the tracee may now read stdin from a descriptor that the filter does not stop. */
static void note_untapped_stdin(Tracee *tracee) {
    Observer *observer = tracee_observer(tracee);
    if (observer->may_run_project_code && !S_ISREG(observer->input.mode))
        eventlog_flag(observer->log, LOG_INPUT_LOST);
}

/* Opens the tracee's stdin or terminal in this process. Returns the descriptor, or -1. */
static int open_same_stream(const Tracee *tracee, const Request *request, bool is_terminal,
                            int flags) {
    ProcPath input = proc_fd_path(request->thread, STDIN_FILENO);
    /* A program that has closed descriptor 0 expects the open to return that number. */
    if (!request_has_descriptor(request, STDIN_FILENO) ||
        (is_terminal && getsid(tracee->pid) != getsid(0)))
        return -1;
    int fd =
        sys_open(AT_FDCWD, is_terminal ? "/dev/tty" : input.text, (flags & O_ACCMODE) | O_NONBLOCK);
    sys_call(SYS_fcntl, fd, F_SETFL, flags);
    return fd < 0 ? -1 : fd;
}

bool stream_calls_reopen(Tracee *tracee, const Request *request, const char *path) {
    Observer *observer = tracee_observer(tracee);
    bool is_terminal = strcmp(path, "/dev/tty") == 0;
    int flags = request_flags(request);
    if (observer_in_tool(observer) || (flags & (O_PATH | O_DIRECTORY)) ||
        (!is_terminal &&
         (S_ISREG(observer->input.mode) ||
          !word_list_has("/dev/stdin /dev/fd/0 /proc/self/fd/0 ", path, strlen(path)))))
        return false;
    int fd = open_same_stream(tracee, request, is_terminal, flags);
    bool is_given = fd >= 0 && request_answer_with_spare(request, fd, FILTER_FIRST_SPARE, flags);
    if (!is_given && (fd >= 0 || !is_terminal))
        note_untapped_stdin(tracee);
    close(fd);
    return is_given;
}

void stream_calls_check_readers(Tracee *tracee) {
    Observer *observer = tracee_observer(tracee);
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++) {
        struct pollfd end = {.fd = tracee_copy_fd(tracee, number)};
        Stream stream = streams_identify(observer, end.fd, number);
        if (poll(&end, 1, 0) > 0 && (end.revents & POLLERR))
            streams_note_broken_pipe(observer, &stream);
        close(end.fd);
    }
}

static void on_alarm(int signal) {
    (void)signal;
}

/* Reads with a time limit. Another reader may have taken the bytes first, and the wrapper must not
 * block. */
static ssize_t read_briefly(int fd, size_t size) {
    static timer_t timer;
    static bool has_timer;
    int number = SIGRTMAX;
    if (!has_timer) {
        sigaction(number, &(struct sigaction){.sa_handler = on_alarm}, NULL);
        has_timer =
            timer_create(CLOCK_MONOTONIC,
                         &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number},
                         &timer) == 0;
    }
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, number);
    struct timespec period = {.tv_nsec = MAX_BLOCK_US * 1000L};
    sigprocmask(SIG_UNBLOCK, &alarm, NULL);
    timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    long count = sys_call(SYS_read, fd, transfer, size);
    timer_settime(timer, 0, &(struct itimerspec){0}, NULL);
    sigprocmask(SIG_BLOCK, &alarm, NULL);
    return count;
}

/* Makes the read and answers the call. Returns false if it has to keep waiting. */
static bool read_for_tracee(const PendingRead *pending) {
    const Request *request = &pending->request;
    struct iovec buffers[REQUEST_MAX_BUFFERS];
    size_t number = request_buffers(request, buffers);
    size_t size = buffers_size(buffers, number);
    ssize_t count = read_briefly(pending->fd, size < MAX_TRANSFER ? size : MAX_TRANSFER);
    if (count == -EINTR)
        return false;
    if (count < 0) {
        /* A terminal gives the wrapper EIO while the program is in a foreground group of its
         * own. */
        if (count == -EIO)
            eventlog_flag(pending->tracee->image->observer.log, LOG_INPUT_LOST);
        request_continue(request);
        return true;
    }
    struct iovec bytes = {transfer, (size_t)count};
    Observer *observer = tracee_observer(pending->tracee);
    Stream stream = streams_identify(observer, pending->fd, request_descriptor(request));
    streams_note_read(observer, &stream, &bytes, bytes.iov_len);
    if (count > 0 && process_vm_writev(request->thread, &bytes, 1, buffers, number, 0) != count)
        count = -EFAULT;
    request_answer(request, count);
    return true;
}

/* A read from the background is left to the kernel, which stops the reader and repeats the call
 * after `fg`. */
static bool is_in_background(const PendingRead *pending, const ProcStat *thread) {
    return thread->foreground > 0 && thread->foreground != thread->group &&
           tcgetpgrp(pending->fd) == thread->foreground;
}

/* Returns whether the call has been answered. A stopped thread is in state S until a signal
 * arrives, and in state D from then on. In that case the kernel is left to make the read, so that
 * the signal interrupts it as it would without afid. */
static bool try_to_answer(const PendingRead *pending, int64_t now) {
    const Request *request = &pending->request;
    struct pollfd input = {pending->fd, POLLIN, 0};
    bool is_ready = poll(&input, 1, 0) > 0;
    ProcStat thread = is_ready && !isatty(pending->fd) ? (ProcStat){0} : proc_stat(request->thread);
    if (!request_is_waiting(request))
        return true;
    if (is_in_background(pending, &thread) || (!is_ready && thread.state == 'D')) {
        request_continue(request);
        return true;
    }
    if (is_ready)
        return read_for_tracee(pending);
    if (pending->deadline == 0 || now < pending->deadline)
        return false;
    request_answer(request, fcntl(pending->fd, F_GETFL) & O_NONBLOCK ? -EAGAIN : 0);
    return true;
}

static int64_t deadline_of(int fd, int64_t now) {
    struct termios mode;
    if (fcntl(fd, F_GETFL) & O_NONBLOCK)
        return now;
    if (tcgetattr(fd, &mode) < 0 || (mode.c_lflag & ICANON) || mode.c_cc[VMIN] > 0)
        return 0;
    return now + mode.c_cc[VTIME] * (100 * NS_PER_MS);
}

/* Queues the read as a PendingRead. Returns false if it is to be left to the kernel. */
static bool begin_read(Supervisor *supervisor, const Filter *filter, Tracee *tracee,
                       const Request *request) {
    Observer *observer = tracee_observer(tracee);
    int fd = tracee_copy_fd(tracee, request_descriptor(request));
    Stream stream = streams_identify(observer, fd, request_descriptor(request));
    bool is_wanted = streams_wants_bytes(observer, &stream) && request_argument(request, 2) > 0 &&
                     request_read(request, request_argument(request, 1), transfer, 1) == 1 &&
                     (fcntl(fd, F_GETFL) & O_ACCMODE) != O_WRONLY;
    PendingRead *pending = is_wanted && filter->holds_calls ? malloc(sizeof *pending) : NULL;
    if (!pending) {
        if (is_wanted || fd == -EPERM || fd == -EACCES)
            eventlog_flag(supervisor->log, LOG_INPUT_LOST);
        else if (S_ISREG(stream.stamp.mode))
            streams_note_read(observer, &stream, NULL, 0);
        close(fd);
        return false;
    }
    int64_t now = clock_now(CLOCK_MONOTONIC);
    *pending = (PendingRead){NULL, *request, tracee, fd, now, deadline_of(fd, now)};
    PendingRead **last = &supervisor->pending_reads;
    while (*last)
        last = &(*last)->next;
    *last = pending;
    return true;
}

void stream_calls_handle(Supervisor *supervisor, const Filter *filter, Tracee *tracee,
                         const Request *request) {
    SyscallKind kind = request->call->kind;
    if (observer_in_tool(tracee_observer(tracee))) {
        request_continue(request);
        return;
    }
    if (kind == SYSCALL_DUPLICATE)
        note_untapped_stdin(tracee);
    else if (kind == SYSCALL_WRITE || kind == SYSCALL_WRITE_VECTOR)
        note_write(tracee, request);
    else if (begin_read(supervisor, filter, tracee, request))
        return;
    request_continue(request);
}

static void end_read(PendingRead **link) {
    PendingRead *pending = *link;
    *link = pending->next;
    close(pending->fd);
    free(pending);
}

int64_t stream_calls_poll(Supervisor *supervisor) {
    int64_t next = INT64_MAX;
    for (PendingRead **link = &supervisor->pending_reads; *link;) {
        const PendingRead *pending = *link;
        int64_t now = clock_now(CLOCK_MONOTONIC);
        if (try_to_answer(pending, now)) {
            end_read(link);
            continue;
        }
        int64_t due =
            now + (now - pending->began < NS_PER_S ? LOOK_SOON_MS : LOOK_LATER_MS) * NS_PER_MS;
        due = pending->deadline && pending->deadline < due ? pending->deadline : due;
        next = due < next ? due : next;
        link = &(*link)->next;
    }
    return next;
}

void stream_calls_release(Supervisor *supervisor, const Tracee *tracee) {
    for (PendingRead **link = &supervisor->pending_reads; *link;) {
        if (tracee && (*link)->tracee != tracee) {
            link = &(*link)->next;
            continue;
        }
        request_continue(&(*link)->request);
        end_read(link);
    }
}
