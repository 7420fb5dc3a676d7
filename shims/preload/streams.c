#include "streams.h"

#include "descriptors.h"
#include "monitor.h"
#include "sys.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    MIN_CHUNK = 1024, /* leaves room, so that a reader of single bytes does not fill the log */
    MAX_CHUNK = 1 << 20,
};

static bool is_same_stream(const Stamp *a, const Stamp *b) {
    return a->mode != 0 && stamp_same_file(a, b);
}

/* Streams are known by device and inode, since programs move them to other descriptors and put
 * other things on 0, 1 and 2. The mode is 0 for a descriptor that is none of them. */
static Stamp stream_of(int fd) {
    if (fd > STDERR_FILENO && descriptor_get(fd).kind != DESCRIPTOR_UNKNOWN)
        return (Stamp){0};
    const LogHeader *header = monitor.log.header;
    Stamp stamp = stamp_of_fd(fd);
    if (is_same_stream(&stamp, &header->input) || is_same_stream(&stamp, &monitor.input) ||
        is_same_stream(&stamp, &header->output) || is_same_stream(&stamp, &header->errors))
        return stamp;
    if (fd > STDERR_FILENO)
        descriptor_set(fd, DESCRIPTOR_PLAIN, NULL);
    return (Stamp){0};
}

static bool grow_last_chunk(const Stamp *stream, const char *bytes, size_t size) {
    EventId last = monitor.log.header->last_input;
    LogEvent *event = last ? eventlog_event(&monitor.log, last) : NULL;
    if (!event || event->process != monitor.log.address.process ||
        !stamp_same_file(&event->stamp, stream) || event->size > sizeof *event + MIN_CHUNK)
        return false;
    uint32_t length = event->length;
    if (length + size > MIN_CHUNK ||
        !atomic_compare_exchange_strong(&event->length, &length, length + (uint32_t)size))
        return false;
    memcpy(event->data + length, bytes, size);
    event->used = ++monitor.log.header->uses;
    return true;
}

static void add_chunk(const Stamp *stream, const char *bytes, size_t size) {
    EventId id = 0;
    LogEvent *event = eventlog_reserve(&monitor.log, size < MIN_CHUNK ? MIN_CHUNK : size, &id);
    if (!event)
        return;
    event->length = (uint32_t)size;
    event->stamp = *stream;
    event->used = ++monitor.log.header->uses;
    memcpy(event->data, bytes, size);
    eventlog_publish(event, EVENT_INPUT);
    monitor.log.header->last_input = id;
}

static void record_input(const Stamp *stream, const struct iovec *buffers, size_t count) {
    for (; count > 0; buffers++) {
        const char *bytes = buffers->iov_base;
        size_t left = buffers->iov_len < count ? buffers->iov_len : count;
        count -= left;
        for (size_t size; left > 0; bytes += size, left -= size) {
            size = left < MAX_CHUNK ? left : MAX_CHUNK;
            if (!grow_last_chunk(stream, bytes, size))
                add_chunk(stream, bytes, size);
        }
    }
}

static bool is_password_prompt(int fd, const Stamp *stream) {
    struct termios mode = {0};
    return S_ISCHR(stream->mode) && sys_call(SYS_ioctl, fd, TCGETS, &mode) == 0 &&
           (mode.c_lflag & (ICANON | ECHO)) == ICANON;
}

/* Counts the bytes, and tells whether they are to be recorded. */
static bool takes_input(const Stamp *stream, size_t count) {
    LogHeader *header = monitor.log.header;
    bool outer = is_same_stream(stream, &header->input);
    if (!outer && !(monitor.may_run_project_code && is_same_stream(stream, &monitor.input)))
        return false;
    if (S_ISREG(stream->mode) || count == 0) {
        /* A file can be copied afterwards. Only the moment of the read is worth noting. */
        if (!grow_last_chunk(stream, "", 0))
            add_chunk(stream, "", 0);
        return false;
    }
    int64_t before = atomic_fetch_add(&header->input_bytes[!outer], (int64_t)count);
    return before + (int64_t)count <= header->max_input;
}

void streams_note_read(int fd, const struct iovec *buffers, ssize_t count) {
    if (count < 0 || !monitor_watches_files() || monitor_in_call())
        return;
    Descriptor descriptor = descriptor_get(fd);
    if (descriptor.kind == DESCRIPTOR_INPUT && descriptor.event)
        descriptor.event->used = ++monitor.log.header->uses;
    Stamp stream = stream_of(fd);
    if (!takes_input(&stream, (size_t)count))
        return;
    if (is_password_prompt(fd, &stream))
        eventlog_flag(&monitor.log, LOG_INPUT_HIDDEN);
    else
        record_input(&stream, buffers, (size_t)count);
}

void streams_note_bypass(int fd, ssize_t count) {
    if (count <= 0 || !monitor_watches_files())
        return;
    Stamp stream = stream_of(fd);
    if (takes_input(&stream, (size_t)count))
        eventlog_flag(&monitor.log, LOG_INPUT_LOST);
}

static void add_to_tail(LogTail *tail, const struct iovec *buffers, size_t count) {
    uint64_t position = atomic_fetch_add(&tail->written, count);
    for (; count > 0; buffers++) {
        const char *bytes = buffers->iov_base;
        size_t left = buffers->iov_len < count ? buffers->iov_len : count;
        count -= left;
        for (size_t size; left > 0; bytes += size, left -= size, position += size) {
            size_t room = LOG_TAIL_SIZE - position % LOG_TAIL_SIZE;
            size = left < room ? left : room;
            if (left - size < LOG_TAIL_SIZE)
                memcpy(tail->bytes + position % LOG_TAIL_SIZE, bytes, size);
        }
    }
}

/* A program's own stderr tells how it failed, wherever a test runner or script has sent it. */
static LogTail *own_tail(void) {
    static LogEvent *event;
    LogHeader *header = monitor.log.header;
    if (!event && header->tail_count < LOG_MAX_TAILS) {
        header->tail_count++;
        event = eventlog_reserve(&monitor.log, sizeof(LogTail), NULL);
        if (event)
            eventlog_publish(event, EVENT_ERRORS);
    }
    return event ? (LogTail *)event->data : NULL;
}

void streams_note_write(int fd, const struct iovec *buffers, ssize_t count) {
    if (!monitor_watches_files() || monitor_in_call())
        return;
    LogHeader *header = monitor.log.header;
    if (count < 0 && errno == EPIPE) {
        Stamp stream = stream_of(fd);
        if (is_same_stream(&stream, &header->output) || is_same_stream(&stream, &header->errors))
            eventlog_flag(&monitor.log, LOG_BROKEN_PIPE);
    }
    /* Where stdout and stderr are one terminal or file, only the number tells them apart. */
    bool merged = stamp_same_file(&header->output, &header->errors);
    if (count <= 0 || (merged && fd != STDERR_FILENO))
        return;
    LogTail *own = fd == STDERR_FILENO && monitor.may_run_project_code ? own_tail() : NULL;
    if (own)
        add_to_tail(own, buffers, (size_t)count);
    Stamp stream = stream_of(fd);
    if (is_same_stream(&stream, &header->errors))
        add_to_tail(&header->error_tail, buffers, (size_t)count);
}
