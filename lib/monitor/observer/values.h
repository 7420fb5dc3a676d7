/* Notes the clock readings, random bytes and process ids that a program gets (value_sources.h). */
#pragma once

#include "monitor/observer/observer.h"

#include <sys/uio.h>

/* The place where one thread's readings of one clock go. It starts as all zeros. */
typedef struct {
    LogEvent *event;
    uint32_t capacity; /* how many readings its events can hold, in total */
} Readings;

/* Returns false once the stream is full. */
bool values_note_reading(Observer *observer, Readings *readings, uint64_t thread,
                         ValueSource source, int64_t time);

/* Whether random bytes of that size would still be noted. */
bool values_want_random(const Observer *observer, size_t size);

/* Notes random bytes or a fact, which are the first `size` bytes of the buffers. */
void values_note(Observer *observer, uint64_t thread, ValueSource source,
                 const struct iovec *buffers, size_t size);
