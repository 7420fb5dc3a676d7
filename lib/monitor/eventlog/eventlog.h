/* Writes to the event log (eventlog_format.h).
 *
 * Everything here may be called in a signal handler, after vfork and from any thread. Nothing
 * allocates, locks, keeps a descriptor in the developer's process or changes errno. */
#pragma once

#include "monitor/eventlog/eventlog_format.h"

#include <stddef.h>

/* Tells a process where the log is, and which process it writes as. */
typedef struct {
    int holder; /* the process that keeps the log open */
    int fd;     /* its descriptor for the log */
    uint64_t nonce;
    EventId process; /* the writer, or its parent until its own start is noted */
    EventId tool;    /* the outermost build tool that it is or runs under, or 0 */
} LogAddress;

typedef struct {
    LogAddress address;
    LogHeader *header;
    _Atomic(char *) segments[LOG_SEGMENTS];
} EventLog;

/* Creates a log, with this process as its holder. Returns 0 or a negative errno. */
int eventlog_create(EventLog *log, uint64_t nonce);

/* Unmaps and closes a log that eventlog_create made. */
void eventlog_destroy(EventLog *log);

/* Joins the log at `address`; false if it is gone or closed. */
bool eventlog_attach(EventLog *log, const LogAddress *address);

static inline void eventlog_flag(EventLog *log, uint32_t flag) {
    atomic_fetch_or(&log->header->flags, flag);
}

static inline bool eventlog_has(const EventLog *log, uint32_t flags) {
    return atomic_load_explicit(&log->header->flags, memory_order_relaxed) & flags;
}

/* Reserves a zeroed event with `length` bytes of data. Returns NULL if the log is full. Readers see
 * the event once it is published. `id` may be NULL. */
LogEvent *eventlog_reserve(EventLog *log, size_t length, EventId *id);
void eventlog_publish(LogEvent *event, EventType type);

/* Returns the event with that id, or NULL if its segment cannot be mapped. */
LogEvent *eventlog_event(EventLog *log, EventId id);

/* Returns the file's slot, which is created if `add` is set. Returns NULL if it has none, or the
 * table is full. */
LogFileSlot *eventlog_file(EventLog *log, const Stamp *stamp, bool add);

/* Adds and publishes an event whose data is a copy of `bytes`. NULL if there is no room. */
LogEvent *eventlog_add(EventLog *log, EventType type, int value, const void *bytes, size_t length);

/* What a program starts with, besides its arguments and variables. */
typedef struct {
    char directory[PATH_MAX];
    char input_path[PATH_MAX]; /* of stdin, if that is a file */
    LogInherited inherited;
} StartContext;

/* Reads the context of this process. Within a build tool, only the directory is read. */
void start_context_read(StartContext *context, bool in_tool);

/* Describes the program's descriptor `number`, which the caller has as `fd`. Call it for 0, 1 and
 * 2, in that order. */
void start_context_add_stream(StartContext *context, int number, int fd);

typedef struct {
    int pid;
    const char *executable;
    const char *given_path;
    char *const *arguments;
    char *const *variables;
    unsigned role;
    unsigned flags;
    const StartContext *context; /* NULL: that of this process */
} StartFacts;

/* Notes a program's start. Returns the id of that event, which names the process, or 0. */
EventId eventlog_add_start(EventLog *log, const StartFacts *facts);
void eventlog_add_exit(EventLog *log, int pid, int status);

/* Returns the data of an EVENT_START, or NULL if `id` is not one. */
LogStart *eventlog_start(EventLog *log, EventId id);
