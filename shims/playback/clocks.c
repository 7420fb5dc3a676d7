#include "clocks.h"

#include "find_symbol.h"
#include "library.h"
#include "playback.h"
#include "sys_guard.h"

#include <stdlib.h>
#include <string.h>

/* In seconds. Later times mean "never", and would overflow as nanoseconds. */
#define FAR_FUTURE (INT64_C(1) << 32)

enum {
    FRESH_READING_MS = 10
};

/* A thread's place in one stream. */
typedef struct {
    bool is_known;
    RecordedStream *stream;
    int64_t last;  /* the reading that it got last, or 0 */
    int64_t slept; /* the thread's `slept` at that reading */
} StreamPosition;

/* A thread's last reading of one clock, by whichever call. */
typedef struct {
    int64_t seen;
    int64_t real; /* 0 if it has made none */
    int64_t slept;
} LastReading;

static PER_THREAD StreamPosition positions[SOURCE_FIRST_RANDOM];
static PER_THREAD LastReading last_readings[SOURCE_CLOCKS];
static PER_THREAD int64_t slept;
static int (*libc_clock_gettime)(clockid_t, struct timespec *);

static bool keeps_real_time;

/* Returns NULL if this program's clocks are not played back. */
static LogPlayback *playback_of_clocks(void) {
    return keeps_real_time ? NULL : playback();
}

void clocks_start(bool sees_real_time) {
    keeps_real_time = sees_real_time;
    /* Taking it from libc passes over a library of the developer's that fakes the time. */
    libc_clock_gettime = find_libc_symbol("clock_gettime");
}

void clocks_forked(void) {
    for (StreamPosition *position = positions; position < positions + SOURCE_FIRST_RANDOM;
         position++)
        position->is_known = false;
    memset(&last_readings[CLOCK_PROCESS_CPUTIME_ID], 0, sizeof *last_readings);
    memset(&last_readings[CLOCK_THREAD_CPUTIME_ID], 0, sizeof *last_readings);
    positions[CLOCK_PROCESS_CPUTIME_ID].last = positions[CLOCK_THREAD_CPUTIME_ID].last = 0;
    positions[SOURCE_PROCESSOR_TIME].last = 0;
}

static int64_t real_now(clockid_t clock) {
    struct timespec now = {0};
    return libc_clock_gettime && !own_filter_is_installed() && libc_clock_gettime(clock, &now) == 0
               ? timespec_to_ns(now)
               : clock_now(clock);
}

/* Returns the stream's next reading, or NULL. Calls that count as added by an edit (`shift`) all
 * get the first reading. */
static const int64_t *next_recorded(StreamPosition *position, ValueSource source) {
    if (!position->is_known)
        position->stream = recorded_find_stream(
            &monitor.log, playback_key(thread_label(), source, sizeof(int64_t)), false);
    position->is_known = true;
    RecordedStream *stream = position->stream;
    if (!stream || stream->taken > 2 * SOURCE_MAX_READINGS)
        return NULL;
    int64_t index = (int64_t)stream->taken++ - stream->shift;
    return recorded_value(&monitor.log, stream, index < 0 ? 0 : index, sizeof(int64_t));
}

static void raise_offset(_Atomic int64_t *offset, int64_t least) {
    for (int64_t now = *offset; now < least && !atomic_compare_exchange_weak(offset, &now, least);)
        ;
}

int64_t library_clock(ValueSource source, int64_t time) {
    LogPlayback *shared = playback_of_clocks();
    if (!shared)
        return time;
    clockid_t clock = source_clock(source);
    bool passes = source_clock_passes(clock);
    StreamPosition *position = &positions[source];
    LastReading *last_reading = &last_readings[clock];
    int64_t real = passes && !own_filter_is_installed() ? real_now(clock) : time;
    const int64_t *recorded = next_recorded(position, source);
    int64_t seen = recorded ? *recorded
                   : passes ? real + shared->clock_offsets[clock]
                            : real + last_reading->seen - last_reading->real;
    int64_t least = position->last + (passes ? slept - position->slept : 0);
    seen = position->last && seen < least ? least : seen;
    if (!recorded && clock == CLOCK_REALTIME)
        shared->made_up_time = true;
    if (passes && recorded)
        raise_offset(&shared->clock_offsets[clock], seen - real);
    position->last = seen;
    position->slept = slept;
    *last_reading = (LastReading){seen, real, slept};
    return seen;
}

/* Guesses the clock of a deadline by its value: wall-clock time and time since boot lie decades
 * apart. */
static clockid_t nearest_clock(const LogPlayback *shared, int64_t time) {
    return llabs(time - shared->clock_starts[CLOCK_REALTIME]) <
                   llabs(time - shared->clock_starts[CLOCK_MONOTONIC])
               ? CLOCK_REALTIME
               : CLOCK_MONOTONIC;
}

static bool is_ordinary(const struct timespec *time) {
    return time->tv_sec > 0 && time->tv_sec < FAR_FUTURE && time->tv_nsec >= 0 &&
           time->tv_nsec < NS_PER_S;
}

/* The real deadline is as far from the thread's last real reading as the given one is from the
 * reading that it saw. */
Deadline clocks_deadline(clockid_t clock, const struct timespec *given) {
    const LogPlayback *shared = playback_of_clocks();
    Deadline deadline = {.given = given};
    if (!shared || !given || !is_ordinary(given) || clock < CLOCK_UNNAMED || clock >= SOURCE_CLOCKS)
        return deadline;
    int64_t seen = timespec_to_ns(*given);
    clock = clock == CLOCK_UNNAMED ? nearest_clock(shared, seen) : source_clock((ValueSource)clock);
    const LastReading *last_reading = &last_readings[clock];
    int64_t real = seen - (last_reading->real ? last_reading->seen - last_reading->real
                                              : shared->clock_offsets[clock]);
    int64_t now = real_now(clock);
    bool is_fresh =
        now - last_reading->real < FRESH_READING_MS * NS_PER_MS && last_reading->slept == slept;
    deadline.is_moved = true;
    deadline.moved = timespec_from_ns(real > 0 ? real : 1);
    deadline.wait = real - (is_fresh ? last_reading->real : now);
    return deadline;
}

void clocks_note_sleep(int64_t length) {
    slept += length > 0 ? length : 0;
}

static struct timespec move_file_time(struct timespec time, int64_t from, int64_t by) {
    return is_ordinary(&time) && timespec_to_ns(time) >= from
               ? timespec_from_ns(timespec_to_ns(time) + by)
               : time;
}

struct timespec clocks_seen_file_time(struct timespec real) {
    const LogPlayback *shared = playback_of_clocks();
    return shared ? move_file_time(real, shared->files_since, shared->file_offset) : real;
}

struct timespec clocks_real_file_time(struct timespec seen) {
    const LogPlayback *shared = playback_of_clocks();
    return shared ? move_file_time(seen, shared->files_since + shared->file_offset,
                                   -shared->file_offset)
                  : seen;
}
