/* The protocol between a replay and afid-init, the first process in its sandbox.
 *
 * afid-init gets the command's stdin, stdout and stderr as its own, and the descriptors below. */
#pragma once

#include "base/sandbox_paths.h"
#include "model/case.h"
#include "model/caught_failure.h"

/* With one of these as its argument, afid-init only tests the sandbox. It exits 0 if it can install
 * its seccomp filter, or for the second also Landlock. */
#define SANDBOX_TRY_START "try-start"
#define SANDBOX_TRY_CONFINEMENT "try-confinement"

enum {
    SANDBOX_JOB_FD = 3, /* a SandboxJob, as JSON */
    SANDBOX_REPORT_FD,  /* gets a SandboxReport, as JSON */
    SANDBOX_LOG_FD,     /* the event log */
    /* Carries the filter's listener out and SandboxRewrites in; its end tells afid-init to stop. */
    SANDBOX_SOCKET_FD,
    SANDBOX_TERMINAL_FD, /* to become the controlling terminal, if it is one */
    SANDBOX_FDS,
};

typedef struct {
    Case *command; /* without inputs */
    char *root;    /* the scratch root, under the redirect engine; else NULL */
    int64_t log_nonce;
    int64_t time_bound; /* nanoseconds */
    int64_t max_memory;
    int64_t max_processes;
    int64_t max_disk;
    int64_t filter_scope; /* FILTER_ flags: further calls to stop, for playing back the case */
    bool takes_stack; /* run it under ptrace, which breaks LeakSanitizer, to get a crash's stack */
    /* If set, the stacks of what the command catches are taken too. It writes the results of its
     * tests into this file as they come. SANDBOX_TEST_OUTPUT is made its stdout. */
    char *results_file;
    bool takes_exit_stack; /* with takes_stack: fill in SandboxReport.exit_stack */
} SandboxJob;
DECLARE_RECORD(SandboxJob, sandbox_job)

typedef enum {
    ENDING_NO_START,
    ENDING_EXITED, /* by itself, in whatever way */
    ENDING_TIME,
    ENDING_BOUND,
} Ending;

typedef struct {
    Ending ending;
    char *detail; /* why it did not start or was stopped; NULL if it exited */
    int64_t status;
    int64_t duration;
    int64_t starved; /* the part of `duration` in which it waited for a processor */
    /* It was stopped as a hang: busy at the time limit, or over the memory limit. Only the command
     * of a case of KIND_HANG can be. */
    bool hangs;
    GPtrArray *frames; /* the stack at a fatal signal, or the frames that a busy hang never left */
    bool overflow;
    GPtrArray *exit_stack; /* of the call by which it exited 0, if the job asks for that */
    int64_t caught_signal; /* a fatal signal that the program's own handler took */
    bool saw_thread;       /* it had a second thread, as seen by ptrace or by sampling */
    GPtrArray *caught;     /* CaughtFailure, if the job has a results_file */
    CaughtFailure *cause;  /* the C++ exception that was wrapped last, if the case's wraps one */
} SandboxReport;
DECLARE_RECORD(SandboxReport, sandbox_report)

/* Asks afid-init to have `thread` make the call that it waits in with another path. The answer is a
 * bool: whether the thread has been interrupted for that. */
typedef struct {
    int thread;
    int number;
    int index; /* of the argument */
    bool executes;
    uint64_t argument;
    char path[PATH_MAX];
} SandboxRewrite;
