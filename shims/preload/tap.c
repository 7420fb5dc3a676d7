#include "tap.h"

#include "base/sys.h"
#include "monitor/observer/descriptors.h"
#include "monitor/observer/sockets.h"
#include "monitor/observer/streams.h"
#include "monitor/observer/values.h"
#include "state.h"
#include "sys_guard.h"

#include <errno.h>
#include <unistd.h>

enum {
    TRACKED_DESCRIPTORS = 64
};

/* Marks the descriptors that are duplicates of stderr. Where stdout and stderr are one file,
 * nothing else shows that `echo >&2` writes to stderr. Each entry is the id of the process that set
 * it, which may be a child of vfork. */
static pid_t stands_for_errors[TRACKED_DESCRIPTORS];

static bool is_errors(int fd) {
    pid_t setter = fd >= 0 && fd < TRACKED_DESCRIPTORS ? stands_for_errors[fd] : 0;
    return fd == STDERR_FILENO ||
           (setter && (setter == monitor.observer.pid || state_is_in_fork()));
}

void tap_duplicate(int original, int copy) {
    sys_guard_note_descriptor(original, copy);
    int other = copy == STDERR_FILENO ? original : copy;
    bool is_now = copy == STDERR_FILENO ? original > STDERR_FILENO : is_errors(original);
    if (other >= 0 && other < TRACKED_DESCRIPTORS)
        stands_for_errors[other] = is_now ? (pid_t)sys_call(SYS_getpid) : 0;
}

/* What a descriptor is, as far as its reads and writes matter. */
typedef struct {
    Stream stream;
    bool is_random;
    LogEvent *connection;
} Tapped;

/* Descriptors 0, 1 and 2 are never cached, because they can change in too many ways. */
static Tapped identify(Observer *observer, int fd) {
    if (fd > STDERR_FILENO && descriptor_get(fd).kind != DESCRIPTOR_UNKNOWN)
        return (Tapped){.stream = {.fd = fd, .number = fd}};
    struct stat file;
    sys_fstat(fd, &file);
    Stamp stamp = stamp_from_stat(&file);
    Tapped tapped = {streams_identify_by(observer, fd, fd, stamp), source_is_device(&file),
                     sockets_find(observer, &stamp)};
    if (fd > STDERR_FILENO && tapped.stream.stamp.mode == 0 && !tapped.is_random &&
        !tapped.connection)
        descriptor_set(fd, DESCRIPTOR_IGNORED, NULL);
    return tapped;
}

static bool has_news(ssize_t count) {
    return count >= 0 || (errno != EAGAIN && errno != EINTR && errno != EBADF);
}

void tap_read(int fd, const struct iovec *buffers, ssize_t count) {
    Observer *observer = has_news(count) ? state_program() : NULL;
    if (!observer)
        return;
    Tapped tapped = identify(observer, fd);
    if (tapped.connection)
        sockets_note_receive(observer, tapped.connection, buffers, count, 0, errno);
    if (count < 0)
        return;
    Descriptor descriptor = descriptor_get(fd);
    if (descriptor.kind == DESCRIPTOR_INPUT && descriptor.event)
        descriptor.event->used = ++monitor.log.header->uses;
    /* If a random device is the command's stdin, it is recorded as stdin. */
    if (tapped.is_random && tapped.stream.stamp.mode == 0)
        values_note(observer, thread_label(), SOURCE_DEVICE, buffers, (size_t)count);
    streams_note_read(observer, &tapped.stream, buffers, (size_t)count);
}

void tap_write(int fd, const struct iovec *buffers, ssize_t count) {
    Observer *observer = count != 0 && has_news(count) ? state_program() : NULL;
    if (!observer)
        return;
    Tapped tapped = identify(observer, fd);
    Stream *stream = &tapped.stream;
    if (tapped.connection)
        sockets_note_send(observer, tapped.connection, count, errno);
    stream->number = is_errors(fd) ? STDERR_FILENO : fd;
    stream->by_fork = stream->number == STDERR_FILENO && state_is_in_fork();
    if (count > 0)
        streams_note_write(observer, stream, buffers, (size_t)count);
    else if (errno == EPIPE)
        streams_note_broken_pipe(observer, stream);
}

void tap_bypass(int from, int to, ssize_t count) {
    Observer *observer = count > 0 ? state_program() : NULL;
    if (!observer)
        return;
    Tapped source = identify(observer, from);
    Tapped target = identify(observer, to);
    if (source.connection)
        sockets_note_loss(source.connection, LOSS_OF_BYTES);
    if (target.connection)
        sockets_note_send(observer, target.connection, count, 0);
    streams_note_bypass(observer, &source.stream, &target.stream, (size_t)count);
}
