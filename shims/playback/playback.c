#include "playback.h"

#include "base/buffers.h"
#include "base/sys.h"
#include "library.h"

static uint32_t program;
static bool is_filtered;

void playback_claim_program(const char *executable, char *const *arguments) {
    program = recorded_claim_program(&monitor.log, executable, arguments, &is_filtered);
}

uint64_t playback_key(uint64_t thread, ValueSource source, size_t size) {
    return recorded_stream_key(program, thread, source, size);
}

void library_random(ValueSource source, const struct iovec *buffers, size_t size) {
    static _Atomic uint64_t calls_without_stream; /* calls whose stream has found no slot */
    const LogPlayback *shared = playback();
    if (!shared || is_filtered)
        return;
    uint64_t key = playback_key(thread_label(), source, size);
    RecordedStream *stream = recorded_find_stream(&monitor.log, key, true);
    int64_t index =
        stream ? (int64_t)stream->taken++ - stream->shift : (int64_t)calls_without_stream++;
    const void *recorded = recorded_value(&monitor.log, stream, index, size);
    BufferCursor cursor = {buffers, 0, size};
    if (recorded)
        buffers_scatter(&cursor, recorded, size);
    for (struct iovec run; (run = buffers_take(&cursor, size)).iov_len; key++)
        recorded_generate_missing(shared->seed, key, (uint64_t)index, run.iov_base, run.iov_len);
}

void playback_note_read(int fd, const struct iovec *buffers, ssize_t count) {
    struct stat file;
    if (count <= 0 || !state_is_on() || sys_fstat(fd, &file) < 0)
        return;
    LogPlayback *shared = &monitor.log.header->playback;
    if (source_is_device(&file))
        library_random(SOURCE_DEVICE, buffers, (size_t)count);
    else if (S_ISSOCK(file.st_mode) && file.st_ino == shared->awaited_socket)
        shared->awaited_was_read = true;
}
