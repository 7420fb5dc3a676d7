#include "monitor/observer/values.h"

#include "base/buffers.h"

#include <string.h>

enum {
    FIRST_READINGS = 8,
    MIN_RANDOM_COST = 64, /* keeps a loop of small calls from filling the log with their events */
};

static LogEvent *reserve(Observer *observer, uint64_t thread, size_t size, size_t capacity) {
    int64_t cost = (int64_t)(sizeof(LogEvent) + sizeof(LogValues) + capacity);
    LogEvent *event =
        atomic_fetch_add(&observer->log->header->value_bytes, cost) + cost <= SOURCE_MAX_TOTAL
            ? eventlog_reserve(observer->log, sizeof(LogValues) + capacity, NULL)
            : NULL;
    if (event)
        *(LogValues *)event->data = (LogValues){thread, size};
    return event;
}

static LogEvent *add_readings_event(Observer *observer, Readings *readings, uint64_t thread,
                                    ValueSource source) {
    uint32_t count = readings->capacity ? readings->capacity : FIRST_READINGS;
    size_t capacity = count * sizeof(int64_t);
    readings->capacity += count;
    LogEvent *event = readings->capacity <= SOURCE_MAX_READINGS &&
                              atomic_fetch_add(&observer->clock_bytes, capacity) + capacity <=
                                  SOURCE_MAX_CLOCK_BYTES
                          ? reserve(observer, thread, sizeof(int64_t), capacity)
                          : NULL;
    if (!event)
        return NULL;
    event->length = sizeof(LogValues);
    event->value = (int32_t)source;
    eventlog_publish(event, EVENT_VALUES);
    return readings->event = event;
}

/* If a signal handler reads the same clock in the middle of this, its reading is lost, but nothing
 * is corrupted. */
bool values_note_reading(Observer *observer, Readings *readings, uint64_t thread,
                         ValueSource source, int64_t time) {
    LogEvent *event = readings->event;
    size_t length = event ? event->length : 0;
    if (!event || sizeof *event + length + sizeof time > event->size) {
        event = add_readings_event(observer, readings, thread, source);
        length = sizeof(LogValues);
    }
    if (!event)
        return false;
    *(int64_t *)(event->data + length) = time;
    atomic_store_explicit(&event->length, (uint32_t)(length + sizeof time), memory_order_release);
    return true;
}

bool values_want_random(const Observer *observer, size_t size) {
    return !observer_in_tool(observer) && size > 0 && size <= SOURCE_MAX_RANDOM &&
           observer->random_bytes + size <= SOURCE_MAX_RANDOM;
}

void values_note(Observer *observer, uint64_t thread, ValueSource source,
                 const struct iovec *buffers, size_t size) {
    if (source_is_random(source) && !values_want_random(observer, size)) {
        eventlog_flag(observer->log, size > 0 ? LOG_RANDOM_LOST : 0);
        return;
    }
    if (source_is_random(source))
        observer->random_bytes += size < MIN_RANDOM_COST ? MIN_RANDOM_COST : size;
    LogEvent *event = reserve(observer, thread, size, size);
    if (!event)
        return;
    buffers_gather(&(BufferCursor){buffers, 0, size}, event->data + sizeof(LogValues), size);
    event->value = (int32_t)source;
    eventlog_publish(event, EVENT_VALUES);
}
