/* Wraps the calls that open connections, and those that send and receive only on sockets. */
#include "interpose.h"
#include "monitor.h"
#include "monitor/observer/sockets.h"

#include <errno.h>

static int error_of(long result) {
    return result < 0 ? errno : 0;
}

WRAP(int, connect, (int fd, const void *address, socklen_t size)) {
    int result = REAL(connect)(fd, address, size);
    if (monitor_program())
        sockets_note_connect(&monitor.observer, fd, address, size, error_of(result));
    return result;
}

WRAP(int, bind, (int fd, const void *address, socklen_t size)) {
    int result = REAL(bind)(fd, address, size);
    if (result < 0 && monitor_program())
        sockets_note_failed_bind(&monitor.observer, fd, address, size, errno);
    return result;
}

WRAP(int, listen, (int fd, int backlog)) {
    int result = REAL(listen)(fd, backlog);
    if (result == 0 && monitor_program())
        sockets_note_listen(&monitor.observer, fd);
    return result;
}

static int note_accept(int listener, int fd) {
    if (fd >= 0 && monitor_program())
        sockets_note_accept(&monitor.observer, listener, fd);
    return fd;
}

WRAP(int, accept, (int fd, void *address, socklen_t *size)) {
    return note_accept(fd, REAL(accept)(fd, address, size));
}

WRAP(int, accept4, (int fd, void *address, socklen_t *size, int flags)) {
    return note_accept(fd, REAL(accept4)(fd, address, size, flags));
}

/* Returns the event of the recorded connection on `fd`, or NULL. It is also NULL after EAGAIN, when
 * there is nothing to note. */
static LogEvent *connection_of(int fd, long result) {
    if ((result < 0 && errno == EAGAIN) || !monitor_program() || monitor.log.header->sockets == 0)
        return NULL;
    Stamp stamp = stamp_of_fd(fd);
    return sockets_find(&monitor.observer, &stamp);
}

WRAP(int, getsockopt, (int fd, int level, int name, void *value, socklen_t *size)) {
    int result = REAL(getsockopt)(fd, level, name, value, size);
    bool has_error = result == 0 && level == SOL_SOCKET && name == SO_ERROR &&
                     *size == sizeof(int) && *(int *)value != 0;
    LogEvent *connection = has_error ? connection_of(fd, result) : NULL;
    if (connection)
        sockets_note_error(&monitor.observer, connection, *(int *)value);
    return result;
}

#define WRAP_RECEIVE(name, parameters, arguments)                                                  \
    WRAP(ssize_t, name, parameters) {                                                              \
        ssize_t count = CALL_REAL(name, arguments);                                                \
        LogEvent *connection = connection_of(fd, count);                                           \
        if (connection)                                                                            \
            sockets_note_receive(&monitor.observer, connection, &(struct iovec){bytes, size},      \
                                 count, flags, error_of(count));                                   \
        return count;                                                                              \
    }

WRAP_RECEIVE(recv, (int fd, void *bytes, size_t size, int flags), (fd, bytes, size, flags))
WRAP_RECEIVE(__recv_chk, (int fd, void *bytes, size_t size, size_t capacity, int flags),
             (fd, bytes, size, capacity, flags))
WRAP_RECEIVE(recvfrom, (int fd, void *bytes, size_t size, int flags, void *from, void *from_size),
             (fd, bytes, size, flags, from, from_size))
WRAP_RECEIVE(__recvfrom_chk,
             (int fd, void *bytes, size_t size, size_t capacity, int flags, void *from,
              void *from_size),
             (fd, bytes, size, capacity, flags, from, from_size))

static bool brings_descriptors(struct msghdr *message) {
    const struct cmsghdr *first = CMSG_FIRSTHDR(message);
    return first && first->cmsg_level == SOL_SOCKET && first->cmsg_type == SCM_RIGHTS;
}

WRAP(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags)) {
    ssize_t count = REAL(recvmsg)(fd, message, flags);
    LogEvent *connection = connection_of(fd, count);
    if (!connection)
        return count;
    sockets_note_receive(&monitor.observer, connection,
                         count >= 0 && message->msg_iovlen > 0 ? message->msg_iov : NULL, count,
                         flags, error_of(count));
    if (count > 0 && brings_descriptors(message))
        sockets_note_loss(connection, LOSS_OF_DESCRIPTORS);
    return count;
}

#define WRAP_SEND(name, parameters, arguments)                                                     \
    WRAP(ssize_t, name, parameters) {                                                              \
        ssize_t count = CALL_REAL(name, arguments);                                                \
        LogEvent *connection = connection_of(fd, count);                                           \
        if (connection)                                                                            \
            sockets_note_send(&monitor.observer, connection, count, error_of(count));              \
        return count;                                                                              \
    }

WRAP_SEND(send, (int fd, const void *bytes, size_t size, int flags), (fd, bytes, size, flags))
WRAP_SEND(sendto,
          (int fd, const void *bytes, size_t size, int flags, const void *to, socklen_t to_size),
          (fd, bytes, size, flags, to, to_size))
WRAP_SEND(sendmsg, (int fd, const void *message, int flags), (fd, message, flags))
