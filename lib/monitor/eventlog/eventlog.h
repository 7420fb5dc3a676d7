/* Writes to the event log (eventlog_format.h).
 *
 * Everything here may be called in a signal handler, after vfork and from any thread. Nothing
 * allocates, locks, keeps a descriptor in the developer's process or changes errno. */
#pragma once

#include "monitor/eventlog/eventlog_format.h"

#include <stddef.h>

/* How a process finds the log, and where it stands in the tree. */
typedef struct {
    int holder; /* the process that keeps the log open */
    int fd;     /* its descriptor for the log */
    uint64_t nonce;
    EventId process; /* the writer; in a fresh process still the parent */
    EventId tool;    /* the outermost build tool above or at the writer, or 0 */
} LogAddress;

typedef struct {
    LogAddress address;
    LogHeader *header;
    _Atomic(char *) segments[LOG_SEGMENTS];
} EventLog;

/* Makes a log that this process holds. Returns 0 or a negative errno. */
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

/* Reserves a zeroed event with `length` bytes of data; NULL if there is no room. Readers see it
 * once it is published. `id` may be NULL. */
LogEvent *eventlog_reserve(EventLog *log, size_t length, EventId *id);
void eventlog_publish(LogEvent *event, EventType type);

/* NULL if the event's segment cannot be mapped. */
LogEvent *eventlog_event(EventLog *log, EventId id);

/* The slot of a file, added if `add`. NULL if it has none, or the table is full. */
LogFileSlot *eventlog_file(EventLog *log, const Stamp *stamp, bool add);

/* Adds and publishes an event whose data is a copy of `bytes`. NULL if there is no room. */
LogEvent *eventlog_add(EventLog *log, EventType type, int value, const void *bytes, size_t length);

/* Where a program starts. */
typedef struct {
    char directory[PATH_MAX];
    char input_path[PATH_MAX]; /* of stdin, if that is a file */
    LogInherited inherited;
} StartContext;

/* Those of this process. Within a build tool, the directory is all that matters. */
void start_context_read(StartContext *context, bool in_tool);

/* Notes what `fd` is, which the program has as descriptor `number`: 0, 1 or 2, in this order. */
void start_context_add_stream(StartContext *context, int number, int fd);

typedef struct {
    int pid;
    const char *executable;
    const char *given_path;
    char *const *arguments;
    char *const *variables;
    unsigned role;
    unsigned flags;
    const StartContext *context; /* NULL: those of this process */
} StartFacts;

/* Notes a program's start. Returns the name of the new process, or 0. */
EventId eventlog_add_start(EventLog *log, const StartFacts *facts);
void eventlog_add_exit(EventLog *log, int pid, int status);

/* NULL if `id` names no start. */
LogStart *eventlog_start(EventLog *log, EventId id);
