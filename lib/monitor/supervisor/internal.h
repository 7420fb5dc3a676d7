/* What the files of this folder share. */
#pragma once

#include "monitor/calls/request.h"
#include "monitor/observer/observer.h"
#include "monitor/supervisor/supervisor.h"

#include <poll.h>

/* One program image, which its forks share. */
typedef struct {
    Observer observer;
    EventId process;
    EventId tool;
    int users;
    LogEvent *source; /* the opening of the source that it read last, as a build tool */
} ProgramImage;

typedef struct Filter {
    struct Filter *next;
    int connection; /* to its trampoline, until the listener has come; else -1 */
    int listener;
    bool holds_calls;
    ProgramImage *newest; /* for a process whose parent is gone */
} Filter;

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
    int wrapper_alive; /* the keeper takes over when this closes */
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
/* Makes `*slot` one of the program's users, or nobody's if that is NULL. */
void image_assign(ProgramImage **slot, ProgramImage *image);
/* NULL if the thread is gone. */
Tracee *tracee_of(Supervisor *supervisor, Filter *filter, int thread);
/* Also points the log's address at its program. */
Observer *tracee_observer(const Tracee *tracee);
/* A descriptor for what the tracee has as `number`, or a negative errno. */
int tracee_copy_fd(const Tracee *tracee, int number);
void tracee_note_exit(Supervisor *supervisor, Tracee *tracee, int status);
/* Its pidfd is readable. Frees it. */
void tracee_remove(Supervisor *supervisor, Tracee *tracee);

/* starts.c: a call to exec. */
void exec_calls_note(Supervisor *supervisor, Filter *filter, Tracee *tracee,
                     const Request *request);

/* file_calls.c: a call that acts on a file. Answers it. */
void file_calls_handle(Supervisor *supervisor, Tracee *tracee, const Request *request);
/* Looks at what earlier calls have come to, now that `thread` of the tracee is back. A `thread` of
 * 0 stands for all. */
void file_calls_finish_pending(Supervisor *supervisor, Tracee *tracee, int thread);

/* strict_mode.c: a call that asks for seccomp's strict mode. Answers it. */
void strict_mode_enter(const Tracee *tracee, const Request *request);

/* random_calls.c: whether the call takes random bytes, and has been answered. */
bool random_calls_handle(Tracee *tracee, const Request *request);

/* stream_calls.c: a call on stdin, stdout or stderr. Answers it, now or in stream_calls_poll. */
void stream_calls_handle(Supervisor *supervisor, const Filter *filter, Tracee *tracee,
                         const Request *request);
/* Ends the readings that have bytes, a signal or a time-out. Returns when to call again. */
int64_t stream_calls_poll(Supervisor *supervisor);
/* Leaves the readings of one tracee, or of all if it is NULL, to the kernel. */
void stream_calls_release(Supervisor *supervisor, const Tracee *tracee);
/* Answers an open if it is of stdin or the terminal, by a name like /dev/stdin. */
bool stream_calls_reopen(Tracee *tracee, const Request *request, const char *path);
/* The tracee is about to fail, maybe for want of a reader. */
void stream_calls_check_readers(Tracee *tracee);
