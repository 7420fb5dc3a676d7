/* The library of a replay. Files and streams are watched from outside there. */
#include "library.h"

#include "base/buffers.h"
#include "base/paths.h"
#include "base/str.h"
#include "clocks.h"
#include "disturb.h"
#include "lane.h"
#include "pids.h"
#include "playback.h"
#include "stdio_tap.h"

#include <string.h>

static uint32_t program;
static bool is_sealed;
static bool sees_real_time;

void library_start(const char *executable, char *const *arguments) {
    disturb_start();
    stdio_tap_start();
    if (!playback())
        return;
    program = recorded_claim_program(&monitor.log, executable, arguments, &is_sealed);
    /* They compare the clock with the times of files that the failing run made. */
    const char *name = path_name(executable);
    sees_real_time =
        path_is_system(executable) && word_list_has("make gmake ninja ", name, strlen(name));
    clocks_start();
    pids_start();
}

void library_forked(void) {
    clocks_forked();
}

LogPlayback *playback_of_clocks(void) {
    LogPlayback *shared = playback();
    return sees_real_time ? NULL : shared;
}

uint64_t playback_key(uint64_t lane, ValueSource source, size_t size) {
    return recorded_stream_key(program, lane, source, size);
}

void library_random(ValueSource source, const struct iovec *buffers, size_t size) {
    static _Atomic uint64_t homeless; /* calls whose stream has found no slot */
    const LogPlayback *shared = playback();
    if (!shared || is_sealed)
        return;
    uint64_t key = playback_key(lane_name(), source, size);
    RecordedStream *stream = recorded_find_stream(&monitor.log, key, true);
    int64_t index = stream ? (int64_t)stream->taken++ - stream->shift : (int64_t)homeless++;
    const void *recorded = recorded_value(&monitor.log, stream, index, size);
    BufferCursor cursor = {buffers, 0, size};
    if (recorded)
        buffers_scatter(&cursor, recorded, size);
    for (struct iovec run; (run = buffers_take(&cursor, size)).iov_len; key++)
        recorded_generate_missing(shared->seed, key, (uint64_t)index, run.iov_base, run.iov_len);
}

void library_stdio_read(int fd, const struct iovec *buffer, ssize_t count) {
    playback_note_read(fd, buffer, count);
}

void library_stdio_write(int fd, const struct iovec *buffer, ssize_t count) {
    (void)fd;
    (void)buffer;
    (void)count;
}
