/* A program that installs a seccomp filter of its own may be killed for any system call that it
 * would not have made bare. So from that moment this library makes none in it.
 *
 * Each of the library's sys_call goes through own_filter.c, which then answers a few from what it
 * found out just before, and fails the rest with SYS_WITHHELD. What needs only memory goes on:
 * streams and connections that were open already, clocks, random bytes and reports. Files are left
 * to the confirming replay, and programs that inherit the filter run unwatched.
 *
 * A filter of one thread is taken to be that of all. */
#pragma once

#include "monitor/eventlog/eventlog.h"

/* Call these around each attempt to install one. `binds_all_threads` stands for TSYNC. */
void own_filter_begin(bool binds_all_threads);
void own_filter_end(bool is_installed);

/* As they were just before the first filter. */
const StartContext *own_filter_start_context(void);

/* inline_filter.c: whether the program or library that holds this address makes the system call
 * seccomp or prctl by itself. It is known on x86-64 only. */
bool inline_filter_is_in_module_of(void *caller);

/* Whether this program has code that installs a filter without any call to libc. As the moment
 * cannot be seen, it counts as filtered from its start. Only small programs are searched. */
bool inline_filter_is_in_program(void);
