/* A finished command's event log, read into a tree of processes and a list of events.
 *
 * The log may hold anything, since a crashing program can write all over it. What makes no sense is
 * skipped, and all strings and lengths that are handed out lie within the log. They stay valid
 * until trace_free. */
#pragma once

#include "base/tools.h"
#include "monitor/eventlog/eventlog_format.h"
#include "util/util.h"

typedef struct Process Process;

/* One program image. A fork that does not exec counts as its parent. */
struct Process {
    Process *parent;     /* NULL for the command itself */
    Process *successor;  /* the program that it became by exec */
    Process *call;       /* the outermost build tool above or at it, or NULL */
    GPtrArray *children; /* includes the successor */
    LogStart start;
    unsigned flags; /* START_ flags */
    ToolRole role;
    const KnownNames *interpreter; /* NULL if the program is no interpreter */
    Stamp stamp;                   /* of the executable */
    char *executable;
    const char *given_path;
    const char *directory;
    const char *input_path;
    GPtrArray *arguments;
    GPtrArray *variables;
    guint first_event; /* the index that its first event has, or would have */
    guint end_event;   /* likewise for the first one after its end */
    int status;        /* as from wait, or -1 if nobody noted it; an exec chain shares one */
    int64_t end_time;
    int64_t busy_since; /* since when it was busy until it or the command ended; 0 if it was idle */
    const LogTail *errors; /* the end of its stderr; may be NULL */
    GPtrArray *outputs;    /* LogTail: the end of its stdout. A fork may have one of its own */
};

typedef struct {
    EventType type;
    unsigned flags;
    Process *process;
    guint index;
    int value;
    uint32_t saved_file;
    uint32_t used;
    Stamp stamp;
    const char *data; /* a terminated string, except in the events about streams */
    size_t length;
    const char *second; /* of EVENT_TARGET and EVENT_RENAME */
} Event;

typedef struct {
    const LogHeader *header;
    size_t size;
    Process *command;     /* stands for the command as it was typed */
    GPtrArray *processes; /* in the order of their start */
    GPtrArray *events;    /* other than starts, exits and tails */
} Trace;

Trace *trace_read(int log_fd, GError **error);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* Whether `process` is `ancestor` or descends from it. */
bool process_within(const Process *process, const Process *ancestor);

/* The last program of the exec chain. */
Process *process_final(Process *process);

/* The argument that names the script which the process interprets, or NULL. */
const char *process_script(const Process *process);

/* A path as the process would have resolved it, made absolute but not tidied. */
char *process_path(const Process *process, const char *path);

/* The bytes in the ring buffer, as text (text_from_output). */
char *trace_tail_text(const LogTail *tail);
