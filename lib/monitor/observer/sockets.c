#include "monitor/observer/sockets.h"

#include "base/buffers.h"
#include "base/sys.h"
#include "monitor/observer/descriptors.h"

#include <errno.h>
#include <string.h>

enum {
    SPARE_BYTES = 1024, /* reserved after a small read, so that later reads can join its event */
    MAX_CHUNK = 1 << 20,
};

/* Returns the option's value, or a negative errno. */
static int get_option(int fd, int name) {
    int value = 0;
    socklen_t size = sizeof value;
    long result = sys_call(SYS_getsockopt, fd, SOL_SOCKET, name, &value, &size);
    return result < 0 ? (int)result : value;
}

static bool is_stream(int fd, int type) {
    int family = type == SOCK_STREAM ? get_option(fd, SO_DOMAIN) : AF_UNSPEC;
    return family == AF_INET || family == AF_INET6 || family == AF_UNIX;
}

static void ask_address(long call, int fd, LogSocketAddress *address) {
    address->size = sizeof address->raw;
    if (sys_call(call, fd, &address->raw, &address->size) < 0)
        address->size = 0;
}

static void copy_address(LogSocketAddress *address, const void *given, size_t size) {
    address->size = (uint32_t)(size < sizeof address->raw ? size : sizeof address->raw);
    memcpy(&address->raw, given, address->size);
}

static LogSocket *facts_of(LogEvent *event) {
    return (LogSocket *)event->data;
}

