/* Measures an untrusted pack before libgit2 reads it. libgit2 allocates whatever size the pack
 * claims for an object, and a kilobyte can unpack to a gigabyte. This reader keeps nothing in
 * memory. */
#include "store/history/history_parts.h"

#include <zlib.h>

enum {
    CHUNK = 1 << 16,
    HEADER_SIZE = 12,
    MAX_DELTA_HEADER = 20,
};

typedef struct {
    FILE *file;
    z_stream stream;
    unsigned char in[CHUNK];
    unsigned char out[CHUNK];
} Reader;

static bool refill(Reader *reader) {
    if (reader->stream.avail_in == 0) {
        reader->stream.next_in = reader->in;
        reader->stream.avail_in = (uInt)fread(reader->in, 1, sizeof reader->in, reader->file);
    }
    return reader->stream.avail_in > 0;
}

/* Returns 0 at the end of the file, which ends any number. skip_data then fails. */
static unsigned take_byte(Reader *reader) {
    if (!refill(reader))
        return 0;
    reader->stream.avail_in--;
    return *reader->stream.next_in++;
}

/* Sizes come seven bits at a time, the lowest first. */
static uint64_t with_bits(uint64_t size, unsigned byte, unsigned shift) {
    return shift > 48 ? UINT64_MAX : size | (uint64_t)(byte & 0x7f) << shift;
}

/* A delta begins with the sizes of its base and of its result. */
static uint64_t result_size(const unsigned char *start) {
    int at = 0;
    while (at < MAX_DELTA_HEADER && start[at++] & 0x80) {
    }
    uint64_t size = 0;
    for (unsigned shift = 0; at < MAX_DELTA_HEADER; shift += 7) {
        size = with_bits(size, start[at], shift);
        if (!(start[at++] & 0x80))
            return size;
    }
    return UINT64_MAX;
}

/* Inflates one object, and returns whether it has that size. Its first bytes go to `start`. */
static bool skip_data(Reader *reader, uint64_t size, unsigned char start[MAX_DELTA_HEADER]) {
    z_stream *stream = &reader->stream;
    int result = inflateReset(stream);
    while (result == Z_OK && stream->total_out <= size && refill(reader)) {
        bool is_at_start = stream->total_out < MAX_DELTA_HEADER;
        stream->next_out = is_at_start ? start + stream->total_out : reader->out;
        stream->avail_out = is_at_start ? MAX_DELTA_HEADER - (uInt)stream->total_out : CHUNK;
        result = inflate(stream, Z_NO_FLUSH);
    }
    return result == Z_STREAM_END && stream->total_out == size;
}

/* Returns the next object's size with any delta applied, or -1 if it is damaged. */
static int64_t measure_object(Reader *reader) {
    unsigned byte = take_byte(reader);
    git_object_t type = (git_object_t)(byte >> 4 & 7);
    uint64_t size = byte & 0xf;
    for (unsigned shift = 4; byte & 0x80 && size != UINT64_MAX; shift += 7)
        size = with_bits(size, byte = take_byte(reader), shift);
    for (int i = 0; type == GIT_OBJECT_REF_DELTA && i < GIT_OID_RAWSZ; i++)
        take_byte(reader);
    while (type == GIT_OBJECT_OFS_DELTA && take_byte(reader) & 0x80) {
    }
    unsigned char start[MAX_DELTA_HEADER] = {0};
    if (size <= HISTORY_MAX_OBJECT && !skip_data(reader, size, start))
        return -1;
    if (type == GIT_OBJECT_REF_DELTA || type == GIT_OBJECT_OFS_DELTA)
        size = MAX(size, result_size(start));
    return (int64_t)MIN(size, HISTORY_MAX_OBJECT + 1);
}

static bool is_too_large(const char *what, int64_t limit, GError **error) {
    g_autofree char *size = text_size(limit);
    error_set(error, AFID_ERROR_TOO_LARGE, 0, "%s more than %s", what, size);
    return false;
}

static bool measure_objects(Reader *reader, int64_t most, GError **error) {
    uint32_t count = 0;
    for (int i = 0; i < HEADER_SIZE; i++)
        count = (count & 0xffffff) << 8 | take_byte(reader); /* the last four bytes are the count */
    if (count > HISTORY_MAX_OBJECTS) {
        error_set(error, AFID_ERROR_TOO_LARGE, 0, "it has more than %d git objects",
                  HISTORY_MAX_OBJECTS);
        return false;
    }
    for (int64_t total = 0; count > 0; count--) {
        int64_t size = measure_object(reader);
        if (size < 0)
            return FAIL_DAMAGED(error, "one of its git objects is damaged");
        if (size > HISTORY_MAX_OBJECT)
            return is_too_large("one of its git objects holds", HISTORY_MAX_OBJECT, error);
        if ((total += size) > most)
            return is_too_large("its git objects unpack to", most, error);
    }
    return true;
}

bool history_pack_is_small(FILE *file, int64_t most, GError **error) {
    g_autofree Reader *reader = g_new0(Reader, 1);
    reader->file = file;
    if (inflateInit(&reader->stream) != Z_OK)
        return FAIL(error, "cannot start zlib");
    bool is_small = measure_objects(reader, most, error);
    inflateEnd(&reader->stream);
    return is_small;
}
