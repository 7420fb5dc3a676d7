/* Finds this program's recorded values in the event log, and plays back its random bytes. Nothing
 * here starts the monitor (state.h). */
#pragma once

#include "monitor/eventlog/recorded.h"
#include "state.h"

/* Returns the state that the replay shares, or NULL if the case has no recorded values. All calls
 * then go through unchanged. */
static inline LogPlayback *playback(void) {
    return state_is_on() && monitor.log.header->playback.has_values ? &monitor.log.header->playback
                                                                    : NULL;
}

/* Finds the program of the failing run whose values this process is to get. */
void playback_claim_program(const char *executable, char *const *arguments);

/* Returns the key of one of this program's streams. */
uint64_t playback_key(uint64_t thread, ValueSource source, size_t size);

/* Call it after a read, whose result is `count`. Replaces the bytes from a random device, and tells
 * the replay when its last network input has been read. */
void playback_note_read(int fd, const struct iovec *buffers, ssize_t count);
