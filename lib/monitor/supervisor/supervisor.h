/* The seccomp monitor: watches from outside the programs that the preload library cannot enter.
 *
 * Such a program is started through the trampoline, which calls the supervisor, installs a filter,
 * hands its listener over and becomes the program. The supervisor runs in the wrapper, because
 * only an ancestor may look into a process on systems with Yama. A filtered call fails once nobody
 * holds its listener, so each listener also goes to a keeper: a process that lets all calls pass
 * from the wrapper's end, however that comes, until the last filtered process has ended. */
#pragma once

#include "monitor/eventlog/eventlog.h"

#include <sys/socket.h>
#include <sys/un.h>

typedef struct Supervisor Supervisor;

/* NULL if trampolines cannot reach it; their programs then run unwatched. */
Supervisor *supervisor_new(EventLog *log);

/* Answers calls until `fd` is readable, or until CLOCK_MONOTONIC reaches `deadline`. `fd` may be
 * -1, and `supervisor` NULL. */
void supervisor_serve(Supervisor *supervisor, int fd, int64_t deadline);

/* Before the wrapper stops: gives programs a moment to handle their own stop signal. */
void supervisor_settle(Supervisor *supervisor);

/* Leaves the programs that still run to the keeper. */
void supervisor_free(Supervisor *supervisor);

/* The trampoline's side: connect to this address; receive one byte and the keeper's socket; send
 * the listener with one byte to the keeper, and with a Greeting to the supervisor. */
struct sockaddr_un supervisor_address(const LogAddress *log);

typedef struct {
    EventId process; /* the parent of the program to come, as in LogAddress */
    EventId tool;
    int holds_calls; /* as in filter.h */
} FilterInfo;
