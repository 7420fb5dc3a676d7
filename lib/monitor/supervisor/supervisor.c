#include "monitor/supervisor/internal.h"

#include "base/proc.h"
#include "base/str.h"
#include "base/sys.h"
#include "monitor/calls/handover.h"
#include "monitor/observer/sockets.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    QUIET_MS = 20,
    MAX_SETTLE_MS = 200,
};

struct sockaddr_un supervisor_address(const LogAddress *log) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    StrBuffer name = str_buffer(address.sun_path + 1, sizeof address.sun_path - 1);
    str_add(&name, "afid-");
    str_add_number(&name, log->nonce, 16);
    str_add(&name, "-");
    str_add_number(&name, (uint64_t)log->holder, 10);
    return address;
}

Supervisor *supervisor_new(EventLog *log) {
    struct sockaddr_un address = supervisor_address(&log->address);
    int server_socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    Supervisor *supervisor =
        server_socket >= 0 &&
                bind(server_socket, (struct sockaddr *)&address, sizeof address) == 0 &&
                listen(server_socket, SOMAXCONN) == 0
            ? calloc(1, sizeof *supervisor)
            : NULL;
    if (!supervisor) {
        close(server_socket);
        return NULL;
    }
    supervisor->log = log;
    supervisor->server_socket = server_socket;
    supervisor->keeper_socket = supervisor->wrapper_alive = -1;
    return supervisor;
}

/* Anybody can connect, but only a process whose memory the supervisor may read gets a filter. */
static bool can_watch_peer(int connection) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 || peer.uid != geteuid())
        return false;
    /* Reading address 0 fails with EFAULT if the right is there, and with EPERM if it is not. */
    char byte;
    long result = sys_call(SYS_process_vm_readv, peer.pid, (&(struct iovec){&byte, 1}), 1,
                           (&(struct iovec){NULL, 1}), 1, 0);
    return result == -EFAULT && sys_call(SYS_pidfd_open, 0, 0) == -EINVAL;
}

static void accept_trampoline(Supervisor *supervisor) {
    int connection = accept4(supervisor->server_socket, NULL, NULL, SOCK_CLOEXEC);
    Filter *filter = connection >= 0 && can_watch_peer(connection) &&
                             (supervisor->keeper || keeper_start(supervisor))
                         ? malloc(sizeof *filter)
                         : NULL;
    if (!filter) {
        close(connection);
        return;
    }
    handover_send(connection, supervisor->keeper_socket, "", 1);
    *filter = (Filter){.next = supervisor->filters, .connection = connection, .listener = -1};
    supervisor->filters = filter;
}

static void remove_filter(Supervisor *supervisor, Filter *filter) {
    Filter **link = &supervisor->filters;
    while (*link != filter)
        link = &(*link)->next;
    *link = filter->next;
    close(filter->connection);
    close(filter->listener);
    image_assign(&filter->newest, NULL);
    free(filter);
}

static void take_listener(Supervisor *supervisor, Filter *filter) {
    FilterInfo info = {0};
    filter->listener = handover_receive(filter->connection, &info, sizeof info);
    close(filter->connection);
    filter->connection = -1;
    filter->holds_calls = info.holds_calls;
    image_assign(&filter->newest, image_new(supervisor, info.process, info.tool));
    if (filter->listener < 0 || !filter->newest) {
        remove_filter(supervisor, filter);
        return;
    }
    request_prepare_listener(filter->listener);
    eventlog_flag(supervisor->log, LOG_OUTPUT_UNSURE);
}

static bool is_probe_for_us(const Request *request) {
    char path[sizeof PROC_SUPERVISOR_PROBE];
    return request->call->kind == SYSCALL_PROBE && strstr(request->call->name, "access") &&
           request_string(request, request_argument(request, request->call->path), path,
                          sizeof path) &&
           strcmp(path, PROC_SUPERVISOR_PROBE) == 0;
}

/* A connection to nscd is ignored: libc tries that by itself, and works without it. */
static void note_socket_call(Tracee *tracee, const Request *request) {
    Observer *observer = tracee_observer(tracee);
    struct sockaddr_un address = {0};
    if (request->call->action == ACTION_CONNECT)
        request_read(request, request_argument(request, 1), &address, sizeof address - 1);
    if (!observer_in_tool(observer) &&
        !(address.sun_family == AF_UNIX && strstr(address.sun_path, "/nscd/")))
        sockets_note_unseen(observer);
}

static void dispatch(Supervisor *supervisor, Filter *filter, const Request *request) {
    Tracee *tracee = tracee_of(supervisor, filter, request->thread);
    SyscallKind kind = request->call->kind;
    if (!tracee) {
        request_continue(request);
        return;
    }
    file_calls_finish_pending(supervisor, tracee, request->thread);
    if (is_probe_for_us(request)) {
        request_answer(request, 0);
    } else if (kind == SYSCALL_EXIT) {
        int code = (int)(request_argument(request, 0) & 0xff);
        if (code != 0)
            stream_calls_check_readers(tracee);
        tracee_note_exit(supervisor, tracee, W_EXITCODE(code, 0));
        request_continue(request);
    } else if (kind == SYSCALL_STRICT_MODE) {
        strict_mode_enter(tracee, request);
    } else if (kind == SYSCALL_EXECUTE) {
        exec_calls_note(supervisor, filter, tracee, request);
        request_continue(request);
    } else if (system_call_is_for_network(request->call)) {
        note_socket_call(tracee, request);
        request_continue(request);
    } else if (kind >= SYSCALL_DUPLICATE) {
        if (!random_calls_handle(tracee, request))
            stream_calls_handle(supervisor, filter, tracee, request);
    } else {
        file_calls_handle(supervisor, tracee, request);
    }
}

