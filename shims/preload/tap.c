#include "tap.h"

#include "descriptors.h"
#include "monitor.h"
#include "streams.h"

#include <errno.h>
#include <unistd.h>

static Observer *listener(void) {
    Observer *observer = monitor_files();
    return observer && !observer_in_call(observer) ? observer : NULL;
}

/* What is on 0, 1 and 2 changes in too many ways to be remembered. */
static Stream stream_of(const Observer *observer, int fd) {
    if (fd > STDERR_FILENO && descriptor_get(fd).kind != DESCRIPTOR_UNKNOWN)
        return (Stream){.fd = fd, .number = fd};
    Stream stream = streams_identify(observer, fd, fd);
    if (fd > STDERR_FILENO && stream.stamp.mode == 0)
        descriptor_set(fd, DESCRIPTOR_PLAIN, NULL);
    return stream;
}

void tap_read(int fd, const struct iovec *buffers, ssize_t count) {
    Observer *observer = count < 0 ? NULL : listener();
    if (!observer)
        return;
    Descriptor descriptor = descriptor_get(fd);
    if (descriptor.kind == DESCRIPTOR_INPUT && descriptor.event)
        descriptor.event->used = ++monitor.log.header->uses;
    Stream stream = stream_of(observer, fd);
    streams_note_read(observer, &stream, buffers, (size_t)count);
}

void tap_write(int fd, const struct iovec *buffers, ssize_t count) {
    Observer *observer = count > 0 || (count < 0 && errno == EPIPE) ? listener() : NULL;
    if (!observer)
        return;
    Stream stream = stream_of(observer, fd);
    stream.by_fork = fd == STDERR_FILENO && monitor_is_in_fork();
    if (count < 0)
        streams_note_broken_pipe(observer, &stream);
    else
        streams_note_write(observer, &stream, buffers, (size_t)count);
}

void tap_bypass(int from, int to, ssize_t count) {
    Observer *observer = count > 0 ? listener() : NULL;
    if (!observer)
        return;
    Stream source = stream_of(observer, from);
    Stream target = stream_of(observer, to);
    streams_note_bypass(observer, &source, &target, (size_t)count);
}
