/* What a seed means for the threads of a replay. Seeds 1 to 24 go through each kind of delay at
 * each size; later ones do the same with other dice. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Nanoseconds of delay in one replay, over all of its threads. */
#define SCHEDULE_BUDGET INT64_C(1000000000)

typedef enum {
    POINT_CREATED, /* in the thread that has made another */
    POINT_STARTED, /* in the new one */
    POINT_ACQUIRING,
    POINT_ACQUIRED,
    POINT_RELEASING, /* also of a signal or a post */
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

/* Seed 0 disturbs nothing. */
Schedule schedule_of(int64_t seed);