static void serve_filter(Supervisor *supervisor, Filter *filter, short events) {
    Request request;
    supervisor->last_call = clock_now(CLOCK_MONOTONIC);
    if (filter->connection >= 0)
        take_listener(supervisor, filter);
    else if (events & POLLHUP)
        remove_filter(supervisor, filter);
    else if ((events & POLLIN) && request_receive(filter->listener, &request))
        dispatch(supervisor, filter, &request);
}

static void end_tracee(Supervisor *supervisor, Tracee *tracee) {
    file_calls_finish_pending(supervisor, tracee, 0);
    stream_calls_release(supervisor, tracee);
    tracee_remove(supervisor, tracee);
}

static void add_polled(Supervisor *supervisor, size_t *count, int fd) {
    if (*count == supervisor->polled_capacity) {
        supervisor->polled_capacity = 2 * *count + 8;
        supervisor->polled = reallocarray(supervisor->polled, supervisor->polled_capacity,
                                          sizeof *supervisor->polled);
        if (!supervisor->polled)
            abort();
    }
    supervisor->polled[(*count)++] = (struct pollfd){fd, POLLIN, 0};
}

static int poll_until(struct pollfd *fds, size_t count, int64_t deadline) {
    int64_t left = deadline - clock_now(CLOCK_MONOTONIC);
    struct timespec timeout = timespec_from_ns(left > 0 ? left : 0);
    return ppoll(fds, count, &timeout, NULL);
}

/* Polls once and handles what is ready. Returns whether `fd` is readable. Ended processes come
 * first, so that an exit is noted before the parent's next call. */
static bool serve_once(Supervisor *supervisor, int fd, int64_t deadline) {
    int64_t due = stream_calls_poll(supervisor);
    size_t count = 0;
    add_polled(supervisor, &count, fd);
    add_polled(supervisor, &count, supervisor->server_socket);
    for (const Tracee *tracee = supervisor->tracees; tracee; tracee = tracee->next)
        add_polled(supervisor, &count, tracee->pidfd);
    for (const Filter *filter = supervisor->filters; filter; filter = filter->next)
        add_polled(supervisor, &count,
                   filter->connection >= 0 ? filter->connection : filter->listener);
    for (const PendingRead *pending = supervisor->pending_reads; pending; pending = pending->next)
        add_polled(supervisor, &count, pending->fd);
    if (poll_until(supervisor->polled, count, due < deadline ? due : deadline) <= 0)
        return false;

    const struct pollfd *polled = supervisor->polled + 2;
    for (Tracee *tracee = supervisor->tracees, *next; tracee; tracee = next, polled++) {
        next = tracee->next;
        if (polled->revents)
            end_tracee(supervisor, tracee);
    }
    for (Filter *filter = supervisor->filters, *next; filter; filter = next, polled++) {
        next = filter->next;
        if (polled->revents)
            serve_filter(supervisor, filter, polled->revents);
    }
    if (supervisor->polled[1].revents)
        accept_trampoline(supervisor);
    return supervisor->polled[0].revents != 0;
}

void supervisor_serve(Supervisor *supervisor, int fd, int64_t deadline) {
    if (!supervisor) {
        poll_until(&(struct pollfd){fd, POLLIN, 0}, 1, deadline);
        return;
    }
    LogAddress own = supervisor->log->address;
    while (!serve_once(supervisor, fd, deadline) && clock_now(CLOCK_MONOTONIC) < deadline) {
    }
    supervisor->log->address = own;
}

void supervisor_settle(Supervisor *supervisor) {
    int64_t began = clock_now(CLOCK_MONOTONIC);
    for (int64_t now = began;
         supervisor && supervisor->tracees && now - began < MAX_SETTLE_MS * NS_PER_MS;
         now = clock_now(CLOCK_MONOTONIC)) {
        supervisor_serve(supervisor, -1, now + QUIET_MS * NS_PER_MS);
        if (supervisor->last_call < now)
            return;
    }
}

void supervisor_free(Supervisor *supervisor) {
    if (!supervisor)
        return;
    close(supervisor->server_socket);
    supervisor->server_socket = -1;
    supervisor_serve(supervisor, -1, 0);
    LogAddress own = supervisor->log->address;
    bool is_needed = supervisor->filters != NULL;
    while (supervisor->tracees)
        end_tracee(supervisor, supervisor->tracees);
    while (supervisor->filters)
        remove_filter(supervisor, supervisor->filters);
    supervisor->log->address = own;
    close(supervisor->keeper_socket);
    close(supervisor->wrapper_alive);
    if (supervisor->keeper && !is_needed)
        waitpid(supervisor->keeper, NULL, 0);
    free(supervisor->polled);
    free(supervisor);
}
