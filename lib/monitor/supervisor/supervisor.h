/* The seccomp monitor, which watches from outside the programs that the preload library cannot
 * enter.
 *
 * Such a program is started through afid-enter, the "trampoline". That connects to the supervisor,
 * installs a filter, hands over its listener and executes the program. The supervisor runs in the
 * wrapper, because with Yama only an ancestor may read a process's memory. Each listener also goes
 * to a second process, which takes over when the wrapper ends (keeper.c). */
#pragma once

#include "monitor/eventlog/eventlog.h"

#include <sys/un.h>

typedef struct Supervisor Supervisor;

/* Returns NULL if its socket cannot be made. Programs that need it then run unwatched. */
Supervisor *supervisor_new(EventLog *log);

/* Answers calls until `fd` is readable, or until CLOCK_MONOTONIC reaches `deadline`. `fd` may be
 * -1, and `supervisor` NULL. */
void supervisor_serve(Supervisor *supervisor, int fd, int64_t deadline);

/* Call it before the wrapper stops itself. Answers calls for a moment more, so that programs can
 * handle their own stop signal. */
void supervisor_settle(Supervisor *supervisor);

/* Leaves the programs that still run to the keeper. */
void supervisor_free(Supervisor *supervisor);

/* Returns the address that the trampoline connects to. It then receives one byte with the keeper's
 * socket. It sends its listener to the keeper with one byte, and to the supervisor with a
 * FilterInfo. */
struct sockaddr_un supervisor_address(const LogAddress *log);

typedef struct {
    EventId process; /* these two as in the LogAddress of the program's parent */
    EventId tool;
    int holds_calls; /* as in filter.h */
} FilterInfo;
