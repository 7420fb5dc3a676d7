/* The state of the seccomp supervisor, and the handlers that supervisor.c dispatches stopped calls
 * to. Each handler names its file. */
#pragma once

#include "monitor/calls/request.h"
#include "monitor/observer/observer.h"
#include "monitor/supervisor/supervisor.h"

#include <poll.h>

/* The state of one executed program. Its forks share it until they exec. */
typedef struct {
    Observer observer;
    EventId process;
    EventId tool;
    int users;
    LogEvent *source; /* in a build tool: the event of the source that it opened last */
} ProgramImage;

/* One installed filter, which all descendants of the program that got it share. */
typedef struct Filter {
    struct Filter *next;
    int connection; /* to its trampoline, until the listener has come; else -1 */
    int listener;
    bool holds_calls;
    ProgramImage *newest; /* assumed for a process whose parent is gone */
} Filter;

/* A process that runs under a filter. It is not traced with ptrace. */
typedef struct Tracee {
    struct Tracee *next;
    int pid;
    int pidfd;
    bool has_exited; /* its end is noted */
    ProgramImage *image;
} Tracee;

/* A read of stdin that waits for bytes. */
typedef struct PendingRead {
    struct PendingRead *next;
    Request request;
    Tracee *tracee;
    int fd; /* a copy of the descriptor */
    int64_t began;
    int64_t deadline; /* of a terminal with a time-out, or 0 */
} PendingRead;

/* A file that a call is about to make, whose stamp is not known yet. */
typedef struct PendingFile {
    struct PendingFile *next;
    int thread;
    Tracee *tracee;
    char path[];
} PendingFile;

enum {
    KNOWN_THREADS = 256
};

struct Supervisor {
    EventLog *log;
    int server_socket; /* where trampolines connect */
    int keeper;
    int keeper_socket; /* for trampolines */
    int wrapper_alive; /* a socket; the keeper takes over when it closes */
    Filter *filters;
    Tracee *tracees;
    PendingRead *pending_reads;
    PendingFile *pending_files;
    struct {
        int thread;
        int pid;
    } threads[KNOWN_THREADS];
    struct pollfd *polled;
    size_t polled_capacity;
    int64_t last_call;
};

/* keeper.c: sets `keeper`, `keeper_socket` and `wrapper_alive`. */
bool keeper_start(Supervisor *supervisor);

/* tracees.c */
ProgramImage *image_new(Supervisor *supervisor, EventId process, EventId tool);
/* Stores `image`, which may be NULL, in `*slot`. An image is freed when no slot has it. */
void image_assign(ProgramImage **slot, ProgramImage *image);
/* Returns the thread's process, which is added if it is new. Returns NULL if the thread is gone. */
Tracee *tracee_of(Supervisor *supervisor, Filter *filter, int thread);
/* Returns its observer, and makes the log attribute new events to its program. */
Observer *tracee_observer(const Tracee *tracee);
/* Returns a copy of the tracee's descriptor `number`, or a negative errno. */
int tracee_copy_fd(const Tracee *tracee, int number);
void tracee_note_exit(Supervisor *supervisor, Tracee *tracee, int status);
/* Notes the tracee's end if that is known and not yet noted, and frees it. */
void tracee_remove(Supervisor *supervisor, Tracee *tracee);

/* exec_calls.c: notes the program that a call to exec will start. */
void exec_calls_note(Supervisor *supervisor, Filter *filter, Tracee *tracee,
                     const Request *request);

/* file_calls.c: notes and answers a call on a file. */
void file_calls_handle(Supervisor *supervisor, Tracee *tracee, const Request *request);
/* Notes the results of the earlier calls of `thread`, which must have finished since it makes a new
 * one. A `thread` of 0 means all threads of the tracee. */
void file_calls_finish_pending(Supervisor *supervisor, Tracee *tracee, int thread);

/* strict_mode.c: answers a call that asks for seccomp's strict mode. */
void strict_mode_enter(const Tracee *tracee, const Request *request);

/* random_calls.c: answers a call that takes random bytes. Returns false for any other call. */
bool random_calls_handle(Tracee *tracee, const Request *request);

/* stream_calls.c: answers a call on stdin, stdout or stderr, now or in stream_calls_poll. */
void stream_calls_handle(Supervisor *supervisor, const Filter *filter, Tracee *tracee,
                         const Request *request);
/* Answers the pending reads that have bytes, a signal or a time-out. Returns when to call it
 * again. */
int64_t stream_calls_poll(Supervisor *supervisor);
/* Lets the kernel make the pending reads of one tracee, or of all if it is NULL. */
void stream_calls_release(Supervisor *supervisor, const Tracee *tracee);
/* Answers an open if it is of stdin or the terminal, by a name like /dev/stdin. */
bool stream_calls_reopen(Tracee *tracee, const Request *request, const char *path);
/* Call it when the tracee exits with a failure. Notes if the reader of its stdout or stderr has
 * gone, which may be the cause. */
void stream_calls_check_readers(Tracee *tracee);
