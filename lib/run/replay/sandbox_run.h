/* One run of a command in a sandbox. replay_run may need several for one request. */
#pragma once

#include "monitor/eventlog/eventlog.h"
#include "run/replay/console.h"
#include "run/replay/engine_parts.h"
#include "run/replay/outcome.h"
#include "run/replay/playback.h"
#include "run/replay/test_run.h"
#include "run/replay/time_zone.h"
#include "run/replay/virtual_network.h"

#include <poll.h>

typedef enum {
    POLL_FEED,
    POLL_OUTPUT,
    POLL_ERRORS,
    POLL_LISTENER,
    POLL_SANDBOX,
    /* The slots before this one are closed by the run; the others belong to its parts. */
    POLL_OWNED,
    POLL_CANCEL = POLL_OWNED,
    POLL_SOCKET,
    POLL_CONSOLE,
    POLL_CONSOLE_ERRORS,
    POLL_NETWORK,
    POLL_COUNT,
} PollSlot;

typedef struct {
    const ReplayRequest *request;
    Scratch *scratch;
    int sandbox_fds[SANDBOX_FDS];
    struct pollfd polled[POLL_COUNT];
    EventLog log;
    GBytes *input;
    size_t fed;
    GBytes *expected; /* may be NULL */
    Transcript transcript;
    Playback *playback;
    TimeZone zone;
    VirtualNetwork *vnet; /* may be NULL */
    Console *console;     /* may be NULL */
    Redirect *redirect;   /* NULL under the namespace engine */
    int socket;           /* to afid-init */
    GPid sandbox;
    char *stopped; /* why we stopped it, or NULL */
} SandboxRun;

/* What differs between the runs for one request. */
typedef struct Attempt {
    bool takes_stack;         /* as in SandboxJob */
    bool takes_caught_stacks; /* for caught_stacks_add */
    const GArray *drift;      /* these two are as for playback_new */
    int alignment;
} Attempt;

/* sandbox_run.c: like replay_run, but runs the command exactly once, under that engine. */
ReplayOutcome *sandbox_run(EngineKind engine, const ReplayRequest *request, const Attempt *attempt,
                           GError **error);

/* caught_stacks.c: adds the stacks that the report of this attempt lacks (TestResult.was_caught).
 */
void caught_stacks_add(const ReplayRequest *request, const Attempt *attempt, TestReport *report,
                       GError **error);

/* run_streams.c: opens the program's stdin, stdout, stderr and terminal. A failure sets `error` if
 * a stored content is the cause, and else errno. */
bool run_open_streams(SandboxRun *run, GError **error);
/* Writes more of the recorded stdin into its pipe. */
void run_feed(SandboxRun *run);
/* Reads from the pipe of stdout or stderr. Returns whether there may be more. */
bool run_drain(SandboxRun *run, PollSlot slot);
bool run_stdin_was_read(const SandboxRun *run);
bool run_last_input_was_read(const SandboxRun *run);

/* run_outcome.c: fills in the outcome once the sandbox is gone. Fails if that never started. */
bool run_conclude(const SandboxRun *run, ReplayOutcome *outcome, GError **error);
