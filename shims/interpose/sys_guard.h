/* Keeps this library from making system calls once the program has a seccomp filter of its own
 * (own_filter.h).
 *
 * Every sys_call in the library goes through sys_guarded_call6. While the guard is raised, that
 * answers getpid, clock_gettime and fstat from memory, and fails the rest with SYS_WITHHELD. */
#pragma once

#include <stdbool.h>

/* Counts the filters that are installed, or about to be. */
extern _Atomic int own_filter_count;

static inline bool own_filter_is_installed(void) {
    return own_filter_count > 0;
}

/* Asks the kernel for the answers that the guard will give. Call it before the first filter. */
void sys_guard_cache_answers(void);

/* Raise the guard before each attempt to install a filter, and lower it if the attempt fails. With
 * `waits_for_others`, it first lets the calls end that other threads are making. */
void sys_guard_raise(bool waits_for_others);
void sys_guard_lower(void);

/* To be called first in a new child of fork. */
void sys_guard_forked(void);

/* Keeps the cached fstat results true: `copy` is now a duplicate of `original`. If `original` is
 * -1, then `copy` was closed or newly opened. */
void sys_guard_note_descriptor(int original, int copy);
