#include "monitor/observer/streams.h"

#include "base/buffers.h"
#include "base/sys.h"

#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    MIN_CHUNK = 1024, /* later reads join a chunk, or single bytes would fill the log */
    MAX_CHUNK = 1 << 20,
    MAX_PARENT_MESSAGE = 200,
};

static bool is_file(const Stream *stream, const Stamp *stamp) {
    return stream->stamp.mode != 0 && stamp_same_file(&stream->stamp, stamp);
}

static bool is_terminal(const Observer *observer, const Stream *stream) {
    const LogHeader *header = observer->log->header;
    return is_file(stream, &observer->terminal) || is_file(stream, &header->terminal) ||
           is_file(stream, &header->any_terminal);
}

Stream streams_identify(const Observer *observer, int fd, int number) {
    return streams_identify_by(observer, fd, number, stamp_of_fd(fd));
}

Stream streams_identify_by(const Observer *observer, int fd, int number, Stamp stamp) {
    const LogHeader *header = observer->log->header;
    Stream stream = {.fd = fd, .number = number, .stamp = stamp};
    if (!is_file(&stream, &header->input) && !is_file(&stream, &observer->input) &&
        !is_file(&stream, &header->output) && !is_file(&stream, &header->errors) &&
        !is_file(&stream, &observer->output) && !is_terminal(observer, &stream))
        stream.stamp = (Stamp){0};
    return stream;
}

static bool grow_last_chunk(EventLog *log, const Stamp *stream, struct iovec run) {
    EventId last = log->header->last_input;
    LogEvent *event = last ? eventlog_event(log, last) : NULL;
    if (!event || event->process != log->address.process ||
        !stamp_same_file(&event->stamp, stream) || event->size > sizeof *event + MIN_CHUNK)
        return false;
    uint32_t length = event->length;
    if (length + run.iov_len > MIN_CHUNK ||
        !atomic_compare_exchange_strong(&event->length, &length, length + (uint32_t)run.iov_len))
        return false;
    memcpy(event->data + length, run.iov_base, run.iov_len);
    event->used = ++log->header->uses;
    return true;
}

static void add_input(EventLog *log, const Stamp *stream, struct iovec run) {
    if (grow_last_chunk(log, stream, run))
        return;
    EventId id = 0;
    LogEvent *event = eventlog_reserve(log, run.iov_len < MIN_CHUNK ? MIN_CHUNK : run.iov_len, &id);
    if (!event) {
        eventlog_flag(log, LOG_INPUT_LOST);
        return;
    }
    event->length = (uint32_t)run.iov_len;
    event->stamp = *stream;
    event->used = ++log->header->uses;
    memcpy(event->data, run.iov_base, run.iov_len);
    eventlog_publish(event, EVENT_INPUT);
    log->header->last_input = id;
}

static void add_typed(Observer *observer, const Stream *stream, BufferCursor typed,
                      unsigned flags) {
    LogHeader *header = observer->log->header;
    uint64_t end = header->screen.written;
    uint64_t fresh = end - atomic_exchange(&header->screen_seen, end);
    size_t prompt = fresh < LOG_PROMPT_SIZE ? fresh : LOG_PROMPT_SIZE;
    LogEvent *event = eventlog_reserve(observer->log, prompt + typed.left, NULL);
    if (!event)
        return;
    for (size_t i = 0; i < prompt; i++)
        event->data[i] = header->screen.bytes[(end - prompt + i) % LOG_TAIL_SIZE];
    buffers_gather(&typed, event->data + prompt, typed.left);
    event->value = (int32_t)prompt;
    event->flags = (uint16_t)flags;
    event->stamp = is_file(stream, &header->any_terminal) ? observer->terminal : stream->stamp;
    event->stamp.mtime = clock_now(CLOCK_MONOTONIC);
    event->used = ++header->uses;
    eventlog_publish(event, EVENT_TYPED);
}

static bool is_tapped_input(const Observer *observer, const Stream *stream) {
    return is_file(stream, &observer->log->header->input) || is_terminal(observer, stream) ||
           (observer->may_run_project_code && is_file(stream, &observer->input));
}

/* Pipes within the command have a budget of their own, so they cannot crowd out its stdin. */
static _Atomic int64_t *bytes_taken(const Observer *observer, const Stream *stream) {
    LogHeader *header = observer->log->header;
    return &header->input_bytes[!is_file(stream, &header->input)];
}

bool streams_wants_bytes(const Observer *observer, const Stream *stream) {
    return !observer_in_tool(observer) && is_tapped_input(observer, stream) &&
           !S_ISREG(stream->stamp.mode) &&
           *bytes_taken(observer, stream) <= observer->log->header->max_input;
}

/* Counts the bytes, and tells whether they are to be recorded. */
static bool takes_input(Observer *observer, const Stream *stream, size_t count) {
    if (!is_tapped_input(observer, stream))
        return false;
    if (S_ISREG(stream->stamp.mode) || (count == 0 && !is_terminal(observer, stream))) {
        /* A file can be copied afterwards. Only the moment of the read is worth noting. */
        add_input(observer->log, &stream->stamp, (struct iovec){"", 0});
        return false;
    }
    int64_t before = atomic_fetch_add(bytes_taken(observer, stream), (int64_t)count);
    return before + (int64_t)count <= observer->log->header->max_input;
}

