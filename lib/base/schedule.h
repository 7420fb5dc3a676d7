/* Turns a seed into a plan for delaying the threads of a replay, to provoke a race. Seeds 1 to 24
 * try each kind of delay at each size. Later seeds repeat that with other random choices. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The most nanoseconds of delay in one replay, summed over its threads. */
#define SCHEDULE_BUDGET INT64_C(1000000000)

typedef enum {
    POINT_CREATED, /* in the thread that has made another */
    POINT_STARTED, /* in the new one */
    POINT_ACQUIRING,
    POINT_ACQUIRED,
    POINT_RELEASING, /* a lock, or signalling a condition or a semaphore */
    POINT_RELEASED,
    SCHEDULE_POINTS,
} SchedulePoint;

typedef struct {
    uint64_t seed;
    unsigned points; /* bit n: threads are delayed at point n */
    int64_t longest; /* of one delay, in nanoseconds */
    bool is_sparse;  /* every other delay is left out, so that threads fall out of step */
    bool has_one_processor;
} Schedule;

/* Seed 0 gives a schedule without delays. */
Schedule schedule_of(int64_t seed);
