/* The functions in which the two preloaded libraries differ.
 *
 * This folder is compiled into both: shims/preload, which records a wrapped command, and
 * shims/playback, which replaces it in a replay. Each of them defines what is declared here. */
#pragma once

#include "monitor/eventlog/value_sources.h"

#include <sys/types.h>
#include <sys/uio.h>

/* Called once the process has joined the event log. */
void library_start(const char *executable, char *const *arguments);

/* Called in a new child of fork, after it has got its thread label. */
void library_forked(void);

/* Called with the result of a real call, once the monitor has been started. The preload library
 * notes the value, and the playback library replaces it with the recorded one. */
int64_t library_clock(ValueSource source, int64_t time);
void library_random(ValueSource source, const struct iovec *buffers, size_t size);

/* These turn a real process id into the one that the program sees, and back. A negative id is a
 * group. */
pid_t library_seen_pid(pid_t real);
pid_t library_real_pid(pid_t seen);

/* Takes the place of syscall(), with its six arguments. It calls real_syscall. */
long library_syscall(long number, long *argument);
