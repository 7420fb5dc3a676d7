/* This process's part in playing back the recorded values of a case. */
#pragma once

#include "monitor.h"
#include "monitor/eventlog/recorded.h"

/* NULL if the case has no recorded values, so that all calls are to go as they are. */
static inline LogPlayback *playback(void) {
    return monitor_is_on() && monitor.log.header->playback.has_values
               ? &monitor.log.header->playback
               : NULL;
}

/* The same, but also NULL in a program that is to see the real time. */
LogPlayback *playback_of_clocks(void);

uint64_t playback_key(uint64_t lane, ValueSource source, size_t size);

/* wrap_read.c: after a read. `count` is the call's result. */
void playback_note_read(int fd, const struct iovec *buffers, ssize_t count);
