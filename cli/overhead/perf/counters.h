/* Counting with perf_event_open, over a process and all that it starts.
 *
 * What is known of each event is in one table, so those of the PMU and those of the kernel go
 * through the same code. A count that could not be taken is NAN, never 0. */
#pragma once

#include "util/util.h"

#include <linux/perf_event.h>

typedef enum {
    COUNTER_NONE,
    COUNTER_TASK_CLOCK, /* nanoseconds */
    COUNTER_PAGE_FAULTS,
    COUNTER_CONTEXT_SWITCHES,
    COUNTER_CYCLES,
    COUNTER_INSTRUCTIONS,
    COUNTER_CACHE_MISSES,
    COUNTER_BRANCH_MISSES,
} CounterKind;

/* An event, and how this process may use it. */
typedef struct {
    CounterKind kind;
    int obstacle; /* an errno, or 0 if it works */
    bool sees_kernel;
} Counter;

/* Tries to open the counter, with the kernel's share if that is allowed. */
Counter counter_probe(CounterKind kind);

bool counter_is_hardware(const Counter *counter);
bool counter_is_denied(const Counter *counter);

/* Whether its count lacks what happens in the kernel. */
bool counter_is_partial(const Counter *counter);

/* Returns why the counter does not work, in words. */
char *counter_explain(const Counter *counter);

/* Returns attributes that count a process and its descendants, from its next exec on. */
struct perf_event_attr counter_attributes(const Counter *counter);

/* `cpu` is -1 for all. Returns a descriptor or a negative errno. */
int counter_open(const struct perf_event_attr *attributes, int pid, int cpu);

/* The count so far, scaled. `fd` may be negative. */
double counter_read(const Counter *counter, int fd);

/* Events in a nanosecond of computing, measured on this process. */
double counter_rate(const Counter *counter);

/* When there are more events than the PMU has counters, each runs for a part of the time. */
typedef struct {
    uint64_t count;
    uint64_t enabled; /* nanoseconds */
    uint64_t running;
} CounterReading;

/* What would have been counted in all of the time. */
double counter_scale(const Counter *counter, CounterReading reading);

/* What the user can do about the counter's obstacle. */
const char *counter_remedy(const Counter *counter);
