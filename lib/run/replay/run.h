/* One start of a sandbox. replay.c sets it up and serves it. */
#pragma once

#include "monitor/eventlog/eventlog.h"
#include "run/replay/console.h"
#include "run/replay/engine_parts.h"
#include "run/replay/exchange.h"
#include "run/replay/observation.h"
#include "run/replay/playback.h"
#include "run/replay/time_zone.h"

#include <poll.h>

typedef enum {
    POLL_FEED,
    POLL_OUTPUT,
    POLL_ERRORS,
    POLL_LISTENER,
    POLL_SANDBOX,
    POLL_OWNED, /* the slots before this one are closed with the run */
    POLL_CANCEL = POLL_OWNED,
    POLL_SOCKET,
    POLL_CONSOLE,
    POLL_CONSOLE_ERRORS,
    POLL_EXCHANGE,
    POLL_COUNT,
} PollSlot;

typedef struct {
    const ReplayRequest *request;
    Scratch *scratch;
    int inside[SANDBOX_FDS];
    struct pollfd outside[POLL_COUNT];
    EventLog log;
    GBytes *input;
    size_t fed;
    GBytes *expected; /* may be NULL */
    Transcript transcript;
    Playback *playback;
    TimeZone zone;
    Exchange *exchange; /* may be NULL */
    Console *console;   /* may be NULL */
    Redirect *redirect; /* NULL under the namespace engine */
    int socket;         /* to afid-init */
    GPid sandbox;
    char *stopped; /* why it was ended from here */
} Run;

/* replay.c: as replay_run, but once, and under that engine. */
ReplayOutcome *run_under(EngineKind engine, const ReplayRequest *request, GError **error);

/* run_streams.c: the program's stdin, stdout, stderr and terminal. Sets errno. */
bool run_open_streams(Run *run);
void run_feed(Run *run);
/* Whether there may be more. */
bool run_drain(Run *run, PollSlot slot);
bool run_stdin_was_read(const Run *run);
bool run_last_input_was_read(const Run *run);

/* run_outcome.c: once the sandbox is gone. False if it never started. */
bool run_conclude(const Run *run, ReplayOutcome *outcome, GError **error);
