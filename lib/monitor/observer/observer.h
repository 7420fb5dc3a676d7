/* An Observer notes in the event log what one program does.
 *
 * Both monitors use the functions of this folder, so they write the same events. The preload
 * library has one observer, inside the program. The seccomp supervisor has one for each program
 * that it watches from outside. A descriptor that is passed in is always one of the calling
 * process. All of it is safe wherever eventlog.h is. Where an observer may be NULL, that means
 * "note nothing". */
#pragma once

#include "base/tools.h"
#include "monitor/eventlog/eventlog.h"
#include "monitor/observer/directory.h"

enum {
    OBSERVER_REMEMBERED = 1024
};

typedef struct {
    EventLog *log; /* its address names the program */
    int pid;       /* a fork shares the observer until it execs, but not this id */
    ToolRole role;
    /* True if the executable is neither the system's nor a build tool, or if it interprets a
     * script. */
    bool may_run_project_code;
    Stamp input;                /* stdin at start */
    Stamp output;               /* stdout at start, if it may run the project's code */
    Stamp terminal;             /* its own terminal, or else the command's */
    char toolchain[PATH_MAX];   /* where a build tool outside the system is installed, or "" */
    LogEvent *errors;           /* its EVENT_STDERR_TAIL */
    LogEvent *printed;          /* its EVENT_STDOUT_TAIL */
    int failed_child;           /* the child that it last waited for, if that failed */
    int parent_messages_left;   /* how many more writes may be about that child */
    bool uses_sockets;          /* SOCKET_UNSEEN has been noted */
    _Atomic size_t clock_bytes; /* noted by values.h */
    _Atomic size_t random_bytes;
    Directory directory;
    /* Recent probes and reads, so that a program that polls a file does not fill the log. */
    struct {
        uint64_t hash;
        LogEvent *event;
    } recent[OBSERVER_REMEMBERED];
} Observer;

/* Notes a program's start, and moves the log's address from the parent to that program. The
 * observer must be all zeros but for `log`. `facts.role` is filled in here. */
void observer_start(Observer *observer, StartFacts facts);

/* Notes that a child of the program has ended. `pid` is as in LogExit. */
void observer_note_end(Observer *observer, int pid, int status);

/* Notes that the program has installed a seccomp filter, so that its files are no longer seen. */
void observer_note_own_filter(Observer *observer);

/* Notes a report whose text is the NULL-terminated `parts`, each followed by `separator`. */
void observer_note_report(Observer *observer, ReportKind kind, const char *const *parts,
                          char separator);

/* Whether the program is a build tool, or runs under one. */
static inline bool observer_in_tool(const Observer *observer) {
    return observer->log->address.tool != 0;
}
