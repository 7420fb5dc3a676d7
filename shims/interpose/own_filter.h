/* Deals with a program that installs a seccomp filter of its own.
 *
 * That filter may kill the program for any system call that it would not make without afid. So from
 * then on this library makes none (sys_guard.h). Recording that needs only memory goes on: streams
 * and connections that were open already, clocks, random bytes and reports. Files are left to the
 * confirming replay, and programs that inherit the filter run unwatched.
 *
 * A filter on one thread is treated as a filter on all. */
#pragma once

#include "monitor/eventlog/eventlog.h"

/* Call these around each attempt to install a filter, once the monitor has been started.
 * `binds_all_threads` stands for TSYNC. */
void own_filter_begin(bool binds_all_threads);
void own_filter_end(bool is_installed);

/* Returns the start context as it was just before the first filter. */
const StartContext *own_filter_start_context(void);

/* inline_filter.c: whether the program or library that holds this address makes the system call
 * seccomp or prctl by itself. It is known on x86-64 only. */
bool inline_filter_is_in_module_of(void *caller);

/* Whether this program has code that installs a filter without calling libc. The moment at which it
 * does so cannot be seen, so it counts as filtered from its start. Only small programs are
 * searched. */
bool inline_filter_is_in_program(void);
