/* This process's part in playing back the recorded values of a case. */
#pragma once

#include "monitor/eventlog/recorded.h"
#include "state.h"

/* NULL if the case has no recorded values, so that all calls are to go as they are. */
static inline LogPlayback *playback(void) {
    return state_is_on() && monitor.log.header->playback.has_values ? &monitor.log.header->playback
                                                                    : NULL;
}

/* Finds the program of the failing run whose values this process is to get. */
void playback_claim_program(const char *executable, char *const *arguments);

uint64_t playback_key(uint64_t thread, ValueSource source, size_t size);

/* wrap_read.c: after a read. `count` is the call's result. */
void playback_note_read(int fd, const struct iovec *buffers, ssize_t count);
