/* What passes between a replay and afid-init, the first process in its sandbox.
 *
 * afid-init gets the command's stdin, stdout and stderr as its own, and the descriptors below. */
#pragma once

#include "base/sandbox_paths.h"
#include "model/case.h"

/* With one of these as its argument, afid-init exits 0 if it could install its seccomp filter, or
 * could also build the fence.
 */
#define SANDBOX_TRY_START "try-start"
#define SANDBOX_TRY_FENCE "try-fence"

enum {
    SANDBOX_JOB_FD = 3, /* a SandboxJob, as JSON */
    SANDBOX_REPORT_FD,  /* gets a SandboxReport, as JSON */
    SANDBOX_LOG_FD,     /* the event log */
    SANDBOX_SOCKET_FD, /* gets the filter's listener, and brings SandboxRewrites; its end means stop
                        */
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
    int64_t filter_scope; /* filter.h: what is to be stopped for the case's recordings */
    bool takes_stack;     /* under ptrace, which LeakSanitizer cannot bear */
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
    char *detail; /* unless it exited */
    int64_t status;
    int64_t duration;
    bool was_busy;     /* when it met the time bound */
    GPtrArray *frames; /* where a signal killed it, or what it never left while it was busy */
    bool overflow;
    int64_t caught_signal; /* a fatal one that went to its own handler */
    bool saw_thread;       /* besides a first one, by ptrace or by looking now and then */
} SandboxReport;
DECLARE_RECORD(SandboxReport, sandbox_report)

/* A call that `thread` waits in is to be made with another path. The answer is a bool: the thread
 * has been interrupted for that. */
typedef struct {
    int thread;
    int number;
    int index; /* of the argument */
    bool executes;
    uint64_t argument;
    char path[PATH_MAX];
} SandboxRewrite;