void streams_note_read(Observer *observer, const Stream *stream, const struct iovec *buffers,
                       size_t count) {
    if (!takes_input(observer, stream, count))
        return;
    BufferCursor cursor = {buffers, 0, count};
    struct termios mode = {0};
    if (!is_terminal(observer, stream)) {
        for (struct iovec run; (run = buffers_take(&cursor, MAX_CHUNK)).iov_len;)
            add_input(observer->log, &stream->stamp, run);
    } else if (sys_call(SYS_ioctl, stream->fd, TCGETS, &mode) < 0) {
        /* Without the terminal's mode, a password cannot be told from other keys. */
        eventlog_flag(observer->log, count > 0 ? LOG_INPUT_LOST : 0);
    } else if (count > 0 || (mode.c_lflag & ICANON)) {
        /* Outside line mode, an empty read is a time-out and not Ctrl-D. */
        add_typed(observer, stream, cursor,
                  !(mode.c_lflag & ICANON) ? EVENT_RAW
                  : mode.c_lflag & ECHO    ? 0
                                           : EVENT_HIDDEN);
    }
}

void streams_note_bypass(Observer *observer, const Stream *from, const Stream *to, size_t count) {
    if (takes_input(observer, from, count))
        eventlog_flag(observer->log, LOG_INPUT_LOST);
    if (is_file(to, &observer->log->header->output))
        eventlog_flag(observer->log, LOG_OUTPUT_UNSURE);
}

void streams_note_broken_pipe(Observer *observer, const Stream *stream) {
    const LogHeader *header = observer->log->header;
    if (is_file(stream, &header->output) || is_file(stream, &header->errors))
        eventlog_flag(observer->log, LOG_BROKEN_PIPE);
}

static void add_to_tail(LogTail *tail, BufferCursor cursor) {
    uint64_t position = atomic_fetch_add(&tail->written, cursor.left);
    for (struct iovec run;
         (run = buffers_take(&cursor, LOG_TAIL_SIZE - position % LOG_TAIL_SIZE)).iov_len;
         position += run.iov_len)
        if (cursor.left < LOG_TAIL_SIZE)
            memcpy(tail->bytes + position % LOG_TAIL_SIZE, run.iov_base, run.iov_len);
}

/* Returns NULL if there are too many, or if the room is needed for other events. */
static LogEvent *new_tail(EventLog *log, EventType type) {
    LogHeader *header = log->header;
    _Atomic uint32_t *count = &header->tail_counts[type == EVENT_STDERR_TAIL];
    if (type == EVENT_STDOUT_TAIL && header->end > header->capacity / 4)
        *count = LOG_MAX_TAILS;
    EventId id = 0;
    LogEvent *event = *count < LOG_MAX_TAILS ? eventlog_reserve(log, sizeof(LogTail), &id) : NULL;
    if (!event)
        return NULL;
    ++*count;
    event->value = (int32_t)atomic_exchange(&header->last_tail, id);
    eventlog_publish(event, type);
    return event;
}

/* Keeps the tail of this program's own stderr. It tells how the program failed, wherever a test
 * runner or script has sent it. */
static void add_own_errors(Observer *observer, BufferCursor cursor) {
    if (!observer->errors)
        observer->errors = new_tail(observer->log, EVENT_STDERR_TAIL);
    if (observer->errors)
        add_to_tail((LogTail *)observer->errors->data, cursor);
}

/* Likewise for its stdout, which tells which of its tests failed. */
static void add_own_output(Observer *observer, BufferCursor cursor) {
    if (!observer->printed)
        observer->printed = new_tail(observer->log, EVENT_STDOUT_TAIL);
    LogTail *tail = observer->printed ? (LogTail *)observer->printed->data : NULL;
    if (tail && tail->written <= LOG_MAX_TAILED_OUTPUT)
        add_to_tail(tail, cursor);
}

static void add_output(EventLog *log, BufferCursor cursor) {
    for (struct iovec run;
         log->header->output_wanted > 0 && (run = buffers_take(&cursor, MAX_CHUNK)).iov_len;) {
        log->header->output_wanted -= (int64_t)run.iov_len;
        eventlog_add(log, EVENT_OUTPUT, 0, run.iov_base, run.iov_len);
    }
}

void streams_note_write(Observer *observer, const Stream *stream, const struct iovec *buffers,
                        size_t count) {
    LogHeader *header = observer->log->header;
    BufferCursor cursor = {buffers, 0, count};
    if (observer->parent_messages_left > 0 &&
        (stream->number <= STDERR_FILENO || stream->stamp.mode != 0)) {
        struct iovec run = buffers_take(&(BufferCursor){buffers, 0, count}, MAX_PARENT_MESSAGE);
        observer->parent_messages_left--;
        eventlog_add(observer->log, EVENT_PARENT_MESSAGE, observer->failed_child, run.iov_base,
                     run.iov_len);
    }
    if (is_terminal(observer, stream))
        add_to_tail(&header->screen, cursor);
    if (stream->number == STDERR_FILENO && observer->may_run_project_code && !stream->by_fork)
        add_own_errors(observer, cursor);
    if (stream->number != STDERR_FILENO && is_file(stream, &observer->output))
        add_own_output(observer, cursor);
    /* Where stdout and stderr are one terminal or file, only the number tells them apart. */
    bool merged = stamp_same_file(&header->output, &header->errors);
    if (is_file(stream, &header->errors) && (!merged || stream->number == STDERR_FILENO))
        add_to_tail(&header->error_tail, cursor);
    else if (is_file(stream, &header->output))
        add_output(observer->log, cursor);
}
