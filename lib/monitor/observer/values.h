/* Notes the values of sources.h that a program has got. */
#pragma once

#include "monitor/observer/observer.h"

#include <sys/uio.h>

/* Room for clock readings in one stream. It is all zeros at first, and belongs to one thread. */
typedef struct {
    LogEvent *event;
    uint32_t capacity; /* readings that all of its events have had room for */
} Readings;

/* False once the stream takes no more. */
bool values_note_reading(Observer *observer, Readings *readings, uint64_t thread,
                         ValueSource source, int64_t time);

/* Whether random bytes of that size would still be noted. */
bool values_want_random(const Observer *observer, size_t size);

/* Random bytes or a fact, as the first `size` bytes of the buffers. */
void values_note(Observer *observer, uint64_t thread, ValueSource source,
                 const struct iovec *buffers, size_t size);
