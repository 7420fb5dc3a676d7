/* The calls that read clocks and take random bytes. They pass their results through library.h. */
#pragma once

#include "lane.h"
#include "monitor/eventlog/value_sources.h"

/* Bit n: the library has no more use for this thread's readings of source n. */
extern PER_THREAD uint32_t clocks_unwatched;

/* The same for such a call that was made by way of syscall(). */
void clocks_after_syscall(long number, const long *arguments, long result);
void random_after_syscall(long number, const long *arguments, long result);

/* To be called before a thread is made. */
void random_reach_into_v8(void);
