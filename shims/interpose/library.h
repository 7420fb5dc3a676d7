/* This folder is the common part of two libraries: shims/preload, which records a wrapped command,
 * and shims/playback, which takes its place in a replay. Each of them defines what is below. */
#pragma once

#include "monitor/eventlog/value_sources.h"

#include <sys/types.h>
#include <sys/uio.h>

/* The process has joined the event log. */
void library_start(const char *executable, char *const *arguments);

/* In a new child of fork, whose lane has its new name. */
void library_forked(void);

/* Each is told what a real call has given, and notes it or puts the recorded value in its place. */
int64_t library_clock(ValueSource source, int64_t time);
void library_random(ValueSource source, const struct iovec *buffers, size_t size);

/* A real process id as the program knows it, and the other way round. A negative one is a group. */
pid_t library_seen_pid(pid_t real);
pid_t library_real_pid(pid_t seen);

/* Stands for syscall(), with its six arguments. The real one is real_syscall. */
long library_syscall(long number, long *argument);
