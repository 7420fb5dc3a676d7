/* Notes in the event log what one program does.
 *
 * Both monitors are built on this folder, so they write the same events: the preload library with
 * one observer inside the program, and the seccomp supervisor with one for each program that it
 * watches from outside. Descriptors are always the caller's own. All of it is as safe as
 * eventlog.h. Where an observer may be NULL, that stands for "note nothing". */
#pragma once

#include "base/tools.h"
#include "monitor/eventlog/eventlog.h"
#include "monitor/observer/directory.h"

enum {
    OBSERVER_REMEMBERED = 1024
};

typedef struct {
    EventLog *log; /* its address names the program */
    int pid;       /* a fork that does not exec shares the observer, and has another */
    ToolRole role;
    /* The executable is neither the system's nor a build tool, or it interprets a script. */
    bool may_run_project_code;
    Stamp input;                /* stdin at start */
    Stamp terminal;             /* its own, or else the command's */
    char toolchain[PATH_MAX];   /* where a build tool outside the system is installed, or "" */
    LogEvent *errors;           /* its EVENT_STDERR_TAIL */
    int failed_child;           /* the last one that it waited for, if that failed */
    int parent_messages_left;   /* how many more of its writes may be about that child */
    bool uses_sockets;          /* that cannot be watched, and that has been noted */
    _Atomic size_t clock_bytes; /* noted by values.h */
    _Atomic size_t random_bytes;
    Directory directory;
    /* Keeps a program that polls a file from filling the log. */
    struct {
        uint64_t hash;
        LogEvent *event;
    } recent[OBSERVER_REMEMBERED];
} Observer;

/* Notes a program's start, and moves the log's address from the parent to that program. The
 * observer must be all zeros but for `log`. `facts.role` is filled in here. */
void observer_start(Observer *observer, StartFacts facts);

/* A child of the program has ended. `pid` as in LogExit. */
void observer_note_end(Observer *observer, int pid, int status);

/* The program has installed a seccomp filter, so its files are no longer seen. */
void observer_note_own_filter(Observer *observer);

/* Joins the parts, which end with NULL, by `separator`. */
void observer_note_report(Observer *observer, ReportKind kind, const char *const *parts,
                          char separator);

static inline bool observer_in_tool(const Observer *observer) {
    return observer->log->address.tool != 0;
}