/* Reserves and fills in the event of a socket. The caller publishes it. */
static LogEvent *add_socket(Observer *observer, int fd, SocketRole role, EventId *id) {
    EventLog *log = observer->log;
    int type = get_option(fd, SO_TYPE);
    if (type == SYS_WITHHELD)
        sockets_note_unseen(observer);
    if (!is_stream(fd, type))
        return NULL;
    if (log->header->sockets >= LOG_MAX_SOCKETS) {
        eventlog_flag(log, LOG_SOCKETS_LOST);
        return NULL;
    }
    log->header->sockets++;
    LogEvent *event = eventlog_reserve(log, sizeof(LogSocket), id);
    if (!event)
        return NULL;
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    sys_call(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    event->value = (int32_t)role;
    event->stamp = stamp_of_fd(fd);
    event->stamp.mtime = clock_now(CLOCK_MONOTONIC);
    event->used = ++log->header->uses;
    facts_of(event)->pid = (int32_t)sys_call(SYS_getpid);
    facts_of(event)->peer_pid = peer.pid;
    ask_address(SYS_getsockname, fd, &facts_of(event)->local);
    return event;
}

static void open_connection(Observer *observer, int fd, LogEvent *event, EventId id) {
    LogFileSlot *slot = eventlog_file(observer->log, &event->stamp, true);
    eventlog_publish(event, EVENT_SOCKET);
    descriptor_set(fd, DESCRIPTOR_UNKNOWN, NULL);
    if (slot)
        slot->owner = id;
    else
        sockets_note_loss(event, LOSS_OF_BYTES);
}

LogEvent *sockets_find(Observer *observer, const Stamp *stamp) {
    const LogFileSlot *slot =
        S_ISSOCK(stamp->mode) ? eventlog_file(observer->log, stamp, false) : NULL;
    LogEvent *event = slot && slot->owner ? eventlog_event(observer->log, slot->owner) : NULL;
    return event && event->type == EVENT_SOCKET ? event : NULL;
}

/* Whether the error depends on the outside world. Other errors are the program's own mistakes,
 * which it repeats in a replay. */
static bool comes_from_outside(int error) {
    static const int errors[] = {ECONNREFUSED, ECONNRESET, EPIPE,    ETIMEDOUT,     ENETUNREACH,
                                 EHOSTUNREACH, EHOSTDOWN,  ENETDOWN, EADDRNOTAVAIL, EADDRINUSE,
                                 ENOENT,       EACCES,     EPERM,    ENOTDIR,       ECONNABORTED};
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (error == errors[i])
            return true;
    return false;
}

void sockets_note_connect(Observer *observer, int fd, const void *address, size_t size, int error) {
    bool is_delayed = error == EINPROGRESS || error == EINTR;
    if (error && !is_delayed && !comes_from_outside(error))
        return;
    Stamp stamp = stamp_of_fd(fd);
    LogEvent *earlier = sockets_find(observer, &stamp);
    if (earlier && facts_of(earlier)->error == 0) {
        sockets_note_error(observer, earlier, error);
        return;
    }
    EventId id = 0;
    LogEvent *event = add_socket(observer, fd, SOCKET_CONNECTED, &id);
    if (!event)
        return;
    copy_address(&facts_of(event)->peer, address, size);
    facts_of(event)->was_delayed = is_delayed;
    facts_of(event)->error = is_delayed ? 0 : error;
    open_connection(observer, fd, event, id);
}

void sockets_note_accept(Observer *observer, int listener, int fd) {
    EventId id = 0;
    LogEvent *event = add_socket(observer, fd, SOCKET_ACCEPTED, &id);
    if (!event)
        return;
    ask_address(SYS_getpeername, fd, &facts_of(event)->peer);
    facts_of(event)->listener = stamp_of_fd(listener).inode;
    open_connection(observer, fd, event, id);
}

void sockets_note_listen(Observer *observer, int fd) {
    LogEvent *event = add_socket(observer, fd, SOCKET_LISTENING, NULL);
    if (event)
        eventlog_publish(event, EVENT_SOCKET);
}

void sockets_note_failed_bind(Observer *observer, int fd, const void *address, size_t size,
                              int error) {
    LogEvent *event =
        comes_from_outside(error) ? add_socket(observer, fd, SOCKET_LISTENING, NULL) : NULL;
    if (!event)
        return;
    copy_address(&facts_of(event)->local, address, size);
    facts_of(event)->error = error;
    eventlog_publish(event, EVENT_SOCKET);
}

void sockets_note_unseen(Observer *observer) {
    if (!observer->uses_sockets)
        eventlog_add(observer->log, EVENT_SOCKET, SOCKET_UNSEEN, &(LogSocket){0},
                     sizeof(LogSocket));
    observer->uses_sockets = true;
}

void sockets_note_loss(LogEvent *connection, SocketLoss loss) {
    facts_of(connection)->losses |= loss;
}

static bool is_within_limits(EventLog *log, LogEvent *connection, size_t size, uint32_t events) {
    LogHeader *header = log->header;
    if (!(facts_of(connection)->losses & LOSS_OVER_LIMIT) &&
        atomic_fetch_add(&header->received_bytes, (int64_t)size) + (int64_t)size <=
            LOG_MAX_RECEIVED &&
        atomic_fetch_add(&header->received_events, events) + events <= LOG_MAX_RECEIVED_EVENTS)
        return true;
    sockets_note_loss(connection, LOSS_OVER_LIMIT);
    return false;
}

static LogEvent *add_received(EventLog *log, LogEvent *connection, size_t capacity, EventId *id) {
    LogEvent *event = eventlog_reserve(log, capacity, id);
    if (!event) {
        sockets_note_loss(connection, LOSS_OF_BYTES);
        return NULL;
    }
    event->stamp = connection->stamp;
    event->stamp.size = facts_of(connection)->sent;
    event->stamp.mtime = clock_now(CLOCK_MONOTONIC);
    event->used = ++log->header->uses;
    return event;
}

/* Appends to the last event if it can, or a reader of single bytes would fill the log. */
static bool grow_last(EventLog *log, LogEvent *connection, BufferCursor *bytes, unsigned flags) {
    EventId last = log->header->last_received;
    LogEvent *event = last && !(flags & EVENT_PEEKED) ? eventlog_event(log, last) : NULL;
    if (!event || event->flags != EVENT_FILLED ||
        !stamp_same_file(&event->stamp, &connection->stamp) ||
        event->stamp.size != facts_of(connection)->sent)
        return false;
    uint32_t length = event->length;
    size_t size = bytes->left;
    if (sizeof *event + length + size > event->size ||
        !is_within_limits(log, connection, size, 0) ||
        !atomic_compare_exchange_strong(&event->length, &length, length + (uint32_t)size))
        return false;
    buffers_gather(bytes, event->data + length, size);
    event->flags = (uint16_t)flags;
    event->stamp.mtime = clock_now(CLOCK_MONOTONIC);
    event->used = ++log->header->uses;
    return true;
}

static bool fills_buffers(const struct iovec *buffers, size_t count) {
    for (; count > buffers->iov_len; buffers++)
        count -= buffers->iov_len;
    return count == buffers->iov_len;
}

static void add_bytes(EventLog *log, LogEvent *connection, BufferCursor bytes, unsigned flags) {
    if (grow_last(log, connection, &bytes, flags))
        return;
    while (bytes.left > 0) {
        size_t size = bytes.left < MAX_CHUNK ? bytes.left : MAX_CHUNK;
        size_t capacity = flags == EVENT_FILLED && size < SPARE_BYTES ? SPARE_BYTES : size;
        EventId id = 0;
        LogEvent *event = is_within_limits(log, connection, size, 1)
                              ? add_received(log, connection, capacity, &id)
                              : NULL;
        if (!event)
            return;
        event->length = (uint32_t)size;
        buffers_gather(&bytes, event->data, size);
        event->flags = (uint16_t)(flags | (bytes.left > 0 ? EVENT_FILLED : 0));
        eventlog_publish(event, EVENT_RECEIVED);
        log->header->last_received = id;
        /* One event holds more than any parser peeks at. */
        if (flags & EVENT_PEEKED)
            return;
    }
}

/* Notes the end of the stream or an error, each at most once for a connection. */
static void add_ending(EventLog *log, LogEvent *connection, int error) {
    uint32_t bit = error ? 2 : 1;
    LogEvent *event = atomic_fetch_or(&facts_of(connection)->endings, bit) & bit
                          ? NULL
                          : add_received(log, connection, 0, NULL);
    if (!event)
        return;
    event->value = error;
    eventlog_publish(event, EVENT_RECEIVED);
}

void sockets_note_error(Observer *observer, LogEvent *connection, int error) {
    LogSocket *facts = facts_of(connection);
    if (!comes_from_outside(error) || facts->error)
        return;
    if (facts->was_delayed && !facts->has_carried && error != ECONNRESET && error != EPIPE)
        facts->error = error;
    else
        add_ending(observer->log, connection, error);
}

void sockets_note_receive(Observer *observer, LogEvent *connection, const struct iovec *buffers,
                          ssize_t count, int flags, int error) {
    if (flags & (MSG_OOB | MSG_ERRQUEUE))
        return;
    facts_of(connection)->has_carried |= count > 0;
    if (count < 0)
        sockets_note_error(observer, connection, error);
    else if (count == 0 && buffers && buffers->iov_len > 0)
        add_ending(observer->log, connection, 0);
    else if (count > 0 && (flags & MSG_TRUNC))
        sockets_note_loss(connection, LOSS_OF_BYTES);
    else if (count > 0)
        add_bytes(observer->log, connection, (BufferCursor){buffers, 0, (size_t)count},
                  (flags & MSG_PEEK ? EVENT_PEEKED : 0) |
                      (fills_buffers(buffers, (size_t)count) ? EVENT_FILLED : 0));
}

void sockets_note_send(Observer *observer, LogEvent *connection, ssize_t count, int error) {
    facts_of(connection)->has_carried |= count > 0;
    if (count < 0)
        sockets_note_error(observer, connection, error);
    else
        facts_of(connection)->sent += count;
}

void sockets_note_lookup(Observer *observer, const LogLookup *lookup) {
    LogHeader *header = observer->log->header;
    if (header->lookups < LOG_MAX_LOOKUPS && header->lookups++ < LOG_MAX_LOOKUPS)
        eventlog_add(observer->log, EVENT_LOOKUP, 0, lookup, sizeof *lookup);
}
