/* Wraps the calls that read a clock, and passes each reading through library_clock. */
#include "wrap_values.h"

#include "base/stamp.h"
#include "interpose.h"
#include "library.h"
#include "monitor.h"

#include <sys/syscall.h>
#include <sys/time.h>

static bool is_watched(unsigned source) {
    return !(clocks_unwatched >> source & 1);
}

static int64_t seen_time(ValueSource source, int64_t real) {
    monitor_ensure_started();
    return library_clock(source, real);
}

static void pass_through(ValueSource source, struct timespec *time) {
    int64_t real = timespec_to_ns(*time);
    int64_t seen = seen_time(source, real);
    if (seen != real)
        *time = timespec_from_ns(seen);
}

static int read_watched(clockid_t clock, struct timespec *time);

/* A loop of these calls soon fills its stream. From then on, each costs only a test and a jump. */
WRAP(int, clock_gettime, (clockid_t clock, struct timespec *time)) {
    if ((unsigned)clock < SOURCE_CLOCKS && __builtin_expect(is_watched((unsigned)clock), false))
        return read_watched(clock, time);
    return __builtin_expect(!next_clock_gettime, false) ? read_watched(clock, time)
                                                        : REAL(clock_gettime)(clock, time);
}

__attribute__((noinline)) static int read_watched(clockid_t clock, struct timespec *time) {
    int result = REAL(clock_gettime)(clock, time);
    if (result == 0 && (unsigned)clock < SOURCE_CLOCKS)
        pass_through((ValueSource)clock, time);
    return result;
}

WRAP(time_t, time, (time_t * copy)) {
    if (!is_watched(SOURCE_TIME))
        return REAL(time)(copy);
    struct timespec now = {.tv_sec = REAL(time)(copy)};
    pass_through(SOURCE_TIME, &now);
    if (copy)
        *copy = now.tv_sec;
    return now.tv_sec;
}

WRAP(int, gettimeofday, (struct timeval * time, void *zone)) {
    if (!time || !is_watched(SOURCE_TIME_OF_DAY))
        return REAL(gettimeofday)(time, zone);
    int result = REAL(gettimeofday)(time, zone);
    if (result < 0)
        return result;
    struct timespec now = {time->tv_sec, time->tv_usec * NS_PER_US};
    pass_through(SOURCE_TIME_OF_DAY, &now);
    *time = (struct timeval){now.tv_sec, now.tv_nsec / NS_PER_US};
    return result;
}

WRAP(int, timespec_get, (struct timespec * time, int base)) {
    int result = REAL(timespec_get)(time, base);
    if (result == TIME_UTC && is_watched(SOURCE_TIMESPEC))
        pass_through(SOURCE_TIMESPEC, time);
    return result;
}

WRAP(clock_t, clock, (void)) {
    clock_t used = REAL(clock)();
    return used >= 0 && is_watched(SOURCE_PROCESSOR_TIME)
               ? seen_time(SOURCE_PROCESSOR_TIME, used * NS_PER_US) / NS_PER_US
               : used;
}

void clocks_after_syscall(long number, const long *arguments, long result) {
    unsigned clock = (unsigned)arguments[0];
    if (number == SYS_clock_gettime && result == 0 && clock < SOURCE_CLOCKS && is_watched(clock))
        pass_through((ValueSource)clock, (struct timespec *)arguments[1]);
}

static int64_t read_for_java(ValueSource source) {
    struct timespec now = {0};
    REAL(clock_gettime)(source_clock(source), &now);
    return is_watched(source) ? seen_time(source, timespec_to_ns(now)) : timespec_to_ns(now);
}

/* System.nanoTime, which seeds `new Random()`, and System.currentTimeMillis, until they are
 * compiled in line. The JVM reads the same clocks for itself, and a different number of times in
 * each run. */
REPLACE(int64_t, JVM_NanoTime, (void)) {
    return read_for_java(SOURCE_JAVA_NANOS);
}

REPLACE(int64_t, JVM_CurrentTimeMillis, (void)) {
    return read_for_java(SOURCE_JAVA_MILLIS) / NS_PER_MS;
}
