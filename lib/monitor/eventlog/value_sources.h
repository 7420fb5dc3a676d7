/* The sources of values that differ from run to run: clocks, random bytes, process ids and the host
 * name.
 *
 * Values are recorded and played back in streams. There is one stream for each combination of
 * program, thread (by its label, which is the same in every run), source and size of value. So if
 * an edit adds or removes a call, only the values of that one stream shift. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <time.h>

enum {
    SOURCE_CLOCKS = 12 /* Linux's clocks have the numbers below this */
};

/* The numbers are part of a stored case. */
typedef enum {
    /* Clocks, whose values are int64_t nanoseconds. The sources below SOURCE_CLOCKS are
     * clock_gettime, by the number of the clock. */
    SOURCE_TIME = SOURCE_CLOCKS,
    SOURCE_TIME_OF_DAY,
    SOURCE_TIMESPEC,
    SOURCE_PROCESSOR_TIME,
    SOURCE_JAVA_MILLIS,
    SOURCE_JAVA_NANOS,
    /* Random bytes. */
    SOURCE_FIRST_RANDOM,
    SOURCE_GETRANDOM = SOURCE_FIRST_RANDOM,
    SOURCE_GETENTROPY,
    SOURCE_ARC4RANDOM,
    SOURCE_DEVICE,
    SOURCE_RANDOM_DEVICE, /* of libstdc++ */
    SOURCE_V8,
    /* Facts, which each process that asks notes once, under the label of its first thread. */
    SOURCE_FIRST_FACT,
    SOURCE_PID = SOURCE_FIRST_FACT, /* an int32_t */
    SOURCE_PARENT_PID,
    SOURCE_HOST, /* a string */
    SOURCES,
} ValueSource;

enum {
    SOURCE_MAX_READINGS = 1024,         /* in one stream of a clock */
    SOURCE_MAX_CLOCK_BYTES = 512 << 10, /* of all clocks in one process */
    SOURCE_MAX_RANDOM = 1 << 20,        /* bytes in one process */
    SOURCE_MAX_TOTAL = 64 << 20,        /* of all values in one command */
};

static inline bool source_is_random(unsigned source) {
    return source >= SOURCE_FIRST_RANDOM && source < SOURCE_FIRST_FACT;
}

/* Returns the clock that a source reads. A coarse clock counts as its fine counterpart. */
static inline clockid_t source_clock(ValueSource source) {
    switch ((int)source) {
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case SOURCE_TIME:
    case SOURCE_TIME_OF_DAY:
    case SOURCE_TIMESPEC:
    case SOURCE_JAVA_MILLIS:
        return CLOCK_REALTIME;
    case CLOCK_MONOTONIC_COARSE:
    case SOURCE_JAVA_NANOS:
        return CLOCK_MONOTONIC;
    case CLOCK_BOOTTIME_ALARM:
        return CLOCK_BOOTTIME;
    case SOURCE_PROCESSOR_TIME:
        return CLOCK_PROCESS_CPUTIME_ID;
    default:
        return (clockid_t)source;
    }
}

/* Whether the clock measures elapsed time, as opposed to processor time. */
static inline bool source_clock_passes(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW ||
           clock == CLOCK_BOOTTIME || clock == CLOCK_TAI;
}

/* Whether the file is /dev/random or /dev/urandom. */
static inline bool source_is_device(const struct stat *file) {
    return S_ISCHR(file->st_mode) &&
           (file->st_rdev == makedev(1, 8) || file->st_rdev == makedev(1, 9));
}
